//go:build e2e

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
)

func TestGettingStartedEndsInTheReportOfAMergedCard(t *testing.T) {
	const spec = "# Card 1\n\n## Rules\n\n- R1.1: It prints Hello.\n\n## Paths\n\n- hello.sh\n"
	t.Parallel()
	box := testrig.NewWithGo(t)
	hello := box.At(box.Path("hello"))
	api := claudetest.Start(t, hello)
	testrig.Must(t, os.Remove(box.Path("bin", "claude")))
	testrig.Must(t, os.Symlink(api.Command, box.Path("bin", "claude")))
	testrig.Must(t, os.Symlink(testrig.Binary(t), box.Path("bin", "slotkit")))
	api.Script("Card #1: Greet the user", slices.Concat([]claudetest.Step{claudetest.Write("docs/changes/1-greet-the-user.md", spec)},
		[]claudetest.Step{claudetest.Bash("mage plan submit || true"), claudetest.Say("Stopping.")}, // it exits 3 as the card is set aside
		[]claudetest.Step{claudetest.Write("hello.sh", "echo Hello\n"), claudetest.Write("hello_test.sh", "# R1.1\nsh hello.sh | grep Hello\n"), commitAll(), claudetest.Bash("mage gate")},
		reviewing(), delivery())...)
	api.Subagent(reviewerCue, readHandout(), claudetest.Say(passingReview))

	script := ""
	for _, fence := range markdown.Parse(box.At(testrig.Source()).Read("docs/getting-started.md")).Fences {
		script += fence.Text + "\n"
	}
	slot := strings.Index(script, "mage slot")
	box.At(box.Dir).OK("sh", "-ec", script[:slot]) // this compiles the embedded source
	term := hello.With("GIT_PAGER=cat").Terminal("sh", "-ec", script[slot:])
	testrig.Equal(t, term.Wait(), 0)
	noToolFailed(t, api)
	testrig.Equal(t, hello.OK("sh", "hello.sh"), "Hello")
	testrig.Contains(t, term.Screen(), "1 landed", "Nothing needs you", "- It works.")
}
