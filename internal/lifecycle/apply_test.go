package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/testrig"
)

var start = time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC)

// later moves the clock of play.
type later time.Duration

func (later) apply(*transition) {}

// play applies events to an empty record. It returns the last event's effects, and what all of them journalled.
func play(events ...Event) (r record, last []Effect, entries []journal.Event) {
	now := start
	for _, e := range events {
		if wait, ok := e.(later); ok {
			now = now.Add(time.Duration(wait))
		}
		var effects []Effect
		r, effects = Apply(r, e, now)
		last = nil
		for _, effect := range effects {
			if entry, ok := effect.(Journal); ok {
				entries = append(entries, entry.Event)
			} else {
				last = append(last, effect)
			}
		}
	}
	return r, last, entries
}

var (
	launched   = Launched{ID: "a", PID: 7, Task: driver.Work, Nudges: 1}
	started    = Started{Conversation: driver.Conversation{ID: "chat-1"}}
	claimed    = Claimed{Card: 4, Lease: "lease", Attempt: 1, Stage: StageBuild}
	outage     = CommandRan{Outage: "the remote is down"}
	recalled   = Launched{ID: "a", PID: 7, Task: driver.Work, Wanted: 4, Recalled: true}
	setAside   = AskSetAside{Aside: session.Aside{Ask: aside.Ask{ID: "k7f2qab", Summary: "Which?"}, Call: "dialog"}}
	stallAside = AskSetAside{Aside: session.Aside{Ask: aside.Ask{ID: "k7f2qab"}}, Stall: true}
	reviewer   = []Event{ReviewRequested{"diff"}, ReviewerStarted{"r"}}
)

// working is a session with its card and its brief, and then more.
func working(more ...Event) []Event {
	return append([]Event{launched, started, Prompted{StartsWork: true}, claimed, Briefed{}}, more...)
}

func reviewing(more ...Event) []Event { return working(slices.Concat(reviewer, more)...) }

func resumed(task driver.Task, more ...Event) []Event {
	again := Launched{ID: "b", PID: 8, Task: task, Carry: &Carry{Attempt: 2, Notes: []string{"A rebase was aborted."}}}
	return working(append([]Event{Exited{"signal: killed"}, OutcomeApplied{}, again}, more...)...)
}

func TestApply(t *testing.T) {
	for _, c := range []struct {
		name   string
		events []Event
		phase  Phase
		effect string // part of the last event's only effect, or "" for none
	}{
		{"an event with no launch", []Event{started}, Vacant, ""},
		{"a launch", []Event{launched, started}, Launching, ""},
		{"the first prompt claims", []Event{launched, started, Prompted{StartsWork: true}}, Claiming, "ClaimCard"},
		{"another first prompt uses up the claim", []Event{launched, started, Prompted{}, Prompted{StartsWork: true}}, Working, ""},
		{"a plain session never claims", []Event{Launched{ID: "a", PID: 7}, started, Prompted{StartsWork: true}}, Working, ""},
		{"a failed claim", []Event{launched, started, Prompted{StartsWork: true}, ClaimFailed{Why: "no"}}, Ending, ""},
		{"a hook that dies after its brief", working(ClaimFailed{Why: HookKilled}), Working, ""},
		{"the same prompt again only briefs", working(Prompted{StartsWork: true}), Working, "Brief{Reminder:false}"},
		{"a compaction", working(Started{Origin: driver.Compacted}), Working, "Brief{Reminder:true}"},
		{"a resumed conversation", resumed(driver.Resume, started), Working, "Brief{Reminder:false}"},
		{"a new one on the old card", resumed(driver.Work, started, Prompted{StartsWork: true}), Working, "Brief{Reminder:false}"},
		{"notes of a repair", resumed(driver.Resume, started, ToolDone{}), Working, "A rebase was aborted."},

		{"mail goes with a tool", working(MailPosted{"Hello"}, ToolDone{}), Working, `Deliver{Mail:[]string{"Hello"}}`},
		{"but only once", working(MailPosted{"Hello"}, ToolDone{}, ToolDone{}), Working, ""},
		{"or keeps a turn going", working(BudgetWarned{Message: "Hurry"}, TurnEnded{}), Working, `Continue{Prompt:"Hurry"}`},
		{"an early stop is nudged", working(TurnEnded{}), Working, "Card #4 is not finished"},
		{"until it stalls", working(TurnEnded{}, TurnEnded{}), Waiting, ""},
		{"an answer wakes it", working(TurnEnded{}, TurnEnded{}, StallAnswered{"Go"}), Working, `Send{Message:"Go"`},
		{"a second one does not", working(TurnEnded{}, TurnEnded{}, StallAnswered{"Go"}, StallAnswered{"No"}), Working, ""},
		{"a stop for an open ask", working(TurnEnded{Asking: true}), Waiting, ""},
		{"and its answer", working(TurnEnded{Asking: true}, Prompted{}), Working, ""},
		{"a stop after the ask is set aside", working(setAside, TurnEnded{}), Ending, "EndClient"},
		{"the terminal had answered it", working(setAside, ToolDone{Call: "dialog"}, TurnEnded{}), Working, "not finished"},
		{"another tool's end is no answer", working(setAside, ToolDone{Call: "other"}, TurnEnded{}), Ending, "EndClient"},
		{"a stall that is set aside takes no answer", working(TurnEnded{}, TurnEnded{}, stallAside, StallAnswered{"Go"}), Ending, ""},
		{"an answered one is not set aside", working(TurnEnded{}, TurnEnded{}, StallAnswered{"Go"}, stallAside), Working, ""},
		{"a recalled conversation claims after old news", []Event{recalled, started, Prompted{}, Prompted{StartsWork: true}}, Claiming, "ClaimCard"},
		{"a stop for background work", working(TurnEnded{Background: true}, later(time.Minute), Tick{time.Hour}), Waiting, ""},
		{"which never ends", working(TurnEnded{Background: true}, later(2*time.Hour), Tick{time.Hour}), Working, "Send{Message:\"Card #4"},

		{"a stop just after an outage", working(outage, later(time.Minute), TurnEnded{}), Ending, ""},
		{"long after it", working(outage, later(30*time.Minute), TurnEnded{}), Working, "not finished"},
		{"after a new prompt", working(outage, Prompted{}, TurnEnded{}), Working, "not finished"},
		{"after a command that got through", working(outage, CommandRan{}, TurnEnded{}), Working, "not finished"},
		{"with a test running", working(outage, TurnEnded{Background: true}), Waiting, ""},
		{"an API error", working(TurnFailed{driver.Failure{Cause: driver.RateLimited}}), Ending, ""},
		{"one in a plain session", []Event{Launched{ID: "a", PID: 7}, started, TurnFailed{driver.Failure{Cause: driver.RateLimited}}}, Working, ""},

		{"a failed review", reviewing(Reviewed{Reviewer: "r", Failures: 1, MaxRounds: 2}, ToolDone{}), Working, ""},
		{"the last one", reviewing(Reviewed{Reviewer: "r", Failures: 2, MaxRounds: 2}), Ending, ""},
		{"one with no verdict", reviewing(Reviewed{Reviewer: "r", Round: round(review.NoVerdict), MaxRounds: 2}, ToolDone{}), Working, "did not end with its verdict"},
		{"one that read too little", reviewing(Reviewed{Reviewer: "r", Round: round(review.Unread), MaxRounds: 2}, ToolDone{}), Working, "without reading"},
		{"one that is not in the claim", reviewing(Reviewed{Reviewer: "r", WriteError: errors.New("down")}, ToolDone{}), Working, ""},
		{"a reviewer that is sent a message", reviewing(Reviewed{Reviewer: "r", Round: round(review.Pass)}, ReviewerStarted{"r"}, Reviewed{Reviewer: "r"}), Working, ""},

		{"end-session with the card unfinished", working(EndRequested{}), Working, ""},
		{"a stop after the hand-off", working(Settled{HandedOff}, TurnEnded{}), Ending, "EndClient"},
		{"a stop at a limit", working(LimitReached{session.Halt{Why: "spent"}}, TurnEnded{}), Ending, "EndClient"},
		{"a lost lease", working(LeaseLost{Lease: "lease", Why: "revoked"}), Ending, "revoked. Stop now"},
		{"one that was handed off", working(LeaseLost{Lease: "lease", HandedOff: true}), Ending, ""},
		{"an earlier lease", working(LeaseLost{Lease: "earlier"}), Working, ""},
		{"a cost that rises", working(Metered{Cost: 2}, Metered{Cost: 3}), Working, "From:2, To:3}"},
		{"one that falls", working(Metered{Cost: 2}, Metered{Cost: 1}), Working, ""},
		{"an exit", working(Exited{"exit status 0"}), Ended, ""},
		{"a held card is never vacated", working(Exited{"exit status 0"}, Vacated{}), Ended, ""},
		{"a settled one is", working(Settled{Parked}, Exited{"exit status 0"}, Vacated{}), Reconciled, ""},
	} {
		r, effects, _ := play(c.events...)
		got := fmt.Sprintf("%#v", effects)
		if PhaseOf(r) != c.phase || !strings.Contains(got, c.effect) || len(effects) != min(1, len(c.effect)) {
			t.Errorf("%s: got %s with %s, want %s with %q", c.name, PhaseOf(r), got, c.phase, c.effect)
		}
	}
}

func TestTheCommandThatSettledACardKnowsBetterThanTheSlot(t *testing.T) {
	r, _, _ := play(working(LeaseLost{Lease: "lease"}, Settled{Parked}, Settled{Lost})...)
	testrig.Equal(t, r.Settled, "parked")
}

func round(verdict review.Verdict) review.Round {
	return review.Round{At: start, Diff: "diff", Verdict: verdict}
}

func TestAVerdictThatMissedTheClaimIsKeptUntilItIsRecorded(t *testing.T) {
	for _, verdict := range []review.Verdict{review.Pass, review.Fail} {
		events := reviewing(Reviewed{Reviewer: "r", Round: round(verdict), WriteError: errors.New("down")})
		r, _, _ := play(events...)
		testrig.Equal(t, r.Unwritten, []review.Round{round(verdict)})
		r, _, _ = play(append(events, ReviewsRecorded{review.Rounds{round(verdict)}})...)
		testrig.Equal(t, len(r.Unwritten), 0)
	}
}

func TestWhatAReviewerReadCountsOnlyForThatReviewer(t *testing.T) {
	whole := review.Excerpt{First: 1, Count: 9, Total: 9}
	r, _, _ := play(reviewing(ReviewerStarted{"other"}, HandoutRead{"other", whole}, HandoutRead{"a stranger", whole})...)
	testrig.Equal(t, r.Read, map[string]review.Coverage{"other": {whole}})
}

func TestJournalHasEachStepAndEachSessionsOwnCost(t *testing.T) {
	_, _, entries := play(working(
		Metered{Cost: 1.5}, Exited{"signal: killed"}, Exited{}, OutcomeApplied{},
		Launched{ID: "b", PID: 8, Task: driver.Resume, Carry: &Carry{Attempt: 2}}, started,
		ReviewRequested{"diff"}, ReviewerStarted{"r"}, Reviewed{Reviewer: "r", Round: round(review.Pass)}, StageReached{StagePull, 9}, StageReached{StagePull, 9},
		Settled{HandedOff}, Metered{Cost: 2}, Exited{"exit status 143"},
	)...)
	var lines []string
	for _, e := range entries {
		testrig.Equal(t, fmt.Sprint(e.Card, " ", e.Lease, " ", e.Session), "4 lease chat-1")
		lines = append(lines, fmt.Sprintf("%s %g %s", e.Kind, e.Cost, e.Text))
	}
	testrig.Equal(t, lines, []string{
		"session 0 a session started on the card",
		"stage 0 build",
		"session 0 the session ended with the card unfinished (signal: killed)",
		"cost 1.5 the session cost $1.50",
		"session 0 the session resumed its conversation",
		"stage 0 review",
		"verdict 0 the review passed",
		"stage 0 pr",
		"session 0 the session ended (exit status 143)",
		"cost 0.5 the session cost $0.50",
	})
}

func TestACardWithNoBriefIsReleasedThoughItsSessionStalls(t *testing.T) {
	failed := ClaimFailed{Fault: session.CardFault, Why: "a broken worktree"}
	r, _, _ := play(launched, started, Prompted{StartsWork: true}, claimed, failed, TurnEnded{}, TurnEnded{}, stallAside, Exited{"exit status 0"})
	testrig.Equal(t, Outcome(r, Circumstances{Trigger: NextRound}).Action, Release)
}

func TestAPersonWhoStartsAnotherConversationHasNotLeft(t *testing.T) {
	r, _ := Apply(session.Record{Launch: "1", PID: 2, PersonLeft: true}, Started{Origin: driver.Cleared}, time.Now())
	testrig.Equal(t, r.PersonLeft, false)
}
