package systest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

var batchForges = []string{"local", "no remote", "github"}

// batchSite is `mage land` at work on three cards, of which the last is bad.
type batchSite struct {
	crashSite
	github *githubRepo
}

// landBatchUntil returns once the lander has reached the nth git call that holds text, or has finished.
func landBatchUntil(t *testing.T, forge, text string, nth int) (c batchSite) {
	t.Helper()
	var p slottest.Project
	var origin *testrig.Repo
	switch forge {
	case "github":
		g := newGitHubRepo(t, githubdouble.Rules{Checks: []string{"ci"}}, "[land]\nbatch = 2\n")
		g.runCI(func(files []string) bool { return !slices.Contains(files, "bad") || !slices.Contains(files, "z") })
		g.behind("a", "b", "bad")
		p = slottest.Project{Repo: g.Repo}
		origin = g.origin
		c.github = &g
	default:
		p = slottest.New(t, `base = "main"`, "land.batch = 2", atLanding("test ! -e bad"))
		origin = p.Repo
		if forge == "local" {
			origin = p.Publish()
		}
		handOffAll(p, "a", "b", "bad")
	}
	c.crashSite = holdAt(p, origin, text, nth, "land")
	return c
}

// killAndLandTheRest checks that each good card lands once, that the bad one goes back, and that nothing is left over.
func (c batchSite) killAndLandTheRest() {
	t := c.T
	t.Helper()
	if c.slot.Running() {
		strikes["machine killed"](c.crashSite)
	}
	c.slot.Wait()
	c.Write("../bin/git.free", "")
	c.Slotkit("land")
	testrig.Equal(t, strings.Fields(c.origin.Git("log", "--reverse", "--format=", "--name-only", c.start+"..main")), []string{"a", "b"})
	testrig.Equal(t, c.origin.Git("rev-list", "--count", c.start+"..main"), "2")
	testrig.Equal(t, strings.Count(c.Slotkit("card", "list"), "\n"), 0)
	testrig.Contains(t, c.Slotkit("card", "list"), "ready", "bad")
	testrig.Equal(t, c.origin.Git("for-each-ref", "refs/heads/card/*-a", "refs/heads/card/*-b", "refs/slotkit/claims/land"), "")
	if c.github != nil {
		c.github.leftNothing()
	}
}

func TestALanderKilledWithinABatchLosesNothing(t *testing.T) {
	t.Parallel()
	for _, strike := range []struct {
		forge, call string
		nth         int
	}{
		{"local", replyToPush, 2},            // the base has moved, and no card knows
		{"no remote", "--ff-only", 1},        // the merges are recorded as intended
		{"github", replyToPush, 2},           // the batch has a branch, and no pull request
		{"github", "refs/heads/card/1-a", 1}, // one of its cards is merged
	} {
		t.Run(fmt.Sprint(strike.forge, " ", strike.call), func(t *testing.T) {
			t.Parallel()
			c := landBatchUntil(t, strike.forge, strike.call, strike.nth)
			testrig.Equal(t, c.slot.Running(), true)
			c.killAndLandTheRest()
		})
	}
}
