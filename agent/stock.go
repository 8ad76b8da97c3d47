package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
)

// ending is the way in which a session ended.
type ending int

const (
	done       ending = iota // nothing is owed: the card was let go, there was none, or it has been dealt with
	neverBegan               // the client or the claim failed, through no card's fault
	halted                   // by a budget, failed reviews, or a need for a person with none there
	limited                  // by the account's usage limit
	overloaded               // by trouble at the API, the forge or the remote
	signedOut                // or by another fault of the account, such as a model that it lacks
	left                     // by the person
	crashed
)

func endingOf(r session.Record) ending {
	switch {
	case r.Holds() && r.Claiming: // with no brief it must never be resumed, even after a stop that could not release it
		return neverBegan
	case r.Launch == "" || r.Judged || r.Plain:
		return done
	case r.ClaimError != "" && r.ClaimError != noCard, r.Card == 0 && r.ClaimError == "" && r.Exit != "" && r.EndAsked.IsZero():
		return neverBegan
	case !r.Holds():
		return done
	case r.Halt.Why != "", r.Headless && r.Stalled != "":
		return halted
	case r.Failure.Kind == "rate_limit":
		return limited
	case r.Failure.Kind == "server_error", r.Failure.Kind == "overloaded", r.Failure.Kind == outage:
		return overloaded
	case !slices.Contains([]string{"", "unknown", "invalid_request", "max_output_tokens"}, r.Failure.Kind): // those may be the conversation's fault
		return signedOut
	case !r.Reported && r.Exit != "":
		return neverBegan
	case r.PersonLeft && !r.Headless:
		return left
	}
	return crashed
}

// takeStock accounts for the last session. It returns its record, which still holds the card if that is to go on.
func (s *slot) takeStock(ctx context.Context) (session.Record, error) {
	rec, err := s.Record().Read()
	if err != nil {
		return rec, err
	}
	h, q := Held{s.Slot, rec}, s.queue()
	if h.Holds() {
		if err := treeOf(q.Workspace, s.Slot).Save(ctx); err != nil {
			return rec, err
		}
		if err := s.overBudget(ctx, &h); err != nil {
			return rec, err
		}
	}
	trouble, wait, err := s.account(ctx, h)
	if err != nil {
		return rec, err
	}
	if err := h.Update(func(r *session.Record) { r.Judged = true; h.Record = *r }); err != nil {
		return rec, err
	}
	if !h.Holds() {
		if h.Headless && h.Card != 0 && h.Cost > 0 { // it reports its cost only as it exits
			if err := q.Book(ctx, h.Proof()); err != nil {
				return rec, err
			}
		}
		if err := h.vacate(ctx, q, "its session did not start", false, s.Log); err != nil {
			return rec, err
		}
		if h.Card != 0 {
			s.console.say("Card #%d is %s.", h.Card, strings.ReplaceAll(h.Settled, "-", " "))
		}
		if h.Card != 0 && trouble == nil {
			s.finished++
			s.troubles = 0
		}
		return session.Record{}, trouble
	}
	if trouble == nil && wait > 0 {
		s.enter(session.Starting, fmt.Sprintf("card #%d goes on in %s", h.Card, text.Span(wait)), false)
		trouble = clock.Sleep(ctx, wait)
	}
	return h.Record, trouble
}

// overBudget catches the cost that a headless session reports only as it exits.
func (s *slot) overBudget(ctx context.Context, h *Held) error {
	q := s.queue()
	c, err := q.ClaimOf(ctx, h.Card)
	if _, halt := weigh(q.Config.Budget, c.Allowance(q.Config.Budget), h.spent(c), 0, 0); halt.Park {
		h.Reach(halt)
	}
	return err
}

// account acts on the way in which a session ended. trouble is a cause to pause, and wait a back-off before the card
// goes on. After an error it is called again.
func (s *slot) account(ctx context.Context, h Held) (trouble error, wait time.Duration, err error) {
	q, said := s.queue(), text.Line(h.Failure.Message)
	switch endingOf(h.Record) {
	case done:
		if h.ClaimError == noCard {
			s.console.say("No card: %s.", noCard)
			err = clock.Sleep(ctx, beat)
		}
	case neverBegan:
		if h.ClaimError != "" || h.Claiming {
			why := cmp.Or(h.ClaimError, hookKilled)
			return fmt.Errorf("no card was claimed: %s", why), 0, h.giveBack(ctx, q, why)
		}
		// The next try starts a new conversation, in case it was the old one that could not be resumed.
		return fmt.Errorf("the session ended before it began (%s): `mage doctor` checks Claude Code and the plugin", h.Exit), 0, nil
	case halted:
		if h.Halt.Park || h.Halt.Why == "" {
			_, err = h.Park(ctx, q, cmp.Or(h.Halt.Why, h.Stalled))
		} else {
			err = h.giveBack(ctx, q, h.Halt.Why)
		}
	case limited:
		err = s.noteLimit(said)
	case overloaded:
		trouble = passing{errors.New(said)}
	case signedOut:
		return exit.Errorf(exit.NoAuth, "Claude Code cannot use its account: run `claude` to log in, or to check its plan and model (%s)", said), 0, h.giveBack(ctx, q, "Claude Code could not use its account")
	case left:
		wait, err = s.ask(ctx, h)
	case crashed:
		why := "its slot was killed"
		if h.Exit != "" {
			why = fmt.Sprintf("its session ended before the hand-off (%s)", cmp.Or(said, h.Exit))
		}
		wait, err = s.retry(ctx, h, why)
	}
	return trouble, wait, unlessLost(err)
}

// unlessLost passes over the error for a card that is no longer the slot's to let go.
func unlessLost(err error) error {
	if exit.Code(err) == exit.NoClaim {
		return nil
	}
	return err
}

// retry counts an attempt. After the last one the card is parked.
func (s *slot) retry(ctx context.Context, h Held, why string) (time.Duration, error) {
	q := s.queue()
	c, err := q.Retry(ctx, h.Proof(), why)
	if err != nil || c.State != card.Working {
		return 0, h.settle(parked, err)
	}
	wait := card.Backoff(q.Config.Cards, c.Attempts-1)
	s.console.say("Card #%d: %s. Attempt %d of %d starts in %s.", h.Card, why, c.Attempts, q.Config.Cards.MaxAttempts, text.Span(wait))
	if h.Failure.Kind != "" { // the API refused the conversation itself, and would again
		err = h.Update(func(r *session.Record) { r.Transcript = "" })
	}
	return wait, err
}

// ask lets the person who exited the session say what becomes of its card.
func (s *slot) ask(ctx context.Context, h Held) (time.Duration, error) {
	question := fmt.Sprintf("Card #%d is unfinished, and its work is saved. Resume (Enter), release or quit?", h.Card)
	s.enter(session.Asking, question, true)
	for s.console.discardInput(); ; {
		answer, err := s.console.ask(ctx, question, s.cardGone)
		switch answer = strings.ToLower(answer); {
		case errors.Is(err, io.EOF):
			return s.retry(ctx, h, "its session was exited before the hand-off")
		case err != nil:
			return 0, err
		case strings.HasPrefix("resume", answer):
			return 0, nil
		case strings.HasPrefix("release", answer):
			s.skip = append(s.skip, h.Card)
			return 0, h.giveBack(ctx, s.queue(), "released by the person at its slot")
		case strings.HasPrefix("quit", answer):
			return 0, cmp.Or(h.Update(func(r *session.Record) { r.Kept, r.Judged = true, true }), errQuit)
		}
	}
}

// cardGone reports whether the slot has lost a card whose work is still in its worktree.
func (s *slot) cardGone() bool {
	rec, _ := s.Record().Read()
	return rec.Card != 0 && !rec.Holds()
}
