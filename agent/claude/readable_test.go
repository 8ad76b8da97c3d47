package claude

import (
	"encoding/json"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestACallIsWordedWithNoJSON(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command": "echo \"a\"", "description": "Print"}`, `Bash: echo "a"`},
		{ExitPlanMode, `{"plan": "# Roof\n\nSlate.\n", "planFilePath": "/p.md"}`, "ExitPlanMode:\n# Roof\n\nSlate."},
		{ExitPlanMode, `{}`, "ExitPlanMode"},
		{AskUserQuestion, `{"questions": [{"question": "Which?", "options": [{"label": "Oak", "description": "Hard"}, {"label": "Pine"}]}]}`,
			"AskUserQuestion: Which?\n- Oak: Hard\n- Pine"},
		{"Write", `{"file_path": "/roof.txt", "content": "slate\n"}`, "Write:\ncontent: slate\nfile_path: /roof.txt"},
		{"Glob", `{"pattern": "*.go"}`, "Glob: pattern: *.go"},
		{"mcp__shop__file", `{"size": 12000000, "body": "one\ntwo", "todos": [{"done": true, "what": "a"}, "b"]}`,
			"mcp__shop__file:\nbody:\n  one\n  two\nsize: 12000000\ntodos:\n  - done: true\n    what: a\n  - b"},
	} {
		testrig.Equal(t, ToolCall{ToolName: c.tool, ToolInput: json.RawMessage(c.input)}.readable(), c.want)
	}
}

func TestIdentityIgnoresOnlyTheClientsDefaults(t *testing.T) {
	identity := func(input string) string {
		return ToolCall{ToolName: "Read", ToolInput: json.RawMessage(input)}.identity()
	}
	written := identity(`{"file_path": "a", "pages": [1]}`)
	testrig.Equal(t, identity(`{"pages": [1], "raw": false, "file_path": "a"}`), written)
	testrig.Lacks(t, identity(`{"file_path": "a", "pages": [1], "offset": 9}`), written)
}
