package systest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// adoptedAndUsed has slotkit's files and has landed a card. It returns the commit from before.
func adoptedAndUsed(p slottest.Project) (before string) {
	before = p.Git("rev-parse", "HEAD")
	p.Slotkit("init")
	p.Commit("Adopt slotkit")
	p.Add("Mend the roof", "run echo mended > roof.txt")
	p.Drain()
	return before
}

func TestRemoveAsksBeforeItDeletesMoreThanFiles(t *testing.T) {
	p := project(t, `forge.refs = "refs/heads/slotkit"`)
	const ownHook = "#!/bin/sh\ntrue\n"
	testrig.Must(t, os.WriteFile(filepath.Join(p.Root, ".git/hooks/pre-push"), []byte(ownHook), 0o700))
	before := adoptedAndUsed(p)
	origin := p.Publish()
	p.Slotkit("gate", "--install-hook")
	for _, own := range []string{"card/redesign", "card/7-own"} {
		p.Git("branch", own)
	}
	p.Git("push", "-q", "origin", "HEAD:refs/heads/slotkit/upgrade")
	p.Add("Paint the door")
	p.Worktree(1).Refused(2, "one of slotkit's worktrees", "init", "--remove")

	testrig.Contains(t, p.Slotkit("init", "--remove", "--dry-run", "--yes"), "remove  magefiles/slotkit.go", "delete  the worktree", "dry run")
	testrig.Equal(t, p.Git("status", "--porcelain"), "")

	testrig.Contains(t, p.Slotkit("init", "--remove"), "refs and labels stay", "init --remove --yes")
	testrig.Equal(t, p.Git("diff", "--name-only", before), "roof.txt")
	testrig.Equal(t, p.Card(2).State, "ready")

	terminal := p.Terminal("slotkit", "init", "--remove")
	terminal.WaitFor("[y/N]")
	terminal.Submit("y")
	testrig.Equal(t, terminal.Wait(), 0)
	testrig.Equal(t, origin.Git("for-each-ref", "--format=%(refname)"), "refs/heads/main\nrefs/heads/slotkit/upgrade")
	testrig.Lacks(t, p.Git("for-each-ref"), "slotkit-local", "slotkit/cards", "slotkit/archive")
	testrig.Contains(t, p.Git("branch"), "card/redesign", "card/7-own")
	testrig.Equal(t, []bool{p.Exists("repo.slots"), p.Exists("repo", ".git", "slotkit"), p.Exists("repo", ".git", "worktrees")}, []bool{false, false, false})
	testrig.Equal(t, p.Read(".git/hooks/pre-push"), ownHook)

	exports, err := filepath.Glob(filepath.Join(p.Root, ".git", "slotkit-cards-*.jsonl"))
	testrig.Must(t, err)
	p.Slotkit("card", "import", exports[0])
	testrig.Contains(t, p.Slotkit("card", "list"), "Paint the door")
}

func TestRemoveRefusesWhileAnyWorkHasNotLanded(t *testing.T) {
	p := project(t)
	adoptedAndUsed(p)
	tree := p.Worktree(1)
	refused := func(want string) {
		t.Helper()
		p.Refused(1, want, "init", "--remove", "--yes")
		testrig.Equal(t, p.Git("status", "--porcelain"), "")
		testrig.Equal(t, p.Card(1).State, "done")
	}
	dropKept := func() {
		for ref := range strings.FieldsSeq(p.Git("for-each-ref", "--format=%(refname)", "refs/slotkit-local/kept")) {
			p.Git("branch", "-f", "rescued-"+filepath.Base(ref), ref)
		}
	}

	idle := p.Start("slotkit", "slot", "2")
	testrig.Eventually(t, "slot 2 to run", p.Slot(2).Running)
	refused("slot 2 is running")
	p.Slotkit("up", "--stop")
	idle.Wait()

	p.Add("Paint the door")
	branch := p.Slotkit("card", "claim", "2")
	refused("card #2 is working")
	p.Slotkit("card", "close", "2")

	p.Git("branch", branch, p.Git("commit-tree", "-p", "HEAD", "-m", "Half", "HEAD^{tree}"))
	refused(branch + " has not landed")
	p.Git("branch", "-m", branch, "half")

	p.Git("worktree", "lock", tree.Root)
	refused("is locked")
	p.Git("worktree", "unlock", tree.Root)

	module := p.At(filepath.Join(tree.Git("rev-parse", "--absolute-git-dir"), "modules", "libs", "sub"))
	p.Git("init", "-q", "--bare", module.Root)
	p.Git("push", "-q", module.Root, "HEAD:refs/heads/side")
	refused("libs/sub has a branch or a stash that is not pushed")
	module.Git("update-ref", "refs/remotes/origin/side", "side")

	tree.Write("loose.txt", "unsaved")
	refused("has uncommitted files")
	tree.Commit("On no branch")
	refused("refs/slotkit-local/kept/slot-1/")
	dropKept()

	tree.Git("update-index", "--assume-unchanged", "README.md")
	tree.Write("README.md", "hidden from git status")
	refused("refs/slotkit-local/kept/slot-1/")
	dropKept()

	p.At(p.Path("repo.slots")).Write("kept/card-2/notes.txt", "kept")
	refused("kept/card-2 holds files")
	testrig.Must(t, os.RemoveAll(p.Path("repo.slots", "kept", "card-2")))

	p.Slotkit("init", "--remove", "--yes")
	testrig.Lacks(t, p.Git("for-each-ref"), "slotkit", "card/")
	testrig.Contains(t, p.Git("log", "--all", "--patch"), "Half", "+unsaved", "+hidden from git status")
}

func TestRemoveInACopiedAndInAMovedClone(t *testing.T) {
	p := project(t, `forge.refs = "refs/heads/slotkit"`)
	adoptedAndUsed(p)
	p.Git("branch", "slotkit/upgrade")
	p.OK("cp", "-a", p.Root, p.Path("copy"))
	copied := p.At(p.Path("copy"))
	testrig.Lacks(t, copied.Slotkit("init", "--remove", "--yes"), "the worktree")
	testrig.Equal(t, strings.Count(copied.Git("worktree", "list"), "\n"), 0)
	testrig.Equal(t, copied.Git("branch", "--format=%(refname:short)"), "main\nslotkit/upgrade")
	testrig.Equal(t, p.Worktree(1).Git("status", "--porcelain"), "")

	testrig.Must(t, os.Rename(p.Root, p.Path("moved")))
	p.At(p.Path("moved")).Slotkit("init", "--remove", "--yes")
	testrig.Equal(t, []bool{p.Exists("repo.slots"), p.Exists("moved.slots")}, []bool{false, false})
}

func TestRemoveDeletesTheLabelsThatNoIssueNeeds(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.Slotkit("init", "--labels")
	g.Slotkit("card", "add", "Mend the roof", "--label", "priority:1", "--label", "bug")
	testrig.Contains(t, g.Slotkit("init", "--remove", "--yes"), "delete  the labels agent:working,", "priority:0, priority:2", "The label priority:1 stays")
	shown := g.Slotkit("card", "show", "1", "--json")
	testrig.Contains(t, shown, "priority:1", "bug")
	testrig.Lacks(t, shown, "agent:ready")
	testrig.Lacks(t, g.Slotkit("init", "--remove", "--dry-run"), "the labels")
}

func TestRemoveWorksWithoutTheRemote(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	origin := repo.Publish()
	repo.Slotkit("init")
	testrig.Must(t, os.RemoveAll(origin.Root))
	testrig.Contains(t, repo.Slotkit("init", "--remove"), "on origin stay, since it could not be read")
	testrig.Equal(t, repo.Git("status", "--porcelain", "--ignored"), "")
}
