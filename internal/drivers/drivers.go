// Package drivers is the wiring between slotkit and its agents: the only place that names a driver.
package drivers

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Default returns the driver of the agent that slots run.
func Default() driver.Driver { return claude.NewDriver() }

// Setup returns a repository's agent settings, for a driver that keeps its files in dir. Relative paths in
// slotkit.toml start at the main checkout.
func Setup(ws *workspace.Workspace, dir string) driver.Setup {
	inMain := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(ws.Main, path)
	}
	agent := ws.Config.Agent
	agent.Skill = inMain(agent.Skill)
	agent.Instructions = inMain(agent.Instructions)
	if strings.ContainsRune(agent.Command[0], filepath.Separator) { // a bare name is looked up on PATH
		agent.Command = slices.Concat([]string{inMain(agent.Command[0])}, agent.Command[1:])
	}
	return driver.Setup{Dir: dir, Checkout: ws.Main, Config: agent}
}
