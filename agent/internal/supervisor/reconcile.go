package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/internal/rescue"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
)

// reconcileLastSession acts on how the last session ended, and returns it. It still holds its card if that is to go
// on. After an error this is called again, so each step can be repeated.
func (s *slot) reconcileLastSession(ctx context.Context) (*work.Session, error) {
	last, err := work.Read(s.Slot)
	if err != nil {
		return nil, err
	}
	if err := rescue.EndLeftovers(last); err != nil { // in case its exit could not be recorded
		return nil, err
	}
	if err := s.recordFullDisk(); err != nil {
		return nil, err
	}
	outcome, err := s.decide(ctx, last)
	if err != nil {
		return nil, err
	}
	backoff, err := s.applyOutcome(ctx, last, outcome)
	if err != nil {
		return nil, err
	}
	pauseCause := s.pauseCause(outcome)
	if outcome.Pause == lifecycle.AccountFault && !drivers.Wrote(s.driver, last.Agent) { // the slot was restarted with another
		pauseCause = nil
	}
	if !last.Holds() && s.blamesCard(last.Card, outcome) {
		return last, s.finishCard(ctx, last, false)
	}
	if !last.Holds() {
		return last, cmp.Or(s.finishCard(ctx, last, pauseCause == nil), pauseCause)
	}
	if pauseCause == nil && backoff > 0 {
		s.show(session.Starting, fmt.Sprintf("card #%d goes on in %s", last.Card, text.Span(backoff)), false)
		s.spend(timesheet.Paused, last.Card)
		return last, clock.Sleep(ctx, backoff)
	}
	return last, pauseCause
}

// decide saves the work of an unfinished card, and then finds the session's outcome.
func (s *slot) decide(ctx context.Context, last *work.Session) (lifecycle.Disposition, error) {
	q := s.queue()
	if last.Holds() && !last.Claiming { // a worktree that could not be prepared must not keep the card from its release
		if err := last.Tree(q.Workspace).Save(ctx); err != nil {
			return lifecycle.Disposition{}, err
		}
		if err := s.checkFinalCost(ctx, last); err != nil {
			return lifecycle.Disposition{}, err
		}
	}
	outcome, err := last.Outcome(ctx, q, lifecycle.NextRound, "")
	if err != nil || outcome.Action != lifecycle.AskPerson {
		return outcome, err
	}
	trigger, err := s.askPerson(ctx, last)
	if err != nil {
		return outcome, err
	}
	return last.Outcome(ctx, q, trigger, "")
}

// checkFinalCost catches the cost that a headless session reports only as it exits.
func (s *slot) checkFinalCost(ctx context.Context, last *work.Session) error {
	q := s.queue()
	c, err := q.ClaimOf(ctx, last.Card)
	if err != nil {
		return err
	}
	if _, halt := checkBudget(q.Config.Budget, c.Allowance(q.Config.Budget), spent(last, c), 0, 0); halt.Park {
		_, err = last.Apply(lifecycle.LimitReached{Halt: halt})
	}
	return err
}

// askPerson lets the person who exited the session say what becomes of its card.
func (s *slot) askPerson(ctx context.Context, last *work.Session) (lifecycle.Trigger, error) {
	question := fmt.Sprintf("Card #%d is unfinished, and its work is saved. Resume (Enter), release or quit?", last.Card)
	s.show(session.Asking, question, true)
	s.spend(timesheet.Person, last.Card)
	s.console.discardInput()
	for {
		answer, err := s.console.ask(ctx, question, s.cardGone)
		answer = strings.ToLower(answer)
		switch {
		case errors.Is(err, io.EOF):
			return lifecycle.NobodyAnswered, nil
		case err != nil:
			return 0, err
		case strings.HasPrefix("resume", answer):
			return lifecycle.PersonResumed, nil
		case strings.HasPrefix("release", answer):
			s.skip = append(s.skip, last.Card)
			return lifecycle.PersonReleased, nil
		case strings.HasPrefix("quit", answer):
			_, err := last.Apply(lifecycle.CardKept{})
			return 0, cmp.Or(err, errQuit)
		}
	}
}

// applyOutcome writes an outcome to the claim and then to the record. It returns the wait before a next attempt.
func (s *slot) applyOutcome(ctx context.Context, last *work.Session, outcome lifecycle.Disposition) (backoff time.Duration, err error) {
	q := s.queue()
	c, err := last.Dispose(ctx, q, outcome)
	if work.IgnoreLost(err) != nil {
		return 0, err
	}
	if outcome.Action == lifecycle.Retry && last.Holds() {
		backoff = card.Backoff(q.Config.Cards, c.Attempts-1)
		s.console.say("Card #%d: %s. Attempt %d of %d starts in %s.", last.Card, outcome.Reason, c.Attempts, q.Config.Cards.MaxAttempts, text.Span(backoff))
	}
	switch outcome.Pause {
	case lifecycle.UsageLimit:
		if err := s.pauseMachine(last, outcome.PauseWhy); err != nil {
			return 0, err
		}
	case lifecycle.LostRace:
		s.console.say("No card: %s.", outcome.PauseWhy)
		if err := clock.Sleep(ctx, tick); err != nil {
			return 0, err
		}
	}
	_, err = last.Apply(lifecycle.OutcomeApplied{Disposition: outcome})
	return backoff, err
}

// pauseCause returns the error for which the slot pauses after an outcome, or nil.
func (s *slot) pauseCause(outcome lifecycle.Disposition) error {
	switch outcome.Pause {
	case lifecycle.TransientFault:
		return exit.Describe(errTransient, "%s", outcome.PauseWhy)
	case lifecycle.AccountFault:
		agent := s.driver.Profile()
		fault := exit.Describe(errAccount, "%s cannot use its account: %s (%s)", agent.Name, agent.AccountFix, outcome.PauseWhy)
		return exit.Errorf(exit.NoAuth, "%w", fault)
	case lifecycle.SlotFault:
		if outcome.Charged {
			return exit.Describe(errCard, "%s", outcome.PauseWhy)
		}
		return errors.New(outcome.PauseWhy)
	}
	return nil
}

// finishCard empties the slot after a session that holds no card any more. counts is false when it ended in a pause.
func (s *slot) finishCard(ctx context.Context, last *work.Session, counts bool) error {
	had, ask := last.Work, last.Aside
	answered := !last.Answered.IsZero()
	if err := rescue.Vacate(ctx, s.queue(), last, lifecycle.NextRound, s.Log); err != nil || had.Card == 0 {
		return err
	}
	if ask != nil && lifecycle.Settlement(had.Settled) == lifecycle.Parked {
		s.saySetAside(had.Card, ask)
	} else {
		s.console.say("Card #%d is %s.", had.Card, s.describeSettlement(ctx, had))
	}
	if counts {
		s.finished++
		s.failures = failures{}
	}
	if lifecycle.Settlement(had.Settled) == lifecycle.HandedOff { // a card that was given up shows nothing to work
		work.Witness(s.Slot).Succeeded()
	}
	if counts && answered {
		work.Witness(s.Slot).SessionWorks(last.Agent, last.Started)
	}
	return nil
}

// describeSettlement tells a card that a person has held from one that was lost in another way.
func (s *slot) describeSettlement(ctx context.Context, had session.Work) string {
	if lifecycle.Settlement(had.Settled) == lifecycle.Lost {
		if c, err := s.queue().ClaimOf(ctx, had.Card); err == nil && c.State == card.Parked {
			return "parked: " + text.Fit(text.Line(c.Reason), 200)
		}
	}
	return strings.ReplaceAll(had.Settled, "-", " ")
}

func (s *slot) saySetAside(number int, ask *session.Aside) {
	s.console.say("Card #%d is parked until ask %s is answered: %s", number, ask.ID, ask.Summary)
}

// cardGone reports whether the slot has lost a card whose work is still in its worktree.
func (s *slot) cardGone() bool {
	record, _ := s.Record().Read() // the next round reports the error
	return record.Card != 0 && !record.Holds()
}
