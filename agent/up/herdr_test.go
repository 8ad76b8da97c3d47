package up

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/herdrtest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestASlotInAHerdrTab(t *testing.T) {
	t.Parallel()
	// Only --agent leads to the stand-in.
	p := slottest.New(t, `agent.kind = "codex"`, `agent.command = ["false"]`, fmt.Sprintf(`agent.commands.claude = [%q, "stand-in"]`, testrig.Binary(t)))
	server := herdrtest.Start(p.Repo, "/bin/bash", "--norc")
	p.Add("Say $(hello) --state idle", "run env >"+p.Path("env")+"; until test -e "+p.Path("go-on")+"; do sleep 0.1; done; touch done.txt", "ask touch asked.txt")
	running := p.With(append(server.Env(), "TOKEN=only where up runs")...).Start("slotkit", "up", "--agent", "claude")
	running.WaitFor("Opened slot 1.")
	testrig.Equal(t, server.Tabs(), []string{"shell*", "slot 1"})
	server.Await("slot 1", "working slot 1: #1 Say $(hello) --state idle")

	status, err := p.Slot(1).Status().Read()
	testrig.Must(t, err)
	testrig.Equal(t, status.Agent, "claude")

	p.Write("../go-on", "")
	server.Await("slot 1", "blocked slot 1: #1 permission for Bash")
	testrig.Contains(t, p.Read("../env"), "TOKEN=only where up runs")
	testrig.Lacks(t, p.Read("../env"), "HERDR_")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "allow")
	p.Await(1, "done")
	server.Await("slot 1", "idle slot 1: Waiting for a card.")

	p.Slotkit("up", "--stop")
	testrig.Equal(t, running.Wait(), 0)
	testrig.Eventually(t, "the tab to close", func() bool { return len(server.Tabs()) == 1 })
	testrig.Equal(t, server.Reports("shell"), nil)
	reports := server.Reports("slot 1")
	testrig.Equal(t, slices.Compact(slices.Clone(reports)), reports)
}

func TestASlotStartedByHandReportsToItsPaneEachTime(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	server := herdrtest.Start(p.Repo)
	for range 2 {
		slot := p.With(server.Env()...).Start("slotkit", "slot")
		server.Await("shell", "idle slot 1: Waiting for a card.")
		slot.Signal(syscall.SIGINT)
		slot.Wait()
		server.Await("shell", herdrtest.Released)
	}
}

func TestATroubleBlocksASlotInHerdr(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, `worktree.setup = "echo no such package; exit 3"`)
	server := herdrtest.Start(p.Repo)
	p.Add("One")
	p.With(server.Env()...).Start("slotkit", "slot")
	server.Await("shell", "blocked slot 1: worktree.setup failed (exit status 3): make `echo no such package; exit…")
}

func TestASlotNeedsNoWorkingHerdr(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	server := herdrtest.Start(p.Repo)
	inside := slottest.Project{Repo: p.With(server.Env()...)}
	server.Set("pane report-agent", herdrtest.Hangs)
	server.Set("pane release-agent", herdrtest.Hangs)
	p.Add("One")
	testrig.Lacks(t, inside.Drain(), "herdr")
	testrig.Equal(t, p.Card(1).State, "done")
	testrig.Eventually(t, "the release", func() bool { return server.Calls("pane release-agent") == 1 })

	testrig.Must(t, os.Remove(p.Path("bin", "herdr")))
	testrig.Lacks(t, inside.Drain(), "herdr")
}

func TestBetweenHerdrAndTmuxTheInnerOneOpensTheSlot(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo")
	server := herdrtest.Start(r, "/bin/sh")
	server.Set("pane run", herdrtest.Fails)
	testrig.Must(t, os.WriteFile(r.Path("bin", "tmux"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	r.Slotkit("card", "add", "One")
	// Scripts with the servers' names stand for them among the ancestors.
	herdr, tmux := r.Path("herdr-server"), r.Path("tmux: server")
	for _, name := range []string{herdr, tmux} {
		testrig.Must(t, os.WriteFile(name, []byte("#!/bin/sh\n\"$@\"\nexit $?\n"), 0o700))
	}
	both := r.With(append(server.Env(), "TMUX=double")...)
	testrig.Contains(t, both.Run(herdr, tmux, r.Binary(), "up").Stderr, "tmux cannot open a terminal")
	testrig.Contains(t, both.Run(tmux, herdr, r.Binary(), "up").Stderr,
		"herdr cannot open a terminal for slot 1 (herdr pane run: exit status 1: it went wrong): run `slotkit up` inside a live herdr session")
	testrig.Equal(t, server.Tabs(), []string{"shell*"})
	testrig.Equal(t, r.Read(".git/slotkit/up/slot-1.sh"), "")
}
