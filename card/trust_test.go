package card

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

func TestOnlyWritersAndTheListedAreTrusted(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Outsider, "Theirs", "text"), issue(githubdouble.Member, "A reader's", ""), issue(forgetest.Writer, "Ours", "text<!-- hidden -->"))
	entries := c.list()
	testrig.Contains(t, entries[0].Why, "outsider has no write access", "slotkit card ready 1")
	testrig.Must(t, c.ScreenEntries(t.Context(), entries))
	testrig.Equal(t, []string{entries[0].Title, entries[0].Body, entries[2].Body}, []string{"(withheld: its author is not trusted)", "", "text"})
	c.refusal(exit.NoClaim, "no write access")(c.Claim(t.Context(), 1, c.Me))
	testrig.Equal(t, []int{c.next(), c.next()}, []int{3, 0})

	c.Config.Forge.Trusted = []string{"MEMBER"}
	testrig.Equal(t, c.get(2).State, Ready)
}

func TestReadyPinsTheTextAsRead(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(forge.Card{Author: forgetest.Outsider, Title: "Theirs", Body: "first"})
	rewrite := func(body string) { hub.Edit(1, func(card *forge.Card) { card.Body = body }) }
	testrig.Must(t, c.Shown(t.Context(), c.get(1).Card))
	rewrite("second")
	_, _, err := c.MakeReady(t.Context(), 1)
	c.refusal(exit.Failed, "edited after you last looked")(nil, err)

	testrig.Must(t, c.Shown(t.Context(), c.get(1).Card))
	testrig.Equal(t, c.readyFirst(), true)
	testrig.Must(t, c.Edit(t.Context(), 1, forge.Edit{Title: new("Retitled by a maintainer")}, nil))
	seen := c.get(1)
	testrig.Equal(t, seen.State, Ready)

	rewrite("third") // between the look and the claim
	c.refusal(exit.NoClaim, "edited since it was made ready")(c.take(t.Context(), seen, c.Slot(1)))
	testrig.Must(t, c.Edit(t.Context(), 1, forge.Edit{Title: new("This vouches for nothing")}, nil))
	testrig.Equal(t, c.get(1).State, Draft)
}

func TestAClaimKeepsNoTitleThatNobodyHasVouchedFor(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Outsider, "Theirs", ""))
	ours := c.add("Ours")
	testrig.Must(t, errors.Join(c.SetAside(t.Context(), 1, "later"), c.SetAside(t.Context(), ours, "later")))
	testrig.Equal(t, []string{c.get(1).Claim.Title, c.get(ours).Claim.Title}, []string{"", "Ours"})
}

func TestUnparkingVouchesForNoText(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Outsider, "Theirs", "first"))
	c.readyFirst()
	parked := c.claimed(c.Park(t.Context(), c.hold(1, 1), "Which provider?"))
	hub.Edit(1, func(card *forge.Card) { card.Body = "second" })
	testrig.Must(t, c.Unpark(t.Context(), 1, parked.Since, "The first."))
	testrig.Equal(t, errors.Is(c.Unpark(t.Context(), 1, parked.Since, "Too late."), ErrMovedOn), true)
	e := c.get(1)
	testrig.Equal(t, []any{e.State, e.Claim.Attempts, len(e.Claim.Notes)}, []any{Draft, 0, 1})
}

func TestAnIssueShowsOneLabelAndOneComment(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "Shown", ""))
	shows := func(words string, labels ...string) {
		t.Helper()
		testrig.Equal(t, slices.Sorted(slices.Values(hub.Card(1).Labels)), slices.Sorted(slices.Values(labels)))
		testrig.Equal(t, len(hub.Comments(1)), 1)
		testrig.Contains(t, hub.Comments(1)[0].Body, words)
	}
	lease := c.hold(1, 1)
	shows("**Working**: slot 1", "agent:working", "agent:ready")
	before := len(hub.Requests())
	c.ok(c.Renew(t.Context(), lease))
	testrig.Equal(t, len(hub.Requests()), before) // a renewal shows nowhere
	c.ok(c.Park(t.Context(), lease, "ask `@everyone`\nmore"))
	shows("`ask '@everyone'`", "agent:parked")
	c.readyFirst()
	shows("Back in the queue", "agent:ready")
	c.handOff(1)
	shows("#2 is waiting to land", "agent:handed-off", "agent:ready")
	testrig.Must(t, c.Close(t.Context(), 1))
	shows("Done", "agent:ready")
}

func TestBlockersOnAHostedForge(t *testing.T) {
	c, hub := onGitHub(t)
	linked, foreign := issue(forgetest.Writer, "Linked", ""), issue(forgetest.Writer, "Foreign", "")
	linked.Links, foreign.Foreign = []int{1}, []string{"acme/other#5"}
	hub.File(forge.Card{Author: forgetest.Writer, Title: "Draft"}, linked, foreign, issue(forgetest.Writer, "Mistyped", "Blocked by #99"))
	c.add("Written", 1)
	testrig.Must(t, c.Edit(t.Context(), 5, forge.Edit{Body: new("New text")}, nil))
	var why []string
	for _, e := range c.list() {
		why = append(why, strings.TrimPrefix(e.Why, "blocked by "))
	}
	testrig.Equal(t, why, []string{"", "#1", "acme/other#5", "#99", "#1"})
	testrig.Must(t, c.Close(t.Context(), 1))
	testrig.Equal(t, []int{c.next(), c.next(), c.next()}, []int{2, 5, 0})
}

func TestSlotsShareOnePollThatCostsNothingPerCard(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(slices.Repeat([]forge.Card{issue(forgetest.Writer, "Same", "")}, 50)...)
	for slot := 1; slot <= 3; slot++ {
		outlook, err := c.Look(t.Context(), c.Slot(slot), nil, 3)
		testrig.Must(t, err)
		testrig.Equal(t, outlook.Ready, []int{1, 2, 3})
	}
	testrig.Equal(t, len(hub.Requests()), 2) // the list, and its one author
}
