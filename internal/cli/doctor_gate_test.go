package cli

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestDoctorWarnsWhenCIGainsAHarmfulStepOrLosesItsTests(t *testing.T) {
	const job = "on: push\njobs:\n  lint: {steps: [{run: 'true'}]}\n  test:\n    strategy: {matrix: {verb: [test]}}\n    steps:\n"
	const settings = "[gate]\nworkflow = 'ci.yml'\njob = 'test'\n"
	p := newPatient(t)
	p.program("npm", "exit 1")
	examine := func(config, steps string) string {
		p.Commit("Change CI", "slotkit.toml", config, "ci.yml", job+steps, "notes.txt", "tracked")
		p.Git("push", "-q")
		return p.complaints()
	}
	tests := "    - {name: Suite, run: 'npm ${{ matrix.verb }}'}\n"
	harmful := "    - {name: Tools, run: npm install, env: {npm_config_global: 'true'}}\n    - {name: Notes, run: 'echo a > notes.txt; echo a > new.txt'}\n"

	got := examine(settings, tests+harmful)
	testrig.Contains(t, got, `warn gate: the step "Tools" of ci.yml`, "`npm install` installs globally", `add "Tools" to gate.skip`,
		"`echo a > notes.txt` changes tracked files ->")
	testrig.Equal(t, strings.Count(got, "\n"), 2)

	bothFixes := settings + "skip = ['Tools']\n[[gate.step]]\nname = 'Notes'\n[[gate.step]]\nname = 'own'\nrun = 'npm i -g tool'\n"
	testrig.Equal(t, examine(bothFixes, tests+harmful), "")

	got = examine("plan.prove = true\n"+settings+"skip = ['Suite']\n", tests+"    - {name: Test, run: npm run lint}\n")
	testrig.Contains(t, got, "warn gate: NO TESTS", "plan.prove", "[[gate.step]]")
}
