package steer

import (
	"cmp"
	"context"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Where reads a card afresh, and says where it stands.
func Where(ctx context.Context, q *card.Queue, number int) (string, error) {
	e, err := q.Get(ctx, number)
	if err != nil {
		return "", err
	}
	return Sentence(e), nil
}

// Sentence says where a card stands.
func Sentence(e card.Entry) string {
	state := string(e.State)
	if e.State == card.Done && !e.IsMerged() { // "done" would read as finished
		state = string(e.Ending())
	}
	if why := Standing(e); why != "" && why != state {
		return fmt.Sprintf("Card #%d is %s (%s).", e.Number, state, why)
	}
	return fmt.Sprintf("Card #%d is %s.", e.Number, state)
}

// Standing says what a card's state leaves out.
func Standing(e card.Entry) string {
	switch e.State {
	case card.Working:
		if e.Why != "" {
			return text.Line(e.Claim.Owner.String() + "; " + e.Why)
		}
		return text.Line(e.Claim.Owner.String())
	case card.HandedOff:
		return cmp.Or(text.Line(e.Why), fmt.Sprintf("pull request #%d", e.Claim.PR))
	case card.Done:
		if e.IsMerged() && e.Claim.PR != 0 && e.Why == "" {
			return fmt.Sprintf("merged in pull request #%d", e.Claim.PR)
		}
		return cmp.Or(text.Line(e.Why), string(e.Ending()))
	}
	return text.Line(e.Why)
}

// PullTrouble says what has become of the pull request of a card that relies on it, before any slot has noticed, or "".
func PullTrouble(ctx context.Context, q *card.Queue, e card.Entry) string {
	if !reliesOnPull(e) {
		return ""
	}
	why, status, err := q.ReadEnding(ctx, e.Card, e.Claim)
	return PullTroubleFrom(e, why, status, err)
}

func reliesOnPull(e card.Entry) bool {
	return e.State == card.Ready || e.State == card.Working || e.State == card.HandedOff
}

// PullTroubleFrom is PullTrouble for a caller that has the results of ReadEnding.
func PullTroubleFrom(e card.Entry, why string, status forge.Status, err error) string {
	switch {
	case !reliesOnPull(e):
		return ""
	case err != nil:
		return err.Error()
	case status.State != forge.PullClosed:
		return ""
	case e.State == card.Working:
		return why
	}
	return fmt.Sprintf("%s: after `%s card ready %d` it lands through a new one", why, invoked.Name(), e.Number)
}
