package driver

import (
	"context"
	"errors"
	"io"
	"time"
)

// Messenger can put a message to a live session, which wakes if it is idle.
type Messenger interface {
	Send(address, message string) error
}

// Send sends a message, if the driver and the session can take one.
func Send(d Driver, address, message string) error {
	messenger, ok := d.(Messenger)
	if !ok || address == "" {
		return errors.New("it has not reported an address for messages")
	}
	return messenger.Send(address, message)
}

// Preflighter can tell, before a session, that the client would not run it as configured.
type Preflighter interface {
	// Preflight returns what a person must fix first. It starts no session and calls no model.
	Preflight(context.Context, Setup) error
}

// Tidier has a client that leaves files of its own behind when it is killed.
type Tidier interface {
	// Tidy removes them from a worktree and its git folder. It leaves those that a live session uses.
	Tidy(worktree, gitCommon string) error
}

// ActivityReader has a client that lists its live sessions. The list tells of what fires no hook, such as Esc.
type ActivityReader interface {
	// Registry returns where a client that is started now will list itself.
	Registry() string
	// Activity reads a client's entry. One from before launched is an earlier process's, and counts as none.
	Activity(registry string, pid int, launched time.Time) Activity
}

// ActivityOf returns a client's activity, which is zero where the driver cannot tell.
func ActivityOf(d Driver, registry string, pid int, launched time.Time) Activity {
	if reader, ok := d.(ActivityReader); ok {
		return reader.Activity(registry, pid, launched)
	}
	return Activity{}
}

// Activity is what a client says of itself.
type Activity struct {
	Status     Status
	WaitingFor string // such as "permission prompt"
	Since      time.Time
}

// Status is a session's status in its client's list. It is empty when the list has nothing on the session.
type Status string

// The statuses.
const (
	Idle       Status = "idle"
	Busy       Status = "busy"
	Waiting    Status = "waiting" // a dialog is open
	Background Status = "shell"   // idle, with work in the background
)

// TranscriptReader can read the end of a conversation.
type TranscriptReader interface {
	ReadTranscript(path string) (Transcript, error)
}

// ReadTranscript reads a transcript, if the driver can.
func ReadTranscript(d Driver, path string) (Transcript, error) {
	reader, ok := d.(TranscriptReader)
	if !ok {
		return Transcript{}, errors.New(d.Profile().Name + " keeps no transcript that slotkit can read")
	}
	return reader.ReadTranscript(path)
}

// Transcript is the end of a conversation, in order.
type Transcript struct {
	Turns []Turn
	Uses  []Use
}

// Turn is one step of a conversation, for people to read.
type Turn struct {
	Role string    `json:"role"` // user, assistant, tool (a call) or result
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// Use is a tool call and what came of it.
type Use struct {
	Tool string // its name
	// Identity is of the whole input, and Gist of what the call acts on, as in its Request.
	Identity, Gist string

	Began   time.Time
	Decided time.Time // the first sign that it was allowed or refused; zero while there is none
	Ended   time.Time // zero while it waits or runs

	Ran        bool // it was allowed, even if it then failed or was stopped
	InTerminal bool // a person is known to have decided it there
	Result     string
	Answers    map[string]string // by question, where it asked any
}

// Follower has a client that tells of its usage and of a failed turn only in its transcript.
type Follower interface {
	// Follow returns what reads on in a transcript. It passes over what is older than since.
	Follow(transcript string, since time.Time) (next func() (Progress, error))
}

// Progress is what a transcript has shown so far.
type Progress struct {
	Tokens      int64 // of input, cached or not, and of output
	Short, Long Limit
	Failure     Failure // of a turn that has ended since the last read
}

// Yielder has a client that lets a slow command run on while its model ends the turn, and tells nobody of its end.
type Yielder interface {
	// RunsOwnCommand reports, in a hook, whether one of slotkit's commands that the session began is still running.
	RunsOwnCommand() bool
	// CommandEnded tells the model how to read the output of such a command.
	CommandEnded() string
}

// Forker can put a question to a copy of a session. The copy changes nothing, and the session is not disturbed.
type Forker interface {
	AskFork(ctx context.Context, s Setup, worktree, sessionID, question string) (string, error)
}

// Consultant can put a prompt to a fresh agent that reads a folder and changes nothing. Nothing in that folder
// configures or instructs it.
type Consultant interface {
	Consult(ctx context.Context, s Setup, dir, prompt string) (Opinion, error)
}

// Examiner is a Consultant that can be asked for JSON, and so can review a card by `mage pr review`.
type Examiner interface {
	// CanExamine returns what a person must fix first. It calls no model.
	CanExamine(context.Context, Setup) error
	// Examine is Consult with a JSON Schema, to which the answer may still not hold. A failed turn is a FailedError.
	Examine(ctx context.Context, s Setup, dir, prompt string, schema []byte) (Opinion, error)
}

// Opinion is a consulted agent's reply. Its Cost is also set along with an error.
type Opinion struct {
	Text   string
	Cost   float64 // in US dollars
	Tokens int64   // where there are no dollars
}

// ExitCostReader has a client that, when headless, prints its cost as it exits.
type ExitCostReader interface {
	// ExitCost returns US dollars, or 0 for a client that was killed.
	ExitCost(output []byte) float64
}

// Statusliner has a client that reports its usage to a statusline command.
type Statusliner interface {
	DecodeUsage(io.Reader) (Usage, error)
	// OwnStatusline returns the shell command that the client would run if slotkit set none, or "".
	OwnStatusline(Usage) string
}

// Usage is what a session has used so far.
type Usage struct {
	SessionID      string
	Project        string // its folder
	Model          string
	Cost           float64 // in US dollars
	Duration       time.Duration
	Added, Removed int      // lines
	Context        *float64 // the percentage in use; nil before the first reply
	Short, Long    Limit    // the subscription's limits, over hours and over a week
}

// Limit is a subscription's usage limit. A zero Resets means unknown.
type Limit struct {
	Percent float64
	Resets  time.Time
}
