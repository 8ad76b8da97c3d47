//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
)

func TestDoctorAsksTheRealClient(t *testing.T) {
	t.Parallel()
	repo := testrig.NewWithGo(t).Init("repo", "skill/SKILL.md", "---\nname: work-queue\ndescription: Ours.\n---\nWork.\n",
		"slotkit.toml", fmt.Sprintf("[agent]\ncommand = [%q]\nskill = 'skill'\n", testrig.Tool(t, "claude")))
	api := claudetest.Start(t, repo)
	testrig.Contains(t, repo.Slotkit("doctor"), "ok    Claude Code", "ok    login", "ok    trust", "ok    plugin")

	repo.Write("skill/SKILL.md", "---\nname: [\n---\n")
	got := repo.With("ANTHROPIC_API_KEY=", "CLAUDE_CONFIG_DIR="+repo.Path("new")).Run("slotkit", "doctor")
	testrig.Contains(t, got.Stdout, "fail  login", "fail  trust", "fail  plugin       SKILL.md: ", "fix the files in skill")
	testrig.Equal(t, []int{got.Code, len(api.Requests())}, []int{1, 0})
}

func TestDoctorAsksRealCodex(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Codex some twenty times")
	}
	t.Parallel()
	repo := testrig.NewWithGo(t).Init("repo", "slotkit.toml", "agent.kind = 'codex'\n")
	api := codextest.Start(t, repo)
	testrig.Contains(t, repo.Slotkit("doctor"), "ok    Codex        0.", "ok    Codex login", "ok    Codex trust", "ok    Codex hooks", "ok    Codex shell")

	repo.Commit("Confine", "slotkit.toml", "agent.kind = 'codex'\nagent.sandbox = true\n")
	api.Configure(fmt.Sprintf("projects.%q.trust_level = 'untrusted'", repo.Root), `hooks.Stop = [{hooks = [{type = "command", command = "ring-bell"}]}]`)
	testrig.Contains(t, repo.Slotkit("doctor"), "warn  Codex trust", "off in slots: ring-bell", "cannot hide the forge's token")

	testrig.Must(t, os.WriteFile(api.ConfigFile(), []byte("features = {hooks = false, plugins = false, apps = false}\nanalytics.enabled = false\n"), 0o600))
	got := repo.Run("slotkit", "doctor")
	testrig.Contains(t, got.Stdout, "fail  Codex login", "Fix: codex login", "fail  Codex hooks")
	testrig.Equal(t, []int{got.Code, len(api.Requests())}, []int{1, 0})
}
