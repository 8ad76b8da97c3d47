package work

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

// oneClaim is a claim on its first attempt, whose booking fails.
type oneClaim struct {
	Claims
	bookError error
}

func (oneClaim) ClaimOf(context.Context, int) (card.Claim, error) {
	return card.Claim{Attempts: 1}, nil
}

func (oneClaim) RedBase(context.Context) (string, error) { return "", nil }

func (c oneClaim) Book(context.Context, card.Lease) error { return c.bookError }

func TestAFailureThatTheFirstReleaseRecordedKeepsItsMeaning(t *testing.T) {
	slot := session.Slot{N: 1, State: state.Dir(t.TempDir())}
	const stored = `{"version":1,"data":{"Launch":"a","Reported":true,"Card":1,"Failure":{"Kind":%q,"Message":"API Error"}}}`
	for code, want := range map[string]lifecycle.Pause{
		"rate_limit":            lifecycle.UsageLimit,
		"overloaded":            lifecycle.TransientFault,
		"outage":                lifecycle.TransientFault,
		"authentication_failed": lifecycle.AccountFault,
		"unknown":               lifecycle.NoPause,
	} {
		testrig.Must(t, state.WriteFile(slot.Record().Path, fmt.Appendf(nil, stored, code), 0o600))
		s, err := Read(slot)
		testrig.Must(t, err)
		outcome, err := s.Outcome(t.Context(), oneClaim{}, lifecycle.NextRound, "")
		testrig.Must(t, err)
		testrig.Equal(t, outcome.Pause, want)
	}
}

func TestABookingIsGivenUpOnlyWhenNoRetryCanHelp(t *testing.T) {
	s := Of(session.Slot{N: 1, State: state.Dir(t.TempDir())}, session.Record{})
	for _, failure := range []error{syscall.ENOSPC, errors.New("the push was rejected")} {
		if err := s.BookUsage(t.Context(), oneClaim{bookError: failure}); !errors.Is(err, failure) {
			t.Errorf("%v was dropped", failure)
		}
	}
	for _, failure := range []error{state.ErrNewer, state.ErrDamaged} {
		testrig.Must(t, s.BookUsage(t.Context(), oneClaim{bookError: failure}))
	}
}
