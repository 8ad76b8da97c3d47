package worktree_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestCopiesFollowTheMainCheckout(t *testing.T) {
	c := newClone(t, "slotkit.toml", "[worktree]\ncopy = ['.env*', './cache/', 'absent']\n", ".env.example", "tracked")
	c.Write(".env", "one", "cache/keys/k", "key", ".env.example", "a person's edit")
	c.OK("chmod", "600", ".env")
	s := c.slot(1)
	s.reset()
	testrig.Equal(t, s.Read(".env")+s.Read("cache/keys/k")+s.Read(".env.example"), "onekeytracked")
	testrig.Equal(t, s.OK("find", ".env", "-perm", "600"), ".env")

	c.Write(".env", "second")
	c.OK("rm", "cache/keys/k")
	testrig.Equal(t, s.reset(), "")
	testrig.Equal(t, s.Read(".env")+s.Read("cache/keys/k"), "second")

	s.take("")
	s.Write(".env", "a session's edit", ".env.example", "work")
	testrig.Contains(t, s.reset(), "was edited")
	testrig.Equal(t, s.Read(".env"), "second")
	testrig.Equal(t, c.aside("card-7", ".env"), "a session's edit")
	s.take("")
	testrig.Equal(t, s.Read(".env.example"), "work")
}

func TestCopyThatIsNotIgnoredIsRefused(t *testing.T) {
	for _, file := range []string{"token", "a.txt"} {
		t.Run(file, func(t *testing.T) {
			c := newClone(t, "slotkit.toml", "[worktree]\ncopy = ['"+file+"']\n")
			c.Write(file, "SECRET")
			s := c.slot(1)
			err := s.tree.Reset(t.Context(), c.base(), io.Discard)
			refuses(t, err, "lists "+file+", which git does not ignore")
			testrig.Equal(t, exit.Code(err), exit.BadUsage)
			testrig.Equal(t, s.status(), "")
		})
	}
}

func TestCopiesEnterNoRef(t *testing.T) {
	for name, script := range map[string]string{
		"no longer ignored": "echo >.gitignore",
		"staged":            "git add -f .env",
		"staged and edited": "git add -f .env; echo more >>.env; echo b >b",
		"detached":          "git checkout -q --detach; rm .gitignore",
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t, "slotkit.toml", "[worktree]\ncopy = ['.env']\n")
			c.Write(".env", "SECRET\n")
			s := c.working(1)
			s.sh(script + "; echo edited >>.env")
			s.reset()
			testrig.Equal(t, c.inHistory("SECRET"), false)
			testrig.Equal(t, s.Read(".env"), "SECRET\n")
			testrig.Contains(t, c.aside("*", ".env"), "edited")
		})
	}
}

func TestSetupRunsWhenItsInputsChange(t *testing.T) {
	c := newClone(t, "slotkit.toml", "[worktree]\nsetup = 'sh prepare.sh'\ncopy = ['.env']\n", "web/package.json", "1",
		"prepare.sh", "echo installing; echo $PORT >>.env\n")
	c.Write(".env", "port=")
	s := c.slot(1)
	s.tree.Env = []string{"PORT=20000"}
	runs := func(want bool) {
		t.Helper()
		testrig.Equal(t, strings.Contains(s.reset(), "installing"), want)
	}
	runs(true)
	c.Commit("No input", "a.txt", "2")
	runs(false)
	testrig.Equal(t, s.Read(".env"), "port=20000\n")
	c.Write(".env", "PORT=")
	runs(true)
	testrig.Equal(t, s.Read(".env"), "PORT=20000\n")
	c.Commit("A manifest", "web/package.json", "2")
	runs(true)
	c.Commit("The script", "prepare.sh", "echo installing\n")
	runs(true)

	s.take("")
	s.Write("web/package.json", "the session's")
	runs(true)
	testrig.Contains(t, s.take(""), "run `sh prepare.sh` first")
	s.Commit("The session's")
	runs(true)
	runs(false)

	c.ws.Config.Worktree.SetupInputs = []string{"*.txt"}
	runs(true)
	c.Commit("No longer an input", "web/package.json", "3")
	runs(false)
	c.Commit("Now an input", "a.txt", "3")
	runs(true)
}

func TestSetupThatFailsRunsAgain(t *testing.T) {
	c := newClone(t, "slotkit.toml", "[worktree]\nsetup = 'echo trying; test -e ../online'\n")
	s := c.slot(1)
	refuses(t, s.tree.Reset(t.Context(), c.base(), io.Discard), "worktree.setup failed (exit status 1)")
	testrig.Equal(t, c.Read(".git/slotkit/worktrees/1-setup.log"), "trying\n")
	s.Write("../online", "")
	testrig.Contains(t, s.reset(), "trying\n")

	c.ws.Config.Worktree.Setup = "touch litter"
	var log strings.Builder
	testrig.Must(t, s.tree.Reset(t.Context(), c.base(), &log))
	testrig.Contains(t, log.String(), "changed litter, which git does not ignore")

	c.ws.Config.Worktree.Setup, c.ws.Config.Gate.Timeout.Duration = "sleep 600", time.Millisecond
	refuses(t, s.tree.Reset(t.Context(), c.base(), io.Discard), "longer than gate.timeout")
}

func TestAPristineCheckoutKeepsOnlyWhatSetupAndCopiesMade(t *testing.T) {
	c := newClone(t, ".gitignore", "deps/\n*.o\n.env\n", "slotkit.toml", "[worktree]\ncopy = ['.env']\nsetup = 'mkdir -p deps; echo once >> deps/log'\n")
	c.Write(".env", "key")
	s := c.slot(1)
	s.reset()
	s.Write("before.o", "")
	for range 2 {
		testrig.Must(t, s.tree.ResetPristine(t.Context(), c.base(), io.Discard))
		testrig.Equal(t, s.Git("status", "--porcelain", "--ignored"), "!! .env\n!! deps/")
		s.Write("built/app.o", "", "deps/cache", "warm")
	}
	testrig.Equal(t, s.Read("deps/log")+s.Read(".env"), "once\nkey")
}
