package inbox

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/operator"
)

const (
	// rejectionLag is how long a "No" from the terminal may take to reach the transcript. An allowed tool leaves no
	// trace there until it ends.
	rejectionLag = 500 * time.Millisecond
	// resultDeadline is how long a denial or a question's answer may take to reach it.
	resultDeadline = 5 * time.Second
)

// answerDialog answers an ask that has a dialog. The client tells a hook nothing of whether its answer counted, and a key
// pressed in the terminal a moment before shows nowhere yet, so the transcript decides.
func (d desk) answerDialog(ctx context.Context, ask Ask, r Reply) error {
	s, err := d.text(ask.ID).Read()
	if err != nil {
		return err
	}
	if err := d.leaveReply(ctx, ask.ID, r); err != nil {
		return err
	}
	if r.Choice != always {
		return d.confirm(ctx, s, r)
	}
	if err := d.confirm(ctx, s, Reply{Choice: Allow}); err != nil {
		return err
	}
	if err := operator.Grant(d.slot.State, s.Call, ask.Rules); err != nil {
		return fmt.Errorf("it is allowed for this session, but the rule could not be kept for later ones: %w", err)
	}
	return nil
}

// confirm waits for the transcript to show that a reply which the hook has taken was the first.
func (d desk) confirm(ctx context.Context, s stored, r Reply) error {
	ask := s.Ask
	limit := resultDeadline
	if r.Choice == Allow {
		limit = rejectionLag
	}
	for end := time.Now().Add(limit); ; _ = clock.Sleep(ctx, tick) {
		use, found := d.useOf(s)
		switch {
		case !found, !use.Ended.IsZero() && follows(use, ask, r):
			return nil
		case !use.Ended.IsZero():
			return tooLate(ask.ID, ledger.InTerminal)
		case ctx.Err() == nil && time.Now().Before(end):
		case r.Choice == Allow:
			return nil
		default:
			return tooLate(ask.ID, ledger.Unconfirmed)
		}
	}
}

// useOf finds an ask's tool call in its transcript.
func (d desk) useOf(s stored) (driver.Use, bool) {
	transcript, _ := driver.ReadTranscript(drivers.Default(), s.Transcript) // without one, the answer counts as taken
	for _, use := range transcript.Uses {
		if use.Began.After(d.rec.Started) && (use.Ended.IsZero() || use.Ended.After(s.Since)) && use.Gist == s.Gist {
			return use, true
		}
	}
	return driver.Use{}, false
}

// follows reports whether a call ended as the reply would have it.
func follows(use driver.Use, ask Ask, r Reply) bool {
	switch {
	case use.Rejected:
		return false
	case r.Choice == Deny:
		return strings.Contains(use.Result, r.reason()[:min(len(r.reason()), 200)]) // a long result is cut
	case use.Answers != nil:
		return maps.Equal(use.Answers, r.byQuestion(ask))
	}
	return true
}
