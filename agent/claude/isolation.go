package claude

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
)

// checkIsolation reports the agents that no slot can start, and the hooks that would make a worktree for one.
func checkIsolation(checkout string) (findings []driver.Finding) {
	const check = "subagents"
	for _, dir := range []string{filepath.Join(configDir(), "agents"), filepath.Join(checkout, ".claude", "agents")} {
		for _, path := range isolatedAgents(dir) {
			findings = append(findings, driver.Warn(check, path+" asks for a worktree of its own, which a slot refuses",
				"if slots should use that agent, take out its isolation line"))
		}
	}
	for _, path := range ownSettingsFiles(checkout, checkout) {
		var settings struct{ Hooks map[string][]json.RawMessage }
		if readJSON(path, &settings) == nil && len(settings.Hooks[worktreeCreate]) > 0 {
			findings = append(findings, driver.Warn(check, "the "+worktreeCreate+" hook in "+path+" can give a subagent a worktree whose work no slot saves",
				"have that hook exit 1 when SLOTKIT_SLOT is set"))
		}
	}
	return findings
}

// isolatedAgents lists the definitions under dir that set isolation. The client itself complains of a malformed one.
func isolatedAgents(dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error { // the folder is often missing
		if filepath.Ext(name) != ".md" {
			return nil
		}
		path := filepath.Join(dir, name)
		content, _ := text.ReadFile(path, maxSettings)
		header, _, _ := strings.Cut(content, "\n---")
		var agent struct{ Isolation string }
		if strings.HasPrefix(header, "---") && yaml.Unmarshal([]byte(header), &agent) == nil && agent.Isolation == "worktree" {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
