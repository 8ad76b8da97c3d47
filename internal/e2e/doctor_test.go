//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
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
