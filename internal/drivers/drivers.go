// Package drivers is the wiring between slotkit and its agents: the only place that names a driver.
package drivers

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/codex"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// All returns every driver.
func All() []driver.Driver { return []driver.Driver{Default(), codex.NewDriver()} }

// Default returns the driver of the agent that slots run unless they are told otherwise.
func Default() driver.Driver { return claude.NewDriver() }

// Named returns the driver of a kind of agent that a person has typed.
func Named(kind string) (driver.Driver, error) {
	for _, d := range All() {
		if d.Profile().Kind == kind {
			return d, nil
		}
	}
	return nil, exit.Usagef("%q is not an agent%s: choose %s", kind, text.DidYouMean(kind, config.Kinds()), strings.Join(config.Kinds(), " or "))
}

// Of returns the driver of a kind that was stored or configured. What an older release stored has no kind, and is the
// default agent's.
func Of(kind string) driver.Driver {
	if d, err := Named(kind); err == nil {
		return d
	}
	return Default()
}

// KindOf fills in the kind that an older release did not store.
func KindOf(stored string) string { return cmp.Or(stored, Default().Profile().Kind) }

// Wrote reports whether what was stored with a kind is that driver's.
func Wrote(d driver.Driver, kind string) bool { return d.Profile().Kind == KindOf(kind) }

// IsDefault reports whether a stored kind is the default agent's. What people read names agents only once there is another.
func IsDefault(kind string) bool { return Wrote(Default(), kind) }

// Current returns the driver of the session that this process runs in, or the default outside one.
func Current() driver.Driver { return Of(os.Getenv(driver.EnvAgent)) }

// Setup returns a repository's settings for an agent, whose driver keeps its files in dir. Relative paths in
// slotkit.toml start at the main checkout.
func Setup(d driver.Driver, ws *workspace.Workspace, dir string) driver.Setup {
	inMain := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(ws.Main, path)
	}
	agent := ws.Config.Agent
	agent.Skill = inMain(agent.Skill)
	agent.Instructions = inMain(agent.Instructions)
	command, key := agent.CommandOf(d.Profile().Kind)
	if strings.ContainsRune(command[0], filepath.Separator) { // a bare name is looked up on PATH
		command = slices.Concat([]string{inMain(command[0])}, command[1:])
	}
	agent.Command = command
	return driver.Setup{Dir: dir, Checkout: ws.Main, Config: agent, CommandKey: key}
}

// ReviewsByCommand reports whether a driver's sessions get their review from `mage pr review`, and not from a subagent.
func ReviewsByCommand(d driver.Driver, cfg config.Config) bool {
	return cfg.Review.Agent != "" || !d.Profile().HasReviewer
}
