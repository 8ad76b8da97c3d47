//go:build e2e

package e2e

import (
	"encoding/json"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr"
)

func TestGiteaACardOutlivesItsDeletedPullRequests(t *testing.T) {
	if testing.Short() {
		t.Skip("the tests of the queue and of the Gitea forge check its parts")
	}
	t.Parallel()
	g := newGiteaSite(t, testrig.New(t).Init("audit"), "base = \"main\"\n[review]\nrequired = false\n")
	desk := g.clone("desk", g.Gitea.URL)
	remove := func(number int) {
		t.Helper()
		_, err := g.admin.DeleteIssue(g.Owner, g.Name, int64(number))
		testrig.Must(t, err)
	}
	openPull := func() int {
		t.Helper()
		var opened pr.Opened
		testrig.Must(t, json.Unmarshal([]byte(desk.Slotkit("pr", "--note", "NONE", "--json")), &opened))
		testrig.Equal(t, opened.Created, true)
		return opened.Number
	}
	desk.Slotkit("card", "add", "First")
	desk.Slotkit("card", "add", "Second")
	desk.Git("switch", "-q", "-c", desk.Slotkit("card", "claim", "1"))
	head := desk.Commit("Add a file", "file", "text")
	desk.Slotkit("gate")

	// While it is being worked on.
	remove(openPull())
	testrig.Contains(t, desk.Slotkit("card", "show", "1"), "pull request #3 was deleted")
	desk.Refused(3, "pull request #3 was deleted", "pr", "--dry-run")
	desk.Refused(3, "pull request #3 was deleted", "pr", "wait")
	desk.Slotkit("card", "ready", "1")

	// While it waits in the queue.
	pull := openPull()
	desk.Slotkit("card", "release", "1")
	remove(pull)
	testrig.Equal(t, desk.Slotkit("card", "claim"), "card/2-second")
	desk.Slotkit("card", "ready", "1")

	// While it waits to land.
	pull = openPull()
	desk.Slotkit("pr", "handoff")
	remove(pull)
	testrig.Contains(t, desk.Run("slotkit", "land", "--no-wait").Stdout, "pull request #5 was deleted")
	desk.Slotkit("card", "ready", "1")

	openPull()
	testrig.Must(t, g.PostCheck(t.Context(), head, forge.Check{Name: "ci", State: forge.CheckPassed}))
	g.passed.Store(head, true)
	desk.Slotkit("pr", "handoff")
	desk.Slotkit("land")

	remove(2)
	desk.Refused(3, "its issue was deleted", "pr", "--card", "2", "--note", "NONE")
	g.landed(1)
}
