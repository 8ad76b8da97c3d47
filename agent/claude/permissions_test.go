package claude_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

type keys = map[string]any

// fired decodes an event of a session in /slot, with more keys in JSON.
func fired(t *testing.T, event, mode, tool string, input keys, more string) driver.Event {
	t.Helper()
	payload := keys{"hook_event_name": event, "permission_mode": mode, "tool_name": tool, "tool_input": input, "cwd": "/slot", "session_id": "ours"}
	testrig.Must(t, json.Unmarshal([]byte("{"+more+"}"), &payload))
	raw, err := json.Marshal(payload)
	testrig.Must(t, err)
	ev, err := claude.NewDriver().Decode(bytes.NewReader(raw))
	testrig.Must(t, err)
	return ev
}

func replied(t *testing.T, ev driver.Event, reply driver.Reply) string {
	t.Helper()
	var out strings.Builder
	testrig.Must(t, claude.NewDriver().Encode(&out, ev, reply))
	return out.String()
}

func inSession(t *testing.T, mode string) {
	t.Setenv("CLAUDE_PROJECT_DIR", "/slot")
	t.Setenv("CLAUDE_PLUGIN_ROOT", t.TempDir())
	t.Setenv("SLOTKIT_PERMISSION_MODE", mode)
	t.Setenv("SLOTKIT_SCRATCH", "/slot.scratch")
}

func suggesting(entries string) string { return `"permission_suggestions":[` + entries + `]` }

func TestARequestNamesOnlyRulesThatWouldAllowIt(t *testing.T) {
	inSession(t, "acceptEdits")
	const cargo = `{"toolName":"Bash","ruleContent":"cargo test *"}`
	folder := func(dir string) string { return suggesting(`{"type":"addDirectories","directories":["` + dir + `"]}`) }
	for _, c := range []struct{ event, command, more, want string }{
		{"PermissionRequest", "x", suggesting(`{"type":"addRules","behavior":"allow","rules":[` + cargo + `,{"toolName":"mcp__a"},` + cargo + `]}`), "Bash(cargo test *) mcp__a"},
		{"PermissionRequest", "x", suggesting(`{"type":"addRules","behavior":"deny","rules":[` + cargo + `]},{"type":"setMode"}`), ""},
		{"PermissionRequest", "x", folder("/a [1]"), `Edit(//a \\[1\\]/**)`},
		{"PermissionRequest", "x", folder("/"), ""},
		{"PermissionRequest", "x", folder("/slot/.vscode"), ""},
		{"PermissionRequest", "eval $(x)", suggesting(""), `Bash(eval $\(x\))`},
		{"PermissionRequest", "eval rm *", suggesting(""), ""},
		{"PermissionRequest", "eval a\nb", suggesting(""), ""},
		{"PermissionRequest", "(x)", "", ""},
		{"PermissionDenied", "git tag v1", "", "Bash(git tag v1)"},
		{"PermissionDenied", "git tag v1 | tail", "", ""},
		{"PermissionDenied", "python3 a.py", "", ""},
	} {
		ev := fired(t, c.event, "acceptEdits", "Bash", keys{"command": c.command}, c.more)
		testrig.Equal(t, strings.Join(ev.Request.Rules, " "), c.want)
	}
	fetch := fired(t, "PermissionDenied", "auto", "WebFetch", keys{"url": "https://docs.test:8/a"}, `"reason":"Rash"`)
	testrig.Equal(t, []any{fetch.Kind, fetch.Text, fetch.Request.Rules}, []any{driver.Denied, "Rash", []string{"WebFetch(domain:docs.test)"}})
	write := fired(t, "PermissionDenied", "auto", "Write", keys{"file_path": "/etc/a"}, "")
	testrig.Equal(t, write.Request.Rules, []string{"Edit(//etc/a)"})
}

func TestRulesAreAddedToTheSessionOnly(t *testing.T) {
	inSession(t, "acceptEdits")
	ev := fired(t, "PermissionRequest", "acceptEdits", "Bash", keys{"command": "x"}, "")
	testrig.Contains(t, replied(t, ev, driver.Reply{Verb: driver.Allow, Rules: []string{`Bash(eval $\(x\))`, "WebSearch"}}),
		`[{"type":"addRules","behavior":"allow","rules":[{"toolName":"Bash","ruleContent":"eval $(x)"},{"toolName":"WebSearch"}],"destination":"session"}]`)
}

func TestALineWithTheScratchFolderSpelledOutIsStillFoundInTheTranscript(t *testing.T) {
	inSession(t, "acceptEdits")
	gist := func(command string) string {
		return fired(t, "PermissionRequest", "acceptEdits", "Bash", keys{"command": command}, "").Request.Gist
	}
	wanted := fired(t, "PreToolUse", "acceptEdits", "Bash", keys{"command": "sh $SLOTKIT_SCRATCH/a", "timeout": 5}, "")
	proceed := replied(t, wanted, driver.Reply{Verb: driver.Proceed})
	testrig.Contains(t, proceed, `"updatedInput":{"command":"sh /slot.scratch/a","timeout":5}`)
	testrig.Lacks(t, proceed, "allow")
	testrig.Equal(t, gist("sh /slot.scratch/a"), gist("sh $SLOTKIT_SCRATCH/a"))
	testrig.Equal(t, gist("sh /slot.scratch/a") == gist("perl /slot.scratch/a"), false)
}

func TestARoutineLineIsNotGrantedAWayOutOfTheSandbox(t *testing.T) {
	inSession(t, "acceptEdits")
	for _, leaves := range []bool{false, true} {
		wanted := fired(t, "PreToolUse", "acceptEdits", "Bash", keys{"command": "touch /slot.scratch/a", "dangerouslyDisableSandbox": leaves}, "")
		testrig.Equal(t, strings.Contains(replied(t, wanted, driver.Reply{Verb: driver.Proceed}), "allow"), !leaves)
	}
}

func TestOnlyThePlanDialogsManualModeIsUndone(t *testing.T) {
	offer := suggesting(`{"type":"setMode","mode":"acceptEdits"}`)
	write := func(path, more string) driver.Event {
		return fired(t, "PermissionRequest", "default", "Write", keys{"file_path": path}, more)
	}
	shell := func(command string) driver.Kind {
		return fired(t, "PermissionRequest", "default", "Bash", keys{"command": command}, offer).Kind
	}
	inSession(t, "manual")
	fired(t, "PostToolUse", "default", "ExitPlanMode", nil, "")
	testrig.Equal(t, write("/slot/a", offer).Kind, driver.Asked)

	inSession(t, "dontAsk")
	testrig.Equal(t, write("/slot/a", offer).Kind, driver.Asked)
	fired(t, "PostToolUse", "default", "ExitPlanMode", nil, "")
	testrig.Contains(t, replied(t, write("/slot/a", offer), driver.Reply{Verb: driver.Proceed}), `"behavior":"allow"`, `"mode":"dontAsk"`)
	testrig.Equal(t, []driver.Kind{write("/slot/a", offer).Kind, shell("mkdir -p a/b"), shell("mkdir a && uname")}, []driver.Kind{driver.ToolWanted, driver.ToolWanted, driver.Asked})
	for _, ev := range []driver.Event{write("/slot/.vscode/a", offer), write("/other/a", offer), write("/slot/a", "")} {
		testrig.Equal(t, ev.Kind, driver.Asked)
		testrig.Contains(t, replied(t, ev, driver.Reply{Verb: driver.Allow}), `"mode":"dontAsk"`)
	}

	fired(t, "PostToolUse", "dontAsk", "Write", nil, "")
	testrig.Equal(t, write("/slot/a", offer).Kind, driver.Asked)
}

func TestWhateverIsNotTheSessionsOwnIsAPeer(t *testing.T) {
	inSession(t, "acceptEdits")
	box := testrig.New(t)
	t.Setenv("CLAUDE_CONFIG_DIR", box.Dir)
	box.At(box.Dir).Write(
		"ours/subagents/agent-a1.meta.json", `{"name":"scout"}`,
		"teams/a/config.json", `{"leadSessionId":"ours","members":[{"name":"mason"}]}`,
		"teams/b/config.json", `{"leadSessionId":"our lead","members":[{"name":"team-lead","cwd":"/slot"}]}`,
		"teams/c/config.json", `{"leadSessionId":"another","members":[{"name":"stranger","cwd":"/other"}]}`)
	for to, isPeer := range map[string]bool{
		"main": false, "a1": false, "scout": false, "mason": false, "team-lead": false,
		"": true, "stranger": true, "#2 Paint the door": true, "mason [20ccec]": true,
	} {
		ev := fired(t, "PreToolUse", "acceptEdits", "SendMessage", keys{"to": to}, `"transcript_path":"`+box.Path("ours.jsonl")+`"`)
		if (ev.Tool.Action == driver.MessagePeer) != isPeer {
			t.Errorf("%q: want a peer: %v", to, isPeer)
		}
	}
}

func TestALimitsEndIsReadFromTheMessage(t *testing.T) {
	now := time.Date(2026, 12, 30, 0, 10, 0, 0, time.UTC)
	for when, want := range map[string]string{
		"12:16pm (UTC)":          "2026-12-30 12:17",
		"7am (Asia/Tokyo)":       "2026-12-30 22:01",
		"11:50pm (UTC)":          "2026-12-29 23:51",
		"Dec 31, 3pm (UTC)":      "2026-12-31 15:01",
		"Jan 2, 2027, 3pm (UTC)": "2027-01-02 15:01",
		"Mar 2, 3pm (UTC)":       "0001-01-01 00:00",
		"3pm (Nowhere)":          "0001-01-01 00:00",
		"3pm":                    "0001-01-01 00:00",
		"soon (UTC)":             "0001-01-01 00:00",
	} {
		resets := driver.LimitResets(claude.NewDriver(), "You've hit your limit · resets "+when, now)
		testrig.Equal(t, resets.UTC().Format("2006-01-02 15:04"), want)
	}
}
