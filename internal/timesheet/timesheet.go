// Package timesheet records where a slot's time goes, and how its process ended. Each stretch of time that is over is an
// event in the journal. The current one is in a file of the slot's, which so outlives a kill.
package timesheet

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// Activity is what a slot spends time on. Scripts rely on these words.
type Activity string

// The activities.
const (
	Working Activity = "working"
	Gate    Activity = "gate"   // its session runs the gate or a proof
	CI      Activity = "ci"     // its session waits for a pull request's checks
	Person  Activity = "person" // it waits for a person, or a person uses it
	Idle    Activity = "idle"   // it has no card, and none is ready
	Paused  Activity = "paused" // by a pause, a red base, a limit or a backoff
	Dead    Activity = "dead"   // from its last sign of life until that was noticed
)

// Activities lists them in the order in which they are shown.
var Activities = []Activity{Working, Gate, CI, Person, Idle, Paused, Dead}

const (
	// Beat is how often a running slot shows a sign of life.
	Beat = 10 * time.Second
	// asleepAfter is the silence that shows the machine to have slept. That time is booked to nothing.
	asleepAfter = 6 * Beat
)

// Span is a stretch of a slot's time.
type Span struct {
	Activity Activity  `json:"activity"`
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
}

// SpanOf returns the span that a journal.Time event tells of.
func SpanOf(e journal.Event) Span { return Span{Activity(e.Subject), e.Since, e.At} }

// Latest is a slot's last span, up to its last sign of life.
type Latest struct {
	Span
	Card   int    `json:"card,omitempty"`
	Ending Ending `json:"ending,omitempty"`
	Why    string `json:"why,omitempty"` // the error of one that Failed
}

// Ending is how a slot's process ended. It is empty while it runs, and for a death that nobody has noticed yet.
type Ending string

// The endings.
const (
	Quit   Ending = "quit"
	Failed Ending = "failed"
	Killed Ending = "killed"
)

// IsOpen reports whether the span is not in the journal yet.
func (l Latest) IsOpen() bool { return l.Activity != "" && l.Ending == "" }

// Death says how a slot that is not running came to that, or "" if it quit in good order or has never run.
func (l Latest) Death() string {
	switch {
	case l.Ending == Failed:
		return "it gave up: " + l.Why
	case l.Ending == Quit, l.Activity == "":
		return ""
	case l.Card != 0:
		return fmt.Sprintf("its process was killed or crashed while on #%d", l.Card)
	}
	return "its process was killed or crashed"
}

func fileOf(clone state.Dir, slot int) state.Slate[Latest] {
	return state.Slate[Latest]{Path: clone.Path("slots", strconv.Itoa(slot), "time.json"), Version: 1}
}

// Read returns a slot's latest span, which is zero if it has none.
func Read(clone state.Dir, slot int) (Latest, error) { return fileOf(clone, slot).Read() }

func book(clone state.Dir, slot int, s Span) {
	if s.To.After(s.From) {
		journal.Append(clone, journal.Event{At: s.To, Since: s.From, Kind: journal.Time, Subject: string(s.Activity), Slot: slot})
	}
}

// NoticeDeath books the time of a slot whose process has gone without a word. The caller makes sure that none runs.
func NoticeDeath(clone state.Dir, slot int, now time.Time) {
	if latest, _ := Read(clone, slot); !latest.IsOpen() { // the update reports an error
		return
	}
	err := fileOf(clone, slot).Update(func(latest *Latest) error {
		book(clone, slot, latest.Span)
		book(clone, slot, Span{Dead, latest.To, now.UTC()})
		latest.Ending = Killed
		return nil
	})
	logging.Dropped(err, "record a slot's death", "slot", slot)
}

// Keeper keeps the timesheet of a running slot. Its methods may be called concurrently, and only log a failure.
type Keeper struct {
	Clone state.Dir
	Slot  int

	mu     sync.Mutex
	latest Latest
}

// Spend says what the slot does from now on, and on which card, if any.
func (k *Keeper) Spend(activity Activity, card int, now time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if activity == k.latest.Activity && card == k.latest.Card {
		return
	}
	k.extend(now)
	if activity != k.latest.Activity {
		book(k.Clone, k.Slot, k.latest.Span)
		k.latest.Span = Span{activity, now.UTC(), now.UTC()}
	}
	k.latest.Card = card
	k.save()
}

// ShowLife extends the current span.
func (k *Keeper) ShowLife(now time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.extend(now)
	k.save()
}

// Close ends the timesheet. cause is nil for a slot that quits in good order.
func (k *Keeper) Close(cause error, now time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.extend(now)
	book(k.Clone, k.Slot, k.latest.Span)
	k.latest.Ending = Quit
	if cause != nil {
		k.latest.Ending = Failed
		k.latest.Why = cause.Error()
	}
	k.save()
}

func (k *Keeper) extend(now time.Time) {
	now = now.UTC() // the wall clock, which runs on while a laptop sleeps
	if now.Sub(k.latest.To) > asleepAfter {
		book(k.Clone, k.Slot, k.latest.Span)
		k.latest.From = now
	}
	k.latest.To = now
}

func (k *Keeper) save() {
	err := fileOf(k.Clone, k.Slot).Update(func(stored *Latest) error {
		*stored = k.latest
		return nil
	})
	logging.Dropped(err, "keep a slot's timesheet", "slot", k.Slot)
}
