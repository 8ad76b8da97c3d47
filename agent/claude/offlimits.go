package claude

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/internal/driver"
)

var _ driver.Confiner = claudeCode{}

// keyVariables returns the variables that can hold the key to the model.
func keyVariables() []string {
	return []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_FOUNDRY_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
		"CLAUDE_CODE_OAUTH_TOKEN",
	}
}

func (claudeCode) OffLimits() driver.OffLimits {
	home, _ := os.UserHomeDir()
	own := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	return driver.OffLimits{
		Variables: keyVariables(),
		Files:     []string{filepath.Join(own, ".credentials.json"), filepath.Join(own, ".claude.json"), filepath.Join(home, ".claude.json")},
		Settings:  []string{".claude/", ".mcp.json"},
	}
}
