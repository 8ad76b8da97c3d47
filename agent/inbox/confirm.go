package inbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
)

// An answer to a dialog is followed from the moment at which its hook takes it until the session shows what came of it.

// handover is an answer that was left for a dialog's hook. It is no part of the ledger, since the hooks of an older
// slotkit would drop it from there.
type handover struct {
	ID       string
	Reply    Reply
	At       time.Time
	Launched time.Time // the session's start; a resumed transcript has calls from before it that never ended
	Verdict  verdict   `json:",omitempty"`
	Doubt    string    `json:",omitempty"` // why it is untraced
	Failure  string    `json:",omitempty"` // what could not be done once it was taken
}

func (d desk) handover(id string) state.File[handover] {
	return state.File[handover]{Path: d.slot.Path("asks", id+".answer.json"), Version: 1}
}

const (
	noSignYet    = "the session shows no sign of it yet"
	noTranscript = "the session's hook took it, but there is no transcript to show whether the terminal was first"
)

// answerDialog answers an ask that has a dialog, and waits at most patience for the session to show that it counted.
func (d desk) answerDialog(ctx context.Context, ask Ask, r Reply, patience time.Duration) (Confirmation, error) {
	if err := d.leaveReply(ctx, ask.ID, r); err != nil {
		return Confirmation{Ask: ask, Reply: r}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		c, err := d.confirm(ask.ID, !d.live())
		if err != nil || !c.Pending || clock.Sleep(ctx, tick) != nil {
			return c, err
		}
	}
}

// FollowUp says what has become of an answer that was not confirmed. One that came too late is ErrGone.
func FollowUp(q *card.Queue, id string) (Confirmation, error) {
	id = cleanID(id)
	for _, slot := range session.All(q.State) {
		l, _ := ledger.File(slot).Read() // `mage asks` reports what cannot be read
		d, _ := deskOf(slot)
		if _, handed := d.handedOver(l.Find(id)); handed {
			return d.confirm(id, l.Launch != d.rec.Launch || !d.live())
		}
	}
	return Confirmation{}, fmt.Errorf("no slot has a record of an answer to ask %.*q", aside.IDLength, id)
}

// ConfirmAnswers follows up a slot's answers, so that what depends on one happens though nobody looks. ended says that
// the client has exited.
func ConfirmAnswers(slot session.Slot, ended bool) error {
	d, err := deskOf(slot)
	if err != nil {
		return err
	}
	l, err := d.read()
	for _, e := range l.Entries {
		if e.Outcome == ledger.InTerminal && Kind(e.Kind) == Permission {
			err = errors.Join(err, d.noteTerminalDenial(e, ended))
		}
		if h, handed := d.handedOver(e); handed && h.Verdict == undecided {
			if _, failure := d.confirm(e.ID, ended); !errors.Is(failure, ErrGone) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

// handedOver returns the answer that an ask's hook has taken, if there is one.
func (d desk) handedOver(e *ledger.Entry) (handover, bool) {
	if e == nil || e.Call == "" || e.Outcome != ledger.Answered {
		return handover{}, false
	}
	h, _ := d.handover(e.ID).Read() // what cannot be read cannot be followed
	return h, h.ID != ""
}

// confirm looks once for what came of an answer. ended says that the transcript will get no longer.
func (d desk) confirm(id string, ended bool) (Confirmation, error) {
	s, textErr := d.text(id).Read()
	h, err := d.handover(id).Read()
	if err := errors.Join(textErr, err); err != nil {
		return Confirmation{}, err
	}
	if h.Verdict == undecided {
		h.Verdict, h.Doubt = d.examine(s, h, ended)
		if h.Verdict != undecided {
			if h, err = d.conclude(s, h, ended); err != nil {
				return Confirmation{}, err
			}
		}
	}
	c := Confirmation{Ask: s.Ask, Reply: h.Reply, Doubt: h.Doubt, Failure: h.Failure, Pending: h.Verdict == undecided}
	c.Unrecorded = h.Verdict == unrecorded
	c.overdue = c.Doubt != "" && !c.Unrecorded && h.Reply.Choice != Allow && h.Reply.Choice != always
	if h.Verdict == overtaken {
		return c, tooLate(id, ledger.InTerminal)
	}
	return c, nil
}

// examine reads the transcript. doubt says why an answer is undecided or untraced.
func (d desk) examine(s stored, h handover, ended bool) (_ verdict, doubt string) {
	if l, _ := ledger.File(d.slot).Read(); l.Find(s.ID) != nil && l.Find(s.ID).NoDialog { // the terminal cannot have been first
		return taken, ""
	}
	if info, err := os.Stat(s.Transcript); err != nil || info.Size() == 0 {
		return unrecorded, noTranscript
	}
	transcript, err := driver.ReadTranscript(drivers.Of(d.rec.Agent), s.Transcript)
	if err != nil {
		return unrecorded, noTranscript
	}
	switch found := judge(transcript, s, h, d.twinsOf(s.ID)); {
	case found == untraced:
		return found, "the session has gone on, and its transcript does not show which call this was"
	case found != undecided:
		return found, ""
	case ended:
		return untraced, "the session ended before it showed any sign of it"
	case len(usesOf(transcript, s, h)) > 1:
		return undecided, "the session has made this very call more than once, and one of them still waits. This ask may be for one that was answered in the terminal"
	case s.Agent != "" && h.Reply.Choice == Deny:
		return undecided, noSignYet + ". It came too late if the terminal allowed the call first, which a subagent shows only once its tool ends"
	case s.Agent != "":
		return undecided, "a subagent shows that a call was allowed only once its tool ends"
	}
	return undecided, noSignYet
}

// twinsOf returns the answers to the other asks that the same agent made with the same input.
func (d desk) twinsOf(id string) (twins []handover) {
	l, _ := ledger.File(d.slot).Read() // the caller has just read it
	own := l.Find(id)
	for _, e := range l.Entries {
		if own == nil || e.ID == id || e.Call != own.Call || e.AgentID != own.AgentID {
			continue
		}
		if h, handed := d.handedOver(e); handed {
			twins = append(twins, h)
		}
	}
	return twins
}

// conclude stores a verdict and does what follows from it. Of several processes, only the first does.
func (d desk) conclude(s stored, found handover, ended bool) (final handover, err error) {
	err = d.handover(s.ID).Update(func(h *handover) error {
		if h.Verdict == undecided {
			*h = found
			d.journalVerdict(s, found)
			switch found.Verdict {
			case taken, unrecorded:
				h.Failure = d.carryOut(s, found.Reply, ended)
			case untraced:
				h.Failure = leftUndone(found.Reply)
			}
		}
		final = *h
		return nil
	})
	return final, err
}

func (d desk) journalVerdict(s stored, h handover) {
	ask := s.Ask
	entry := d.journalEntry(journal.Answer, ask, h.Reply.Words())
	switch {
	case h.Verdict == overtaken:
		entry = d.journalEntry(journal.Answer, ask, string(ledger.InTerminal))
		transcript, _ := driver.ReadTranscript(drivers.Of(d.rec.Agent), s.Transcript) // it has just given the verdict
		if ask.Kind == Permission && wasRefusedInTerminal(usesOf(transcript, s, h)) {
			d.journalDenial(ask, deniedInTerminal)
		}
	case h.Verdict == untraced:
		entry.Text += " (not confirmed)"
	case ask.Kind == Permission && h.Reply.Choice == Deny:
		d.journalDenial(ask, "a person denied it: "+h.Reply.reason())
	}
	entry.At = h.At // so that the journal has the answer before what it leads to
	journal.Append(d.slot.State, entry)
}

// leftUndone names what carryOut would have done.
func leftUndone(r Reply) string {
	var undone []string
	if r.Choice == always {
		undone = append(undone, "its rule was not kept")
	}
	if r.Text != "" && r.Choice != Deny {
		undone = append(undone, "your text was not sent")
	}
	return strings.Join(undone, ", and ")
}

// carryOut does what an allowing answer asks for besides, and says what of that failed.
func (d desk) carryOut(s stored, r Reply, ended bool) (failure string) {
	var failures []error
	if r.Choice == always {
		if err := operator.Grant(d.slot.State, s.Call, s.Rules); err != nil {
			failures = append(failures, fmt.Errorf("the rule could not be kept for later sessions: %w", err))
		}
	}
	if r.Text != "" && r.Choice != Deny {
		err := noSession(d.slot)
		if !ended { // the client gives the model no text with an allow
			_, err = Send(d.slot, fmt.Sprintf("%sI have allowed this: %s\nWith it I wrote: %s", fromOperator, s.Summary, r.Text))
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("your text was %w", err))
		}
	}
	if failures == nil {
		return ""
	}
	return errors.Join(failures...).Error()
}
