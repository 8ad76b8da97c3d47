package worktree_test

import (
	"io"
	"os"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestSaveAndParkCreateNothing(t *testing.T) {
	s := newClone(t).slot(1)
	s.save()
	s.vacate()
	_, err := os.Stat(s.Root)
	testrig.Equal(t, os.IsNotExist(err), true)
}

func TestSavedFilesOutliveTheFolder(t *testing.T) {
	c := newClone(t)
	one := c.working(1)
	one.Write("b.txt", "b\n")
	one.vacate()
	one.take("")
	testrig.Must(t, os.RemoveAll(one.Root))
	one.save()
	testrig.Equal(t, one.Git("branch", "--show-current"), "")
	testrig.Equal(t, c.working(2).Read("b.txt"), "b\n")
}

func TestFolderThatIsNoWorktreeIsMovedAside(t *testing.T) {
	for name, script := range map[string]string{
		"link deleted":       "rm .git",
		"git folder deleted": "rm -rf $(git rev-parse --git-dir)",
		"HEAD emptied":       ": >$(git rev-parse --git-path HEAD)",
		"another repository": "rm .git; git init -q",
		"copy of another":    "git worktree add -q --detach ../2; cp ../2/.git .git",
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t)
			s := c.working(1)
			s.Write("b.txt", "b\n")
			s.sh(script)
			testrig.Contains(t, s.reset(), "is not a worktree of this clone")
			testrig.Equal(t, c.aside("slot-1", "folder/b.txt"), "b\n")
			s.take("")
		})
	}
}

func TestCloneThatWasMovedWithItsSlots(t *testing.T) {
	c := newClone(t)
	c.working(1).Write("b.txt", "b\n")
	c.At(c.Dir).OK("sh", "-ec", "mkdir 'new home'; mv repo repo.slots 'new home'")
	c.Repo = c.At(c.Path("new home", "repo"))
	c.reopen()
	testrig.Equal(t, c.working(1).Read("b.txt"), "b\n")
}

func TestSlotsInsideTheMainCheckoutStayOutOfItsStatus(t *testing.T) {
	c := newClone(t, "slotkit.toml", "[worktree]\ndir = '.slots'\ncopy = ['**/.env']\n")
	c.Write(".env", "secret")
	c.working(1)
	two := c.slot(2)
	two.reset()
	testrig.Equal(t, two.Root, c.Path("repo", ".slots", "2"))
	testrig.Equal(t, two.Git("ls-files", "--others"), ".env")
	testrig.Equal(t, c.Git("status", "--porcelain"), "")
}

func TestFolderBehindALink(t *testing.T) {
	c := newClone(t, "slotkit.toml", "[worktree]\ndir = '../link/slots'\n")
	c.At(c.Dir).OK("sh", "-ec", "mkdir disk; ln -s disk link")
	s := c.working(1)
	held, err := worktree.CheckedOut(t.Context(), c.ws)
	testrig.Must(t, err)
	testrig.Equal(t, held[branch], s.tree.Dir)
}

func TestFoldersOfOthersAreRefused(t *testing.T) {
	c := newClone(t)
	c.working(1).Write("b.txt", "b\n")
	other := &clone{t: t, Repo: c.Init("2")}
	for dir, want := range map[string]string{"../repo.slots": "another clone", ".": "overlap the main checkout"} {
		other.Write("slotkit.toml", "[worktree]\ndir = '"+dir+"'\n")
		other.reopen()
		err := other.slot(1).tree.Reset(t.Context(), other.base(), io.Discard)
		refuses(t, err, want)
		testrig.Equal(t, exit.Code(err), exit.BadUsage)
	}
	other.ws.Config.Worktree.Dir = ".."
	refuses(t, other.slot(2).tree.Reset(t.Context(), other.base(), io.Discard), "overlap the main checkout")
	testrig.Equal(t, c.slot(1).status(), "?? b.txt")
}

func TestSlotsStartTogether(t *testing.T) {
	c := newClone(t)
	base := c.base()
	var slots sync.WaitGroup
	for n := range 12 {
		slots.Go(func() {
			if err := c.slot(n/2).tree.Reset(t.Context(), base, io.Discard); err != nil {
				t.Error(err)
			}
		})
	}
	slots.Wait()
}

func TestNewerMemoryIsRefused(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.sh(`echo '{"version":2}' >$(git rev-parse --git-path slotkit.json)`)
	refuses(t, s.tree.Reset(t.Context(), c.base(), io.Discard), "upgrade slotkit")
}
