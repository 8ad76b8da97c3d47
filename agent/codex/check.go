package codex

import (
	"context"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
)

// The names of the checks, which stand beside another agent's.
const (
	loginCheck = name + " login"
	trustCheck = name + " trust"
	hooksCheck = name + " hooks"
	shellCheck = name + " shell"
)

func (c codex) Check(ctx context.Context, s driver.Setup) []driver.Finding {
	client, err := findClient(s, s.Checkout)
	if err != nil {
		return []driver.Finding{driver.Fail(name, err.Error(), "")}
	}
	version, err := client.version(ctx)
	switch {
	case err != nil:
		return []driver.Finding{driver.Fail(name, err.Error(), "install "+name+" again, or fix "+s.CommandSetting())}
	case version == "":
		return []driver.Finding{driver.Fail(name, client.command[0]+" does not answer as "+name+" does", "check "+s.CommandSetting())}
	case isOlderThanTested(version):
		return []driver.Finding{driver.Fail(name, version+" is older than "+tested+", whose hooks and sandbox slotkit relies on", "codex update")}
	}
	findings := []driver.Finding{driver.Pass(name, version)}
	user, err := client.survey(ctx, nil)
	if err != nil {
		return append(findings, driver.Fail(name, err.Error(), "run `codex`, and see that it takes its config.toml"))
	}
	findings = append(findings, client.checkLogin(user), checkTrust(user, s.Checkout), client.checkHooks(ctx, s))
	return append(findings, client.checkSandbox(ctx, s.Config))
}

func (c client) checkLogin(user survey) driver.Finding {
	const fix = "codex login"
	switch {
	case !user.needsLogin:
		return driver.Pass(loginCheck, name+" has credentials, or a provider that needs none")
	case c.requireLogin(user, false) == nil:
		return driver.Warn(loginCheck, name+" is not logged in, so it works only if its --profile names a provider that needs no login", fix)
	case c.requireLogin(user, true) == nil:
		return driver.Warn(loginCheck, name+" is not logged in, and takes the key in the environment only when headless, as a reviewer or as a delegate", fix)
	}
	return driver.Fail(loginCheck, name+" is not logged in", fix)
}

func checkTrust(user survey, checkout string) driver.Finding {
	if user.projects[checkout].Trust == untrusted {
		return driver.Warn(trustCheck, "you have marked "+checkout+" as untrusted, but a slot trusts it for its own sessions, which then read its .codex folder",
			"run no "+name+" slot here, or take the mark out of "+name+"'s config.toml")
	}
	return driver.Pass(trustCheck, "a slot trusts this repository by a flag, for its own sessions")
}

// checkHooks only warns where slots run another agent unless they are told otherwise. A review needs no hooks.
func (c client) checkHooks(ctx context.Context, s driver.Setup) driver.Finding {
	found, err := c.survey(ctx, baseSettings(s.Checkout, s.Checkout)) // the repository's hooks are listed only where it is trusted
	if err == nil {
		err = c.requireHooks(ctx, s)
	}
	switch off := awaitingTrust(found.hooks); {
	case err != nil && s.Config.Kind == config.Codex:
		return driver.Fail(hooksCheck, err.Error(), "")
	case err != nil:
		return driver.Warn(hooksCheck, err.Error(), "")
	case len(off) > 0:
		return driver.Warn(hooksCheck, "slotkit's would run, but those that you have not trusted are off in slots: "+text.Fit(strings.Join(off, "; "), 200),
			"to keep them, run `codex` in "+s.Checkout+" and trust them")
	}
	return driver.Pass(hooksCheck, "slotkit's are trusted by their hashes, and would run")
}

// awaitingTrust lists the commands of the hooks that are turned on, and that the user has not trusted as they are.
func awaitingTrust(hooks []listedHook) (commands []string) {
	for _, h := range hooks {
		if h.Enabled && !h.isTrusted() {
			commands = append(commands, h.Command)
		}
	}
	return commands
}

func (c client) checkSandbox(ctx context.Context, agent config.Agent) driver.Finding {
	if err := c.requireSandbox(ctx); err != nil {
		return driver.Fail(shellCheck, err.Error(), "")
	}
	if _, hasCommand := agent.Commands[config.Codex]; agent.Sandbox && (agent.Kind == config.Codex || hasCommand) {
		return driver.Warn(shellCheck, fmt.Sprintf("agent.sandbox is on, but in a %s slot the sandbox cannot hide the forge's token from commands", name),
			"give the token only the rights that slots need")
	}
	return driver.Pass(shellCheck, "commands run in its sandbox")
}
