package detect

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAJobForAnotherSystemIsNotTheMainOneAndIsNamedLast(t *testing.T) {
	c := gateOf(t, repositoryOf(linux, "go.mod", "", "package.json", `{"scripts": {"test": "jest"}}`, ciFile, onPullRequest(
		"test: {runs-on: macos-15, steps: [{run: go test}]}", linuxJob("build", "make"))))
	testrig.Equal(t, scriptsOf(c), "go vet ./...; go test ./...")
	testrig.Equal(t, c.Unfit, []string{"no job of CI is known to run the main tests on Linux"})
	testrig.Equal(t, []string{c.RunnersUp[0].Job, c.RunnersUp[1].Job, c.RunnersUp[1].Why}, []string{"build", "test", "it is for macOS"})
}

func TestThePlainTaskOutranksAPartOfIt(t *testing.T) {
	for want, jobs := range map[string]string{
		"main":          onPullRequest(linuxJob("node", "npm run test:node"), linuxJob("main", "npm run test")),
		"testopenjdk21": onPullRequest(linuxJob("testjs", "./gradlew jsTest"), linuxJob("testopenjdk21", "./gradlew jvmTest")),
		"build":         onPullRequest(linuxJob("rspec4", "rspec"), linuxJob("build", "rspec")),
	} {
		testrig.Equal(t, gateOf(t, repositoryOf(linux, ciFile, jobs)).Job, want)
	}
}

func TestTheMainJobsToolchainComesBeforeASideJob(t *testing.T) {
	const unknown = "${{ needs.a.outputs.b }}"
	for main, want := range map[string]string{
		linuxJob("test", "cargo test "+unknown):                       "cargo test --workspace",
		linuxJob("test", unknown+" -m pytest"):                        "python3 -m pytest",
		linuxJob("test", "$TOOL test "+unknown, "env: {TOOL: cargo}"): "cargo test --workspace",
		linuxJob("test", "tox -e "+unknown):                           "tox -e py",
		linuxJob("test", "go test ./a", "container: golang"):          "go test ./a",
		linuxJob("test-msrv", "cargo test --lib"):                     "cargo test --workspace",
		"test: {uses: org/shared/.github/workflows/go.yml@1}":         "go test ./...",
	} {
		c := gateOf(t, repositoryOf(linux, ciFile, onPullRequest(main, linuxJob("memory-leaks-old", "make test"))))
		testrig.Equal(t, scriptsOf(c), want)
	}
}

func TestAStepThatInstallsIsNotTheMainTests(t *testing.T) {
	c := gateOf(t, repositoryOf(linux, ciFile, onPullRequest("test: {steps: [{name: Install, run: sudo make test}, {run: make test}]}")))
	testrig.Equal(t, []any{c.Job, c.Skip}, []any{"test", []string{"Install"}})
}

func TestASideJobIsNeverTakenInSilence(t *testing.T) {
	for _, main := range []string{"sudo make test", "echo done"} {
		c := gateOf(t, repositoryOf(linux, ciFile, onPullRequest(linuxJob("test", main), linuxJob("memray", "make test"))))
		testrig.Equal(t, []any{c.Job, c.Notes}, []any{"memray", []string{"this may not be the main suite: it is named for memray"}})
	}
}

func TestAJobOfAnotherToolchainDoesNotStandIn(t *testing.T) {
	files := func(more ...string) []string {
		return []string{"Gemfile", "", "package.json", `{"scripts": {"test": "jest"}}`,
			ciFile, onPullRequest(linuxJob("test", "bin/rspec", more...), linuxJob("test-js", "npm test"))}
	}
	testrig.Equal(t, scriptsOf(gateOf(t, repositoryOf(linux, files("services: {db: {image: postgres}}")...))), "bundle exec rspec")
	testrig.Equal(t, gateOf(t, repositoryOf(linux, files()...)).Notes,
		[]string{"the job test-js of " + ciFile + " tests with node, and is not in the gate: a [[gate.step]] can add its tests"})
}

func TestCTestInCIShowsThatCMakeHasTests(t *testing.T) {
	c := gateOf(t, repositoryOf(linux, "CMakeLists.txt", "include(more.cmake)", ciFile, onPullRequest(linuxJob("test", "ctest", "container: gcc"))))
	testrig.Contains(t, scriptsOf(c), "cmake --build build/gate && ctest")
}

func TestReportsThatGitDoesNotIgnoreAreNamed(t *testing.T) {
	for script, want := range map[string]string{
		`go test -coverprofile="cover.out" ./...`:                "`/cover.out`",
		"phpunit --coverage-clover ./a.xml --coverage-html html": "`/a.xml` and `/html/`",
		"pytest --cov=pkg --cov-report=xml":                      "`/.coverage` and `/coverage.xml`",
		"go test ./... | tee test.log":                           "`/test.log`",
		"cd sub && pytest --junitxml=out/a.xml":                  "`a.xml`",
		"make test":                                              "`/made.xml`",
		"pytest --junitxml ignored.xml":                          "",
		"go test -coverprofile=c.out && rm c.out":                "",
		"go test -coverprofile=$RUNNER_TEMP/c.out":               "",
		"go test -coverprofile=/tmp/c.out":                       "",
		"go test # -coverprofile=c.out":                          "",
	} {
		c := gateOf(t, repositoryOf(linux, "Makefile", "test:\n\tpytest --junitxml=made.xml\n", ciFile, onPullRequest(linuxJob("test", script))))
		_, lines, _ := strings.Cut(strings.Join(c.Notes, ""), "no receipt: add ")
		testrig.Equal(t, []string{script, c.Job, strings.TrimSuffix(lines, " to .gitignore")}, []string{script, "test", want})
	}
}
