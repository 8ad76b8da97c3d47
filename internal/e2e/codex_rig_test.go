//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig/codextest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// withCodex makes a project whose agent is the real Codex, with a scripted model.
func withCodex(t *testing.T, settings ...string) (slottest.Project, *codextest.API) {
	t.Helper()
	t.Parallel()
	p := slottest.New(t, append([]string{`agent.kind = "codex"`, `agent.command = ["codex"]`}, settings...)...)
	return p, codextest.Start(t, p.Repo)
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short keeps only the main runs of real Codex")
	}
}

func codexCommits() codextest.Step { return codextest.Shell(`git add -A && git commit -m "Work"`) }

// codexDelivers is the skill's last steps.
func codexDelivers() []codextest.Step {
	return []codextest.Step{
		codextest.Escalated(`mage pr --title "Done" --summary "Why." --note "It works." && mage pr wait && mage pr handoff`),
		codextest.Say("Delivered, and goodbye."),
	}
}

// codexWrites is a whole card that needs no plan or review.
func codexWrites(file, content string) []codextest.Step {
	return append([]codextest.Step{codextest.Write(file, content), codexCommits(), codextest.Escalated("mage gate")}, codexDelivers()...)
}

// expect checks what the model's last move gave it.
func expect(t *testing.T, parts ...string) codextest.Step {
	return codextest.Do(func(r codextest.Request) codextest.Step {
		for _, part := range parts {
			if !strings.Contains(r.LastTurn(), part) {
				t.Errorf("missing %q in what the model was told:\n%s", part, r.LastTurn())
			}
		}
		return nil
	})
}

// results returns what the model was told after each of its moves, in the order of the requests.
func results(api *codextest.API) (all []string) {
	for _, request := range api.Requests() {
		if !request.First() {
			all = append(all, request.LastTurn())
		}
	}
	return all
}

func noCommandFailed(t *testing.T, api *codextest.API) {
	t.Helper()
	for _, result := range results(api) {
		if strings.Contains(result, "Script failed") || strings.Contains(result, "exit code") && !strings.Contains(result, "exit code 0") {
			t.Fatalf("a command failed: %s", result)
		}
	}
}
