//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// Each call does its whole work: a hook checks or reports an event, and the statusline books a new cost.
func BenchmarkHookAndStatusline(b *testing.B) {
	repo := testrig.New(b).Init("app")
	slot := slottest.Start(repo, 1, session.Work{Card: 7, Title: "Retry uploads", Branch: "card/7-retry-uploads", Stage: "build"})
	slot.Session.Guard = guard.Policy{Worktree: repo.Root, GitCommon: repo.Root + "/.git", Base: "main", Namespace: "refs/slotkit"}
	testrig.Must(b, slot.Record().Write(slot.Session))
	inSession := repo.With(slot.Env()...)
	node := testrig.Tool(b, "node")
	call := func(command, input string) string {
		cmd := inSession.Command(testrig.Binary(b), command)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id": %q, "cwd": %q, %s}`, slot.Session.SessionID, repo.Root, input))
		out, err := cmd.Output()
		testrig.Must(b, err)
		return string(out)
	}
	hook := func(event, command string) string {
		return call("hook", fmt.Sprintf(`"hook_event_name": %q, "tool_name": "Bash", "tool_input": {"command": %q}`, event, command))
	}

	const command = "git add -A && git commit -m 'Retry uploads' && go test ./... 2>&1 | tail -20"
	dollars := 0
	testrig.Contains(b, hook("PreToolUse", "git push origin main"), "deny")
	slot.Report(claude.Event{Name: claude.Stop})
	hook("PostToolUse", command)
	testrig.Equal(b, attention.Of(slot.Slot).State, attention.Working)
	times := medians(201,
		func() { testrig.Must(b, repo.Command(node, "-e", "0").Run()) },
		func() { testrig.Equal(b, hook("PreToolUse", command), "") },
		func() { testrig.Equal(b, hook("PostToolUse", command), "") },
		func() {
			dollars++
			testrig.Contains(b, call("statusline", fmt.Sprintf(`"cost": {"total_cost_usd": %d}`, dollars)), "#7", fmt.Sprint("$", dollars))
		})
	b.Logf("node -e 0: %.1f ms", times[0])
	for i, name := range []string{"hook before a tool", "hook after a tool", "statusline"} {
		share := times[1+i] / times[0]
		b.Logf("%s %.2f ms: %.3f times (target: at most a third)", name, times[1+i], share)
		if share > 1.0/3 {
			b.Error("the target is missed")
		}
	}
}

// Every slot holds a claim and waits on an ask.
func BenchmarkStatusOfThirtySlots(b *testing.B) {
	statusOf := func(slots int) func() {
		repo := testrig.New(b).Init("app")
		for n := 1; n <= slots; n++ {
			repo.Slotkit("card", "add", "Retry uploads")
			repo.Slotkit("card", "claim")
			slot := slottest.Start(repo, n, session.Work{Card: n, Title: "Retry uploads", Stage: "build"})
			testrig.Must(b, slot.Meter().Update(func(m *session.Meter) error { m.Costs = map[string]float64{"session": 1}; return nil }))
			slot.Request("Bash", `{"command": "npm install"}`)
		}
		all := fmt.Sprint("Needs your input · ", slots)
		testrig.Eventually(b, "the asks", func() bool { return strings.Contains(repo.Slotkit("status"), all) })
		return func() { testrig.Contains(b, repo.Slotkit("status"), all) }
	}
	times := medians(41, statusOf(1), statusOf(30))
	b.Logf("status with 1 slot %.1f ms, with 30 %.1f ms: %.1f ms more (target: at most 50)", times[0], times[1], times[1]-times[0])
	if times[1]-times[0] > 50 {
		b.Error("the target is missed")
	}
}
