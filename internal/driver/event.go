package driver

import "github.com/slotkit/slotkit/internal/review"

// Kind is what happened in a session.
type Kind int

// The kinds of event. An agent need not report them all: only Started, Prompted, ToolWanted and TurnEnded are
// essential. Started may come as late as the first prompt.
const (
	Ignored         Kind = iota
	Started              // a conversation began, or its context was replaced
	Prompted             // by the slot, a person or a message
	ToolWanted           // a tool is about to run
	Asked                // the session waits for a permission, an answer or a plan's approval
	Denied               // the client has refused a tool by itself, with no dialog; Text says why
	ToolDone             // a tool has run, well or not
	PlanApproved         // a ToolDone that carries the plan which a person approved, in Text
	ToolsDone            // every tool of one model response has run or was refused
	SubagentStarted      // the session has started a subagent
	SubagentEnded        // with its last words in Text
	TurnEnded            // the model has stopped, with its last words in Text
	TurnFailed           // the API ended the turn
	DialogOpen           // a reminder that some Asked is still open; Text is the client's wording
	InputNeeded          // something waits that can only be dealt with in the terminal; Text says what
	WentIdle             // a reminder that the session waits for a prompt
	Exited               // the conversation is over
)

// Event is one thing that happened in a session. Only the fields that go with its Kind are set.
type Event struct {
	Kind     Kind
	Dir      string   // the session's working directory
	Subagent Subagent // zero for the main agent
	Text     string

	Conversation Conversation // Started; and Exited, where a client has several
	Origin       Origin       // Started
	StartsWork   bool         // Prompted: this is the prompt of a Work launch
	Tool         Tool         // ToolWanted, Asked, Denied, ToolDone and PlanApproved
	Read         Read         // ToolDone, of a tool that has shown the model a file
	Request      Request      // Asked and Denied
	Background   bool         // TurnEnded: a shell or a subagent is still at work
	Failure      Failure      // TurnFailed
	Exit         ExitReason   // Exited

	// Payload is the driver's own form of the event, for its Encode.
	Payload any
}

// FromMainAgent reports whether the event is the session's own, and not a subagent's.
func (e Event) FromMainAgent() bool { return e.Subagent.ID == "" }

// Subagent is an agent that a session has started.
type Subagent struct {
	ID       string
	Name     string // its type, for people; empty for the client's own helpers
	Reviewer bool   // it is slotkit's reviewer
}

// Conversation says how to find and reach a session.
type Conversation struct {
	ID         string
	Transcript string // a file
	Address    string // for a Messenger; empty when the session takes no messages
}

// Origin is why a conversation started.
type Origin int

// The origins.
const (
	Launched  Origin = iota // with the client, new or resumed
	Cleared                 // a person emptied the context
	Compacted               // the context was summarised, perhaps in the middle of a turn
)

// ExitReason is why a conversation ended.
type ExitReason int

// The reasons.
const (
	ClientEnded  ExitReason = iota // by a signal, or at the end of a headless run
	PersonLeft                     // a person exited the client
	Switched                       // the client goes on, with another conversation
	PersonClosed                   // one of the last two, for a client that does not say which
)

// Action is what a tool does, as far as slotkit cares.
type Action int

// The actions.
const (
	OtherAction     Action = iota
	RunShell               // runs Tool.Command
	WriteFiles             // changes Tool.Paths
	LeaveWorktree          // moves the session to a worktree of the client's making
	StartReviewer          // starts slotkit's reviewer
	PresentPlan            // has the client ask a person to approve Tool.Plan
	MessagePeer            // sends a message to another session, by the client's own means
	IsolateSubagent        // gives a subagent a checkout of its own
	AskInTerminal          // asks a person in a way that only the terminal shows
	LeaveSandbox           // runs Tool.Command outside the sandbox, where no person may allow that; Event.Text says why
)

// Tool is one call of a tool.
type Tool struct {
	Name    string // the agent's own, only for people to read
	Action  Action
	Command string
	Plan    string
	Paths   []string // several for a patch; relative ones start at Event.Dir
	// Key is the same in a call's Asked and in its ToolDone, which share no id. It is not set on ToolWanted.
	Key string
}

// Read is the part of a file that the model was shown.
type Read struct {
	Path    string
	Excerpt review.Excerpt
}

// RequestKind is what a session asks of a person.
type RequestKind int

// The kinds of request.
const (
	Permission RequestKind = iota
	Questions
	Plan
)

// Request is what a person needs to see to answer an Asked event.
type Request struct {
	Kind      RequestKind
	Questions []Question
	Plan      string // Markdown
	// NoDialog is set where the client shows nothing while its hook waits, so that the terminal cannot answer first.
	// The model may go on meanwhile.
	NoDialog bool

	// The rest describes a Permission.
	Subject     string // the command, file or address that the tool acts on
	OnFile      bool   // the subject is a file
	Unsandboxed bool   // the command would run outside the client's sandbox
	Edit        *Edit  // the change to a file, where there is one
	Input       string // the tool's whole input, as text
	// Rules would allow the call from now on, in the syntax of agent.allow. There are none where no rule can.
	Rules []string

	// Transcript is the file in which a TranscriptReader finds what came of the request, as the Use with this Identity.
	// Where the client has rewritten the input, the Use may have only its Gist.
	Transcript string
	Identity   string
	Gist       string
}

// Question is one question with its answers to choose from.
type Question struct {
	Text    string
	Options []Option
	Several bool // more than one may be chosen
}

// Option is one of a question's answers.
type Option struct{ Label, Description string }

// Edit is a change to one file.
type Edit struct {
	Path     string
	Scope    EditScope
	Old, New string
}

// EditScope is how much of a file an Edit replaces with New.
type EditScope int

// The scopes.
const (
	FirstMatch EditScope = iota // of Old
	EveryMatch
	WholeFile
)

// Cause is the sort of failure that ended a turn. These words are stored in a session's record.
type Cause string

// The causes.
const (
	RateLimited         Cause = "rate-limited" // the account's usage limit
	Unavailable         Cause = "unavailable"  // a transient fault of the API, the forge or the remote
	AccountProblem      Cause = "account"      // no login, no credit, or no access to the model
	ConversationRefused Cause = "conversation" // the API refuses this conversation, and would again
	Unrecognised        Cause = "unrecognised" // an error that the driver has never seen
)

// Failure is an error that ended a turn.
type Failure struct {
	Cause   Cause
	Code    string // the agent's own, only for people to read
	Message string
}
