package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/workspace"
)

// cardRig is a repository with two cards, of which slot 1's session has the first.
type cardRig struct {
	person, session *testrig.Repo
	slot            session.Slot
}

func newCardRig(t *testing.T) cardRig {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	repo.Slotkit("card", "add", "Mine")
	repo.Slotkit("card", "add", "Other")
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	q, err := card.Open(t.Context(), ws)
	testrig.Must(t, err)
	e, err := q.Claim(t.Context(), 1, q.Slot(1))
	testrig.Must(t, err)
	return sessionWith(repo, session.Work{Card: 1, Lease: e.Claim.Lease, Worked: 5 * time.Minute, Cost: 1.25})
}

func sessionWith(repo *testrig.Repo, work session.Work) cardRig {
	ws, err := workspace.Open(repo.T.Context(), repo.Root)
	testrig.Must(repo.T, err)
	slot := session.Slot{N: 1, State: ws.State}
	testrig.Must(repo.T, slot.Record().Write(session.Record{Launch: "launch", Base: "main", Work: work}))
	return cardRig{repo, repo.With(session.EnvSlot+"=1", session.EnvState+"="+string(ws.State), session.EnvLaunch+"=launch"), slot}
}

func (r cardRig) settled() string {
	record, err := r.slot.Record().Read()
	testrig.Must(r.person.T, err)
	return record.Settled
}

func TestASessionCannotSteerTheQueue(t *testing.T) {
	r := newCardRig(t)
	before := r.person.Git("for-each-ref")
	for _, args := range [][]string{{"edit", "1", "--body", "Do less"}, {"ready", "2"}, {"close", "1"}, {"import", "-"}, {"revoke", "1"}} {
		r.session.Refused(1, "for a person to do", append([]string{"card"}, args...)...)
	}
	for _, args := range [][]string{{"card", "release", "2"}, {"card", "park", "2"}, {"card", "note", "2", "Do this"}, {"extend", "5m", "--card", "2"}} {
		r.session.Refused(1, "cannot change #2", args...)
	}
	r.session.Refused(1, "a slot claims the cards", "card", "claim")
	r.session.Refused(2, "say why", "card", "park")
	r.person.Refused(3, "slotkit card revoke 1", "card", "release", "1")
	r.session.Refused(1, "only a person pauses", "pause")
	r.session.Refused(1, "for a person to do", "card", "revert", "2")
	testrig.Equal(t, r.person.Git("for-each-ref"), before)

	scratch := *r.session
	scratch.Root = r.person.Init("scratch").Root
	scratch.Slotkit("card", "add", "In another repository")
	testrig.Equal(t, scratch.Slotkit("card", "claim"), "card/1-in-another-repository")
	scratch.Slotkit("card", "release", "1")
	testrig.Equal(t, r.settled(), "")

	plain := sessionWith(r.person, session.Work{}).session
	plain.Slotkit("card", "close", "2")
	plain.Refused(1, "a slot claims the cards", "card", "claim")
}

func TestASessionDefersWorkAsADraft(t *testing.T) {
	r := newCardRig(t)
	testrig.Equal(t, r.session.Slotkit("card", "add", "Later", "--body", "Found this.", "--label", "Agent:Ready"), "3")
	testrig.Contains(t, r.person.Slotkit("card", "show", "3"), "draft", "Found this.\n\nDeferred from #1.")
}

func TestASessionLetsGoOfItsOwnCard(t *testing.T) {
	for command, want := range map[string]string{"release": "released", "park": "parked"} {
		t.Run(command, func(t *testing.T) {
			r := newCardRig(t)
			r.session.Slotkit("extend", "10m", "--reason", "slow tests")
			testrig.Contains(t, r.session.Slotkit("card", command, "--reason", "No idea"), "slotkit end-session")
			testrig.Equal(t, r.settled(), want)
			r.session.Slotkit("card", "note", "Try the other parser.")
			testrig.Contains(t, r.session.Slotkit("card", "show"), "1 of 3", "Spent:      5m, $1.25", "No idea", "slot 1 on", "Try the other parser.", "10m: slow tests")
		})
	}
}

func TestARevokedSessionCannotWrite(t *testing.T) {
	r := newCardRig(t)
	testrig.Contains(t, r.person.Slotkit("card", "revoke", "1"), "taken from slot 1")
	r.session.Refused(3, "is lost", "card", "note", "Still here")
	r.session.Refused(3, "is lost", "extend", "5m", "--reason", "why")
	r.session.Refused(3, "is lost", "card", "park", "--reason", "why")
	testrig.Equal(t, r.settled(), "lost")
	testrig.Contains(t, r.person.Slotkit("card", "show", "1"), "0 of 3", "Took the card from slot 1", ": revoked")
}

func TestAnOutsidersTextNeedsAPersonsReading(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	hub := githubdouble.New(repo.Publish())
	repo.Commit("Configure", "slotkit.toml", hub.Config())
	hub.File(forge.Card{Author: forgetest.Outsider, Title: "Theirs", Body: "First wish"})
	r := sessionWith(repo.With(hub.Env()...), session.Work{Card: 2})
	testrig.Contains(t, r.person.Slotkit("card", "show", hub.URL+"/acme/widgets/issues/1"), "First wish")

	hub.Edit(1, func(c *forge.Card) { c.Body = "Second wish<!-- hidden -->" })
	for _, args := range [][]string{{"card", "show", "1"}, {"card", "list", "--json"}, {"card", "export"}} {
		said := r.session.Slotkit(args...)
		testrig.Contains(t, said, "withheld")
		testrig.Lacks(t, said, "Theirs", "wish")
	}
	r.person.Refused(1, "edited after you last looked", "card", "ready", "1")
	r.person.Slotkit("card", "show", "1")
	testrig.Contains(t, r.person.Slotkit("card", "ready", "1"), "> Theirs\n> \n> Second wish\n", "Card #1 is ready.")
	testrig.Contains(t, r.session.Slotkit("card", "show", "1", "--json"), `"body":"Second wish"`)
}

func TestADryRunRecordsNoReviewInTheClaim(t *testing.T) {
	r := newCardRig(t)
	testrig.Must(t, r.slot.Record().Update(func(record *session.Record) error {
		record.Passed = "a diff's hash"
		return nil
	}))
	before := r.person.Git("for-each-ref")
	r.session.Refused(1, "A dry run does not record it", "pr", "--dry-run", "--note", "NONE")
	testrig.Equal(t, r.person.Git("for-each-ref"), before)
	r.session.Refused(1, "not ready for a pull request", "pr", "--note", "NONE")
	testrig.Contains(t, r.person.Git("log", "-1", "refs/slotkit/claims/1"), "a diff's hash")
}

func TestAPersonsGateRunBelongsToTheCardOfTheBranch(t *testing.T) {
	r := newCardRig(t)
	r.person.Slotkit("gate")
	r.person.Git("checkout", "-qb", r.person.Slotkit("card", "claim", "2"))
	r.person.Slotkit("gate")
	testrig.Equal(t, strings.Count(r.person.Slotkit("card", "log", "2"), "Gate passed"), 1)
}
