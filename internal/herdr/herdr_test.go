package herdr

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/herdrtest"
)

func TestMain(m *testing.M) {
	herdrtest.RunIfCommand()
	testrig.Main(m)
}

// enter puts the test's process in a pane of a fake herdr, whose new tabs run shell.
func enter(t *testing.T, shell ...string) (Pane, *herdrtest.Server, *testrig.Repo) {
	sandbox := testrig.New(t)
	repo := sandbox.At(sandbox.Dir)
	server := herdrtest.Start(repo, shell...)
	for _, entry := range append(server.Env(), "TMUX=", "ZELLIJ=", "PATH="+repo.Path("bin")) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	pane, inside := Current()
	testrig.Equal(t, inside, true)
	return pane, server, repo
}

func TestTheInnerMultiplexerWins(t *testing.T) {
	for ancestors, want := range map[string]bool{
		"mage,zsh,herdr,herdr,bash,tmux: server": true,
		"fish,.herdr-wrapped,zellij":             true,
		"bash,tmux: server,bash,herdr":           false,
		"bash,zellij,bash,herdr":                 false,
		"bash,init":                              false,
	} {
		if got := isInnermost(strings.Split(ancestors, ",")); got != want {
			t.Errorf("under %s: got %v", ancestors, got)
		}
	}
}

func TestAnyPathIsTextToTheShell(t *testing.T) {
	checkTypedPaths(t, "/bin/bash", "--norc")
	checkTypedPaths(t, "/bin/sh")
}

func checkTypedPaths(t *testing.T, shell ...string) {
	pane, server, repo := enter(t, shell...)
	for i, folder := range []string{`a "b" $(touch x) ` + "`touch x` ; * ~ {a,b} #", `it's \\ \n \' !! 100%s`, "tab\t, line\n, Ctrl-C\x03 and \x1b[A", "größe 日本 \xff"} {
		ran := fmt.Sprint("ran-", i)
		repo.Write(folder+"/run.sh", `printf %s "$0" >`+ran)
		script := repo.Path(folder, "run.sh")
		testrig.Must(t, pane.OpenTab(t.Context(), "slot 1", repo.Root, script))
		testrig.Eventually(t, "the tab to close", func() bool { return len(server.Tabs()) == 1 })
		testrig.Equal(t, repo.Read(ran), script)
	}
}

func TestAFailureToOpenLeavesNoTab(t *testing.T) {
	pane, server, repo := enter(t, "/bin/sh")
	open := func(p Pane) string { return fmt.Sprint(p.OpenTab(t.Context(), "slot 1", repo.Root, "/script")) }
	server.Set("pane run", herdrtest.Fails)
	testrig.Equal(t, open(pane), "herdr pane run: exit status 1: it went wrong")
	testrig.Equal(t, server.Tabs(), []string{"shell*"})

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	testrig.Contains(t, fmt.Sprint(pane.OpenTab(interrupted, "slot 1", repo.Root, "/script")), "it went wrong")
	testrig.Equal(t, server.Tabs(), []string{"shell*"})

	moved := pane
	moved.workspace = "w1"
	testrig.Equal(t, open(moved), "herdr tab create: exit status 1: workspace w1 not found")

	other := pane
	other.binary = repo.Path("other")
	testrig.Must(t, os.WriteFile(other.binary, []byte("#!/bin/sh\necho created\n"), 0o700))
	testrig.Equal(t, open(other), `herdr tab create named no pane: "created\n"`)

	server.Set("tab create", herdrtest.Hangs)
	pane.timeout = 50 * time.Millisecond
	testrig.Equal(t, open(pane), "herdr tab create: no answer in 50ms")
}

func TestTheFakeRefusesAnUnknownFlag(t *testing.T) {
	pane, _, _ := enter(t)
	_, err := pane.call(t.Context(), "tab", "create", "--name", "x")
	testrig.Equal(t, fmt.Sprint(err), "herdr tab create: exit status 2: unknown option: --name")
}

func TestOnlyChangesAreReportedAndNoneIsDroppedAsStale(t *testing.T) {
	pane, server, _ := enter(t)
	pane.binary = "/removed/by/an/upgrade"
	now := time.Now()
	first := pane.Reporter("slot 1")
	for _, status := range []Status{{Working, "one"}, {Working, "one"}, {Working, "two"}, {Blocked, "two"}} {
		testrig.Must(t, first.Report(t.Context(), status, now))
		now = now.Add(-time.Second) // the clock is set back
	}
	testrig.Must(t, first.Release(t.Context(), now))
	server.Await("shell", herdrtest.Released)
	testrig.Must(t, pane.Reporter("slot 2").Report(t.Context(), Status{Idle, "restarted"}, time.Now()))
	testrig.Equal(t, server.Reports("shell"),
		[]string{"working slot 1: one", "working slot 1: two", "blocked slot 1: two", herdrtest.Released, "idle slot 2: restarted"})
}

func TestAMessageIsOneShortLineOfText(t *testing.T) {
	pane, server, _ := enter(t)
	reporter := pane.Reporter("slot 1")
	for message, want := range map[string]string{
		"--state idle":                   "--state idle",
		"a\x00b\x1b]0;title\a\r\nc\xff":  "a\uFFFDb\uFFFD]0;title\uFFFD c\uFFFD",
		strings.Repeat("long ", 100_000): strings.Repeat("long ", 14) + "l…",
	} {
		testrig.Must(t, reporter.Report(t.Context(), Status{Working, message}, time.Now()))
		server.Await("shell", "working slot 1: "+want)
	}
	testrig.Must(t, reporter.Report(t.Context(), Status{Blocked, "cannot push to https://me:hunter2@example.test/x"}, time.Now()))
	testrig.Lacks(t, fmt.Sprint(server.Reports("shell")), "hunter2")
}

func TestAFailedReportIsRetriedAfterABackoff(t *testing.T) {
	pane, server, _ := enter(t)
	reporter := pane.Reporter("slot 1")
	start := time.Now()
	report := func(after time.Duration) error {
		return reporter.Report(t.Context(), Status{Blocked, "a question"}, start.Add(after))
	}
	server.Set("pane report-agent", herdrtest.Fails)
	for second := range 10 {
		_ = report(time.Duration(second) * time.Second)
	}
	testrig.Equal(t, server.Calls("pane report-agent"), 3) // after 0, 2 and 6 seconds
	server.Set("pane report-agent", herdrtest.None)
	testrig.Must(t, report(maxBackoff))
	testrig.Equal(t, server.Reports("shell"), []string{"blocked slot 1: a question"})
}

func TestAHangingHerdrIsNotWaitedForAtExit(t *testing.T) {
	pane, server, _ := enter(t)
	server.Set("pane report-agent", herdrtest.Hangs)
	server.Set("pane release-agent", herdrtest.Hangs)
	reporter := pane.Reporter("slot 1")
	ctx, quit := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- reporter.Report(ctx, Status{Idle, "waiting"}, time.Now()) }()
	testrig.Eventually(t, "the report", func() bool { return server.Calls("pane report-agent") == 1 })
	began := time.Now()
	quit()
	testrig.Contains(t, fmt.Sprint(<-ended), "canceled")
	testrig.Must(t, reporter.Release(ctx, time.Now()))
	if took := time.Since(began); took > callTimeout/2 {
		t.Errorf("quitting took %s", took)
	}
	testrig.Eventually(t, "the release", func() bool { return server.Calls("pane release-agent") == 1 })
}
