package workflow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestExpressions(t *testing.T) {
	var matrix value
	testrig.Must(t, parseYAML(`{go: 1.20, os: Linux, on: true, list: [a, 2], Target: {arch: arm}, day: 2026-01-02}`, &matrix))
	for expression, want := range map[string]string{
		`matrix.go`: "1.2", `matrix['OS']`: "Linux", `matrix.target.arch`: "arm", `matrix.list[1]`: "2", `matrix.unset`: "", `matrix.day`: "2026-01-02",
		`'it''s }}'`: "it's }}", `0xff`: "255", `-2.5e1`: "-25", `null`: "",
		`matrix.os == 'linux'`: "true", `matrix.on == 'true'`: "false", `matrix.on == true`: "true", `'1' == 1`: "true", `null == ''`: "true",
		`'x' != 0`: "true", `'10' > 9`: "true", `'10' > '9'`: "false", `2 <= 2 == true`: "true", `!''`: "true", `!'false'`: "false",
		`matrix.on && 'yes' || 'no'`: "yes", `true || false && false`: "true", `(true || false) && false`: "false",
		`false && secrets.X`: "false", `matrix.os || github.event.inputs.os`: "Linux",
		`contains('Hello', 'ELL')`: "true", `contains(matrix.list, 'A')`: "true", `contains(fromJSON('["ab"]'), 'a')`: "false",
		`startsWith(matrix.os, 'lin')`: "true", `endsWith(matrix.os, 'lin')`: "false", `format('{0}-{{1}}-{1}', 'a', 2)`: "a-{1}-2",
		`join(matrix.list)`: "a,2", `join(matrix.list, ' ')`: "a 2", `fromJSON('{"a": [true]}').a[0]`: "true", `success() && !failure()`: "true",
	} {
		got, err := expand("${{ "+expression+" }}", (&scope{matrix: matrix.fields}).at)
		if err != nil || got.text != want {
			t.Errorf("%s is %q (%v), want %q", expression, got.text, err, want)
		}
	}
}

func TestMatrices(t *testing.T) {
	type choice = map[string]string
	const included = `{fruit: [apple, pear], include: [{v: green}, {fruit: pear, v: pink}, {fruit: fig, v: blue}]}`
	here := map[string]string{"Linux": "ubuntu-latest", "macOS": "macos-14"}[RunnerOS()]
	for _, c := range []struct {
		matrix, reads string
		chosen        choice
		want          string
	}{
		{`{v: [1], go: [a, b]}`, "v", nil, "echo 1"},
		{`{v: [1, 2]}`, "v", nil, `step "Test": it depends on matrix.v: choose a combination under [gate.matrix], with a line like "v" = "1"`},
		{`{v: [1, 2]}`, "v", choice{"v": "2"}, "echo 2"},
		{`{v: [1, 2]}`, "v", choice{"v": "3"}, "no combination of the job has (it offers: 1, 2)"},
		{`{v: [1, 2], w: [a, b], exclude: [{v: 1, w: a}]}`, "v", choice{"w": "a"}, "echo 2"},
		{`{os: [windows-latest, ubuntu-latest, macos-14]}`, "os", nil, "echo " + here},
		{`{os: [windows-latest, ubuntu-latest, macos-14]}`, "os", choice{"os": "windows-latest"}, `step "Test": CI runs it on Windows`},
		{`{os: [windows-latest, docker]}`, "os", nil, "echo docker"},
		{included, "v", choice{"fruit": "apple"}, "echo green"},
		{included, "v", choice{"fruit": "pear"}, "echo pink"},
		{included, "v", choice{"fruit": "fig"}, "echo blue"},
		{`{include: [{v: 1, w: a}, {v: 2, w: b}]}`, "v", choice{"w": "a"}, "echo 1"},
		{`{t: [{n: a, v: 1}, {n: b, v: 2}]}`, "t.v", choice{"t.n": "b"}, "echo 2"},
		{`{v: "${{ fromJSON(needs.a.outputs.v) }}"}`, "v", nil, "CI computes matrix.v"},
		{`{v: "${{ fromJSON(needs.a.outputs.v) }}"}`, "v", choice{"v": "7"}, "echo 7"},
		{`"${{ fromJSON(needs.a.outputs.m) }}"`, "v", choice{"w": "7"}, `give "v" under [gate.matrix]`},
		{`"${{ fromJSON(needs.a.outputs.m) }}"`, "t.v", choice{"t.v": "7"}, "echo 7"},
		{`{a: &n [1,2,3,4,5,6,7,8,9], b: *n, c: *n, d: *n, e: *n, f: *n, g: *n}`, "a", nil, "limit of 256"},
	} {
		const source = `jobs: {b: {runs-on: "${{ matrix.os }}", strategy: {matrix: %s}, steps: [{name: Test, run: "echo ${{ matrix.%s }}"}]}}`
		job, err := Read(nil, fmt.Sprintf(source, c.matrix, c.reads), config.Gate{Matrix: c.chosen})
		if err != nil {
			testrig.Contains(t, err.Error(), c.want)
			continue
		}
		testrig.Equal(t, job.Steps[0].Script, c.want)
		// The step keeps enough of the matrix to come to the same script in its turn.
		again, err := expand(job.Steps[0].written[0], (&scope{matrix: job.Steps[0].matrix}).at)
		testrig.Must(t, err)
		testrig.Equal(t, again.text, c.want)
	}
}

func TestStepsThatAreRefusedByName(t *testing.T) {
	for fields, want := range map[string]string{
		`run: "echo ${{ github.sha }}"`:                              "only CI knows github.sha",
		`run: x, if: "github.event_name == 'push'"`:                  "`if`: cannot evaluate",
		`run: x, if: "env.A == 'a' && vars.B"`:                       "only CI knows vars.B",
		`run: x, if: "contains(github.event.labels.*.name, 'x')"`:    "no * filter",
		`run: x, if: "steps.cache.outputs.cache-matched-key"`:        `"actions/cache@v4" is not run`,
		`run: x, if: "steps.gone.outcome"`:                           "no earlier step has the id gone",
		`run: x, if: "${{ false }} && ${{ true }}"`:                  "always true",
		`run: x, if: "1 =="`:                                         "ends too soon",
		`run: x, if: 'runner.os == "Linux"'`:                         `unexpected "`,
		`run: x, env: {T: "${{ secrets.T }}"}`:                       "env T: cannot evaluate `secrets.T`",
		`run: x, env: "${{ fromJSON('{}') }}"`:                       "not a mapping",
		`run: "${{ env.FROM_AN_ACTION }}"`:                           "sets FROM_AN_ACTION",
		`run: "${{ hashFiles('go.sum') }}"`:                          "no function hashFiles",
		`run: "${{ toJSON(matrix) }}"`:                               "toJSON(matrix)",
		`run: "${{ fromJSON('[1]') }}"`:                              "not text",
		`run: "${{ format('{1}', 0) }}"`:                             "no argument for {1}",
		`run: "${{ runner.os"`:                                       "no closing }}",
		`run: "git diff $GITHUB_SHA"`:                                "reads $GITHUB_SHA",
		`run: "echo ${GITHUB_REF#refs/}"`:                            "reads $GITHUB_REF",
		`run: x, working-directory: "${{ inputs.dir }}"`:             "only CI knows inputs.dir",
		`run: x, shell: pwsh`:                                        `cannot run the shell "pwsh"`,
		`run: x, timeout-minutes: soon`:                              `timeout-minutes is "soon"`,
		`run: x, continue-on-error: "${{ env.A }}"`:                  "needs true or false",
		`run: x, working_directory: src`:                             `the key "working_directory"`,
		`if: true`:                                                   "neither run nor uses",
		`run: x, if: "` + strings.Repeat("(", maxExpression+1) + `"`: "longer than 21000",
	} {
		source := "env: {A: a}\njobs: {b: {steps: [{id: cache, uses: actions/cache@v4}, {run: make}, {name: Odd, " + fields + "}]}}"
		_, err := Read(nil, source, config.Gate{})
		testrig.Contains(t, fmt.Sprint(err), `step "Odd"`, want, "gate.skip")
		_, err = Read(nil, source, config.Gate{Skip: []string{"Odd"}})
		testrig.Must(t, err)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for source, want := range map[string]string{
		"":                                       "no jobs",
		"jobs: {a: {}, b: {}}":                   "set gate.job to one of a, b",
		"jobs: {a: {uses: ./other.yml}}":         `set gate.workflow to "other.yml"`,
		"jobs: {a: {uses: o/r/ci.yml@v1}}":       "not in this repository",
		"jobs: {a: {steps: [{uses: x}]}}":        "no run: step",
		"jobs:\n  a:\n    steps: make":           "line 3: a workflow cannot have here the str `make`",
		"jobs:\n\ta: {}":                         "line 2 starts with a tab",
		"name:\u00a0CI\njobs: {}":                "line 1 holds U+00A0",
		"```yaml\njobs: {}\n```":                 "line 1 is a Markdown fence",
		"jobs:\n  a: b: c":                       "not valid YAML: line 2",
		"jobs: {a: {steps: [{run: a, run: b}]}}": `"run" already defined`,
		"env: &e {A: *e}":                        "contains itself",
		bomb + "env: *a40":                       "excessive aliasing",
	} {
		_, err := Read(nil, source, config.Gate{})
		testrig.Contains(t, fmt.Sprint(err), want)
	}
	_, err := Read(nil, "jobs: {build: {}}", config.Gate{Job: "biuld"})
	testrig.Contains(t, fmt.Sprint(err), `did you mean "build"`)
}

func TestNamesAndScriptsThatNeedNoCI(t *testing.T) {
	job, err := Read(nil, `
jobs:
  b:
    container: golang
    steps:
      - run: make
      - run: make
      - run: |
          test -n "$GITHUB_ACTIONS" || echo "${GITHUB_SHA:-local}"
          # CI sets $GITHUB_REF
      - {name: Windows, if: runner.os == 'Windows', shell: pwsh, run: "${{ secrets.X }}"}
`, config.Gate{})
	testrig.Must(t, err)
	var got []string
	for _, step := range job.Steps {
		got = append(got, step.Name+step.NotRun)
	}
	testrig.Equal(t, got, []string{"make", "make (2)", `test -n "$GITHUB_ACTIONS" || echo "${GITHUB_SHA:-local}"`, "Windows" + ifFalse})
	testrig.Contains(t, job.Notes[0], "container")
}

func TestWindowsLineEndingsStayOutOfScripts(t *testing.T) {
	job, err := Read(nil, "jobs:\r\n  b:\r\n    steps:\r\n      - run: |\r\n          make \\\r\n            all\r\n", config.Gate{})
	testrig.Must(t, err)
	testrig.Equal(t, job.Steps[0].Script, "make \\\n  all\n")
}

func TestEveryRefusalIsToldAtOnce(t *testing.T) {
	_, err := Read(nil, `
jobs:
  b:
    steps:
      - {name: A, id: a, run: 'echo "V=${{ github.sha }}" >> $GITHUB_ENV'}
      - {name: Fine, run: "echo ${{ env.V }} ${{ steps.a.outcome }}"}
      - {name: B, run: "${{ secrets.X }}"}
      - {name: C, run: "${{ secrets.X }}"}
`, config.Gate{})
	testrig.Contains(t, fmt.Sprint(err), `step "A": cannot evaluate`, `step "B", "C": cannot evaluate`)
	testrig.Lacks(t, err.Error(), "Fine")
}

func TestJobForAnotherSystemSaysSo(t *testing.T) {
	job, err := Read(nil, "jobs: {b: {runs-on: {labels: [self-hosted, Windows]}, steps: [{run: make, shell: bash}]}}", config.Gate{})
	testrig.Must(t, err)
	testrig.Contains(t, strings.Join(job.Notes, ""), "CI runs this job on Windows")
}

func FuzzRead(f *testing.F) {
	f.Add("${{ format('{0}', matrix.a[0].b) && !(1 < 0x2) }}", "{a: [[{b: 1}]], include: [{c: 2}], exclude: [{a: 3}]}")
	f.Add("${{ '", "{include: [1, null], a: []}")
	f.Fuzz(func(t *testing.T, script, matrix string) {
		job, err := Read(nil, fmt.Sprintf("jobs: {b: {strategy: {matrix: %s}, steps: [{run: %q, if: %[2]q}]}}", matrix, script), config.Gate{})
		if err == nil && len(job.Steps) == 0 {
			t.Fatal("a job was read with no step")
		}
	})
}
