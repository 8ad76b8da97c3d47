package proof

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

const (
	proven     = "fails without the change"
	onlyOthers = "not shown: only other tests were seen to fail"
	pools      = "[gate.pools]\nproof-test = 1\n"
)

// honestCard has one rule, whose test fails without the change.
func honestCard(t *testing.T, config string, files ...string) *project {
	t.Helper()
	p := newProject(t, config, files...)
	p.specify("The price is 6.")
	p.change("tests/price.sh", realTest)
	return p
}

func TestARuleIsProvenOnlyByItsOwnTest(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.specify("The price is 6.", "Tax is added.", "The old price list loads. (keeps)")
	p.change("tests/price.sh", realTest+shellTest("R1.2", "test_price_with_tax", "true")+shellTest("R1.3", "test_list", "true"))
	result := p.prove()
	expectRules(t, result, proven, onlyOthers, "need not fail: keeps existing behaviour")
	testrig.Equal(t, result.String(), `Without the change, the step "test" fails, and names a failing test for 1 of 3 rules.`)
}

func TestTestsThatPassWithoutTheChangeAreRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.specify("The price is 6.")
	p.change("tests/price.sh", emptyTest)
	result := p.prove()
	expectRefusal(t, result, "no test fails without the change", "write a test that fails", "`(keeps)`", "`No testable rule: why`")
	testrig.Lacks(t, result.Err().Error(), "(pooled)")
	testrig.Equal(t, result.Rule("R1.1"), "does not fail without the change")
	testrig.Equal(t, p.resets, 1)
}

func TestTheCardsOwnGateIsIgnored(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.specify("The price is 6.")
	p.change("tests/price.sh", emptyTest, "slotkit.toml", step("test", "test ! -e tests/price.sh"))
	expectRefusal(t, p.prove(), "no test fails")
}

func TestAFailureIsNoProofOnARedBase(t *testing.T) {
	t.Parallel()
	p := honestCard(t, testStep, "tests/red.sh", "function test_red {\n\tno-such-tool\n}\n")
	expectRules(t, p.prove(), `not shown: the step "test" fails on the plain base`)
}

func TestAFailureThatNamesNoTestProvesNoRule(t *testing.T) {
	t.Parallel()
	p := honestCard(t, step("test", "sh run.sh >/dev/null"))
	result := p.prove()
	expectRules(t, result, `not shown for this rule: the step "test" fails as a whole`)
	testrig.Contains(t, result.String(), "none of the card's tests was seen to fail")
}

func TestACitationWithNoNameGoesByItsFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, step("test", `for f in tests/*.sh; do echo "running $f"; bash $f || { echo "FAIL $f"; exit 1; }; done`))
	p.specify("The price is 6.", "Tax is added.")
	p.change("tests/price.sh", "# R1.1\ngrep -q 6 price\n", "tests/empty.sh", "# R1.2\ntrue\n")
	expectRules(t, p.prove(), "its test file fails as a whole", onlyOthers)
}

func TestPooledStepsDoNotRun(t *testing.T) {
	t.Parallel()
	p := honestCard(t, pools+step("lint", "true")+step("test", "sh run.sh", `pool = "proof-test"`))
	expectRefusal(t, p.prove(), "`(pooled)`")

	p.specify("The price is 6. (pooled)")
	p.change()
	expectRules(t, p.prove(), "not shown: its test runs in a pooled step")
}

func TestAGateThatRunsNothingShowsNothing(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"": "not shown: the base's gate runs no step",
		pools + step("test", "sh run.sh", `pool = "proof-test"`): "not shown: the base's gate runs only pooled steps",
	} {
		p := honestCard(t, config)
		expectRules(t, p.prove(), want)
		testrig.Equal(t, p.resets, 0)
	}
}

func TestTheStepsOfAWorkflowRun(t *testing.T) {
	t.Parallel()
	const workflow = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: sh run.sh\n"
	p := honestCard(t, "[gate]\nworkflow = \".github/workflows/ci.yml\"\n", ".github/workflows/ci.yml", workflow)
	expectRules(t, p.prove(), proven)
}

func TestExemptRulesRunNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.specify("The list loads (existing behavior).", "The total is 6.", "The sum is 6.")
	p.change("tests/price.sh", emptyTest, "src/lib.rs", "// R1.2\n#[test]\nfn total() {}\n", "src/tests.rs", "// R1.3\n#[test]\nfn sum() {}\n")
	const inseparable = "not shown: its test cannot be separated from the code"
	for _, result := range []Result{p.recorded(), p.prove()} {
		expectRules(t, result, "need not fail: keeps existing behaviour", inseparable, inseparable)
		testrig.Contains(t, result.String(), "not shown")
	}
	testrig.Equal(t, p.resets, 0)
}

func TestASpecWithNoTestableRuleRunsNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.change("tests/price.sh", emptyTest)
	request := p.request()
	cited, err := spec.Cite(t.Context(), request.Repo, request.Head, spec.Spec{Card: 2, Untestable: "it is prose"}, nil)
	testrig.Must(t, err)
	request.Citations = &cited
	result, err := p.prover.Prove(t.Context(), request)
	testrig.Must(t, errors.Join(err, result.Err()))
	testrig.Contains(t, result.String(), "not shown: the spec has no testable rule")
	testrig.Equal(t, p.resets, 0)
}

func TestWithoutASpecTheRunAsAWholeMustFail(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep)
	p.Git("rm", "-q", "tests/old.sh")
	p.change()
	result := p.prove()
	testrig.Must(t, result.Err())
	testrig.Contains(t, result.String(), "not shown: it has no test file")

	p.change("tests/price.sh", emptyTest)
	expectRefusal(t, p.prove(), "no test fails", "`slotkit plan new`")

	p.change("tests/price.sh", realTest)
	result = p.prove()
	testrig.Must(t, result.Err())
	testrig.Equal(t, result.String(), `Without the change, the step "test" fails in the card's tests.`)
}

func TestARuleWhoseTestsAreOnTheBaseIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep, "tests/empty.sh", emptyTest)
	p.specify("Tax is added.", "The price is 6.")
	p.change()
	expectRefusal(t, p.prove(), "R1.1 are already on the base", "`(keeps)`")
	testrig.Equal(t, p.resets, 0)

	p.change("tests/price.sh", shellTest("R1.2", "test_price", "grep -q 6 price"))
	result := p.prove()
	expectRefusal(t, result, "R1.1 are already on the base")
	testrig.Equal(t, result.Rule("R1.2"), proven)
}

func TestAnOldTestCanFailThroughANewFixture(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep, "tests/price.sh", shellTest("R1.1", "test_price", "cmp price testdata/want"), "testdata/want", "5")
	p.specify("The price is 6.")
	p.change("testdata/want", "6")
	expectRules(t, p.prove(), proven)
}

func TestAStoppedStepIsNoProofAndRunsAgain(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]string{
		`not shown: the step "test" timed out`:                  step("test", "sleep 600", `timeout = "1ms"`),
		`not shown: the step "test" was killed`:                 step("test", "sh run.sh || kill -KILL $$"),
		"not shown: the scratch worktree could not be prepared": "[worktree]\nsetup = \"false\"\n" + testStep,
	} {
		p := honestCard(t, config)
		expectRules(t, p.prove(), want)
		expectRefusal(t, p.recorded(), "run `slotkit pr`")
		expectRules(t, p.prove(), want)
		testrig.Equal(t, p.resets, 2)
	}
}

func TestAStoppedControlRunIsNoProof(t *testing.T) {
	t.Parallel()
	p := honestCard(t, step("test", "sh run.sh && kill -KILL $$"))
	expectRules(t, p.prove(), `not shown: the step "test" was killed`)
	expectRefusal(t, p.recorded(), "run `slotkit pr`")
}

// cancelOn is a progress writer that cancels at a text.
type cancelOn struct {
	text   string
	cancel context.CancelFunc
}

func (c cancelOn) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.text) {
		c.cancel()
	}
	return len(p), nil
}

func TestAnInterruptedProofIsAnErrorAndIsNotCached(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"without its change", "test: running", "the plain base"} {
		p := honestCard(t, testStep)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := New(p.ws, p.prover.scratch, cancelOn{moment, cancel}).Prove(ctx, p.request())
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled at %q, the error was %v", moment, err)
		}
		expectRefusal(t, p.recorded(), "run `slotkit pr`")
		expectRules(t, p.prove(), proven)
	}
}

func TestAProofLeavesTheCardsWorktreeAndTheRealGateAlone(t *testing.T) {
	t.Parallel()
	p := honestCard(t, step("build", "echo built >>cache")+testStep, ".gitignore", "cache\n")
	p.Write("price", "7", "notes", "staged")
	p.Git("add", "notes")
	describe := func() string {
		return p.Git("status", "--porcelain=v2", "--branch", "--ignored") + p.Git("for-each-ref")
	}
	before := describe()
	expectRules(t, p.prove(), proven)
	testrig.Equal(t, describe(), before)
	if _, err := os.Stat(p.ws.State.Path("gate")); err == nil {
		t.Error("the proof wrote to the real gate's state")
	}
	testrig.Equal(t, p.At(p.scratch.Dir).Read("cache"), "built\nbuilt\n")
}

func TestTheScratchWorktreeIsLockedForBothRuns(t *testing.T) {
	t.Parallel()
	p := honestCard(t, testStep)
	var held []bool
	p.prover.scratch.Reset = func(ctx context.Context, commit string, log io.Writer) error {
		held = append(held, state.Held(p.ws.State.Path("proof", "proof.lock")))
		return p.scratch.Reset(ctx, commit, log)
	}
	p.prove()
	testrig.Equal(t, held, []bool{true, true})
}

func TestAGoModule(t *testing.T) {
	t.Parallel()
	env := "env '" + strings.Join(testrig.GoEnv(t), "' '") + "' "
	p := newProject(t, step("test", env+"go test -vet=off -v ./..."),
		"go.mod", "module example.test/shop\n\ngo 1.22\n", "shop.go", "package shop\n\nconst Price = 5\n")
	const header = "package shop\n\nimport \"testing\"\n\n// R1.2\nfunc TestPriceHasTax(t *testing.T) {}\n\n// R1.1\n"
	p.specify("The price is 6.", "Tax is added.")
	p.change("shop.go", "package shop\n\nconst Price, Tax = 6, 1\n",
		"shop_test.go", header+"func TestPrice(t *testing.T) {\n\tif Price != 6 {\n\t\tt.Fail()\n\t}\n}\n")
	expectRules(t, p.prove(), proven, onlyOthers)

	p.change("shop_test.go", header+"func TestPrice(t *testing.T) { _ = Tax }\n")
	const doesNotCompile = `not shown for this rule: the step "test" fails as a whole`
	expectRules(t, p.prove(), doesNotCompile, doesNotCompile)
}
