package worktree_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
)

func present(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

func (c *clone) savedFiles() []string {
	return strings.Fields(c.Git("ls-tree", "-r", "--name-only", "refs/slotkit-local/saved/7"))
}

func TestPlaceholdersAreRemovedAndRealFilesOfThoseNamesSaved(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.sh("mkdir .claude; touch .bashrc .claude/skills .zshrc; echo real > .profile; chmod 444 .bashrc .claude/skills .profile")
	testrig.Must(t, os.WriteFile(filepath.Join(c.Root, ".git", "config.lock"), nil, 0o444))
	s.save()
	testrig.Equal(t, s.status(), "?? .profile\n?? .zshrc")
	testrig.Equal(t, c.savedFiles(), []string{".gitignore", ".profile", ".zshrc", "README.md", "a.txt"})
	testrig.Equal(t, present(c.Root, ".git", "config.lock"), false)
}

func TestGitsOwnConfigLockStays(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	c.Write(".git/config.lock", "")
	s.save()
	testrig.Equal(t, present(c.Root, ".git", "config.lock"), true)
}

func TestPlaceholdersOfALiveSandboxStayAndAreNotSaved(t *testing.T) {
	c := newClone(t)
	if got := c.Run("sh", "-c", "bwrap --bind / / true"); got.Code != 0 {
		t.Skip("bubblewrap cannot run here: ", got.Stderr)
	}
	s := c.working(1)
	s.Write("new.txt", "new")
	lock := filepath.Join(c.Root, ".git", "config.lock")
	sandbox := s.Start("bwrap", "--die-with-parent", "--bind", "/", "/", "--ro-bind", "/dev/null", lock,
		"--ro-bind", "/dev/null", filepath.Join(s.Root, ".bashrc"), "sh", "-c", "echo started; exec sleep 600")
	sandbox.WaitFor("started")
	s.save()
	testrig.Equal(t, []bool{present(lock), present(s.Root, ".bashrc")}, []bool{true, true})
	testrig.Equal(t, c.savedFiles(), []string{".gitignore", "README.md", "a.txt", "new.txt"})

	sandbox.Signal(syscall.SIGKILL)
	sandbox.Wait()
	testrig.Eventually(t, "the sandbox to end", func() bool { return !proc.MountPoint(lock) })
	s.save()
	testrig.Equal(t, []bool{present(lock), present(s.Root, ".bashrc")}, []bool{false, false})
}
