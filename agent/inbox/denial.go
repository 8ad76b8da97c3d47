package inbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
)

// The permissions that were denied. Those with no person's word are listed. All stay on this machine, since a command may hold a secret.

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
	d.journalDenial(s.Ask, "the agent's own check denied it: "+ev.Text)
	return keepDenial(slot.State, s)
}

// journalDenial records a denied permission for the report, whoever denied it.
func (d desk) journalDenial(ask Ask, why string) {
	denied := store.Session{Slot: d.slot, Record: d.rec}
	denied.Card = ask.Card
	denied.JournalDenial(ask.Summary, why)
}

func ofDenials(clone state.Dir) (asks []Ask, err error) {
	denials, err := operator.Denials(clone)
	for _, denial := range denials {
		ask := Ask{ID: denial.ID, Kind: Permission, Denied: true, Session: denial.Card != 0, Slot: denial.Slot, Card: denial.Card, Title: denial.Title, Since: denial.Since,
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
		if denial.ID != ask.ID {
			continue
		}
		if r.Choice == always {
			err = operator.Grant(clone, denial.Call, denial.Rules)
		} else {
			err = operator.Dismiss(clone, ask.ID)
		}
		if err == nil && r.Text != "" {
			err = textLost{errors.New("your text reached nobody, since the session has gone on")}
		}
		return err
	}
	if err != nil {
		return err
	}
	return tooLate(ask.ID, ledger.Answered)
}

// noteTerminalDenial journals a permission that was closed in the terminal, once the transcript shows that it was refused
// there: the client fires no event for that. The ask's handover records that it has been looked at.
func (d desk) noteTerminalDenial(e *ledger.Entry, ended bool) error {
	if h, err := d.handover(e.ID).Read(); err != nil || h.Verdict != undecided {
		return err
	}
	s, err := d.text(e.ID).Read()
	if err != nil {
		return err
	}
	closing := handover{ID: e.ID, At: e.ClosedAt, Launched: d.rec.Started, Verdict: overtaken}
	transcript, unread := driver.ReadTranscript(drivers.Of(d.rec.Agent), s.Transcript)
	uses := usesOf(transcript, s, closing)
	isOpen := len(uses) == 0 && !hasMovedOn(transcript, e.ClosedAt) || slices.ContainsFunc(uses, isUndecided)
	if isOpen && unread == nil && !ended {
		return nil
	}
	if wasRefusedInTerminal(uses) {
		d.journalDenial(s.Ask, deniedInTerminal)
	}
	return d.handover(e.ID).Write(closing)
}

const deniedInTerminal = "a person denied it in the terminal"
