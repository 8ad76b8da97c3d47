package page

import (
	"context"
	"net/http"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/exit"
)

// How long the reply to an answer waits for its confirmation: for the page, which then follows it up, and for other clients.
const (
	confirmPatience   = 1500 * time.Millisecond
	onlyReplyPatience = 5 * time.Second
)

// unconfirmed is the reply, with status 202, for an answer that is not known to have counted in full.
type unconfirmed struct {
	Notice  string `json:"notice"`
	Pending bool   `json:"pending"` // the delivery route may yet know more
}

func (unconfirmed) status() int { return http.StatusAccepted }

// answer gives an answer. With ?follow it replies as delivery does, and otherwise always with a string or an error.
func (s *Server) answer(r *http.Request) (any, error) {
	reply, err := decode[inbox.Reply](r)
	if err != nil {
		return nil, err
	}
	// A phone that loses its connection must not leave an answer half given.
	submit := func(patience time.Duration) (inbox.Confirmation, error) {
		return inbox.Submit(context.WithoutCancel(r.Context()), s.source.Queue, r.PathValue("id"), reply, patience)
	}
	if r.URL.Query().Has("follow") {
		return confirmed(submit(confirmPatience))
	}
	return asSent(submit(onlyReplyPatience))
}

// asSent is the reply for a client that does not follow an answer up.
func asSent(c inbox.Confirmation, err error) (string, error) {
	switch {
	case err != nil:
		return "", err
	case c.Err() != nil:
		return "", exit.Describe(inbox.ErrGone, "%s", c.Err())
	case c.Doubt != "" && !c.Unrecorded:
		return c.Reply.String() + " (not confirmed)", nil
	}
	return c.Reply.String(), nil
}

// delivery says what became of an answer: what it did, on one line, or else that it is unconfirmed.
func (s *Server) delivery(r *http.Request) (any, error) {
	return confirmed(inbox.FollowUp(s.source.Queue, r.PathValue("id")))
}

func confirmed(c inbox.Confirmation, err error) (any, error) {
	if warning := c.Warning(); warning != "" {
		return unconfirmed{Notice: warning, Pending: c.Pending}, err
	}
	return c.Words(), err
}
