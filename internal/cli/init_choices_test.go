package cli

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestInitPrintsTheGatesChoiceAndWarnsWithoutTests(t *testing.T) {
	printed := func(c detect.Choices) string {
		var out strings.Builder
		(&app{out: &out}).printChoices(c)
		return out.String()
	}
	full := printed(detect.Choices{
		HasTests:  true,
		Matrix:    map[string]string{"node": "22"},
		LeftOut:   []detect.LeftOut{{Name: "Tools\x1b[2J", Why: "installs globally"}},
		RunnersUp: []detect.RunnerUp{{Workflow: "ci.yml", Job: "e2e", Why: "it is named for e2e"}},
	})
	testrig.Contains(t, full, `matrix  node = "22"`, "without Tools", "(installs globally)", "the job e2e of ci.yml (it is named for e2e)", "To switch")
	testrig.Lacks(t, full, "WARNING", "\x1b")
	testrig.Contains(t, printed(detect.Choices{}), "WARNING: the gate runs no tests", "To switch")
}
