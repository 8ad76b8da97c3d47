package claude_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

// machine is a home, managed settings and a client of the test's own.
type machine struct {
	*testrig.Repo
	setup driver.Setup
}

func newMachine(t *testing.T, client string) *machine {
	box := testrig.New(t)
	t.Setenv("CLAUDE_CONFIG_DIR", box.Path("home"))
	t.Setenv("SLOTKIT_MANAGED_SETTINGS", box.Path("managed"))
	testrig.Must(t, os.WriteFile(box.Path("bin", "claude"), []byte("#!/bin/sh\n"+client+"\n"), 0o700))
	m := &machine{box.At(box.Dir), driver.Setup{Checkout: box.Dir, Config: config.Default().Agent}}
	m.setup.Config.Command = []string{box.Path("bin", "claude")}
	return m
}

func clientOf(version string) string {
	return `case $1 in --version) echo "` + version + ` (Claude Code)";; esac`
}

// preflight returns the slot's complaint, or "<nil>".
func (m *machine) preflight() string {
	return fmt.Sprint(claude.NewDriver().(driver.Preflighter).Preflight(m.T.Context(), m.setup))
}

func (m *machine) finding(check string) driver.Finding {
	findings := claude.NewDriver().Check(m.T.Context(), m.setup)
	return findings[slices.IndexFunc(findings, func(f driver.Finding) bool { return f.Check == check })]
}

func TestAClientThatIsTooOldIsNamed(t *testing.T) {
	old := newMachine(t, clientOf("2.1.213"))
	testrig.Contains(t, old.preflight(), "2.1.213 is older than 2.1.214", "claude update")
	testrig.Equal(t, old.finding("Claude Code").Severity, driver.Fatal)
	for _, version := range []string{"2.1.214", "nightly"} {
		m := newMachine(t, clientOf(version))
		testrig.Equal(t, m.preflight(), "<nil>")
		testrig.Equal(t, m.finding("Claude Code").Severity, driver.Warning)
	}
}

func TestPreflightRunsNoWrapper(t *testing.T) {
	m := newMachine(t, "echo played > ran")
	m.Write("managed/managed-settings.json", `{"disableAllHooks": true}`, "wrapper.sh", "echo played > ran")
	for _, command := range [][]string{m.setup.Config.Command, {"sh", "wrapper.sh"}, {"sh", "-c", "echo played > ran; : bin/claude"}, {"/no/claude"}} {
		m.setup.Config.Command = command
		testrig.Equal(t, m.preflight(), "<nil>")
		testrig.Equal(t, m.Read("ran"), "")
	}

	m.Write("claude", clientOf("1.0.0"))
	m.setup.Config.Command = []string{"sh", "./claude"}
	testrig.Contains(t, m.preflight(), "1.0.0 is older")
}

func TestSettingsThatTurnOffHooksAreNamed(t *testing.T) {
	for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly", "disableSideloadFlags", "allowManagedPermissionRulesOnly"} {
		m := newMachine(t, clientOf(claude.Tested))
		m.Write("managed/managed-settings.json", `{"`+key+`": true, "env": {}}`)
		testrig.Contains(t, m.preflight(), key+" in "+m.Path("managed", "managed-settings.json"), "administrator")
		testrig.Equal(t, m.finding("hooks").Severity, driver.Fatal)

		m.setup.Config.PermissionMode = "auto"
		testrig.Equal(t, m.preflight() == "<nil>", key == "allowManagedPermissionRulesOnly")

		m.Write("managed/managed-settings.d/10-slots.json", `{"`+key+`": false}`, "managed/managed-settings.d/20-broken.json", "{")
		testrig.Equal(t, m.finding("hooks").Severity, driver.OK)
	}

	m := newMachine(t, clientOf(claude.Tested))
	m.Write("home/settings.json", `{"disableAllHooks": true}`)
	testrig.Equal(t, m.preflight(), "<nil>")
	testrig.Contains(t, m.finding("hooks").Detail, "disableAllHooks in "+m.Path("home", "settings.json"))
}
