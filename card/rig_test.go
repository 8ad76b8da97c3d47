package card

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/forge/github"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// clone is a queue and the checkout that it runs in.
type clone struct {
	*Queue
	t    *testing.T
	repo *testrig.Repo
}

func open(t *testing.T, repo *testrig.Repo) clone {
	t.Helper()
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	q, err := Open(t.Context(), ws)
	testrig.Must(t, err)
	return clone{q, t, repo}
}

// alone is a repository with no remote.
func alone(t *testing.T) clone { t.Parallel(); return open(t, testrig.New(t).Init("repo")) }

// twoMachines is two clones of one plain remote, with one ready card.
func twoMachines(t *testing.T) (a, b clone, origin *testrig.Repo) {
	t.Parallel()
	repo := testrig.New(t).Init("a")
	origin = repo.Publish()
	a, b = open(t, repo), open(t, repo.Clone("b"))
	a.add("Add login")
	return a, b, origin
}

func onGitHub(t *testing.T) (clone, *githubdouble.Double) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	hub := githubdouble.New(repo.Publish())
	c := open(t, repo)
	var err error
	c.Forge, err = github.New(github.Options{URL: hub.URL, Owner: githubdouble.Owner, Repo: githubdouble.Repo,
		Token: githubdouble.Token(forgetest.Bot), Cache: state.Dir(repo.Path("cache"))})
	testrig.Must(t, err)
	return c, hub
}

// issue is a card with the ready label.
func issue(author, title, body string) forge.Card {
	return forge.Card{Author: author, Title: title, Body: body, Labels: []string{"agent:ready"}}
}

// ok ends the test on the error of a call whose result does not matter.
func (c clone) ok(_ any, err error) { c.t.Helper(); testrig.Must(c.t, err) }

// claimed returns the claim that a call wrote.
func (c clone) claimed(claim Claim, err error) Claim {
	c.t.Helper()
	testrig.Must(c.t, err)
	return claim
}

func (c clone) add(title string, blockedBy ...int) int {
	c.t.Helper()
	card, err := c.Add(c.t.Context(), forge.NewCard{Title: title, BlockedBy: blockedBy}, nil, false)
	testrig.Must(c.t, err)
	return card.Number
}

func (c clone) load(lines ...string) {
	c.t.Helper()
	c.ok(c.Import(c.t.Context(), "cards.jsonl", strings.Join(lines, "\n")))
}

func (c clone) get(number int) Entry {
	c.t.Helper()
	e, err := c.Get(c.t.Context(), number)
	testrig.Must(c.t, err)
	return e
}

func (c clone) list() []Entry {
	c.t.Helper()
	entries, err := c.List(c.t.Context(), forge.Query{})
	testrig.Must(c.t, err)
	return entries
}

// hold claims a card for a slot.
func (c clone) hold(number, slot int) Lease {
	c.t.Helper()
	e, err := c.Claim(c.t.Context(), number, c.Slot(slot))
	testrig.Must(c.t, err)
	return Lease{Card: number, Token: e.Claim.Lease}
}

// next claims the next card for slot 1, and returns 0 when there is none.
func (c clone) next() int {
	c.t.Helper()
	e, err := c.ClaimNext(c.t.Context(), c.Slot(1), nil)
	if exit.Code(err) == exit.NoClaim {
		return 0
	}
	testrig.Must(c.t, err)
	return e.Number
}

func (c clone) readyFirst() (pinned bool) {
	c.t.Helper()
	_, pinned, err := c.MakeReady(c.t.Context(), 1)
	testrig.Must(c.t, err)
	return pinned
}

// age moves a claim's deadlines back, as if d had passed.
func (c clone) age(number int, d time.Duration) {
	c.t.Helper()
	c.ok(c.change(c.t.Context(), number, func(claim *Claim) error {
		for _, deadline := range []*time.Time{&claim.Expires, &claim.NotBefore} {
			if !deadline.IsZero() {
				*deadline = deadline.Add(-d)
			}
		}
		return nil
	}))
}

// work commits a file on a card's branch and returns the commit.
func (c clone) work(branch, file string) string {
	c.t.Helper()
	if c.repo.Run("git", "switch", "-q", branch).Code != 0 {
		c.repo.Git("switch", "-q", "-c", branch, "main")
	}
	return c.repo.Commit("Write "+file, file, file)
}

// refusal returns a check that a call failed with an exit code and these words.
func (c clone) refusal(code int, words ...string) func(any, error) {
	return func(_ any, err error) {
		c.t.Helper()
		if exit.Code(err) != code {
			c.t.Fatalf("exit code %d, want %d: %v", exit.Code(err), code, err)
		}
		testrig.Contains(c.t, err.Error(), words...)
	}
}
