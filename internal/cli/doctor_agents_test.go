package cli

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// Each agent here is missing or broken. internal/e2e asks the real ones.
func TestDoctorJudgesAnAgentByItsUse(t *testing.T) {
	const old = "echo codex-cli 0.100.0"
	for name, c := range map[string]struct {
		settings, codex string
		noClaude        bool
		want            []string // the start of each complaint
	}{
		"only on PATH":      {settings: "budget.cost = 5", codex: old, want: []string{"warn Codex: 0.100.0 is older"}},
		"the slots' agent":  {settings: "agent.kind = 'codex'\nbudget.cost = 5", noClaude: true, want: []string{"fail Codex: cannot start", "fail budget: "}},
		"the reviewer":      {settings: "review.agent = 'codex'\nbudget.cost = 5", codex: "echo 1.0", want: []string{"fail Codex: ", "warn budget: "}},
		"a command of each": {settings: "agent.kind = 'codex'\nagent.commands.claude = ['gone']", codex: old, want: []string{"fail Claude Code: ", "fail Codex: "}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			p.Commit("Configure", "slotkit.toml", c.settings+"\n"+aGate)
			p.Git("push", "-q")
			if c.codex != "" {
				p.program("codex", c.codex)
			}
			if c.noClaude {
				p.Repo = p.WithoutProgram("claude")
			}
			got := p.complaints()
			testrig.Contains(t, got, c.want...)
			testrig.Equal(t, strings.Count(got, "\n"), len(c.want))
		})
	}
}

func TestInitNamesTheAgentThatIsInstalled(t *testing.T) {
	p := newPatient(t)
	p.program("codex", "exit 1")
	testrig.Lacks(t, p.Slotkit("init", "--dry-run"), "Codex")
	testrig.Contains(t, p.WithoutProgram("claude").Slotkit("init", "--dry-run"), `To run Codex, set kind = "codex"`)
}
