//go:build e2e

package claudetest

import (
	"net/http"
	"slices"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestInteractiveSessionFollowsItsScript(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	repo.Commit("Paint the door") // the client shows this to the model, but it is no cue
	api := Start(t, repo)
	release := make(chan struct{})
	api.Script("Paint the door", Say("The wrong script."))
	api.Script("Fix the roof",
		Write("roof.txt", "slate"), Bash("cat roof.txt"),
		Do(func(r Request) Step { return Say("It is " + r.LastResult().Text + ".") }),
		Fail(http.StatusTooManyRequests, nil), Hold(release), Say("Dry again."))

	term := repo.Terminal(api.Command, "--permission-mode", "acceptEdits", "--name", "Roof", "--", "Fix the roof")
	term.WaitFor("It is slate.")
	testrig.Equal(t, repo.Read("roof.txt"), "slate")
	testrig.Contains(t, term.Title(), "Roof")
	term.Submit("Does it leak?")
	term.WaitFor("429")
	term.Submit("Look again")
	testrig.Equal(t, slices.Contains(api.WaitFor("Look again").Tools(), "Bash"), true)
	testrig.Lacks(t, term.Screen(), "Dry again.")
	close(release)
	term.WaitFor("Dry again.")
	term.Signal(syscall.SIGTERM)
	testrig.Equal(t, term.Wait(), 143)
}

func TestHeadlessSessionsKeepTheirOwnPlace(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	api := Start(t, repo)
	api.Script("Count", Read("README.md"), Say("One."), Agent("general-purpose", "Count on"), Say("Two."))
	api.Subagent("Count on", Say("Counted."))
	api.Aside("Where are you?", Say("Counting."))
	ask := func(args ...string) string {
		return repo.With("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1").OK(api.Command, append([]string{"--permission-mode", "acceptEdits", "-p"}, args...)...)
	}

	testrig.Equal(t, ask("Count"), "One.")
	read := api.WaitFor("# Test")
	testrig.Equal(t, read.Dir(), repo.Root)
	testrig.Equal(t, ask("Count"), "One.")
	testrig.Equal(t, ask("Where are you?", "--resume", read.Session), "Counting.")
	testrig.Equal(t, ask("Go on", "--resume", read.Session), "Two.")
	testrig.Contains(t, api.WaitFor("Counted.").LastResult().Text, "Counted.")
}
