package report

import (
	"encoding/json"
	"testing"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/note"
)

func gaveUp(number, at int) card.Entry {
	e := entry(number, card.Parked, tenure(here, at-10, at, "parked", 1))
	e.Claim.Reason = "gave up after 3 attempts: the gate fails"
	e.Why = e.Claim.Reason
	return e
}

func TestEachCardIsInTheListForWhereItStands(t *testing.T) {
	closed := entry(3, card.Done, tenure(here, 40, 50, "closed", 0))
	closed.Closed = true
	closed.Claim.Children = []int{1, 2}
	held := entry(11, card.Ready)
	held.Why = card.HeldByBase
	f := night(
		entry(1, card.Done, tenure(here, 0, 20, "merged", 1)),
		entry(2, card.Done, tenure(there, 10, 30, "merged", 1)),
		closed,
		gaveUp(4, 70),
		entry(5, card.Ready),
		entry(6, card.Blocked),
		entry(7, card.HandedOff, tenure(here, 70, 80, "handed-off", 1)),
		entry(8, card.Working, tenure(here, 80, 90, "", 1)),
		entry(9, card.Working, tenure(there, 80, 90, "", 1)),
		entry(10, card.Draft),
		held,
		entry(12, card.Done, tenure(here, -90, -60, "merged", 1)),
		gaveUp(13, -30))
	f.board.Asks = []inbox.Ask{{ID: "abc", Card: 9, Summary: "Which store?"}}
	r := f.report()
	testrig.Equal(t, numbers(r.Landed), "2 1")
	testrig.Equal(t, numbers(r.Closed), "3")
	testrig.Equal(t, r.Closed[0].Why, "it was split into #1, #2")
	testrig.Equal(t, numbers(r.Failed), "4")
	testrig.Equal(t, r.Failed[0].Why, "gave up after 3 attempts: the gate fails")
	testrig.Equal(t, numbers(r.Waiting), "9:person 13:person 11:base 7:landing 6:blocker 5:slot")
	testrig.Equal(t, r.Waiting[0].Ask+" "+r.Waiting[0].Why, "abc Which store?")
	testrig.Equal(t, numbers(r.Working), "8")
	testrig.Equal(t, numbers(r.Drafts), "10")

	f.board.Paused = &pause.Record{}
	testrig.Equal(t, numbers(f.report().Waiting), "9:person 13:person 5:resume 7:resume 11:resume 6:blocker")
}

func TestALandedCardHasItsPullRequestNoteTimeAndCost(t *testing.T) {
	landed := entry(1, card.Done, tenure(there, -20, -10, "failed", 0.25), tenure(here, 0, 20, "merged", 1))
	landed.Claim.PR = 7
	landed.Claim.Released = &note.Note{Text: "Uploads are\nretried."}
	f := night(landed)
	f.forge = forge.Info{Kind: "github", URL: "https://example.com/o/r"}
	testrig.Equal(t, f.report().Landed[0], Card{Card: 1, Title: "Card 1", State: card.Done, URL: "https://example.com/o/r/issues/1",
		PR: 7, PRURL: "https://example.com/o/r/pull/7", At: minute(20), Note: "Uploads are retried.", Seconds: 1800, Cost: 1.25})
}

func TestACardThatWasOpenedAgainIsStillSaidToHaveLanded(t *testing.T) {
	reverted := entry(1, card.Ready, tenure(here, 0, 20, "merged", 1))
	reverted.Claim.History[0].PR = 7
	reverted.Claim.Reason = "card #2 was filed to revert it"
	r := night(reverted).report()
	testrig.Equal(t, []any{r.Landed[0].Why, r.Landed[0].PR}, []any{"opened again since: card #2 was filed to revert it", 7})
	testrig.Equal(t, numbers(r.Waiting), "1:slot")
}

func TestACardIsNotSaidToBeWorkedOnByADeadSlot(t *testing.T) {
	own := entry(1, card.Working, tenure(here, 0, 5, "", 0))
	own.Claim.Owner = here
	other := entry(2, card.Working, tenure(there, 0, 5, "", 0))
	other.Claim.Owner = there
	other.Claim.Expires = minute(15)
	f := night(own, other)
	f.board.Slots = []board.Slot{{Slot: 1, Card: &own.Number, Dead: true}}
	r := f.report()
	testrig.Equal(t, r.Working[0].Why, "slot 1 on desk, which is dead")
	testrig.Equal(t, r.Working[1].Why, "slot 1 on attic, whose lease has run out")
}

func TestTheCostIsThatOfThePeriodsWork(t *testing.T) {
	unbooked := entry(2, card.Parked, tenure(here, 30, 40, "parked", 0.5))
	unbooked.Claim.History[0].Lease = "killed"
	f := night(entry(1, card.Done, tenure(there, -20, -10, "failed", 100), tenure(there, -10, 20, "merged", 0.1)), unbooked)
	f.meters = meters{"killed": {dollars: 2}}
	f.events = []journal.Event{{Kind: journal.Cost, Card: 2, Cost: 0.5}, {Kind: journal.Cost, Cost: 0.2}} // the second is a chat's
	r := f.report()
	testrig.Equal(t, r.Cost, 2.3)
	testrig.Equal(t, r.Waiting[0].Cost, 2.0)
}

func TestWorkFromBeforeThePeriodIsNotChargedToIt(t *testing.T) {
	const threeDays = 3 * 24 * 60
	released := card.Tenure{Started: minute(-threeDays), By: here.String(), Outcome: "parked: stuck", Usage: card.Usage{Seconds: 60, Cost: 50}}
	kept := entry(2, card.Working, tenure(here, -threeDays, 5-threeDays, "", 7))
	kept.Claim.Expires = minute(15 - threeDays)
	r := night(entry(1, card.Done, released, tenure(here, 590, 599, "merged", 1)), kept).report()
	testrig.Equal(t, r.Cost, 1.0)
	testrig.Equal(t, spansOf(r.Slots[0]), "590-599 working #1")
}

func TestFlakesAndDenialsAreCountedOnceFromTheJournalAndTheClaims(t *testing.T) {
	flake := func(at int) journal.Event {
		return journal.Event{At: minute(at), Kind: journal.Flaky, Subject: "step e2e"}
	}
	own := entry(1, card.Ready)
	own.Claim.Highlights = []journal.Event{flake(1), {At: minute(2), Kind: journal.Denied}}
	other := entry(2, card.Ready)
	other.Claim.Highlights = []journal.Event{flake(-1), flake(3), {At: minute(4), Kind: journal.Denied}}
	f := night(own, other)
	f.events = []journal.Event{flake(1), {At: minute(2), Kind: journal.Denied, Subject: "Bash: rm -r build", Card: 1}}
	f.events[0].Card = 1
	r := f.report()
	testrig.Equal(t, asJSON(t, r.Flaky), `[{"what":"step e2e","times":2,"cards":[1,2]}]`)
	testrig.Equal(t, asJSON(t, r.Denied),
		`[{"what":"Bash: rm -r build","times":1,"cards":[1]},{"what":"a call in another clone, whose own report names it","times":1,"cards":[2]}]`)
}

func TestNoListOfAnEmptyReportIsNull(t *testing.T) {
	testrig.Lacks(t, asJSON(t, night().report()), "null")
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	testrig.Must(t, err)
	return string(encoded)
}
