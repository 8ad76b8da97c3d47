package card

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

// reasons returns the Why of each open card, by rising number.
func (c clone) reasons() (why []string) {
	c.t.Helper()
	entries := c.list()
	slices.SortFunc(entries, func(a, b Entry) int { return a.Number - b.Number })
	for _, e := range entries {
		why = append(why, e.Why)
	}
	return why
}

func assigned(title string, to ...string) forge.Card {
	card := issue(forgetest.Writer, title, "")
	card.Assignees = to
	return card
}

func TestAnIssueAssignedToSomeoneElseIsLeftAlone(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(assigned("Theirs", forgetest.Writer, "ann"), assigned("Free"), assigned("Shared", "ann", strings.ToUpper(forgetest.Bot)))
	c.ok(c.Look(t.Context(), c.Slot(1), []int{1}, 1)) // it judges no card that has an assignee
	counts, _, err := c.Counts(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, counts, map[State]int{Blocked: 1, Ready: 2})
	before := len(hub.Requests())
	c.ok(c.Look(t.Context(), c.Slot(2), nil, 3))
	testrig.Equal(t, len(hub.Requests()), before)

	testrig.Equal(t, c.reasons(), []string{"assigned to " + forgetest.Writer + ", ann", "", ""})
	c.refusal(exit.NoClaim, "assigned to")(c.Claim(t.Context(), 1, c.Me))
	testrig.Equal(t, []int{c.next(), c.next(), c.next()}, []int{2, 3, 0})
}

// nameless is a forge whose token may not read its own account.
type nameless struct{ forge.Hosted }

func (nameless) Self(context.Context) (forge.Account, error) {
	return forge.Account{}, fmt.Errorf("the token lacks read:user: %w", exit.ErrNoAuth)
}

func TestAnUnreadableAccountHoldsOnlyAssignedCards(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(assigned("Assigned", forgetest.Bot), assigned("Free"))
	c.Forge = nameless{c.Forge.(forge.Hosted)}
	testrig.Contains(t, c.reasons()[0], "own account cannot be read", "read:user")
	testrig.Equal(t, c.next(), 2)
}

func TestATrackingIssueWaits(t *testing.T) {
	c, hub := onGitHub(t)
	parent := issue(forgetest.Writer, "Parent", "")
	parent.OpenSubIssues = 2
	hub.File(parent, issue(forgetest.Writer, "Epic", "- [ ] #3\n- [ ] The API (#4)\n- [x] #1"), issue(forgetest.Writer, "Child", "Part of #2"),
		forge.Card{Title: "Draft"})
	testrig.Equal(t, c.reasons(), []string{"waits for 2 open sub-issues", "waits for #3, #4 in its task list", "", ""})
	c.refusal(exit.Failed, "#3 -> #2 -> #3")(nil, c.Edit(t.Context(), 3, forge.Edit{Block: []int{2}}, nil))

	before := len(hub.Requests())
	c.ok(c.Look(t.Context(), c.Slot(1), nil, 9))
	testrig.Equal(t, len(hub.Requests())-before, 1) // the list: with #3 open, #4 is not looked up

	testrig.Must(t, c.Close(t.Context(), 3))
	testrig.Equal(t, c.next(), 0)
	testrig.Must(t, c.Close(t.Context(), 4))
	hub.Edit(1, func(card *forge.Card) { card.OpenSubIssues = 0 })
	testrig.Equal(t, []int{c.next(), c.next()}, []int{1, 2})
}

func TestABlockerThatIsAURLCanBeUnblocked(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(forge.Card{Title: "Draft"})
	url := hub.Card(1).URL
	hub.File(issue(forgetest.Writer, "Waits", "Depends on "+url+" for the schema."))
	testrig.Equal(t, c.get(2).Why, "blocked by #1")
	testrig.Must(t, c.Edit(t.Context(), 2, forge.Edit{Unblock: []int{1}}, nil))
	testrig.Equal(t, []any{hub.Card(2).Body, c.next()}, []any{"Depends on ~~" + url + "~~ for the schema.", 2})
}

func TestAnUnreadBlockerIsQuotedOnlyWhereASessionMayReadIt(t *testing.T) {
	t.Parallel()
	known := facts{survey: newSurvey(), merged: func(int) bool { return false }}
	known.Distrust = map[string]string{"ann": "", "eve": "no write access"}
	known.TrustFaults = map[string]fault{"bob": newFault(trustUnknown, "cannot tell")}
	for _, test := range []struct{ author, body, want string }{
		{"ann", "Blocked by: the\x1b API <!-- secret -->", `"Blocked by: the API" waits for: write each as #N`},
		{"ann", "<div title='\nBlocked by: secret\n'>", "line 2"},
		{"eve", "Blocked by: secret", "no write access"},
		{"bob", "Blocked by: secret", "line 1"},
		{"not looked up", "Blocked by: secret", "line 1"},
	} {
		e, _ := known.judge(Entry{Card: forge.Card{Number: 1, Author: test.author, Body: test.body}, State: Ready})
		if e.State == Ready || !strings.Contains(e.Why, test.want) || strings.Contains(e.Why, "secret") {
			t.Errorf("%+v: it is %s: %s", test, e.State, e.Why)
		}
	}
}

func TestImportRenumbersEveryFormOnAHostedForge(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(forge.Card{Title: "Unrelated"})
	const file = `[
		{"number": 9, "title": "API", "body": "Depends on https://github.com/old/shop/issues/8 and #1.", "url": "https://github.com/old/shop/issues/9"},
		{"number": 8, "title": "Schema", "body": "- [x] #9", "url": "https://github.com/old/shop/issues/8"},
		{"number": 7, "title": "Epic", "body": "- [ ] #8 schema\r\n- [ ] API (#9)", "url": "https://github.com/old/shop/issues/7"}]`
	done, err := c.Import(t.Context(), "issues.json", file)
	testrig.Must(t, err)
	testrig.Equal(t, done.LeftOut.Blockers, map[int][]int{3: {1}})
	testrig.Equal(t, []string{hub.Card(2).Body, hub.Card(3).Body, hub.Card(4).Body},
		[]string{"- [x] #3", "Depends on #2 and ~~#1~~.", "- [ ] #2 schema\n- [ ] API (#3)"})
	done, err = c.Import(t.Context(), "issues.json", file)
	testrig.Must(t, err)
	testrig.Equal(t, done, Imported{Present: 3})

	done, err = c.Import(t.Context(), "own.json", fmt.Sprintf(`[{"title": "Epic", "url": %q}]`, hub.Card(4).URL))
	testrig.Must(t, err)
	testrig.Equal(t, done, Imported{Present: 1})
}

func TestWhichFilesCountAsGHs(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]bool{
		`[{"body": "", "title": "A"}]`:                    true,
		`[{"number": 4, "title": "A", "labels": []}]`:     true,
		`{"title": "A", "state": "OPEN"}`:                 true,
		`{"title": "A", "labels": [{"name": "bug"}]}`:     true,
		`{"title": "A", "milestone": null}`:               true,
		`[{"title": "A", "body": ""}]`:                    false,
		`{"body": "", "number": 4, "title": "A"}`:         false,
		`[{"number": 4, "title": "A", "blocked_by": []}]`: false,
	} {
		cards, err := decodeCards("file", source)
		testrig.Must(t, err)
		if got := isFromGH(cards, isJSONArray(source)); got != want {
			t.Errorf("%s: got %t", source, got)
		}
	}
}

func TestASplitsCardsCannotWaitForEver(t *testing.T) {
	c := alone(t)
	c.add("Large")
	propose := func(body string) (any, error) {
		ask, _, err := c.SplitAsk(t.Context(), 1, "parts", fmt.Sprintf(`{"title": "A"} {"title": "B", "body": %q}`, body))
		return ask, err
	}
	c.refusal(exit.BadUsage, "looks like a blocker")(propose("Depends on the first part"))
	c.refusal(exit.BadUsage, "which waits for it")(propose("Depends on #1"))
	c.ok(propose("- [ ] The second half (#1)"))
}
