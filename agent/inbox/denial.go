package inbox

import (
	"crypto/sha256"
	"fmt"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
)

// The permissions that were denied with no person's word. They stay on this machine, since a command may hold a secret.

func callOf(ev driver.Event) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %t", ev.Tool.Name, ev.Request.Subject, ev.Request.Unsandboxed)))
}

func keepDenial(clone state.Dir, s stored) error {
	return operator.AddDenial(clone, operator.Denial{ID: s.ID, Slot: s.Slot, Card: s.Card, Title: s.Title, Since: s.Since, Summary: s.Summary,
		Detail: clip(s.Detail, MaxText), Format: string(s.Format), Call: s.Call, Rules: s.Rules})
}

// ListDenial lists a call that the client has refused by itself, so that it can be allowed for next time.
func ListDenial(slot session.Slot, rec session.Record, ev driver.Event) error {
	d := desk{slot, rec}
	s := stored{Ask: d.stamp(describe(ev)), Call: callOf(ev)}
	d.journal(journal.Answer, s.Ask, "the agent's own check denied "+s.Summary+": "+ev.Text)
	return keepDenial(slot.State, s)
}

func ofDenials(clone state.Dir) (asks []Ask, err error) {
	denials, err := operator.Denials(clone)
	for _, denial := range denials {
		ask := Ask{ID: denial.ID, Kind: Permission, Denied: true, Slot: denial.Slot, Card: denial.Card, Title: denial.Title, Since: denial.Since,
			Summary: oneLine("Denied " + denial.Summary), Choices: []string{dismiss}, Detail: denial.Detail, Format: Format(denial.Format), Rules: denial.Rules}
		if len(ask.Rules) > 0 {
			ask.Choices = []string{always, dismiss}
		}
		asks = append(asks, ask)
	}
	return asks, err
}

func answerDenial(clone state.Dir, ask Ask, r Reply) error {
	denials, err := operator.Denials(clone)
	for _, denial := range denials {
		switch {
		case denial.ID != ask.ID:
		case r.Choice == always:
			return operator.Grant(clone, denial.Call, denial.Rules)
		default:
			return operator.Dismiss(clone, ask.ID)
		}
	}
	if err != nil {
		return err
	}
	return tooLate(ask.ID, ledger.Answered)
}
