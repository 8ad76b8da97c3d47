// Package steeringtest is what a team lead does to running slots. Gitea and the GitHub double play the same cases.
package steeringtest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// Config is the tables of slotkit.toml that the cases need, besides a gate, no plans and no reviewing agent.
const Config = "[cards]\nmax_attempts = 2\n[pr]\nreviewers = [\"" + forgetest.Writer + "\"]\n"

// People does what people and CI do on a forge, with the accounts of forgetest.
type People interface {
	Comment(login string, number int, body string)
	Review(pull int, r forge.Review, inline ...forge.Comment)
	PostCheck(commit string, c forge.Check)
	// Requested returns whom a pull request's review has been requested from, once for each request.
	Requested(pull int) []string
}

// Site is a repository whose main branch requires the check "ci".
type Site struct {
	People
	// Desk and Away are two clones whose slots run the stand-in, as forgetest.Bot.
	Desk, Away slottest.Project
	// Forge acts as forgetest.Writer.
	Forge forge.Hosted
}

// Cases are by name. Each may follow another on one Site.
func Cases() map[string]func(Site) {
	return map[string]func(Site){
		"review by another account": func(s Site) { s.reviewFixReplyMerge(forgetest.Writer) },
		"review by the own account": func(s Site) { s.reviewFixReplyMerge(forgetest.Bot) },
		"pause while landing":       Site.pauseWhileLanding,
		"edit in a session":         Site.editInASession,
		"hold by the label":         Site.holdByTheLabel,
		"revert":                    Site.revert,
	}
}

func (s Site) t() testing.TB { return s.Desk.T }

// pass has CI pass each commit that a card's branch points to, and is not in passed.
func (s Site) pass(passed map[string]bool) {
	for line := range strings.Lines(s.Desk.Run("git", "ls-remote", "origin", "refs/heads/card/*").Stdout) {
		if commit := strings.Fields(line)[0]; !passed[commit] {
			passed[commit] = true
			s.PostCheck(commit, forge.Check{Name: "ci", State: forge.CheckPassed})
		}
	}
}

// runCI passes every card's commits until stop is called.
func (s Site) runCI() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var ci sync.WaitGroup
	ci.Go(func() {
		for passed := map[string]bool{}; clock.Sleep(ctx, 300*time.Millisecond) == nil; {
			s.pass(passed)
		}
	})
	stop = func() {
		cancel()
		ci.Wait()
	}
	s.t().Cleanup(stop)
	return stop
}

// inBase returns a file of the base as it is on the forge, or "".
func (s Site) inBase(path string) string {
	s.Away.Git("fetch", "-q", "origin", "main")
	return strings.TrimSpace(s.Away.Run("git", "show", "FETCH_HEAD:"+path).Stdout)
}

func (s Site) comments(number int) (bodies []string) {
	comments, err := s.Forge.Comments(s.t().Context(), number)
	testrig.Must(s.t(), err)
	for _, c := range comments {
		bodies = append(bodies, c.Body)
	}
	return bodies
}

func (s Site) edit(card int, e forge.Edit) {
	testrig.Must(s.t(), s.Forge.EditCard(s.t().Context(), card, e))
}

// awaitsFile is a line of a script that goes on once the sandbox has the file.
func (s Site) awaitsFile(name string) string {
	return fmt.Sprintf("run touch %s.reached; until [ -f %[1]s ]; do sleep 0.1; done", s.Desk.Path(name))
}
