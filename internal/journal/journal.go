// Package journal is a clone's append-only record of what happened to its cards and slots.
// No card's state depends on it.
package journal

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// generationSize is the size at which the journal starts a new file and drops the one before last.
	generationSize = 4 << 20
	// maxText is the limit on an event's text, in columns.
	maxText = 500
)

// Kind is what an event is about. Scripts rely on these words.
type Kind string

// The kinds of event.
const (
	Claim    Kind = "claim"    // a slot or a person won the card
	Session  Kind = "session"  // an agent's session started or ended
	Stage    Kind = "stage"    // the session reached plan, build, review, pr or checks
	Ask      Kind = "ask"      // something began to wait for a person
	Answer   Kind = "answer"   // an ask was answered, or closed without an answer
	Plan     Kind = "plan"     // a plan was approved
	Gate     Kind = "gate"     // the gate passed or failed
	Flaky    Kind = "flaky"    // a step or a check failed and then passed on the same files
	Base     Kind = "base"     // the base turned red or green, or lost landed cards
	Verdict  Kind = "verdict"  // a review passed or failed
	Pull     Kind = "pr"       // the pull request was opened
	HandOff  Kind = "hand-off" // the pull request was left to the lander
	Retry    Kind = "retry"    // an attempt ended, and the same slot began the next
	Release  Kind = "release"  // the card went back to the queue from its holder
	Return   Kind = "return"   // the card went back to the queue from landing
	Park     Kind = "park"     // the card was set aside for a person
	Ready    Kind = "ready"    // a person put the card back in the queue
	Landing  Kind = "landing"  // the pull request was merged
	Close    Kind = "close"    // the card was closed without a merge
	Revert   Kind = "revert"   // the card was reopened as a draft, since its landing is undone
	Cost     Kind = "cost"     // what one session cost
	Pause    Kind = "pause"    // a slot paused for a cause that is no card's, or a person paused or resumed all
	Heal     Kind = "heal"     // a damaged ref was repaired
	Prune    Kind = "prune"    // kept work was deleted, its time being up
	Denied   Kind = "denied"   // a session's call was refused
	Delegate Kind = "delegate" // a session gave a task to another agent, or that task ended
	Time     Kind = "time"     // a slot spent a stretch of time on one activity
)

// Event is one line of the journal.
type Event struct {
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	Text string    `json:"text"` // one line, which may quote an agent or a check

	Card    int     `json:"card,omitempty"`
	Slot    int     `json:"slot,omitempty"`
	Session string  `json:"session,omitempty"`  // the agent's own id for the conversation
	Lease   string  `json:"lease,omitempty"`    // names the tenure that the event belongs to
	Cost    float64 `json:"cost_usd,omitempty"` // on Cost events only, so that a sum counts nothing twice
	Tokens  int64   `json:"tokens,omitempty"`   // the same, of the agents that report no dollars

	// Subject is the step of a Flaky event, the call of a Denied one, the activity of a Time one, and on a Close event the
	// title of a card that has no claim to keep it.
	Subject string    `json:"subject,omitempty"`
	Since   time.Time `json:"since,omitzero"` // when what a Time event tells of began
	// Agent, by its kind, Transcript and Worktree are those of a Session event's conversation. A Claim event may have the Agent too.
	Agent      string `json:"agent,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	Worktree   string `json:"worktree,omitempty"`
	// Log is the file with the output of the step that failed, on a Gate event.
	Log string `json:"log,omitempty"`
}

func fileOf(clone state.Dir) state.Lines {
	return state.Lines{Path: clone.Path("journal.jsonl"), Version: 1, Limit: generationSize}
}

// Append adds an event, by default at the present time. A failure is logged: it must not undo what has happened.
func Append(clone state.Dir, e Event) {
	if e.At.IsZero() {
		e.At = time.Now()
	}
	e.At = e.At.UTC()
	e.Text = text.Fit(text.Line(text.HideCredentials(e.Text)), maxText)
	e.Subject = text.Fit(text.Line(text.HideCredentials(e.Subject)), maxText)
	line, err := json.Marshal(e)
	if err == nil {
		err = fileOf(clone).Append(line)
	}
	logging.Dropped(err, "append to the journal", "kind", e.Kind, "card", e.Card, "text", e.Text)
}

// Read returns the events in the order of their times. It leaves out lines that a crash has torn.
func Read(clone state.Dir) ([]Event, error) { return ReadSince(clone, time.Time{}) }

// ReadSince is Read for the events at or after a time. Append starts each line with its time in UTC, so older lines are
// passed over without being decoded.
func ReadSince(clone state.Dir, since time.Time) ([]Event, error) {
	const start = `{"at":"`
	earliest := since.UTC().AppendFormat([]byte(start), "2006-01-02T15:04:05")
	lines, err := fileOf(clone).ReadSince(since)
	var events []Event
	for _, line := range lines {
		if bytes.HasPrefix(line, []byte(start)) && bytes.Compare(line, earliest) < 0 {
			continue
		}
		var e Event
		if json.Unmarshal(line, &e) == nil && e.Kind != "" && !e.At.Before(since) {
			events = append(events, e)
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events, err
}

// Is reports whether two events are one, though either may have lost its details.
func (e Event) Is(other Event) bool { return e.Kind == other.Kind && e.At.Equal(other.At) }
