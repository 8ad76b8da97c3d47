package landing

import (
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// Outcome is where landing left a pull request.
type Outcome string

// The outcomes. The first three are final.
const (
	Landed   Outcome = "landed"
	Returned Outcome = "returned" // to the queue
	Stopped  Outcome = "stopped"  // closed or parked
	Pending  Outcome = "pending"  // it moves on by itself: checks run, or it waits its turn
	Held     Outcome = "held"     // something must be fixed first, as when the base is checked out with changes
	Person   Outcome = "person"   // it waits for a person, and holds up no other
)

// WaitTrouble is the Item.Wait of a card that waits for a person to fix a login, the token, the disk or the signing key.
const WaitTrouble = "trouble"

// Item is one handed-off card in a Report.
type Item struct {
	Card    int       `json:"card"`
	PR      int       `json:"pr"`
	Outcome Outcome   `json:"outcome"`
	Why     string    `json:"why"`
	Wait    string    `json:"wait"`  // identifies the present wait, such as that for one commit's checks
	Since   time.Time `json:"since"` // when it began
	Seen    time.Time `json:"seen"`  // when the forge was last asked about it

	Place   int    `json:"place,omitempty"`    // in line, from 1; 0 for a card that waits for a person
	InBatch bool   `json:"in_batch,omitempty"` // it is among the cards that are being checked or merged
	Awaits  string `json:"awaits,omitempty"`   // the checks that it waits for
	Error   string `json:"error,omitempty"`    // the one that its last look met
}

func (i Item) String() string {
	switch i.Outcome {
	case Landed:
		return fmt.Sprintf("#%d landed", i.Card)
	case Returned, Stopped:
		return fmt.Sprintf("#%d %s: %s", i.Card, i.Outcome, i.Why)
	}
	return fmt.Sprintf("#%d waits to land: %s", i.Card, i.Why)
}

// Final reports whether the card has left the line.
func (i Item) Final() bool {
	return i.Outcome == Landed || i.Outcome == Returned || i.Outcome == Stopped
}

// SharesAsk reports whether the card waits for something that is shown once, however many cards wait for it.
func (i Item) SharesAsk() bool {
	return slices.Contains([]waitKind{WaitTrouble, forCI, forBase, forQuiet, forPause}, waitKind(i.Wait))
}

// IsPaused reports whether the pass that wrote the item found landing paused.
func (i Item) IsPaused() bool { return i.Wait == string(forPause) }

// IsInGate reports whether the pass that wrote the item was running the gate on the card.
func (i Item) IsInGate() bool { return i.Wait == string(forGate) }

// needsOnlyTime reports whether the card moves on with no help, not even a slot's.
func (i Item) needsOnlyTime() bool { return i.Outcome == Pending && i.Wait != string(forSenior) }

// Report is the clone's latest pass over the handed-off cards, as far as it has got. Its slots share it, and so ask the forge once.
type Report struct {
	At    time.Time
	Items []Item
	Line  string    // names the hand-offs that were left
	Next  time.Time // when they are due another look
}

// Has reports whether any card was left with that outcome.
func (r Report) Has(o Outcome) bool {
	return slices.ContainsFunc(r.Items, func(i Item) bool { return i.Outcome == o })
}

// Of returns a card's item, which is zero when the pass did not see it.
func (r Report) Of(card int) Item {
	if i := slices.IndexFunc(r.Items, func(i Item) bool { return i.Card == card }); i >= 0 {
		return r.Items[i]
	}
	return Item{}
}

func reportFile(dir state.Dir) state.File[Report] {
	return state.File[Report]{Path: dir.Path("landing.json"), Version: 1}
}

// LastReport returns the clone's last report, which is empty when it cannot be read. It uses no network.
func LastReport(dir state.Dir) Report {
	r, err := reportFile(dir).Read()
	logging.Dropped(err, "read the last landing report")
	return r
}
