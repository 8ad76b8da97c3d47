package cli

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

func writtenPlugin(t *testing.T) claude.Plugin {
	plugin := claude.Plugin{Dir: t.TempDir(), Binary: testrig.Binary(t)}
	testrig.Must(t, plugin.Write())
	return plugin
}

// commandIn returns the command that words start with, and fails on a flag or a subcommand that it does not have.
func commandIn(t *testing.T, where string, words []string) string {
	t.Helper()
	cmd, rest, err := (&app{}).root().Find(words)
	if err != nil || !cmd.HasParent() || cmd.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		t.Errorf("%s names `slotkit %s`, which is no command", where, strings.Join(words, " "))
		return ""
	}
	for _, word := range rest {
		if flag, ok := strings.CutPrefix(word, "--"); ok && flag != "help" && cmd.Flag(flag) == nil {
			t.Errorf("%s gives `%s` the flag %s, which it does not have", where, cmd.CommandPath(), word)
		}
	}
	return strings.TrimPrefix(cmd.CommandPath(), "slotkit ")
}

func TestSkillNamesRealCommandsThatNeedNoPermission(t *testing.T) {
	plugin, named := writtenPlugin(t), 0
	testrig.Must(t, filepath.WalkDir(plugin.Dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		page, err := os.ReadFile(path)
		for _, match := range regexp.MustCompile("`slotkit ([^`]+)`").FindAllStringSubmatch(string(page), -1) {
			named++
			command := commandIn(t, path, strings.Fields(match[1]))
			if !slices.ContainsFunc(driver.AgentCommands(), func(allowed string) bool { return strings.HasPrefix(command+" ", allowed+" ") }) {
				t.Errorf("%s names `slotkit %s`, which would raise a dialog", path, command)
			}
		}
		for _, match := range regexp.MustCompile("\\$\\{CLAUDE_PLUGIN_ROOT}([^`]+)`").FindAllStringSubmatch(string(page), -1) {
			if _, err := os.Stat(plugin.Dir + match[1]); err != nil {
				t.Error(err)
			}
		}
		return err
	}))
	if named < 20 {
		t.Errorf("only %d commands were found in the skill", named)
	}
	for _, allowed := range driver.AgentCommands() {
		testrig.Equal(t, commandIn(t, "the settings", strings.Fields(allowed)), allowed)
	}
}

// The client's own validation passes a missing program and a misspelt key.
func TestEveryHookRunsTheHookCommand(t *testing.T) {
	plugin := writtenPlugin(t)
	file, err := os.Open(filepath.Join(plugin.Dir, "hooks", "hooks.json"))
	testrig.Must(t, err)
	defer file.Close()
	var declared struct {
		Hooks map[string][]struct {
			Hooks []struct {
				Type, Command, OnFailure string
				Args                     []string
				Timeout                  int
			}
		}
	}
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	testrig.Must(t, decoder.Decode(&declared))
	events := []string{claude.SessionStart, claude.SessionEnd, claude.UserPromptSubmit, claude.PreToolUse, claude.PermissionRequest, claude.PostToolUse,
		claude.PostToolUseFailure, claude.PostToolBatch, claude.Notification, claude.SubagentStart, claude.SubagentStop, claude.Stop, claude.StopFailure,
		"PermissionDenied", "WorktreeCreate"}
	testrig.Equal(t, len(declared.Hooks), len(events))
	for _, event := range events {
		hook := declared.Hooks[event][0].Hooks[0]
		want := plugin.Command()
		testrig.Equal(t, strings.Replace(hook.Command, "${CLAUDE_PLUGIN_ROOT}", plugin.Dir, 1), want)
		testrig.New(t).At(plugin.Dir).OK(want, hook.Args...)
		testrig.Equal(t, commandIn(t, event, hook.Args), "hook")
		testrig.Equal(t, hook.OnFailure == "block", event == claude.PreToolUse || event == claude.UserPromptSubmit)
	}
}
