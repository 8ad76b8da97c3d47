package proof

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAResultLastsUntilTheTestsOrTheBaseChange(t *testing.T) {
	t.Parallel()
	p := honestCard(t, testStep)
	expectRefusal(t, p.recorded(), "run `slotkit pr`")
	expectRules(t, p.prove(), proven)
	testrig.Equal(t, p.resets, 2)

	p.specify("The price is six.")
	p.change("till", "open")
	expectRules(t, p.recorded(), proven)
	expectRules(t, p.prove(), proven)
	testrig.Equal(t, p.resets, 2)

	p.change("tests/price.sh", realTest+"\n")
	expectRefusal(t, p.recorded(), "run `slotkit pr`")
	expectRules(t, p.prove(), proven)
	testrig.Equal(t, p.resets, 3) // the control run is cached

	// On this base the tests run in the same tree as before, and the control does not.
	p.Git("checkout", "-q", "--detach", p.base)
	p.base = p.Commit("Break the base", "tests/price.sh", realTest)
	p.specify("The price is 6.")
	p.change("tests/price.sh", realTest+"\n")
	expectRules(t, p.prove(), `not shown: the step "test" fails on the plain base`)
}

func TestAResultDependsOnTheGateOfABaseWithNoConfig(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.Git("rm", "-q", "slotkit.toml")
	p.base = p.Commit("Keep the config out of git")
	p.change("tests/price.sh", realTest)
	testrig.Must(t, p.prove().Err())
	p.ws.Config.Gate.Steps[0].Run = "true"
	expectRefusal(t, p.prove(), "no test fails")
}

func TestAResultWithoutASpecDoesNotStandForOneWithRules(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.change("tests/price.sh", realTest)
	p.prove()
	p.specify("The price is 6.")
	p.change()
	expectRules(t, p.prove(), proven)
}

func TestANewerCacheIsRefusedAndADamagedOneReplaced(t *testing.T) {
	t.Parallel()
	p := honestCard(t, testStep)
	path := p.prover.cache().file.Path
	const newer = `{"version":2,"data":{}}`
	testrig.Must(t, state.WriteFile(path, []byte(newer), 0o600))
	if _, err := p.prover.Prove(t.Context(), p.request()); !errors.Is(err, state.ErrNewer) {
		t.Fatalf("the error was %v", err)
	}
	content, err := os.ReadFile(path)
	testrig.Must(t, err)
	testrig.Equal(t, string(content), newer)
	testrig.Equal(t, p.resets, 0)

	testrig.Must(t, state.WriteFile(path, []byte("{"), 0o600))
	expectRules(t, p.prove(), proven)
	expectRules(t, p.recorded(), proven)
}

func TestTheCacheDropsItsOldestFinding(t *testing.T) {
	t.Parallel()
	c := cacheAt(filepath.Join(t.TempDir(), "results.json"))
	var full []entry
	for i := range keptFindings {
		full = append(full, entry{Key: strconv.Itoa(i), finding: finding{Outcome: passed}})
	}
	testrig.Must(t, c.file.Write(full))
	testrig.Must(t, c.put("new", finding{Outcome: failed}))
	for key, want := range map[string]outcome{"0": notRun, "1": passed, "new": failed} {
		found, err := c.get(key)
		testrig.Must(t, err)
		testrig.Equal(t, found.Outcome, want)
	}
}
