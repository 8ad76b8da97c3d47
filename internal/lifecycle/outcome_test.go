package lifecycle

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
)

type record = session.Record

// crashed is a session that exited by itself with its card unfinished, on the card's first attempt.
func crashed() record {
	return record{Launch: "a", Reported: true, Exit: "exit status 0", Work: session.Work{Card: 1, Attempt: 1}}
}

func failing(cause driver.Cause) func(*record) {
	return func(r *record) { r.Failure = session.Failure{Cause: cause, Kind: "code", Message: "API Error"} }
}

func claimFailed(card int, fault session.ClaimFault) func(*record) {
	return func(r *record) {
		r.Card = card
		r.Claiming = true
		r.ClaimError = "it broke"
		r.ClaimFault = fault
	}
}

func all(changes ...func(*record)) func(*record) {
	return func(r *record) {
		for _, change := range changes {
			change(r)
		}
	}
}

func asItIs(*record)       {}
func judged(r *record)     { r.Judged = true }
func noCard(r *record)     { r.Card = 0 }
func headless(r *record)   { r.Headless = true }
func claiming(r *record)   { r.Claiming = true }
func stalled(r *record)    { r.Stalled = "Well?" }
func personLeft(r *record) { r.PersonLeft = true }
func slotKilled(r *record) { r.Exit = "" }
func handedOff(r *record)  { r.Settled = string(HandedOff) }
func asked(r *record)      { r.Aside = &setAside.Aside }
func overBudget(r *record) { r.Halt = session.Halt{Why: "too dear", Park: true} }

const charged, free = true, false

func TestOutcome(t *testing.T) {
	for _, c := range []struct {
		name    string
		trigger Trigger
		change  func(*record)
		action  Action
		charged bool
		pause   Pause
		says    string
	}{
		{"exit 0 with the card unfinished", NextRound, asItIs, Retry, charged, NoPause, "before the hand-off (exit status 0)"},
		{"the slot died first", NextRound, slotKilled, Retry, charged, NoPause, "slot was killed"},
		{"after the hand-off", NextRound, handedOff, None, free, NoPause, ""},
		{"applied already", NextRound, judged, Resume, free, NoPause, ""},
		{"a plain session", NextRound, all(noCard, func(r *record) { r.Plain = true }), None, free, NoPause, ""},
		{"a session that ended with no card", NextRound, all(noCard, func(r *record) { r.EndAsked = time.Unix(1, 0) }), None, free, NoPause, ""},
		{"a lost race", NextRound, claimFailed(0, session.NoneReady), None, free, LostRace, "it broke"},
		{"a failed claim", NextRound, claimFailed(0, ""), None, free, SlotFault, "no card was claimed: it broke"},
		{"an outage during the claim", NextRound, claimFailed(1, session.TransientFault), Release, free, TransientFault, "it broke"},
		{"a full disk during the claim", NextRound, claimFailed(1, ""), Release, free, SlotFault, "it broke"},
		{"a card that cannot be checked out", NextRound, claimFailed(1, session.CardFault), Release, charged, SlotFault, "could not be prepared"},
		{"a claim that was cut short", NextRound, claiming, Release, free, SlotFault, HookKilled},
		{"the same, and the slot stopped", NextRound, all(claiming, judged), Release, free, SlotFault, HookKilled},
		{"no prompt was reached", NextRound, noCard, None, free, SlotFault, "before it began"},
		{"a conversation that is not there", NextRound, func(r *record) { r.Reported = false }, Resume, free, SlotFault, "before it began"},
		{"the person exits", NextRound, personLeft, AskPerson, free, NoPause, ""},
		{"the person exits a stalled one", NextRound, all(personLeft, stalled), AskPerson, free, NoPause, ""},
		{"a headless one stalls", NextRound, all(headless, stalled), Park, free, NoPause, "Well?"},
		{"the card's budget", NextRound, overBudget, Park, free, NoPause, "too dear"},
		{"the day's budget", NextRound, func(r *record) { r.Halt.Why = "spent" }, Release, free, NoPause, "spent"},
		{"a usage limit", NextRound, failing(driver.RateLimited), Resume, free, UsageLimit, "API Error"},
		{"an overloaded API", NextRound, failing(driver.Unavailable), Resume, free, TransientFault, "API Error"},
		{"no credit", NextRound, failing(driver.AccountProblem), Release, free, AccountFault, "API Error"},
		{"the API refuses this conversation", NextRound, failing(driver.ConversationRefused), Retry, charged, NoPause, "API Error"},
		{"an error that is new", NextRound, failing(driver.Unrecognised), Resume, free, SlotFault, "does not know: API Error"},
		{"an ask was set aside", NextRound, asked, Park, free, NoPause, "Which?"},
		{"and then the API failed", NextRound, all(asked, failing(driver.ConversationRefused)), Park, free, NoPause, "Which?"},
		{"and then the slot was stopped", SlotStopping, all(asked, judged), Park, free, NoPause, "Which?"},
		{"and then the slot died", SlotDead, all(asked, slotKilled), Park, free, NoPause, "Which?"},
		{"a conversation that cannot be recalled", NextRound, all(noCard, func(r *record) { r.Recalled = true }), None, free, NoPause, ""},

		{"the slot is stopped", SlotStopping, asItIs, Release, free, NoPause, "stopped"},
		{"the agent gives up", AgentGaveUp, asItIs, Release, charged, NoPause, "no idea"},
		{"it gives up a card that is gone", AgentGaveUp, handedOff, Release, free, NoPause, "no idea"},
		{"the person resumes", PersonResumed, personLeft, Resume, free, NoPause, ""},
		{"the person releases", PersonReleased, personLeft, Release, free, NoPause, "by the person"},
		{"nobody can be asked", NobodyAnswered, personLeft, Retry, charged, NoPause, "was exited"},

		{"a dead slot", SlotDead, slotKilled, Release, charged, NoPause, "slot 2 was no longer running"},
		{"one that died between sessions", SlotDead, judged, Release, free, NoPause, "slot 2"},
		{"one that died while claiming", SlotDead, claiming, Release, free, NoPause, "slot 2"},
		{"one that died at a usage limit", SlotDead, failing(driver.RateLimited), Release, free, NoPause, "slot 2"},
		{"one that died while it asked", SlotDead, personLeft, Release, free, NoPause, "slot 2"},
		{"one that died over budget", SlotDead, overBudget, Park, free, NoPause, "too dear"},
		{"one that died after the hand-off", SlotDead, handedOff, None, free, NoPause, ""},
	} {
		r := crashed()
		c.change(&r)
		got := Outcome(r, Circumstances{Trigger: c.trigger, Slot: 2, Attempts: 1, Reason: "no idea"})
		if got.Action != c.action || got.Charged != c.charged || got.Pause != c.pause || !strings.Contains(got.Reason+got.PauseWhy, c.says) {
			t.Errorf("%s: got %+v, want %s, charged: %t, pause %d, and %q", c.name, got, c.action, c.charged, c.pause, c.says)
		}
	}
}

func TestASlotKilledJustAfterItsChargeIsNotChargedAgain(t *testing.T) {
	for trigger, want := range map[Trigger]Action{NextRound: Resume, SlotDead: Release} {
		if got := Outcome(crashed(), Circumstances{Trigger: trigger, Attempts: 2}); got.Charged || got.Action != want {
			t.Errorf("trigger %d: got %+v, want a free %s", trigger, got, want)
		}
	}
	unknown := crashed()
	unknown.Attempt = 0 // as an earlier release wrote it
	if got := Outcome(unknown, Circumstances{Attempts: 2}); !got.Charged {
		t.Errorf("a record with no attempt number: got %+v, want a charge", got)
	}
}

func TestAConversationThatMayBeAtFaultIsNotResumed(t *testing.T) {
	for cause, want := range map[driver.Cause]string{
		driver.ConversationRefused: "", driver.Unrecognised: "", driver.RateLimited: "chat.jsonl", driver.Unavailable: "chat.jsonl",
	} {
		r := crashed()
		r.Transcript = "chat.jsonl"
		failing(cause)(&r)
		if r, _ = Apply(r, OutcomeApplied{Outcome(r, Circumstances{Attempts: 1})}, start); r.Transcript != want {
			t.Errorf("%s: the transcript to resume is %q, want %q", cause, r.Transcript, want)
		}
	}
}
