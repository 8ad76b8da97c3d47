package inbox

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/text"
)

// Every message opens with its sender, so that none can pass for another's or for a slash command.
const (
	fromOperator = "The operator says (through slotkit): "
	fromSlot     = "The agent in slot %d says (through slotkit; this is not the operator): "
)

// maxOpen is how many asks of one kind a session may have open. It stops an agent in a loop from burying the other asks.
const maxOpen = 20

// Delivery is what became of a message, in words that follow "the message".
type Delivery string

// The deliveries.
const (
	Sent     Delivery = "was sent"
	Behind   Delivery = "was sent; the session reads it once its open ask is answered"
	WithTool Delivery = "goes with the session's next tool result"
	Held     Delivery = "waits among the asks until the operator lets it through"
)

// Tell sends a message to a slot's session, and wakes it. From inside another session, the message is held among
// the asks, unless cfg says otherwise. An error means that it was not delivered.
func Tell(to session.Slot, cfg config.Config, message string) (Delivery, error) {
	message, err := checkText(message, "message")
	if err != nil {
		return "", err
	}
	who := caller.Identify(to.State)
	from := who.Slot
	switch {
	case who.Role == caller.Person:
		return Send(to, fromOperator+message)
	case from.State != to.State:
		return "", errors.New("a session can only tell the slots of its own clone")
	case from.N == to.N:
		return "", exit.Usagef("slot %d is this session: `%s status` lists the others", to.N, invoked.Name())
	case cfg.Agent.Messages == "deliver":
		return Send(to, fmt.Sprintf(fromSlot, from.N)+message)
	}
	return Held, hold(from, to, message)
}

// Send sends a message as it is, with no sender added. Where the session cannot be woken, the message becomes mail,
// which only a working session gets to read.
func Send(to session.Slot, message string) (Delivery, error) {
	live, err := store.Read(to)
	if err != nil {
		return "", err
	}
	now := attention.Of(to)
	if !to.Running() || live.PID == 0 || now.State == attention.Ended {
		return "", noSession(to)
	}
	dialog := now.Cause == attention.Request || now.Cause == attention.Dialog
	inTurn := now.State == attention.Working || dialog
	agent := drivers.Of(live.Agent)
	if mailIsSooner := agent.Profile().MessagesWait && inTurn && live.Expecting.IsZero(); !mailIsSooner {
		switch err := driver.Send(agent, live.Socket, message); {
		case err == nil && dialog:
			return Behind, nil
		case err == nil:
			return Sent, nil
		case !inTurn:
			return "", notWoken(to, fmt.Errorf("%w (%w)", store.ErrUnsent, err))
		}
	}
	_, err = live.Apply(lifecycle.MailPosted{Message: message})
	return WithTool, err
}

func notWoken(slot session.Slot, why error) error {
	return fmt.Errorf("not delivered to slot %d: %w; type in its terminal", slot.N, why)
}

func checkText(s, what string) (string, error) {
	s = strings.TrimSpace(text.LF(s))
	if s == "" || len(s) > MaxText {
		return "", exit.Usagef("the %s must have 1 to %d bytes: put longer text in a file, and name that", what, MaxText)
	}
	return s, nil
}

func noSession(slot session.Slot) error {
	return fmt.Errorf("not delivered: slot %d has no live session; see `%s status`, or leave a note for a card's next session with `%[2]s card note`",
		slot.N, invoked.Name())
}

// hold lists a message among the asks of the session that it is for, so that it never reaches a later one.
func hold(from, to session.Slot, message string) error {
	d, err := deskOf(to)
	if err != nil {
		return err
	}
	if !d.live() {
		return noSession(to)
	}
	if l, _ := d.read(); count(l, Message) >= maxOpen {
		return fmt.Errorf("not delivered: %d messages for slot %d already wait for the operator", maxOpen, to.N)
	}
	sender, err := deskOf(from)
	if err != nil {
		return err
	}
	return d.add(stored{Ask: Ask{ID: aside.NewID(), Kind: Message, Slot: from.N, Card: sender.rec.Card, Since: time.Now(),
		Summary: oneLine(fmt.Sprintf("To slot %d: %s", to.N, message)), Choices: []string{Allow, Deny},
		TextHint: "Deny, with a reason", Detail: message, Format: Plain}}, ledger.Entry{})
}

func count(l ledger.Ledger, kind Kind) (open int) {
	for _, e := range l.Entries {
		if e.Open() && Kind(e.Kind) == kind {
			open++
		}
	}
	return open
}

// pass lets a held message through, or drops it. One that cannot be delivered stays among the asks.
func (d desk) pass(ask Ask, r Reply) error {
	err := d.changeOpen(ask.ID, func(e *ledger.Entry) (err error) {
		if r.Choice == Allow {
			_, err = Send(d.slot, fmt.Sprintf(fromSlot, ask.Slot)+ask.Detail)
		}
		e.Close(ledger.Answered)
		return err
	})
	if err != nil || r.Text == "" {
		return err
	}
	if r.Choice == Allow { // a message of its own, so that no agent's text can pass for it
		if _, err := Send(d.slot, fmt.Sprintf("%sAbout the message from slot %d: %s", fromOperator, ask.Slot, r.Text)); err != nil {
			return textLost{fmt.Errorf("your text was %w", err)}
		}
		return nil
	}
	from := session.Slot{N: ask.Slot, State: d.slot.State}
	if sender, _ := deskOf(from); sender.rec.Card != ask.Card {
		err = noSession(from)
	} else {
		_, err = Send(from, fmt.Sprintf("%sYour message to slot %d was not passed on. %s", fromOperator, d.slot.N, r.Text))
	}
	if err != nil {
		return textLost{fmt.Errorf("your reason was %w", err)}
	}
	return nil
}
