package systest

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

func TestGitHubWaitQuotesAFailureFromEarlyInALongLog(t *testing.T) {
	const at = "2026-01-02T03:04:05.6789012Z "
	g := onGitHub(t, githubdouble.Rules{}, "")
	a := g.open("a")
	log := at + "=== RUN   TestA\n" + at + "    a_test.go:1: wrong\n" + at + "--- FAIL: TestA (0.00s)\n" +
		strings.Repeat(at+"--- PASS: TestB (0.00s)\n", 20000) + at + "##[error]Process completed with exit code 1.\n" + at + "Post job cleanup.\n"
	g.hub.Report(a.head(), githubdouble.Report{Name: "unit", Result: "FAILURE", Workflow: "CI", Log: log})
	wait := g.Run("slotkit", "pr", "wait")
	testrig.Contains(t, wait.Stdout, "a_test.go:1: wrong\n--- FAIL: TestA (0.00s)\nProcess completed with exit code 1.\n")
	testrig.Lacks(t, wait.Stdout, "PASS", "cleanup")
}
