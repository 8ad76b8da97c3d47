package session

import (
	"os"
	"time"

	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/news"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/state"
)

// Record is a slot's latest session. Only lifecycle.Apply changes it.
type Record struct {
	Launch   string // new at every start of the client
	Agent    string `json:",omitempty"` // its kind; empty in an older release's record
	Started  time.Time
	Plain    bool // opened with Enter; it never claims
	Headless bool
	Planning bool `json:",omitempty"` // it only drafts a plan
	Worktree string
	Base     string
	Mode     string // the permission mode
	Registry string // the client's folder of live sessions
	Nudges   int    // how many are left
	Guard    guard.Policy
	Skip     []int    // cards that the prompt hook must not claim
	Labels   []string `json:",omitempty"` // those that the card must have
	Wanted   int      `json:",omitempty"` // the only card that it may claim, where it was launched for one
	// Recalled is set when it goes on with the conversation in which that card was set aside.
	Recalled bool `json:",omitempty"`
	// CostAtLaunch is what the card had cost before this session.
	CostAtLaunch float64 `json:",omitempty"`
	// TokensAtLaunch is the same in tokens.
	TokensAtLaunch int64 `json:",omitempty"`

	PID        int    // the client; 0 once it has exited
	SessionID  string // changes when a person clears the context
	Transcript string
	Socket     string // the address for messages
	Reported   bool   // the session has reported its start, so no start-up dialog is in the way

	Tried      bool       // the session has had its first prompt, the only one that can claim
	Claiming   bool       // the prompt hook has not yet written the brief; it holds the claim lock unless it has died
	ClaimError string     // why that gave no card
	ClaimFault ClaimFault `json:",omitempty"` // whose fault that was
	Work

	Answered   time.Time    `json:",omitzero"` // when a tool result first showed that its model answers
	Stalled    string       // the session's last words, when it stopped with its card unfinished and no nudge was left
	Dozing     time.Time    // when it stopped with work in the background, which may never wake it
	Expecting  time.Time    `json:",omitzero"` // when it stopped to wait for the answer to an ask
	Aside      *Aside       `json:",omitempty"`
	Outage     string       // what its last command could not reach
	OutageAt   time.Time    `json:",omitzero"` // when that was
	OutageOf   ReviewOutage `json:",omitzero"`
	Failure    Failure      // the API error that ended the last turn
	Mail       []string     // for the model, given with the next tool result
	EndAsked   time.Time    // when the session finished, and asked to be ended
	PersonLeft bool         // the person exited the session
	Halt       Halt         // why the session must end with its card unfinished
	Exit       string       // how the client ended; "" when the slot did not live to see it
	Judged     bool         // the outcome of its end has been applied, so the card carries on at no further cost
}

// ReviewOutage marks an outage as the reviewer's.
type ReviewOutage struct {
	Reviewer string // its kind of agent
	Resets   bool   `json:",omitempty"` // it is a usage limit with a known end
}

// Aside is an ask that a session waits for no longer. The session ends, and its card is parked with the ask.
type Aside struct {
	aside.Ask
	Call string `json:",omitempty"` // the tool call that asked, where it has a dialog
}

// Work is the card that a slot holds. It outlives a session that is resumed.
type Work struct {
	Card    int // 0 for none
	Title   string
	Branch  string
	Lease   string
	Attempt int               `json:",omitempty"` // the claim's count at launch; a higher one shows that this session has been charged
	Stage   string            // plan, build, review, pr or checks
	PR      int               // once opened
	Settled string            // how the card left the session's hands: handed-off, released, parked or lost
	Kept    bool              // the person quit the slot and kept the card
	Worked  time.Duration     // without the time spent waiting for a person
	Cost    float64           // in US dollars, as far as it has been booked
	Tokens  int64             `json:",omitempty"` // the same, of the agents that report no dollars
	Changed int               // files that differ from the base, refreshed every few seconds
	Plan    string            // the text that a person approved, until the claim has the approval
	Packet  string            // the diff that the next reviewer will be given, hashed
	Reviews map[string]string // the same for each running reviewer, by its agent id
	Passed  string            // as Unwritten, in a record from a release that kept only a passing review's diff
	Warned  time.Duration     // the working time at which the session last heard of its budget

	// News is what people have written on the card since the brief. The first NewsTold have gone out with a result, and the
	// model has read the first NewsRead: it runs all the calls of one message before it sees any result.
	News     []news.Bulletin `json:",omitempty"`
	NewsTold int             `json:",omitempty"`
	NewsRead int             `json:",omitempty"`

	// ReviewOutages counts the sessions that have stopped for want of a review, since the last that had one.
	ReviewOutages int `json:",omitempty"`

	// RedBase is the base's tree that explains the last failure of the gate, or "".
	RedBase string `json:",omitempty"`

	Presented Presented                  `json:",omitzero"`
	Read      map[string]review.Coverage `json:",omitempty"` // what each running reviewer has read of its handout
	Unwritten []review.Round             `json:",omitempty"` // reviews that could not be written to the claim, until they are
}

// Presented is the spec that a plan dialog was last given.
type Presented struct {
	Spec     string // hashed
	Approved bool   // already, so that no person is asked
}

// ClaimFault is why the prompt hook got no card. It is empty for a fault of the machine or the configuration.
type ClaimFault string

// The other faults.
const (
	NoneReady      ClaimFault = "none-ready" // other slots won every race
	TransientFault ClaimFault = "transient"  // the forge or the remote was down
	CardFault      ClaimFault = "card"       // the card's branch or approval could not be put in the worktree
)

// Halt is a limit that a session has reached.
type Halt struct {
	Why  string
	Park bool // the card waits for a person; otherwise it is released
}

// Then returns the limit that counts once a later one is reached too. The first stays, as the cause that a person
// reads, unless only the later one parks.
func (h Halt) Then(later Halt) Halt {
	if h.Why == "" || later.Park && !h.Park {
		return later
	}
	return h
}

// Failure is an error that ended a turn.
type Failure struct {
	Kind    string // the agent's own code
	Message string
	Cause   driver.Cause `json:",omitempty"`
}

// Record is the slot's session file.
func (s Slot) Record() state.File[Record] {
	return state.File[Record]{Path: s.Path("session.json"), Version: 1, Strict: true}
}

// Holds reports whether the session still has a card to finish.
func (r Record) Holds() bool { return r.Card != 0 && r.Settled == "" }

// IsClient reports whether this process was started by the recorded session's own client, whose pid it gives, and not
// by an earlier launch or by a client nested inside the session.
func (r Record) IsClient(pid int) bool {
	return r.Launch != "" && r.Launch == os.Getenv(EnvLaunch) && r.PID != 0 && r.PID == pid
}

// Meter is what the client last told the statusline, or its transcript. The slot empties it when it starts on a new card.
type Meter struct {
	Costs    map[string]float64 // in US dollars, by session id
	Tokens   map[string]int64   `json:",omitempty"` // of an agent that reports no dollars, by what used them
	Agent    string             `json:",omitempty"` // the kind whose limits these are; empty in an older release's meter
	FiveHour Limit
	Weekly   Limit
}

// Limit is a subscription's usage limit. A zero Resets means unknown.
type Limit struct {
	Percent float64
	Resets  time.Time
}

// Meter is the slot's meter file.
func (s Slot) Meter() state.Slate[Meter] {
	return state.Slate[Meter]{Path: s.Path("meter.json"), Version: 1}
}

// Cost is the cost of all the sessions on the meter.
func (m Meter) Cost() (total float64) {
	for _, cost := range m.Costs {
		total += cost
	}
	return total
}

// TokenCount is the sum of the tokens on the meter.
func (m Meter) TokenCount() (total int64) {
	for _, tokens := range m.Tokens {
		total += tokens
	}
	return total
}
