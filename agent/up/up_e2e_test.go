//go:build e2e

package up

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

// secret is set only where `up` runs, and not for the multiplexer's server.
const secret = "it's $a \"token\"\nof two lines"

// shop is a repository with the stand-in for its agent.
type shop struct {
	*testrig.Repo
	clone state.Dir
}

func newShop(t *testing.T, multiplexer string) shop {
	t.Parallel()
	r := testrig.New(t).Init("it's a #{shop}", "slotkit.toml",
		fmt.Sprintf("[agent]\ncommand = [%q, 'stand-in']\n[plan]\napproval = 'off'\n", testrig.Binary(t)))
	testrig.Must(t, os.Symlink(testrig.Tool(t, multiplexer), r.Path("bin", multiplexer)))
	return shop{r, state.Dir(r.Root + "/.git/slotkit")}
}

// add files a card whose session waits for finish.
func (s shop) add(name string) {
	s.Slotkit("card", "add", name, "--body",
		fmt.Sprintf("```stand-in\nrun printf %%s \"$TOKEN\" >%s; until test -e %s; do sleep 0.1; done\n```", name, s.Path("finish")))
}

func (s shop) finish() { s.Write("../finish", "") }

func (s shop) awaitBusy(n int) {
	s.T.Helper()
	testrig.Eventually(s.T, fmt.Sprint(n, " busy slots"), func() bool {
		c := takeCensus(s.clone)
		return len(c.running) == n && c.spare == 0
	})
}

func TestInTmux(t *testing.T) {
	s := newShop(t, "tmux")
	socket := s.Path("tmux")
	tmux := func(args ...string) string {
		return s.OK(s.Path("bin", "tmux"), append([]string{"-S", socket, "-f", os.DevNull}, args...)...)
	}
	tmux("new-session", "-d", "-n", "shell", "sleep 600")
	t.Cleanup(func() {
		tmux("kill-server")
		s.awaitBusy(0)
	})
	windows := func() string { return tmux("list-windows", "-F", "#{window_name}#{?window_active,*,}") }
	inside := s.With("TMUX="+tmux("display-message", "-p", "#{socket_path},#{pid},0"), "TOKEN="+secret)

	loaded := inside.Start("slotkit", "up", "--load", "1e-9")
	loaded.WaitFor("Waiting for a card.")
	testrig.Equal(t, windows(), "shell*")
	inside.Refused(1, "already running", "up")
	s.add("one")
	s.awaitBusy(1)
	s.add("two")
	s.add("three")
	if load, _ := loadPerCore(); load > 0.1 { // an idle machine reports none at all
		loaded.WaitFor("the load is not under")
		testrig.Equal(t, windows(), "shell*\nslot 1")
	}
	loaded.Signal(syscall.SIGINT)
	testrig.Equal(t, loaded.Wait(), 0)

	running := inside.Start("slotkit", "up", "--max", "2", "--load", "1000")
	s.awaitBusy(2)
	testrig.Equal(t, windows(), "shell*\nslot 1\nslot 2")

	// A slot whose window is closed gives its card back, and is replaced.
	first, err := session.Slot{N: 2, State: s.clone}.Status().Read()
	testrig.Must(t, err)
	tmux("kill-window", "-t", "slot 2")
	testrig.Eventually(t, "a new slot 2", func() bool {
		again, _ := session.Slot{N: 2, State: s.clone}.Status().Read()
		return again.PID != 0 && again.PID != first.PID
	})
	s.awaitBusy(2)

	testrig.Equal(t, s.Slotkit("up", "--stop"), "Slot 1 quits once card #1 is finished.\nSlot 2 quits once card #2 is finished.")
	testrig.Equal(t, running.Wait(), 0)
	s.finish()
	testrig.Eventually(t, "the windows to close", func() bool { return windows() == "shell*" })
	s.Slotkit("land")
	testrig.Equal(t, []string{s.Read("one"), s.Read("two"), s.Read("three")}, []string{secret, secret, ""})
	testrig.Equal(t, s.OK("ls", s.clone.Path("up")), "lock\nstop")

	// One slot is enough for one card, and Ctrl-C closes it.
	running = inside.Start("slotkit", "up", "--load", "1000")
	testrig.Eventually(t, "the last card", func() bool { return s.Read("three") == secret })
	running.Signal(syscall.SIGINT)
	testrig.Equal(t, running.Wait(), 0)
	testrig.Equal(t, windows(), "shell*\nslot 1")
	testrig.Eventually(t, "an idle slot", func() bool { return strings.Contains(tmux("capture-pane", "-pt", "slot 1"), "Waiting for a card") })
	tmux("send-keys", "-t", "slot 1", "C-c")
	testrig.Eventually(t, "its window to close", func() bool { return windows() == "shell*" })
}

func TestInZellij(t *testing.T) {
	s := newShop(t, "zellij")
	s.Repo = s.With("ZELLIJ_SOCKET_DIR=" + s.Path("z"))
	s.Write("../home/.config/zellij/config.kdl", "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n")
	zellij := s.Path("bin", "zellij")
	screen := s.Terminal(zellij, "--session", "shop")
	t.Cleanup(func() {
		s.Run(zellij, "kill-session", "shop")
		s.awaitBusy(0)
	})
	screen.WaitFor("Tab #1")
	s.add("one")
	s.add("two")
	running := s.With("ZELLIJ=0", "ZELLIJ_SESSION_NAME=shop", "TOKEN="+secret).Start("slotkit", "up", "--load", "1000")
	s.awaitBusy(2)
	screen.WaitFor("slot 2")
	s.Slotkit("up", "--stop")
	testrig.Equal(t, running.Wait(), 0)
	s.finish()
	s.awaitBusy(0)
	testrig.Eventually(t, "the panes to close", func() bool { return !strings.Contains(screen.Screen(), "slot ") })
	s.Slotkit("land")
	testrig.Equal(t, []string{s.Read("one"), s.Read("two")}, []string{secret, secret})
}
