package lifecycle

import "github.com/slotkit/slotkit/internal/journal"

// Effect is something that the caller of Apply must do, once the new record is stored.
type Effect interface{ effect() }

type (
	// Journal appends an event to the clone's journal.
	Journal struct{ journal.Event }
	// Spend adds to the day's cost, for a launch whose own has risen From an amount To another.
	Spend struct {
		Launch   string
		From, To float64
	}
	// ClaimCard claims the next card, and then applies Briefed or ClaimFailed.
	ClaimCard struct{}
	// Brief gives the model its card's brief.
	Brief struct {
		Reminder bool // the model has lost the skill too
	}
	// Deliver gives the model its mail along with a tool's result.
	Deliver struct{ Mail []string }
	// Continue has the model go on where it meant to stop.
	Continue struct{ Prompt string }
	// Send wakes the session with a message. Should that fail, the caller applies Otherwise.
	Send struct {
		Message   string
		Otherwise Event
	}
	// EndClient ends the client, whose last message is in its transcript by now.
	EndClient struct{}
)

func (Journal) effect()   {}
func (Spend) effect()     {}
func (ClaimCard) effect() {}
func (Brief) effect()     {}
func (Deliver) effect()   {}
func (Continue) effect()  {}
func (Send) effect()      {}
func (EndClient) effect() {}

// Find returns the first effect of a type.
func Find[T Effect](effects []Effect) (found T, ok bool) {
	for _, effect := range effects {
		if found, ok = effect.(T); ok {
			break
		}
	}
	return found, ok
}
