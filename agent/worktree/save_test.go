package worktree_test

import (
	"io"
	"testing"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWorkFollowsItsCardToAnotherSlot(t *testing.T) {
	c := newClone(t, "gone.txt", "gone\n")
	one := c.working(1)
	tip := one.Commit("Work", "b.txt", "b\n")
	one.Write("a.txt", "edited\n", "new dir/ü\n*.txt", "new\n", "cache/warm", "warm")
	one.sh("rm gone.txt; ln -s a.txt link; echo x >run; chmod +x run; echo forced >cache/forced; git add -f cache/forced")
	c.Commit("The base moves", "c.txt", "c\n")
	one.reset()
	testrig.Equal(t, one.Read("cache/warm"), "warm")

	two := c.slot(2)
	two.reset()
	notes := two.take("")
	testrig.Contains(t, notes, "not pushed yet")
	testrig.Contains(t, notes, "left 6 files uncommitted")
	testrig.Equal(t, two.Git("rev-parse", "HEAD"), tip)
	testrig.Equal(t, two.status(), "M a.txt\n A cache/forced\n D gone.txt\n?? link\n?? \"new dir/\\303\\274\\n*.txt\"\n?? run")
	two.sh("test -x run; test -L link")
	testrig.Equal(t, two.Read("a.txt"), "edited\n")
	testrig.Equal(t, len(c.refs("kept")), 0)
	testrig.Equal(t, c.Git("status", "--porcelain", "--branch"), "## main")
}

func TestSaveTouchesNothingAndFollowsTheWorktree(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.sh("echo staged >b.txt; git add b.txt; echo first >c.txt; git init -q own")
	s.save()
	s.save()
	testrig.Equal(t, s.status(), "A  b.txt\n?? c.txt\n?? own/")
	s.Write("c.txt", "second\n")
	s.save()
	testrig.Equal(t, c.Git("show", "refs/slotkit-local/saved/7:c.txt"), "second")
	testrig.Contains(t, s.take(""), "still has the uncommitted files")
	testrig.Equal(t, s.status(), "A  b.txt\n?? c.txt\n?? own/")

	s.sh("rm -rf own")
	s.Commit("All of it")
	s.save()
	testrig.Equal(t, len(c.refs("")), 0)
}

func TestFilesThatASessionDiscardedStayDiscarded(t *testing.T) {
	s := newClone(t).working(1)
	s.Write("b.txt", "b\n")
	s.vacate()
	s.take("")
	s.sh("rm b.txt")
	s.reset()
	testrig.Equal(t, s.take(""), "")
	testrig.Equal(t, s.status(), "")
	testrig.Equal(t, s.Git("show", s.c.refs("kept/slot-1")[0]+":b.txt"), "b")
}

func TestSavedFilesOutliveACheckoutByHand(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.Write("b.txt", "older work\n")
	s.vacate()
	s.Git("checkout", "-q", branch)
	s.save()
	testrig.Equal(t, c.Git("show", "refs/slotkit-local/saved/7:b.txt"), "older work")
	s.Write("c.txt", "newer work\n")
	s.reset()
	testrig.Contains(t, s.take(""), "refs/slotkit-local/kept/card-7/")
	testrig.Equal(t, s.status(), "?? c.txt")
	testrig.Equal(t, c.inHistory("older work"), true)
}

func TestResetLosesNothing(t *testing.T) {
	const diverge = "git checkout -q -b other main; echo other >a.txt; git commit -qam other; " +
		"git checkout -q " + branch + "; echo mine >a.txt; git commit -qam mine; "
	for name, script := range map[string]string{
		"detached commit":        "git checkout -q --detach; echo PRECIOUS >b; git add b; git commit -qm b",
		"detached edit":          "git checkout -q --detach; echo PRECIOUS >a.txt",
		"another branch":         "git checkout -q -b scratch; echo PRECIOUS >b",
		"branch without commits": "git checkout -q --orphan fresh; echo PRECIOUS >b",
		"deleted branch":         "echo PRECIOUS >b; git update-ref -d refs/heads/" + branch,
		"only in the index":      "echo PRECIOUS >b; git add b; rm b",
		"intent to add":          "echo PRECIOUS >b; git add -N b",
		"assume-unchanged":       "git update-index --assume-unchanged a.txt; echo PRECIOUS >a.txt",
		"skip-worktree":          "git update-index --skip-worktree a.txt; echo PRECIOUS >a.txt",
		"status hides untracked": "git config status.showUntrackedFiles no; echo PRECIOUS >b",
		"safecrlf":               `git config core.autocrlf input; git config core.safecrlf true; printf 'PRECIOUS\r\n' >b`,
		"signing":                "git config commit.gpgSign true; git config gpg.program false; echo PRECIOUS >b",
		"split index":            "git update-index --split-index; echo PRECIOUS >b",
		"sparse checkout":        "git sparse-checkout set src; mkdir docs; echo PRECIOUS >docs/b",
		"file became folder":     "rm a.txt; mkdir a.txt; echo PRECIOUS >a.txt/b",
		"mid-merge":              diverge + "! git merge other; echo PRECIOUS >>a.txt",
		"mid-rebase":             diverge + "! git rebase other; echo PRECIOUS >>a.txt",
		"mid-rebase by patches":  diverge + "! git rebase --apply other; echo PRECIOUS >>a.txt",
		"commit in a rebase":     diverge + "! git rebase other; echo PRECIOUS >a.txt; git commit -qam resolved",
		"rebase autostash":       diverge + "echo PRECIOUS >>.gitignore; ! git rebase --autostash other",
		"merge autostash":        diverge + "echo PRECIOUS >>.gitignore; ! git merge --autostash other",
		"mid-cherry-pick":        diverge + "! git cherry-pick other main; echo PRECIOUS >b",
		"mid-bisect":             diverge + "git commit -q --allow-empty -m more; git bisect start HEAD main; echo PRECIOUS >b",
		"index.lock":             "echo PRECIOUS >b; touch -t 202001010000 $(git rev-parse --git-path index.lock) $(git rev-parse --git-path HEAD.lock)",
		"empty index":            "echo PRECIOUS >b; : >$(git rev-parse --git-path index)",
		"damaged memory":         "echo PRECIOUS >b; echo '{' >$(git rev-parse --git-path slotkit.json)",
		"locked":                 "echo PRECIOUS >b; git worktree lock .",
		"deleted while staged":   `echo PRECIOUS >b; git add b; rm -rf "$PWD"`,
		"deleted while detached": `git checkout -q --detach; echo PRECIOUS >b; git add b; git commit -qm b; git worktree lock .; rm -rf "$PWD"`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t)
			s := c.working(1)
			s.sh(script)
			s.save()
			kept := len(c.refs("kept"))
			s.reset()
			testrig.Equal(t, c.inHistory("PRECIOUS"), true)
			testrig.Equal(t, len(c.refs("kept")), kept)
			testrig.Equal(t, c.Git("stash", "list"), "")
			testrig.Lacks(t, s.Git("status"), "You are currently", "still merging", "in progress")
			s.take("")
		})
	}
}

func TestInterruptedRebaseLeavesTheBranchAndIsNamed(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	tip := s.Commit("Mine", "a.txt", "mine\n")
	c.Commit("Theirs", "a.txt", "theirs\n")
	s.sh("! git rebase main")
	held, err := worktree.CheckedOut(t.Context(), c.ws)
	testrig.Must(t, err)
	testrig.Equal(t, held, map[string]string{"main": c.Root, branch: s.Root})
	testrig.Contains(t, s.take(""), c.refs("kept/card-7")[0])
	testrig.Equal(t, s.Git("rev-parse", "HEAD"), tip)
	testrig.Equal(t, s.status(), "")
}

func TestNothingIsKeptOfAnUntouchedWorktree(t *testing.T) {
	c := newClone(t)
	s := c.slot(1)
	candidate := c.Git("commit-tree", "-p", "main", "-m", "A merge that failed its gate", "main^{tree}")
	testrig.Must(t, s.tree.Reset(t.Context(), candidate, io.Discard))
	testrig.Equal(t, s.reset(), "")
	s.take("")
	s.Commit("Work", "b.txt", "b\n")
	testrig.Equal(t, s.reset(), "")
	testrig.Equal(t, len(c.refs("")), 0)
}

func TestWhatNoRefCanHoldIsMovedAside(t *testing.T) {
	for name, test := range map[string]struct{ script, file string }{
		"nested repository": {"git init -q lib/x; touch lib/y; echo PRECIOUS >lib/x/f", "lib/x/f"},
		"committed repository": {"git init -q x; cd x; git commit -q --allow-empty -m x; echo PRECIOUS >f; git add f; git commit -qm f; " +
			"cd ..; git add x; git commit -qm x", "x/f"},
		"ignored by the branch": {"echo data >>.gitignore; git commit -qam ignore; mkdir data; echo PRECIOUS >data/f", "data/f"},
		"ignored by an edit":    {"echo f >>.gitignore; echo PRECIOUS >f", "f"},
		"ignored by a new file": {"mkdir d; echo f >d/.gitignore; echo PRECIOUS >d/f", "d/f"},
		"no longer tracked":     {"git rm -q --cached a.txt; echo a.txt >>.gitignore; echo PRECIOUS >a.txt", "a.txt"},
		"tracked by the base":   {"git rm -q a.txt; echo a.txt >>.gitignore; git commit -qam untrack; echo PRECIOUS >a.txt", "a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t)
			s := c.working(1)
			s.sh(test.script)
			testrig.Contains(t, s.reset(), "moved to ")
			testrig.Equal(t, c.aside("card-7", test.file), "PRECIOUS\n")
			testrig.Contains(t, s.take(""), "kept/card-7")
		})
	}
}

func TestWorktreeInsideTheWorktreeStillWorksWhenMoved(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.sh("git worktree add -q -b helper inner; echo edit >inner/a.txt")
	s.reset()
	c.Git("worktree", "prune")
	held, err := worktree.CheckedOut(t.Context(), c.ws)
	testrig.Must(t, err)
	testrig.Equal(t, c.At(held["helper"]).Git("status", "--porcelain"), "M a.txt")
}

func TestWorkThatCannotBeSavedStays(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.sh("git config filter.broken.clean false; git config filter.broken.required true; echo 'b filter=broken' >.gitattributes; echo PRECIOUS >b")
	refuses(t, s.tree.Reset(t.Context(), c.base(), io.Discard), "cannot save the work in "+s.Root)
	testrig.Equal(t, s.Read("b"), "PRECIOUS\n")
}
