package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

func workLaunch(t *testing.T) driver.Launch {
	repo := testrig.New(t).Init("repo")
	worktree := repo.Path("slots", "it's \"1\"")
	repo.Git("worktree", "add", "-q", "--detach", worktree)
	agent := config.Default().Agent
	agent.Command = []string{fakeClient(t)}
	setup := driver.Setup{Dir: filepath.Join(repo.Root, ".git", "slotkit", "slots", "1"), Checkout: repo.Root, Config: agent}
	testrig.Must(t, os.MkdirAll(setup.Dir, 0o700))
	return driver.Launch{Setup: setup, Task: driver.Work, Worktree: worktree}
}

func TestALaunchTrustsItsOwnHooksAndKeepsTheUsersSettings(t *testing.T) {
	cmd, err := NewDriver().Command(workLaunch(t))
	testrig.Must(t, err)
	testrig.Lacks(t, strings.Join(cmd.Args, " "), "bypass", "danger")
	given := settingsIn(cmd.Args)
	testrig.Equal(t, given.stateOf("flags:PreToolUse"), table{"trusted_hash": "hash of flags:PreToolUse", "enabled": true})
	testrig.Equal(t, given.stateOf("user:stop")["enabled"], any(false))
	testrig.Equal(t, given.Fallbacks, []string{"RULES.md", "CLAUDE.md"})
	testrig.Contains(t, given.Instructions, "Be brief.\n\n# The work-queue skill\n\nYou have one card", "`apply_patch`", "/codex/skills/work-queue/references/")
}

func TestAHookThatTheUserTrustsIsLeftAlone(t *testing.T) {
	listed := []listedHook{{Key: "mine", TrustStatus: "trusted"}, {Key: "managed", TrustStatus: "managed"}, {Key: "edited", TrustStatus: "modified", CurrentHash: "h"}}
	testrig.Equal(t, trust(listed, func(listedHook) bool { return false }), table{"edited": table{"trusted_hash": "h", "enabled": false}})
}

func TestTheSandboxLetsCommitsThroughAndKeepsWhatRunsOutsideIt(t *testing.T) {
	l := workLaunch(t)
	cmd, err := NewDriver().Command(l)
	testrig.Must(t, err)
	profile := settingsIn(cmd.Args).Permissions["slotkit"]
	common := filepath.Join(l.Checkout, ".git")
	own, err := filepath.Glob(filepath.Join(common, "worktrees", "*"))
	testrig.Must(t, err)
	for want, paths := range map[string][]string{
		"write": {l.Worktree, common, own[0]},
		"read":  {":root", l.Checkout, common + "/config", common + "/slotkit", common + "/worktrees", own[0] + "/commondir", l.Worktree + "/.git"},
		"":      {own[0] + "/config.worktree"},
	} {
		for _, path := range paths {
			testrig.Equal(t, path+" "+profile.Filesystem[path], path+" "+want)
		}
	}
	testrig.Equal(t, profile.Network.Enabled, true)
}

func TestASessionThatCouldNotWorkIsNotStarted(t *testing.T) {
	l := workLaunch(t)
	for fault, want := range map[string]string{
		"ignores trust": "would run 0 of slotkit's 9 hooks",
		"has hooks off": "would run 0 of slotkit's 9 hooks",
		"is logged out": "run `codex login`",
		"crashes":       "app-server` failed: config.toml:3: unknown variant",
	} {
		t.Setenv(envFault, fault)
		if _, err := NewDriver().Command(l); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a client that %s gave %v", fault, err)
		}
	}
	t.Setenv(envFault, "is logged out")
	l.Task = driver.Chat
	_, err := NewDriver().Command(l)
	testrig.Must(t, err)
}

func TestASkillThatFitsInNoArgumentIsRefused(t *testing.T) {
	l := workLaunch(t)
	l.Config.Skill = t.TempDir()
	testrig.Must(t, os.WriteFile(filepath.Join(l.Config.Skill, "SKILL.md"), []byte(strings.Repeat("x", maxInstructions)), 0o600))
	if _, err := NewDriver().Command(l); err == nil || !strings.Contains(err.Error(), "shorten agent.skill") {
		t.Errorf("got %v", err)
	}
}

func TestOtherSubcommandsAreNotGivenFlagsThatTheyRefuse(t *testing.T) {
	for _, c := range []struct{ command, launcher, surveyed string }{
		{"/bin/codex -m codex-mini -p night -c a=1", "/bin/codex", "/bin/codex -m codex-mini -c a=1"},
		{"npx -p @openai/codex codex --profile=night", "npx -p @openai/codex codex", "npx -p @openai/codex codex"},
		{"./wrap.sh -p 1", "./wrap.sh -p 1", "./wrap.sh -p 1"},
	} {
		given := client{command: strings.Fields(c.command)}
		testrig.Equal(t, strings.Join(given.launcher(), " "), c.launcher)
		testrig.Equal(t, strings.Join(given.withoutProfile().command, " "), c.surveyed)
	}
}

func TestFlagsThatWouldUndoSlotkitsSettingsAreDropped(t *testing.T) {
	given := client{command: strings.Fields("codex --yolo -s danger-full-access -m big -anever --cd=/x --add-dir /codex --no-daemon --dangerously-bypass-hook-trust -c a=1")}
	testrig.Equal(t, strings.Join(given.withoutOverrides().command, " "), "codex -m big --add-dir /codex -c a=1")
}
