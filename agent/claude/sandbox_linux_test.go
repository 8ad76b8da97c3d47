package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

// sandboxUser makes a repository, and gives this process its home and a PATH with git and the named programs.
func sandboxUser(t *testing.T, programs ...string) *testrig.Repo {
	repo := testrig.New(t).Init("repo")
	for _, program := range programs {
		testrig.Must(t, os.WriteFile(repo.Path("bin", program), []byte("#!/bin/sh\n"), 0o700))
	}
	testrig.Must(t, os.Remove(repo.Path("bin", "go")))
	t.Setenv("PATH", repo.Path("bin"))
	t.Setenv("HOME", repo.Path("home"))
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	return repo
}

const ownSandboxOn = `{"sandbox": {"enabled": true}}`

func TestDoctorReportsOnASandboxThatIsUsed(t *testing.T) {
	both := []string{"bwrap", "socat"}
	for name, c := range map[string]struct {
		key      bool
		own      string
		programs []string
		lock     bool
		want     driver.Severity
		detail   string
	}{
		"none":              {},
		"the key":           {key: true, programs: both, want: driver.OK, detail: "no dialog"},
		"no socat":          {key: true, programs: both[:1], want: driver.Fatal, detail: "PATH has no socat, so no slot starts"},
		"the user's own":    {own: ownSandboxOn, programs: both, want: driver.OK, detail: "your Claude Code settings"},
		"own, with nothing": {own: ownSandboxOn, want: driver.Warning, detail: "PATH has no bwrap"},
		"after a crash":     {key: true, programs: both, lock: true, want: driver.Warning, detail: "config.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := sandboxUser(t, c.programs...)
			repo.At(repo.Path("home")).Write(".claude/settings.json", c.own)
			if c.lock {
				testrig.Must(t, os.WriteFile(filepath.Join(repo.Root, ".git", configLock), nil, 0o444))
			}
			var got driver.Finding
			if findings := checkSandbox(t.Context(), driver.Setup{Checkout: repo.Root, Config: config.Agent{Sandbox: c.key}}); len(findings) > 0 {
				got = findings[0]
			}
			testrig.Equal(t, got.Severity, c.want)
			testrig.Contains(t, got.Detail, c.detail)
		})
	}
}

// confined returns the settings of a session in repo, and their JSON.
func confined(t *testing.T, repo *testrig.Repo, key bool) (*settingsFile, string) {
	file := Settings{}.file()
	setup := driver.Setup{Dir: repo.Path("slot"), Checkout: repo.Root, Config: config.Agent{Sandbox: key}}
	testrig.Must(t, file.confine(driver.Launch{Setup: setup, Worktree: repo.Root}))
	raw, err := json.Marshal(file)
	testrig.Must(t, err)
	return file, string(raw)
}

func TestOnlyTheKeyAllowsEveryCommandAndItLeavesNoWayOut(t *testing.T) {
	repo := sandboxUser(t, "bwrap", "socat")
	_, settings := confined(t, repo, true)
	testrig.Contains(t, settings, `"Bash"`, `"enabled":true`, `"failIfUnavailable":true`, `"allowUnsandboxedCommands":false`, `"strictAllowlist":true`)

	repo.Write(".claude/settings.json", ownSandboxOn)
	_, settings = confined(t, repo, false)
	testrig.Contains(t, settings, `"go tool mage end-session *"`, envIgnoreFile)
	testrig.Lacks(t, settings, `"Bash"`, `"enabled"`, "allowUnsandboxedCommands", "strictAllowlist")

	repo.Write(".claude/settings.local.json", `{"sandbox": {"enabled": false}}`)
	_, settings = confined(t, repo, false)
	testrig.Lacks(t, settings, envIgnoreFile, "GIT_CONFIG")
}

func TestNoSessionIsLaunchedOnceTheSandboxHasGone(t *testing.T) {
	repo := sandboxUser(t)
	err := Settings{}.file().confine(driver.Launch{Setup: driver.Setup{Dir: repo.Path("slot"), Config: config.Agent{Sandbox: true}}, Worktree: repo.Root})
	if err == nil {
		t.Fatal("a session was configured with no bwrap")
	}
	testrig.Contains(t, err.Error(), "PATH has no bwrap")
}

func TestPlaceholdersAreIgnoredInTheSessionsWorktreeOnly(t *testing.T) {
	repo := sandboxUser(t, "bwrap", "socat")
	own := []string{"GIT_CONFIG_KEY_0=roof.tiles", "GIT_CONFIG_VALUE_0=2"}
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "roof.tiles")
	t.Setenv("GIT_CONFIG_VALUE_0", "2")
	file, _ := confined(t, repo, true)
	for name, value := range file.Env {
		own = append(own, name+"="+value)
	}
	other := repo.Init("other")
	for _, r := range []*testrig.Repo{repo, other} {
		testrig.Must(t, os.WriteFile(filepath.Join(r.Root, ".bashrc"), nil, 0o444))
	}
	testrig.Equal(t, repo.With(own...).Git("status", "--porcelain"), "")
	testrig.Equal(t, other.With(own...).Git("status", "--porcelain"), "?? .bashrc")
	testrig.Equal(t, repo.With(own...).Git("config", "roof.tiles"), "2")
}
