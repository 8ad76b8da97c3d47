package config_test

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestEachAgentHasItsOwnCommand(t *testing.T) {
	for file, want := range map[string]string{
		``:                                   "[claude] agent.command, [codex] agent.commands.codex",
		`command = ["cc"]`:                   "[cc] agent.command, [codex] agent.commands.codex",
		`kind = "codex"`:                     "[claude] agent.commands.claude, [codex] agent.command",
		`commands.codex = ["cx", "-m", "x"]`: "[claude] agent.command, [cx -m x] agent.commands.codex",
		"kind = 'codex'\ncommand = ['cx']\ncommands.claude = ['cc']": "[cc] agent.commands.claude, [cx] agent.command",
	} {
		c, err := config.Parse("slotkit.toml", []byte("[agent]\n"+file))
		testrig.Must(t, err)
		claude, claudeKey := c.Agent.CommandOf(config.Claude)
		codex, codexKey := c.Agent.CommandOf(config.Codex)
		testrig.Equal(t, fmt.Sprintf("%v %s, %v %s", claude, claudeKey, codex, codexKey), want)
	}
}

func TestAWrongAgentIsRefusedWithItsLine(t *testing.T) {
	for setting, want := range map[string]string{
		`kind = "gemini"`:          "slotkit.toml:2: agent.kind",
		`commands.gemini = ["g"]`:  "slotkit.toml:2: agent.commands.gemini names no agent: choose claude or codex",
		`commands.codex = []`:      "slotkit.toml:2: agent.commands.codex must name a program",
		`commands.codex = "codex"`: "slotkit.toml:2: agent.commands.codex must be a list",
	} {
		_, err := config.Parse("slotkit.toml", []byte("[agent]\n"+setting))
		testrig.Contains(t, fmt.Sprint(err), want)
	}
}
