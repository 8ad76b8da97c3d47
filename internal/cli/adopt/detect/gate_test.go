package detect

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workflow"
)

const ciFile = ".github/workflows/ci.yml"

// repositoryOf holds pairs of a name and a content. A name that ends in .yml and has no folder is a workflow's.
func repositoryOf(system string, pairs ...string) *repository {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		name := pairs[i]
		if strings.HasSuffix(name, ".yml") && !strings.Contains(name, "/") {
			name = ".github/workflows/" + name
		}
		files[name] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	installed := func(language string) string { return map[string]string{"python": "3.11.9"}[language] }
	ignores := func(file string) bool { return file == "ignored.xml" }
	return &repository{files: tree{files}, ignores: ignores, machine: machine{system, "x64", installed}, judged: map[string]step{}}
}

// gateOf chooses the gate, and checks that the gate accepts it on both systems.
func gateOf(t *testing.T, r *repository) (c Choices) {
	t.Helper()
	c.chooseGate(r)
	if c.Workflow == "" {
		return c
	}
	settings := config.Gate{Job: c.Job, Matrix: c.Matrix, Skip: c.Skip, Env: c.Env}
	_, err := workflow.Read(r.read, r.files.text(c.Workflow), settings)
	testrig.Must(t, err)
	jobs, _ := r.ciJobs()
	for _, j := range jobs {
		for _, system := range []string{linux, macOS} {
			steps, err := r.steps(j, settings, system)
			for _, s := range steps {
				if j.file == c.Workflow && j.ID == c.Job && (err != nil || s.fault() != "") {
					t.Errorf("on %s, the step %q is kept: %s %v", system, s.Name, s.fault(), err)
				}
			}
		}
	}
	return c
}

func scriptsOf(c Choices) string {
	var scripts []string
	for _, s := range c.Steps {
		scripts = append(scripts, s.Run)
	}
	return strings.Join(scripts, "; ")
}

func onPullRequest(jobs ...string) string {
	return "on: pull_request\njobs: {" + strings.Join(jobs, ", ") + "}"
}

// linuxJob writes a job with one script, and more keys.
func linuxJob(id, script string, more ...string) string {
	return fmt.Sprintf("%s: {runs-on: ubuntu-latest, steps: [{run: %q}], %s}", id, script, strings.Join(more, ", "))
}

func TestTheMainJobOutranks(t *testing.T) {
	const other = "go test ./other"
	on := func(events string) string { return "on: " + events + "\njobs: {" + linuxJob("test", other) + "}" }
	for name, rival := range map[string]string{
		"a job with no tests":     onPullRequest(linuxJob("test", "echo latest")),
		"fuzzing":                 onPullRequest(linuxJob("test", "go test -fuzz=. ./other")),
		"a side job's id":         onPullRequest(linuxJob("test-e2e", other)),
		"a glued id":              onPullRequest(linuxJob("testandroid", other)),
		"a job's name":            onPullRequest(linuxJob("test", other, "name: Downstream tests")),
		"an old toolchain":        onPullRequest(linuxJob("test-msrv", other)),
		"a narrower name":         onPullRequest(linuxJob("test-plugins", other)),
		"a side command":          onPullRequest(linuxJob("test", "npm run test:browser")),
		"a part of the suite":     onPullRequest(linuxJob("test", "go test -run TestOne ./other")),
		"one folder":              onPullRequest(linuxJob("test", other, "defaults: {run: {working-directory: sub}}")),
		"continue-on-error":       onPullRequest(linuxJob("test", other, "continue-on-error: true")),
		"an opt-in label":         onPullRequest(linuxJob("test", other, `if: "contains(github.event.pull_request.labels.*.name, 'x')"`)),
		"a scheduled job":         onPullRequest(linuxJob("test", other, `if: "vars.ON && github.event_name == 'schedule'"`)),
		"Windows":                 onPullRequest("test: {runs-on: windows-latest, steps: [{run: go test, shell: bash}]}"),
		"an own Windows runner":   onPullRequest("test: {runs-on: [self-hosted, win64], steps: [{run: go test}]}"),
		"macOS":                   onPullRequest("test: {runs-on: macos-15, steps: [{run: go test}]}"),
		"a schedule":              on("{schedule: [{cron: '0 0 * * *'}]}"),
		"tags":                    on("{push: {tags: 'v*'}}"),
		"pushes alone":            on("{push: , schedule: [{cron: '0 0 * * *'}]}"),
		"a filter on paths":       on("{pull_request: {paths: [plugin/**]}}"),
		"a closed pull request":   on("{pull_request: {types: [closed]}}"),
		"a workflow's side title": "name: Benchmarks\n" + on("pull_request"),
	} {
		t.Run(name, func(t *testing.T) {
			// The rival comes first in the alphabet, and its id is the likelier one.
			c := gateOf(t, repositoryOf(linux, "build.yml", rival, "main.yml", onPullRequest(linuxJob("build", "go test ./..."))))
			testrig.Equal(t, scriptsOf(c), "go test ./...")
		})
	}
}

func TestRunnersUpAreNamedWithTheirReasons(t *testing.T) {
	job := onPullRequest(linuxJob("test", "make test"))
	c := gateOf(t, repositoryOf(linux, "test-external.yml", job, "test.yml", job))
	testrig.Equal(t, c.Workflow, ".github/workflows/test.yml")
	testrig.Equal(t, c.RunnersUp, []RunnerUp{{".github/workflows/test-external.yml", "test", "it is named for external"}})
}

func TestAMacTakesItsOwnJobOrElseLinuxs(t *testing.T) {
	mac := "test-mac: {runs-on: macos-15, steps: [{run: make test-mac}]}"
	testrig.Equal(t, gateOf(t, repositoryOf(macOS, ciFile, onPullRequest(linuxJob("test", "make test"), mac))).Job, "test-mac")
	c := gateOf(t, repositoryOf(macOS, ciFile, onPullRequest(linuxJob("test", "make test"))))
	testrig.Equal(t, c.Notes, []string{"CI runs this job on Linux, and has none as good for macOS"})
	testrig.Equal(t, gateOf(t, repositoryOf(linux, ciFile, onPullRequest(mac))).Workflow, "")
}

func withMatrix(matrix, script string) string {
	return onPullRequest(fmt.Sprintf(`test: {runs-on: "${{ matrix.os || 'ubuntu-latest' }}", continue-on-error: "${{ matrix.soft || false }}", `+
		`strategy: {matrix: %s}, steps: [{run: %q}]}`, matrix, script), linuxJob("style", "make style"))
}

func TestTheCombination(t *testing.T) {
	const systems = "os: [windows-latest, macos-15, ubuntu-latest]"
	for _, c := range []struct{ matrix, reads, want string }{
		{`{v: [a, b]}`, "v", "map[v:a]"},
		{`{v: [a, b], w: [c, d]}`, "w", "map[w:c]"},
		{`{` + systems + `}`, "os", "map[]"},
		{`{python: ["3.9", "3.11", "3.13"], ` + systems + `}`, "python", "map[python:3.11]"},
		{`{python: [pypy-3.11, "3.9", "3.10", 3.14-dev, 3.13t]}`, "python", "map[python:3.10]"},
		{`{rust: [nightly, 1.70.0, stable, beta]}`, "rust", "map[rust:stable]"},
		{`{node: [20], include: [{node: 25, soft: true}]}`, "node", "map[node:20]"},
		{`{t: [{arch: s390x}, {arch: aarch64}, {arch: x86_64}]}`, "t.arch", "map[t.arch:x86_64]"},
		{`{include: [{python: "3.11", env: lowest}, {python: "3.11"}]}`, "env", "map[env:]"},
		{`{include: [{os: macos-15, v: a}, {os: macos-15, v: b}, {os: ubuntu-latest, v: c}]}`, "v", "map[v:c]"},
	} {
		got := gateOf(t, repositoryOf(linux, ciFile, withMatrix(c.matrix, "make test V=${{ matrix."+c.reads+" }}")))
		testrig.Equal(t, []string{c.matrix, got.Job, fmt.Sprint(got.Matrix)}, []string{c.matrix, "test", c.want})
	}
}

func TestAnEarlierCombinationStaysWhileCIHasIt(t *testing.T) {
	for earlier, want := range map[string]string{"3.9": "3.9", "3.8": "3.11"} {
		r := repositoryOf(linux, ciFile, withMatrix(`{python: ["3.9", "3.11"]}`, "tox -e py${{ matrix.python }}"))
		r.earlier = config.Gate{Workflow: ciFile, Job: "test", Matrix: map[string]string{"python": earlier}}
		testrig.Equal(t, gateOf(t, r).Matrix["python"], want)
	}
}

func TestStepsThatAreLeftOut(t *testing.T) {
	c := gateOf(t, repositoryOf(linux, ".github/actions/test/action.yml", `
runs: {using: composite, steps: [{name: Tool, shell: sh, run: npm i -fg yarn}, {name: Run, shell: sh, run: go test ./...}]}`,
		".github/actions/js/action.yml", "runs: {using: node20}", ciFile, `
on: pull_request
env: {TOKEN: "${{ secrets.TOKEN }}"}
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy: {matrix: {os: [ubuntu-latest, macos-15]}}
    steps:
      - {name: "Set up ${{ matrix.os }}", id: setup, run: "go install example.test/checker@latest"}
      - {name: Brew, if: "runner.os == 'macOS'", run: brew install jq}
      - {name: Check, run: checker ./...}
      - {name: Show, run: "echo ${{ steps.setup.outputs.v }}"}
      - {name: Tests, uses: ./.github/actions/test}
      - {name: Script, uses: ./.github/actions/js}
      - {name: Push only, if: "github.event_name == 'push'", run: make slow}
      - {name: Keep, run: mv coverage out}
      - {run: go vet ./...}
`))
	testrig.Equal(t, scriptsOf(c), "go test ./...; go vet ./...")
	testrig.Equal(t, c.Env, map[string]string{"TOKEN": ""})
	testrig.Equal(t, c.Skip, []string{"Set up ${{ matrix.os }}", "Check", "Tests / Tool", "Script", "Push only", "Keep", "Show", "Brew"})
	testrig.Contains(t, fmt.Sprint(c.LeftOut), "installs globally", "it needs checker", "is a node20 action", "only CI knows github.event_name",
		"only reports", "on macOS, `brew install jq`")
}

func TestAJobOfAReusableWorkflow(t *testing.T) {
	c := gateOf(t, repositoryOf(linux,
		ciFile, onPullRequest(`ci: {uses: ./.github/workflows/called.yml, strategy: {matrix: {v: [a, b]}}, with: {v: "${{ matrix.v }}"}}`),
		"called.yml", "on: {workflow_call: {inputs: {v: {type: string}}}}\njobs: {"+linuxJob("lint", "make lint")+", "+linuxJob("unit", "make test V=${{ inputs.v }}")+"}"))
	testrig.Equal(t, []string{c.Job, scriptsOf(c)}, []string{"ci/unit", "make test V=a"})
}

func TestWhereTheMainJobCannotRunTheToolchainIsTheGate(t *testing.T) {
	steps := func(list string) string { return "test: {steps: [" + list + "]}" }
	for main, why := range map[string]string{
		linuxJob("test", "cargo test", "services: {db: {image: postgres}}"):      "needs the services db",
		linuxJob("test", "cargo test", "container: rust"):                        "in the container rust",
		linuxJob("test", "sudo cargo test"):                                      "runs as root",
		linuxJob("test", "cargo test ${{ needs.a.outputs.b }}"):                  "only CI knows needs.a",
		linuxJob("test", "mkdir out && cargo test"):                              "needs a fresh checkout",
		linuxJob("test", "./x"):                                                  unknownTests,
		linuxJob("miri", "cargo miri test"):                                      "it runs `cargo miri test`",
		"test: {uses: org/shared/.github/workflows/rust.yml@v1}":                 "not in this repository",
		steps("{uses: actions-rs/cargo@v1, with: {command: test}}"):              "run by the action",
		steps("{uses: actions/download-artifact@v4}, {run: cargo test}"):         "another job has built",
		steps("{uses: actions/checkout@v4, with: {path: a}}, {run: cargo test}"): "a checkout in a",
		steps("{run: cargo install cargo-hack}, {run: cargo hack test}"):         "it needs hack",
		steps("{run: 'sudo x; echo F=1 >> $GITHUB_ENV'}, {run: cargo test $F}"):  "it needs $F",
		steps("{run: 'sudo x; ./configure'}, {run: make check}"):                 "need the build",
		steps(`{run: "source $VENV\npytest"}`):                                   "which an action sets",
	} {
		c := gateOf(t, repositoryOf(linux, "Cargo.toml", "", ciFile, onPullRequest(main, linuxJob("fuzz-test", "cargo test -p fuzz", "continue-on-error: true"))))
		testrig.Equal(t, scriptsOf(c), "cargo test --workspace")
		testrig.Contains(t, strings.Join(c.Unfit, ""), why)
	}
}

func TestWithNoToolchainAnyTestsAreBetterThanNone(t *testing.T) {
	for job, want := range map[string]string{
		linuxJob("test", "sudo make deps\nctest"):                              "ctest",
		"test: {steps: [{uses: a/gradle-action@v2, with: {arguments: test}}]}": "gradle test",
		linuxJob("test", "ctest", "container: gcc"):                            "ctest; the job is taken for want of a better gate: it runs in the container gcc",
		linuxJob("e2e", "ctest"):                                               "ctest; this may not be the main suite: it is named for e2e",
	} {
		c := gateOf(t, repositoryOf(linux, ciFile, onPullRequest(linuxJob("build", "make"), job)))
		testrig.Equal(t, []any{strings.Join(append([]string{scriptsOf(c)}, c.Notes...), "; "), c.HasTests}, []any{want, true})
	}
	c := gateOf(t, repositoryOf(linux, ciFile, onPullRequest(linuxJob("build", "make"))))
	testrig.Equal(t, []any{scriptsOf(c), c.HasTests}, []any{"make", false})
}

func TestEachToolchainsOwnTests(t *testing.T) {
	const bundle, composer = "bundle install", "composer install --no-interaction"
	for _, c := range []struct {
		files       []string
		test, setup string
	}{
		{[]string{"Gemfile", "", ".rspec", "", "Rakefile", ""}, "bundle exec rspec", bundle},
		{[]string{"Gemfile", "", "Rakefile", "Rake::TestTask.new"}, "bundle exec rake test", bundle},
		{[]string{"Gemfile", "", "bin/rails", "", "test/a.rb", ""}, "bin/rails test", bundle},
		{[]string{"Gemfile", "", "Cargo.toml", ""}, "cargo test --workspace", ""},
		{[]string{"pom.xml", ""}, "mvn -B test", ""},
		{[]string{"pom.xml", "", "mvnw", ""}, "./mvnw -B test", ""},
		{[]string{"pom.xml", "", "build.gradle.kts", "", "gradlew", ""}, "./gradlew test", ""},
		{[]string{"Shop.sln", ""}, "dotnet test", ""},
		{[]string{"My Shop.sln", "", "build.proj", ""}, "dotnet test 'My Shop.sln'", ""},
		{[]string{"src/Shop.sln", ""}, "dotnet test src/Shop.sln", ""},
		{[]string{"setup.py", ""}, "python3 -m pytest", ""},
		{[]string{"setup.cfg", "", "tox.ini", "[testenv]"}, "tox -e py", ""},
		{[]string{"manage.py", ""}, "python3 manage.py test", ""},
		{[]string{"pyproject.toml", "", "pdm.lock", ""}, "pdm run pytest", "pdm sync"},
		{[]string{"composer.json", `{"scripts": {"test": "phpunit"}}`}, "composer test", composer},
		{[]string{"composer.json", "{}", "phpunit.xml.dist", ""}, "vendor/bin/phpunit", composer},
		{[]string{"mix.exs", ""}, "mix test", "mix deps.get"},
		{[]string{"package.json", `{"scripts": {"test": "npm link && jest", "test:e2e": "jest", "test:unit": "jest"}}`}, "npm run test:unit", ""},
		{[]string{"CMakeLists.txt", "option(A_BUILD_TESTS x OFF)\nenable_testing()"}, "-DA_BUILD_TESTS=ON && cmake --build build/gate && ctest", ""},
		{[]string{"meson.build", ""}, "meson test -C", ""},
		{[]string{"configure.ac", "", "Makefile.am", ""}, "./configure && make check", ""},
		{[]string{"pyproject.toml", "", "Cargo.toml", "", ciFile, onPullRequest(linuxJob("test", "sudo pytest"))}, "python3 -m pytest", ""},
	} {
		got := gateOf(t, repositoryOf(linux, c.files...))
		testrig.Contains(t, cmp.Or(scriptsOf(got), fmt.Sprint(got.LeftOut)), c.test)
		testrig.Equal(t, []any{c.test, len(got.Steps), got.Setup, got.HasTests}, []any{c.test, 1, c.setup, true})
	}
}

func TestAnActionThatCannotBeReadIsNamedAsTheCause(t *testing.T) {
	c := gateOf(t, repositoryOf(linux, "ci.yml", "on: push\njobs: {test: {runs-on: ubuntu-latest, steps: [{uses: ./own}]}}", "own/action.yml", "runs:\n\tusing: composite"))
	testrig.Contains(t, fmt.Sprint(c.RunnersUp), "./own", "not valid YAML")
}
