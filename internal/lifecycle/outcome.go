package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Trigger is who asks for a session's Outcome, and why.
type Trigger int

// The triggers.
const (
	NextRound      Trigger = iota // its own slot, which is there to carry on
	SlotStopping                  // its own slot, which was told to quit
	SlotDead                      // another slot, which found this one dead
	AgentGaveUp                   // the agent, by `mage card release`
	PersonResumed                 // the person at the slot, who was asked
	PersonReleased                // the same
	NobodyAnswered                // the slot, which could not ask the person
)

// Circumstances is what an Outcome depends on besides the record.
type Circumstances struct {
	Trigger  Trigger
	Slot     int
	Attempts int    // the claim's count now
	Reason   string // the agent's, with AgentGaveUp
	// Hindered is set when a login, the token or the disk has failed since the session began.
	Hindered bool
	// RedBase is the base's tree while that is red. Excused is the red tree that has last spared the card an attempt.
	RedBase, Excused string
}

// Action is what becomes of a session's card.
type Action string

// The actions.
const (
	None      Action = "none"    // the session holds no card
	Resume    Action = "resume"  // the slot keeps it, for another session on the same attempt
	Retry     Action = "retry"   // the slot keeps it, for the next attempt; after the last, it is parked
	Release   Action = "release" // it goes back to the queue
	Park      Action = "park"    // it waits for a person
	AskPerson Action = "ask"     // the person at the slot decides
)

// Pause is why a slot must wait before its next session.
type Pause int

// The pauses.
const (
	NoPause        Pause = iota
	LostRace             // other slots were first to every card
	UsageLimit           // every slot on the machine that runs the same agent waits for it to reset
	TransientFault       // it will end with no person's help
	AccountFault         // a person must log in, or pay
	SlotFault            // something on this machine may need fixing
)

// Disposition is an Outcome.
type Disposition struct {
	Action  Action
	Charged bool   // the card loses an attempt
	Reason  string // for the card's history and its next session
	// Ask goes with Park, where the card waits for an answer.
	Ask *aside.Ask
	// RedBase goes with Release, where the card waits for the base to move on from that tree.
	RedBase string
	// Unfinished goes with Release, where another agent is to go on, whose brief gives the Reason.
	Unfinished bool
	// NewConversation is set when the old one must not be resumed.
	NewConversation bool

	Pause    Pause
	PauseWhy string
}

// Outcome decides what the end of a session means for its card, and is the only place that charges an attempt.
// A session is charged at most once, and only for what may be its card's fault.
func Outcome(r session.Record, c Circumstances) Disposition {
	d := triggered(r, c)
	if c.Hindered {
		d = excused(r, c.Trigger, d)
	}
	d = onRedBase(r, c, d)
	switch {
	case r.Holds():
	case c.Trigger == AgentGaveUp: // the release is tried all the same, since its refusal tells the agent why
		d.Charged = false
	default:
		d.Action = None
		d.Charged = false
	}
	// A slot that was killed just after its charge has left the claim ahead of the record.
	if charged := r.Judged || r.Attempt != 0 && c.Attempts > r.Attempt; charged {
		d.Charged = false
	}
	if d.Action == Retry && !d.Charged {
		d.Action = Resume
	}
	return d
}

// excused takes from a disposition what would blame the card, or the slot, for a trouble.
func excused(r session.Record, trigger Trigger, d Disposition) Disposition {
	stalled := d.Action == Park && d.Ask == nil && !r.Halt.Park
	if !d.Charged && !stalled && d.Pause != SlotFault {
		return d
	}
	switch {
	case stalled && trigger == SlotDead:
		d.Action = Release
	case stalled:
		d.Action = Resume
	}
	d.Charged = false
	d.Pause = TransientFault
	d.PauseWhy = "a refused login or a full disk was in the session's way"
	return d
}

// onRedBase releases a card that would lose an attempt while the base is red, or that has stalled over the base's failure.
// A branch on a base that has been fixed since is spared once, and its next session is told to merge.
func onRedBase(r session.Record, c Circumstances, d Disposition) Disposition {
	tree := c.RedBase
	if tree == "" && r.RedBase != c.Excused {
		tree = r.RedBase
	}
	stalled := d.Action == Park && d.Ask == nil && !r.Halt.Park && r.RedBase != ""
	if tree == "" || !d.Charged && !stalled {
		return d
	}
	d.Action = Release
	d.Charged = false
	d.RedBase = tree
	return d
}

func triggered(r session.Record, c Circumstances) Disposition {
	if r.Aside != nil && r.Holds() { // whatever else has happened since, the ask must stay in the list
		return Disposition{Action: Park, Reason: r.Aside.Summary, Ask: &r.Aside.Ask}
	}
	switch c.Trigger {
	case SlotStopping:
		return Disposition{Action: Release, Reason: "the slot was stopped"}
	case AgentGaveUp: // charged, so that a hopeless card cannot go round for ever
		return Disposition{Action: Release, Charged: true, Reason: c.Reason}
	case PersonResumed:
		return Disposition{Action: Resume}
	case PersonReleased:
		return Disposition{Action: Release, Reason: "released by the person at its slot"}
	case NobodyAnswered:
		return Disposition{Action: Retry, Charged: true, Reason: "its session was exited before the hand-off"}
	case SlotDead: // as its own slot would have it, except that nobody is there to go on
		d := ending(r)
		if d.Action == Park {
			return d
		}
		return Disposition{Action: Release, Charged: d.Charged, Reason: fmt.Sprintf("slot %d was no longer running", c.Slot)}
	}
	return ending(r)
}

// ending is the outcome for a slot that carries on. It never goes by an exit code, which differs between releases
// of a client.
func ending(r session.Record) Disposition {
	switch {
	case r.Holds() && r.Claiming: // with no brief it must never be resumed, even after a stop that could not release it
		return claimFailure(r)
	case r.Launch == "" || r.Judged || r.Plain:
		return Disposition{Action: Resume}
	case r.ClaimError != "":
		return claimFailure(r)
	case r.Card == 0 && r.Recalled: // the conversation could not be resumed, and is not tried again
		return Disposition{Action: None}
	case r.Card == 0 && r.Exit != "" && r.EndAsked.IsZero():
		return neverBegan(r)
	case !r.Holds():
		return Disposition{Action: None}
	case r.Halt.Park:
		return Disposition{Action: Park, Reason: r.Halt.Why}
	case r.Halt.Why != "":
		return Disposition{Action: Release, Reason: r.Halt.Why}
	case r.Headless && r.Stalled != "":
		return Disposition{Action: Park, Reason: r.Stalled}
	case failed(r):
		return turnFailure(r)
	case !r.Reported && r.Exit != "":
		return neverBegan(r)
	case r.PersonLeft && !r.Headless:
		return Disposition{Action: AskPerson}
	}
	return crash(r, r.Exit)
}

func claimFailure(r session.Record) Disposition {
	why := cmp.Or(r.ClaimError, HookKilled)
	d := Disposition{Action: Release, Reason: why, Pause: SlotFault, PauseWhy: "no card was claimed: " + why}
	switch r.ClaimFault {
	case session.NoneReady:
		d.Pause = LostRace
		d.PauseWhy = why
	case session.TransientFault:
		d.Pause = TransientFault
	case session.CardFault:
		d.Charged = true
		d.Reason = "its worktree could not be prepared: " + why
	}
	return d
}

func neverBegan(r session.Record) Disposition {
	why := fmt.Sprintf("the session ended before it began (%s): `%s doctor` checks the agent and its plugin", r.Exit, invoked.Name())
	return Disposition{Action: Resume, NewConversation: true, Pause: SlotFault, PauseWhy: why}
}

func turnFailure(r session.Record) Disposition {
	said := text.Line(cmp.Or(r.Failure.Message, r.Failure.Kind))
	switch r.Failure.Cause {
	case driver.RateLimited:
		return Disposition{Action: Resume, Pause: UsageLimit, PauseWhy: said}
	case driver.Unavailable:
		return Disposition{Action: Resume, Pause: TransientFault, PauseWhy: said}
	case driver.AccountProblem:
		return Disposition{Action: Release, Reason: "the agent could not use its account", Pause: AccountFault, PauseWhy: said}
	case driver.ConversationRefused:
		d := crash(r, said)
		d.NewConversation = true
		return d
	}
	// It may be the account's, and would then use up every card's attempts. It may be the conversation's.
	why := "the session stopped at an error that slotkit does not know: " + said
	return Disposition{Action: Resume, NewConversation: true, Pause: SlotFault, PauseWhy: why}
}

func crash(r session.Record, how string) Disposition {
	d := Disposition{Action: Retry, Charged: true, Reason: fmt.Sprintf("its session ended before the hand-off (%s)", how)}
	if r.Exit == "" {
		d.Reason = "its slot was killed"
	}
	return d
}
