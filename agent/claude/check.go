package claude

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
)

func (c claudeCode) Check(ctx context.Context, s driver.Setup) []driver.Finding {
	name := c.Profile().Name
	path, err := driver.Program(c, s)
	if err != nil {
		return []driver.Finding{driver.Fail(name, err.Error(), "")}
	}
	client := Install{Command: slices.Concat([]string{path}, s.Config.Command[1:]), Dir: s.Checkout}
	version, err := client.Version(ctx)
	switch {
	case err != nil:
		return []driver.Finding{driver.Fail(name, err.Error(), "install Claude Code again, or fix agent.command in slotkit.toml")}
	case version == "":
		detail := path + " does not answer as Claude Code does, so login, trust and the plugin were not checked"
		return []driver.Finding{driver.Warn(name, detail, "check agent.command in slotkit.toml")}
	}
	findings := []driver.Finding{checkVersion(name, version), checkLogin(ctx, client), checkWorktreeTrust(ctx, s.Checkout), checkHooks(s),
		checkPlugin(ctx, client, s)}
	return slices.Concat(findings, checkIsolation(s.Checkout), checkSandbox(ctx, s))
}

func (c claudeCode) Preflight(ctx context.Context, s driver.Setup) error {
	if err := c.requireClient(ctx, s); err != nil {
		return err
	}
	return requireSandbox(ctx, s)
}

func checkLogin(ctx context.Context, client Install) driver.Finding {
	switch loggedIn, err := client.LoggedIn(ctx); {
	case err != nil:
		return driver.Warn("login", err.Error(), "run `claude`, and see that it takes a prompt")
	case !loggedIn:
		return driver.Fail("login", "Claude Code is not logged in", "claude auth login, or set ANTHROPIC_API_KEY")
	}
	return driver.Pass("login", "Claude Code has credentials")
}

func checkTrust(checkout string) driver.Finding {
	accept := "run `claude` once in " + checkout + " and trust the folder; that covers the slots' worktrees"
	switch trusted, err := Trusts(checkout); {
	case err != nil:
		return driver.Warn("trust", err.Error(), accept)
	case !trusted:
		return driver.Fail("trust", "every session with a terminal would stop at the trust dialog", accept)
	}
	return driver.Pass("trust", "Claude Code trusts this repository")
}

// checkPlugin validates the plugin as a slot would write it, with the repository's own skill and instructions.
func checkPlugin(ctx context.Context, client Install, s driver.Setup) driver.Finding {
	scratch, err := os.MkdirTemp("", "slotkit-plugin")
	if err != nil {
		return driver.Fail("plugin", err.Error(), "")
	}
	defer os.RemoveAll(scratch)
	s.Dir = scratch
	plugin := pluginOf(s)
	if err := plugin.Write(); err != nil {
		return driver.Fail("plugin", err.Error(), "")
	}
	switch problems, err := client.Validate(ctx, plugin.Dir); {
	case err != nil:
		return driver.Warn("plugin", err.Error(), "claude update")
	case len(problems) > 0 && plugin.Skill != "":
		return driver.Fail("plugin", strings.Join(problems, "; "), "fix the files in "+strings.TrimPrefix(plugin.Skill, s.Checkout+"/")+", which agent.skill names")
	case len(problems) > 0:
		return driver.Fail("plugin", strings.Join(problems, "; "), "upgrade slotkit, or install Claude Code "+Tested)
	}
	return driver.Pass("plugin", "valid")
}
