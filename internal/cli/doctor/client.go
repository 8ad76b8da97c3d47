package doctor

import (
	"context"
	"os"
	"strings"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/agent/claude"
)

func (e exam) client(ctx context.Context) {
	const check = "Claude Code"
	path, err := agent.Client(e.Workspace)
	if e.failed(check, err) {
		return
	}
	client := claude.Install{Command: append([]string{path}, e.Config.Agent.Command[1:]...), Dir: e.Main}
	switch version, err := client.Version(ctx); {
	case err != nil:
		e.fail(check, err.Error(), "install Claude Code again, or mend agent.command in slotkit.toml")
		return
	case version == "":
		e.warn(check, path+" does not answer as Claude Code does, so login, trust and the plugin were not checked", "check agent.command in slotkit.toml")
		return
	case older(version, claude.Tested):
		e.warn(check, version+" is older than "+claude.Tested+", which slotkit is tested with", "claude update")
	default:
		e.ok(check, "%s", version)
	}

	switch loggedIn, err := client.LoggedIn(ctx); {
	case err != nil:
		e.warn("login", err.Error(), "run `claude`, and see that it takes a prompt")
	case !loggedIn:
		e.fail("login", "Claude Code is not logged in", "claude auth login, or set ANTHROPIC_API_KEY")
	default:
		e.ok("login", "Claude Code has credentials")
	}

	accept := "run `claude` once in " + e.Main + " and trust the folder; that covers the slots' worktrees"
	switch trusted, err := claude.Trusts(e.Main); {
	case err != nil:
		e.warn("trust", err.Error(), accept)
	case !trusted:
		e.fail("trust", "every session with a terminal would stop at the trust dialog", accept)
	default:
		e.ok("trust", "Claude Code trusts this repository")
	}
	e.plugin(ctx, client)
}

// plugin validates the plugin as a slot would write it, with the repository's own skill and instructions.
func (e exam) plugin(ctx context.Context, client claude.Install) {
	dir, err := os.MkdirTemp("", "slotkit-plugin")
	if e.failed("plugin", err) {
		return
	}
	defer os.RemoveAll(dir)
	if e.failed("plugin", agent.Plugin(e.Workspace, dir).Write()) {
		return
	}
	switch problems, err := client.Validate(ctx, dir); {
	case err != nil:
		e.warn("plugin", err.Error(), "claude update")
	case len(problems) > 0 && e.Config.Agent.Skill != "":
		e.fail("plugin", strings.Join(problems, "; "), "mend the files in "+e.Config.Agent.Skill+", which agent.skill names")
	case len(problems) > 0:
		e.fail("plugin", strings.Join(problems, "; "), "upgrade slotkit, or install Claude Code "+claude.Tested)
	default:
		e.ok("plugin", "valid")
	}
}
