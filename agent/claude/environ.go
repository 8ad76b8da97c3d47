package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// Environ returns the environment for a new client. It drops what a surrounding session gave its children, and keeps
// the user's own configuration, such as CLAUDE_CONFIG_DIR and CLAUDE_CODE_USE_BEDROCK.
func Environ() []string {
	inherited := []string{"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA",
		"CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_BRIDGE_SESSION_ID", "AI_AGENT",
		envInSandbox, envIgnoreFile}
	families := []string{"CLAUDE_CODE_SESSION_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_PLUGIN_OPTION_"}
	return slices.DeleteFunc(git.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(inherited, name) || slices.ContainsFunc(families, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func configDir() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
}

// Registry returns the folder in which clients list themselves.
func Registry() string { return filepath.Join(configDir(), "sessions") }
