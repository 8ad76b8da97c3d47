package lifecycle

import (
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
)

// The events of a conversation's turns: what starts them, what they are told, and what ends them.

// OutageCode is the code of a failure that is the forge's, the remote's or the reviewer's, and not the agent's.
const OutageCode = "outage"

// outageMemory is how long after a command that could not reach the forge or the remote a stop is put down to that.
// The skill has the model stop at once. One that has worked on has another reason.
const outageMemory = 2 * time.Minute

// Prompted is a prompt of any origin. A hook cannot tell a person's from the slot's or from a message, so only a
// session's first prompt can claim, and only when it is the one that starts work.
type Prompted struct{ StartsWork bool }

func (e Prompted) apply(t *transition) {
	first := !t.Tried
	if first && t.Recalled && !e.StartsWork { // the client's news of what the conversation had left running
		return
	}
	t.Tried = true
	t.Stalled = ""
	t.Dozing = time.Time{}
	t.Expecting = time.Time{}
	t.Failure = session.Failure{}
	t.clearOutage()
	switch {
	case !e.StartsWork || t.Plain:
	case first && t.Card == 0:
		t.Claiming = true
		t.emit(ClaimCard{})
	case t.Holds():
		t.emit(Brief{})
	}
}

// MailPosted is a message for the model's next tool result.
type MailPosted struct{ Message string }

func (e MailPosted) apply(t *transition) { t.post(e.Message) }

func (t *transition) post(message string) { t.Mail = append(t.Mail, message) }

// ToolDone is a result on its way to the main agent.
type ToolDone struct{ Call string }

func (e ToolDone) apply(t *transition) {
	if t.Answered.IsZero() {
		t.Answered = t.now
	}
	if t.Aside != nil && t.Aside.Call != "" && t.Aside.Call == e.Call && t.Holds() {
		t.journal(journal.Answer, "%s %s: it was answered in the terminal after all", t.Aside.Kind, t.Aside.ID)
		t.Aside = nil
	}
	if mail := t.takeMail(); len(mail) > 0 {
		t.emit(Deliver{mail})
	}
}

// CommandRan is the end of one of the agent's commands that use the forge or the remote.
type CommandRan struct {
	Outage string               // what it could not reach, or ""
	Of     session.ReviewOutage // set where that was the reviewer
}

func (e CommandRan) apply(t *transition) {
	if e.Outage == "" && t.OutageOf.Reviewer != "" { // a last note on the card does not show that the reviewer is back
		return
	}
	t.clearOutage()
	if e.Outage != "" {
		t.Outage = e.Outage
		t.OutageAt = t.now
		t.OutageOf = e.Of
	}
}

func (t *transition) clearOutage() {
	t.Outage = ""
	t.OutageAt = time.Time{}
	t.OutageOf = session.ReviewOutage{}
}

// BudgetWarned is a checkpoint or an overrun, at a working time of the card's.
type BudgetWarned struct {
	Message string
	At      time.Duration
}

func (e BudgetWarned) apply(t *transition) {
	t.post(e.Message)
	t.Warned = e.At
}

// LimitReached means that the session must end with its card unfinished.
type LimitReached struct{ session.Halt }

func (e LimitReached) apply(t *transition) { t.Halt = t.Halt.Then(e.Halt) }

// EndRequested is the agent's `mage end-session`.
type EndRequested struct{}

func (EndRequested) apply(t *transition) {
	if !t.Holds() {
		t.EndAsked = t.now
	}
}

// TurnEnded is the model's attempt to stop.
type TurnEnded struct {
	LastWords  string
	Background bool // a shell or a subagent is still at work
	Asking     bool // the session waits for the answer to an ask
}

func (e TurnEnded) apply(t *transition) {
	switch {
	case finished(t.Record):
		t.EndAsked = t.now
		t.emit(EndClient{})
	case len(t.Mail) > 0, t.hasUntoldNews():
		t.emit(Continue{strings.Join(t.takeMail(), "\n\n")})
		t.NewsRead = t.NewsTold
	case !t.Holds():
	case e.Asking:
		t.Expecting = t.now
	case e.Background:
		t.Dozing = t.now
	case t.Outage != "" && t.now.Sub(t.OutageAt) < outageMemory:
		t.stopForOutage()
	default:
		if prompt, ok := t.nudge(e.LastWords); ok {
			t.emit(Continue{prompt})
		}
	}
}

// nudge returns the prompt that makes a stopped session go on. When no nudge is left, the session stalls.
func (t *transition) nudge(lastWords string) (prompt string, ok bool) {
	t.Dozing = time.Time{}
	if t.Nudges == 0 {
		Stalled{stallNotice(lastWords)}.apply(t)
		return "", false
	}
	t.Nudges--
	return fmt.Sprintf("Card #%d is not finished. Go on with the work-queue skill's next step. If you need a decision, run `%s ask`; "+
		"if a person must do something first, run `%[2]s card park --reason \"...\"`.", t.Card, invoked.Agent()), true
}

func stallNotice(lastWords string) string {
	return strings.TrimSpace("It stopped with its card unfinished. " + lastWords)
}

// Stalled is a stopped session that only a person can move on.
type Stalled struct{ Notice string }

func (e Stalled) apply(t *transition) {
	t.Nudges = 0
	t.Stalled = e.Notice
	t.journal(journal.Ask, "stalled: %s", e.Notice)
}

// StallAnswered is a person's answer to a stalled session. Only the first has an effect.
type StallAnswered struct{ Message string }

func (e StallAnswered) apply(t *transition) {
	if t.Stalled != "" && t.Aside == nil {
		t.emit(Send{e.Message, Stalled{t.Stalled}})
		t.Stalled = ""
	}
}

// AskSetAside ends the wait for an ask, and with it the session. Only the first has an effect. A card that never got
// its brief is not set aside: no answer would help it, and it is released.
type AskSetAside struct {
	session.Aside
	Stall bool // the ask is the session's stall, which an answer may just have ended
}

func (e AskSetAside) apply(t *transition) {
	if t.Holds() && !t.Claiming && t.Aside == nil && (!e.Stall || t.Stalled != "") {
		t.Aside = &e.Aside
	}
}

// Tick is the passing of time. A session that stopped for work in the background may wait for ever, as for a dev
// server, so it is nudged after BackgroundLimit.
type Tick struct{ BackgroundLimit time.Duration }

func (e Tick) apply(t *transition) {
	if t.Dozing.IsZero() || !t.Holds() || t.now.Sub(t.Dozing) <= e.BackgroundLimit {
		return
	}
	const why = "Its work in the background has not ended."
	if prompt, ok := t.nudge(why); ok {
		t.emit(Send{prompt, Stalled{stallNotice(why)}})
	}
}

// TurnFailed is an API error that ended the main agent's turn.
type TurnFailed struct{ driver.Failure }

func (e TurnFailed) apply(t *transition) {
	t.Failure = session.Failure{Cause: e.Cause, Kind: e.Code, Message: e.Message}
}
