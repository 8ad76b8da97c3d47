package codex

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

func inSession(t *testing.T, sealed bool) session {
	own := session{Files: t.TempDir(), Worktree: t.TempDir(), Sealed: sealed}
	testrig.Must(t, forgetOwnCalls(own.Files))
	t.Setenv(envSession, strings.TrimPrefix(own.entry(), envSession+"="))
	t.Setenv(driver.EnvScratch, "/scratch")
	return own
}

// escalate takes a line through both hooks, as the client does, and says what came of it and which line would run.
func escalate(t *testing.T, dir, line string) (outcome, runs string) {
	t.Helper()
	call := func(line string) table { return table{"cwd": dir, "tool_input": table{"command": line}} }
	if output := encoded(t, event(t, "PreToolUse.Bash", call(line)), driver.Proceed); output != "" {
		var rewrite struct {
			HookSpecificOutput struct{ UpdatedInput struct{ Command string } }
		}
		testrig.Must(t, json.Unmarshal([]byte(output), &rewrite))
		line = rewrite.HookSpecificOutput.UpdatedInput.Command
	}
	switch ev := event(t, "PermissionRequest.Bash.escalated", call(line)); {
	case ev.Kind == driver.Asked:
		return "asked", line
	case ev.Tool.Action == driver.LeaveSandbox:
		return "refused", line
	default:
		testrig.Contains(t, encoded(t, ev, driver.Proceed), `"behavior":"allow"`)
		return "granted", line
	}
}

func TestSlotkitsCommandsLeaveTheSandboxWithNothingAttached(t *testing.T) {
	own := inSession(t, false)
	for typed, want := range map[string]string{
		"mage gate":         "mage gate",
		"go tool mage gate": "go tool mage gate",
		`mage pr --title "It's done" && slotkit pr wait`:       `mage pr --title 'It'\''s done' && slotkit pr wait`,
		"cd " + own.Worktree + " && mage gate 2>&1 | tail -20": "mage gate",
		`mage card add T --body-file "$SLOTKIT_SCRATCH/b"`:     "mage card add T --body-file /scratch/b",
		"mage card add T --body-file - <<'E'\n$(id)\nE":        "mage card add T --body '$(id)\n'",
		"mage card note '; touch x' # touch y":                 "mage card note '; touch x'",
	} {
		outcome, runs := escalate(t, own.Worktree, typed)
		testrig.Equal(t, outcome+": "+runs, "granted: "+want)
	}
	calls, err := os.ReadDir(callsIn(own.Files))
	testrig.Must(t, err)
	testrig.Equal(t, len(calls), 1) // all have the captured call's id
}

func TestNothingElseLeavesTheSandboxUnasked(t *testing.T) {
	own := inSession(t, false)
	for want, lines := range map[string][]string{
		"refused": {
			"mage gate && touch x", "touch x; mage gate", "mage gate\ntouch x", "mage gate || touch x", "mage gate | sh", "mage gate | tee x",
			"mage gate > x", "mage gate &", "(mage gate)", "PATH=. mage gate", "mage card note $(touch x)", "mage card note \"`touch x`\"",
			"mage card note <(touch x)", "mage card note *", "mage card note $HOME", "cd /tmp && mage gate", "mage() { touch x; }; mage gate",
			"mage card add T --body-file - <<E\n$(touch x)\nE",
		},
		"asked": {"touch x", "rm -f x", "./mage gate", "mage -d /tmp gate", "mage land", "mage gatecrash", "sh -c 'mage gate'", "mage gate\rtouch x", "mage gate '"},
	} {
		for _, line := range lines {
			if outcome, runs := escalate(t, own.Worktree, line); outcome != want || runs != line {
				t.Errorf("%q was %s as %q, want %s", line, outcome, runs, want)
			}
		}
	}
	outcome, _ := escalate(t, t.TempDir(), "mage gate")
	testrig.Equal(t, outcome, "refused")
}

func TestALineThatWasNotRewrittenStaysInside(t *testing.T) {
	own := inSession(t, false)
	call := table{"cwd": own.Worktree, "tool_input": table{"command": "mage gate | tail"}}
	testrig.Equal(t, event(t, "PermissionRequest.Bash.escalated", call).Tool.Action, driver.LeaveSandbox)
}

func TestASealedSandboxAsksNobody(t *testing.T) {
	own := inSession(t, true)
	for line, want := range map[string]string{"mage gate": "granted", "touch x": "refused"} {
		outcome, _ := escalate(t, own.Worktree, line)
		testrig.Equal(t, outcome, want)
	}
	testrig.Equal(t, event(t, "PermissionRequest.apply_patch", nil).Tool.Action, driver.LeaveSandbox)
}
