package codex

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/drivertest"
	"github.com/slotkit/slotkit/internal/testrig"
)

// captured returns a payload that Codex 0.177.3 sent, with some of its keys replaced.
func captured(t *testing.T, name string, keys table) []byte {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	testrig.Must(t, err)
	var p table
	testrig.Must(t, json.Unmarshal(raw, &p))
	maps.Copy(p, keys)
	raw, err = json.Marshal(p)
	testrig.Must(t, err)
	return raw
}

func event(t *testing.T, name string, keys table) driver.Event {
	t.Helper()
	ev, err := NewDriver().Decode(bytes.NewReader(captured(t, name, keys)))
	testrig.Must(t, err)
	return ev
}

func encoded(t *testing.T, ev driver.Event, verb driver.Verb) string {
	t.Helper()
	var out strings.Builder
	testrig.Must(t, NewDriver().Encode(&out, ev, driver.Reply{Verb: verb}))
	return out.String()
}

func withCommand(command string) table { return table{"tool_input": table{"command": command}} }

func TestDriverKeepsTheContract(t *testing.T) {
	drivertest.Run(t, NewDriver(), drivertest.Samples{
		Client:      fakeClient(t),
		Started:     captured(t, "SessionStart.startup", nil),
		WorkPrompt:  captured(t, "UserPromptSubmit.first", table{"prompt": workPrompt}),
		OtherPrompt: captured(t, "UserPromptSubmit.first", nil),
		ShellWanted: captured(t, "PreToolUse.Bash", nil),
		ShellAsked:  captured(t, "PermissionRequest.Bash.escalated", nil),
		ShellDone:   captured(t, "PostToolUse.Bash", withCommand("probe allowme")),
		WriteWanted: captured(t, "PreToolUse.apply_patch", nil),
		TurnEnded:   captured(t, "Stop", nil),
		Unknown:     captured(t, "Stop", table{"hook_event_name": "Dreaming"}),
	})
}

func TestEventsThatOnlyCodexHas(t *testing.T) {
	testrig.Equal(t, event(t, "SessionStart.clear", nil).Origin, driver.Cleared)
	testrig.Equal(t, event(t, "SessionStart.compact", nil).Origin, driver.Compacted)
	testrig.Equal(t, event(t, "SessionEnd", nil).Exit, driver.PersonClosed)
	testrig.Equal(t, event(t, "Interrupt", nil).Kind, driver.WentIdle)
	testrig.Equal(t, event(t, "PreToolUse.request_user_input_async", nil).Tool.Action, driver.AskInTerminal)
	testrig.Equal(t, event(t, "PreToolUse.Bash.subagent", nil).FromMainAgent(), false)
	testrig.Equal(t, event(t, "UserPromptSubmit.first", table{"agent_id": "a1", "prompt": workPrompt}).Kind, driver.Ignored)

	request := table{"hook_event_name": preModelRequest, "kind": "sampling", "session_id": "main", "thread_id": "main"}
	testrig.Equal(t, event(t, "Interrupt", request).Kind, driver.ToolsDone)
	request["thread_id"] = "a subagent's"
	testrig.Equal(t, event(t, "Interrupt", request).Kind, driver.Ignored)
}

func TestEveryFileOfAPatchIsGuarded(t *testing.T) {
	patch := "*** Begin Patch\r\n*** Add File: new one.txt\r\n+*** Add File: only text\r\n  *** Delete File: ../old \r\n" +
		"*** Update File: a.go\n*** Move to: /etc/b.go\n@@\n-x\n+y\n*** End Patch"
	testrig.Equal(t, event(t, "PreToolUse.apply_patch", withCommand(patch)).Tool.Paths, []string{"new one.txt", "../old", "a.go", "/etc/b.go"})

	unreadable := captured(t, "PreToolUse.apply_patch", withCommand("*** Begin Patch\n*** Copy File: a\n*** End Patch"))
	if _, err := NewDriver().Decode(bytes.NewReader(unreadable)); err == nil {
		t.Error("a patch with no known file was let through")
	}
}

func TestAPatchsRequestIsMatchedWithItsEnd(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: /out.txt\n+x\n*** End Patch"
	asked := event(t, "PermissionRequest.apply_patch", withCommand(patch))
	testrig.Equal(t, asked.Request.Subject, "/out.txt")
	testrig.Equal(t, asked.Tool.Key, event(t, "PostToolUse.apply_patch", withCommand(patch+"\n")).Tool.Key)
}
