package page

import (
	"context"
	"net/http"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
)

// confirmPatience is how long the reply to an answer waits for its confirmation. The page then follows it up.
const confirmPatience = 1500 * time.Millisecond

// unconfirmed is the reply, with status 202, for an answer that is not known to have counted in full.
type unconfirmed struct {
	Notice  string `json:"notice"`
	Pending bool   `json:"pending"` // the delivery route may yet know more
}

func (unconfirmed) status() int { return http.StatusAccepted }

// answer gives an answer, and replies as delivery does.
func (s *Server) answer(r *http.Request) (any, error) {
	reply, err := decode[inbox.Reply](r)
	if err != nil {
		return nil, err
	}
	// A phone that loses its connection must not leave an answer half given.
	return confirmed(inbox.Submit(context.WithoutCancel(r.Context()), s.source.Queue, r.PathValue("id"), reply, confirmPatience))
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
