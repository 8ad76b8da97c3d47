package gate_test

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAFailureIsShownFromEarlyInALongLog(t *testing.T) {
	t.Parallel()
	const run = `printf '=== RUN   TestA\n    a_test.go:1: wrong\n--- FAIL: TestA (0.00s)\n'; seq -f '--- PASS: Test%g (0.00s)' 100000; false`
	failure := expect(project(t, step("test", run)), "failed").Failure()
	testrig.Contains(t, failure, "a_test.go:1: wrong\n    --- FAIL: TestA", "100000 of 100003 lines left out", "Full log: ")
	testrig.Lacks(t, failure, "PASS")
}

func TestAStepThatRemovesItsLogStillShowsItsEnd(t *testing.T) {
	t.Parallel()
	failure := expect(project(t, step("test", "rm .git/slotkit/gate/logs/*/*.log; echo last words; false")), "failed").Failure()
	testrig.Contains(t, failure, "    last words\n")
}
