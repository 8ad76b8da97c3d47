// Package work is a session's hold on its card: the lease, the worktree, and the writes to the claim that the agent's
// commands, its hooks and its slot share.
package work

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Session is a slot's session and the card that it was given, if any.
type Session struct{ store.Session }

// Read returns a slot's latest session.
func Read(slot session.Slot) (*Session, error) {
	stored, err := store.Read(slot)
	return &Session{stored}, err
}

// Of returns the session of a record that has been read already.
func Of(slot session.Slot, record session.Record) *Session {
	return &Session{store.Session{Slot: slot, Record: record}}
}

// Witness returns a slot as the witness of the clone's troubles.
func Witness(slot session.Slot) *trouble.Witness {
	running := func(n int) bool { return session.Slot{N: n, State: slot.State}.Running() }
	return &trouble.Witness{Dir: slot.State, Slot: slot.N, Running: running}
}

// Proof is the lease with which the session writes to its card.
func (s *Session) Proof() card.Lease {
	spent := card.Usage{Seconds: int(s.Worked.Seconds()), Cost: s.CostNow()}
	return card.Lease{Card: s.Card, Token: s.Lease, Spent: spent, Session: s.SessionID, Agent: s.Agent, Tokens: s.TokensNow()}
}

// CostNow is the card's cost in this slot, with what the meter has gained since the record was last written.
func (s *Session) CostNow() float64 {
	meter, _ := s.Slot.Meter().Read() // without it, the record's cost stands; the next report rewrites it
	return max(s.Cost, meter.Cost())
}

// TokensNow is CostNow for the agents that report no dollars.
func (s *Session) TokensNow() int64 {
	meter, _ := s.Slot.Meter().Read() // as in CostNow
	return max(s.Tokens, meter.TokenCount())
}

// Measure returns the event that brings the record up to the meter.
func (s *Session) Measure() lifecycle.Metered {
	return lifecycle.Metered{Cost: s.CostNow(), Tokens: s.TokensNow(), Changed: s.Changed}
}

// Queue opens the cards as the session's slot sees them.
func (s *Session) Queue(ctx context.Context) (*card.Queue, error) {
	ws, err := workspace.Open(ctx, s.Worktree)
	if err != nil {
		return nil, err
	}
	ws.Config.Base = s.Base
	ws.Repo.Unattended = true
	return card.Open(ctx, ws)
}

// CommandRan notes whether a command got through to the forge, the remote and the reviewer, and returns its error. A session that
// stops just after one that did not is resumed later, at no cost to its card.
func (s *Session) CommandRan(result error) error {
	var ran lifecycle.CommandRan
	if outage, ok := errors.AsType[ReviewOutage](result); ok {
		ran.Outage = outage.Error()
		ran.Of = session.ReviewOutage{Reviewer: outage.Reviewer.Kind, Resets: outage.Resets}
	} else if trouble.Report(s.Slot.State, s.Slot.N, result) || card.IsTransient(result) && !errors.Is(result, context.Canceled) {
		ran.Outage = result.Error()
	}
	s.TryIfNeeded(ran)
	return result
}

// Reach shows where the card is on its way.
func (s *Session) Reach(stage lifecycle.Stage, pull int) {
	s.Try(lifecycle.StageReached{Stage: stage, PR: pull})
}

// BookUsage writes the time and cost that came after the session's last write to the claim: all of it, when the card
// was taken away. A claim that this release cannot write is no error, since no retry would help; the journal has the cost.
func (s *Session) BookUsage(ctx context.Context, claims Claims) error {
	err := claims.Book(ctx, s.Proof())
	if !errors.Is(err, state.ErrNewer) && !errors.Is(err, state.ErrDamaged) {
		return err
	}
	logging.Dropped(err, "book the session's cost", "slot", s.Slot.N, "card", s.Card)
	return nil
}

// Handouts names a file in the folder of what the model is asked to read.
func Handouts(slot session.Slot, name ...string) string {
	return filepath.Join(slot.Path("handouts"), filepath.Join(name...))
}

// ClaimLock is held by the prompt hook for as long as it lives.
func ClaimLock(slot session.Slot) string { return slot.Path("claim.lock") }

// SeekLock is held by a slot that is about to claim a card. The clone's lock of the same name lets one slot at a time
// count the others.
func SeekLock(slot session.Slot) string { return slot.Path("seek.lock") }

// Title names a session for people.
func Title(slot int, w session.Work) string {
	if w.Card == 0 {
		return fmt.Sprintf("slot %d", slot)
	}
	return text.Fit(fmt.Sprintf("#%d %s", w.Card, w.Title), 80)
}
