package codex

import (
	"context"
	"fmt"
	"os"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
)

// Preflight leaves the login to each launch, since a plain session is where a person logs in.
func (codex) Preflight(ctx context.Context, s driver.Setup) error {
	client, err := findClient(s, s.Checkout)
	if err != nil {
		return err
	}
	if err := client.requireWorking(ctx, s); err != nil {
		return err
	}
	return client.requireHooks(ctx, s)
}

func (c client) requireHooks(ctx context.Context, s driver.Setup) error {
	if _, err := c.addHooks(ctx, baseSettings(s.Checkout, s.Checkout), codex{}.Files(s.Dir).Binary, sessionHandlers(false)); err != nil {
		return err
	}
	quiet := settings{"notify": []string{}}
	if err := c.disableMCP(ctx, quiet); err != nil {
		return err
	}
	return c.requireFiringHooks(ctx, quiet)
}

// requireWorking checks the version and the sandbox.
func (c client) requireWorking(ctx context.Context, s driver.Setup) error {
	version, err := c.version(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("%w: check %s", err, s.CommandSetting())
	case version == "":
		return exit.Usagef("%s does not answer as %s does: check %s", c.command[0], name, s.CommandSetting())
	case isOlderThanTested(version):
		return fmt.Errorf("%s %s is older than %s, whose hooks and sandbox slotkit relies on: update it", name, version, tested)
	}
	return c.requireSandbox(ctx)
}

// isOlderThanTested lets a build from source through, which calls itself 0.0.0.
func isOlderThanTested(version string) bool {
	return version != "0.0.0" && semver.IsValid("v"+version) && semver.Compare("v"+version, "v"+tested) < 0
}

// requireSandbox runs a command in the sandbox. Where none can be made, every command of a session would fail or ask.
func (c client) requireSandbox(ctx context.Context) error {
	s := settings{}
	readOnlySandbox().apply(s)
	_, err := c.output(ctx, s, "sandbox", "--", "true")
	if err == nil {
		return nil
	}
	if _, unread := c.survey(ctx, nil); unread != nil {
		return fmt.Errorf("%w: run `codex`, and see that it takes its config.toml", unread)
	}
	return fmt.Errorf("%s cannot make its sandbox here. On Linux it needs user namespaces, which a container or AppArmor may forbid (%w)", name, err)
}

// requireLogin keeps a session from waiting at the client's sign-in screen. Only a headless one takes a key from the
// environment. A profile may name a provider that needs no login, and the survey does not see it.
func (c client) requireLogin(user survey, headless bool) error {
	hasProfile := !slices.Equal(c.withoutProfile().command, c.command)
	if !user.needsLogin || hasProfile || headless && os.Getenv("CODEX_API_KEY") != "" {
		return nil
	}
	return exit.Errorf(exit.NoAuth, "%s is not logged in: run `codex login`", name)
}
