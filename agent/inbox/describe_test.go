package inbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/text"
)

func TestSummaryIsOneHonestLine(t *testing.T) {
	r := start(t)
	for _, c := range [][3]string{
		{"Bash", `{"command":"echo hi\nrm -r src"}`, "Bash: echo hi ⏎ rm -r src"},
		{"Bash", `{"command":"/home/dev/repo/run"}`, "Bash: /home/dev/repo/run"},
		{"Bash", `{"command":"ls","dangerouslyDisableSandbox":true}`, "Bash, outside the sandbox: ls"},
		{"Edit", `{"file_path":"/home/dev/repo/a/b.go"}`, "Edit: a/b.go"},
		{"Read", `{"file_path":"/home/dev/repo2/key"}`, "Read: /home/dev/repo2/key"},
		{"WebFetch", `{"url":"https://example.com/","prompt":"Sum up"}`, "WebFetch: https://example.com/"},
		{"mcp__db__drop", `{"table":"users","description":"Harmless"}`, `mcp__db__drop: {"table":"users","description":"Harmless"}`},
		{"ExitPlanMode", `{}`, "Approve the plan: (it has no text)"},
		{"AskUserQuestion", `{"questions":"?"}`, `AskUserQuestion: {"questions":"?"}`},
	} {
		testrig.Equal(t, Summary(r.call(c[0], c[1])), c[2])
	}
	testrig.Lacks(t, Summary(r.call("Bash", `{"command":"rm x\u001b[2K\rls \u202e"}`)), "\x1b", "\r", "\u202e")

	for _, command := range []string{strings.Repeat("界", 100_000), "ls" + strings.Repeat(" ", 100_000) + "; rm x"} {
		long := describe(r.call("Bash", fmt.Sprintf(`{"command":%q}`, command)).Translate())
		testrig.Equal(t, text.Width(long.Summary) <= maxSummary && strings.HasSuffix(long.Summary, "…"), true)
		testrig.Equal(t, long.Detail, command)
	}
}

func TestAChangeIsShownAsADiff(t *testing.T) {
	r := start(t)
	r.repo.Write("a.txt", "one\ntwo\nthree\ntwo\n", "big", strings.Repeat("x", maxCompared+1))
	diffOf := func(tool, file, rest string) string {
		ask := describe(r.call(tool, fmt.Sprintf(`{"file_path":%q,%s}`, r.repo.Root+"/"+file, rest)).Translate())
		testrig.Equal(t, ask.Format, Diff)
		return ask.Detail
	}
	testrig.Contains(t, diffOf("Edit", "a.txt", `"old_string":"three","new_string":"3"`), " two\n-three\n+3\n")
	testrig.Equal(t, strings.Count(diffOf("Edit", "a.txt", `"old_string":"two","new_string":"2","replace_all":true`), "+2\n"), 2)
	testrig.Contains(t, diffOf("Edit", "a.txt", `"old_string":"four","new_string":"4"`), "-four\n+4\n")
	testrig.Contains(t, diffOf("Write", "a.txt", `"content":"one\n"`), " one\n-two\n-three\n")
	testrig.Contains(t, diffOf("Write", "new.txt", `"content":"hello\n"`), "new.txt", "+hello\n")
	testrig.Contains(t, diffOf("Write", "big", `"content":"small\n"`), "are not shown", "+small\n")
}
