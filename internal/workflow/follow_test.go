package workflow

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func filesOf(all map[string]string) Files {
	return func(path string) (string, error) {
		if source, found := all[path]; found {
			return source, nil
		}
		return "", fs.ErrNotExist
	}
}

func composite(steps string) string { return "runs: {using: composite, steps: [" + steps + "]}\n" }

// listing has a line for each step, and then the notes; or else the error.
func listing(job Job, err error) string {
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, step := range job.Steps {
		if step.NotRun != "" {
			step.Script = "not run (" + step.NotRun + ")"
		}
		lines = append(lines, step.Name+": "+step.Script)
	}
	return strings.Join(append(lines, job.Notes...), "\n")
}

func TestActionsThatAreFollowed(t *testing.T) {
	actions := map[string]string{
		"test/action.yml": `inputs: {Flags: {default: -v}, token: {default: "${{ github.token }}"}, unset: }` + "\n" +
			composite(`{name: Run, run: "go test ${{ inputs.flags }}${{ inputs.unset }}"}`),
		"outer/action.yaml": composite(`{name: Inner, uses: ./test, with: {flags: "${{ inputs.pass }}"}}`),
		"secret/action.yml": composite(`{name: Log in, id: a, run: "x ${{ secrets.T }}"}, {name: Use, run: "${{ steps.a.outputs.b }}"}, {name: Go, run: go}`),
		"loop/action.yml":   composite(`{name: Again, uses: ./loop/}, {name: Go, run: go}`),
		"global/action.yml": composite(`{name: Tool, run: "${{ inputs.tool }} install -g x"}`),
		"node/action.yml":   "runs: {using: node20, main: index.js}",
		"broken/action.yml": "runs:\n\tusing: composite",
		"action.yml":        composite(`{name: Go, run: go}`),
	}
	for i := range maxDepth + 1 {
		actions[fmt.Sprintf("deep%d/action.yml", i)] = composite(fmt.Sprintf("{name: D, uses: ./deep%d}", i+1))
		actions[fmt.Sprintf("wide%d/action.yml", i)] = composite(strings.Repeat(fmt.Sprintf("{name: W, uses: ./wide%d},", i+1), 9))
	}
	named := func(name, run string) []config.Step { return []config.Step{{Name: name, Run: run}} }
	for _, c := range []struct {
		step     string
		settings config.Gate
		want     string
	}{
		{`uses: ./test`, config.Gate{}, "A / Run: go test -v"},
		{`uses: ./`, config.Gate{}, "A / Go: go"},
		{`uses: ./test, with: {FLAGS: -race, token: "${{ secrets.T }}"}`, config.Gate{}, "A / Run: go test -race"},
		{`uses: ./outer, with: {pass: "${{ matrix.v }}"}`, config.Gate{Matrix: map[string]string{"v": "2"}}, "A / Inner / Run: go test 2"},
		{`uses: ./outer, with: {pass: "${{ matrix.v }}"}`, config.Gate{}, `"A / Inner / Run" is not run: it depends on matrix.v`},
		{`uses: ./test, with: {token: "${{ matrix.v }}"}`, config.Gate{}, "A / Run: go test -v"},
		{`uses: ./test, if: runner.os == 'Windows'`, config.Gate{}, "A / Run: not run (" + ifFalse},
		{`uses: ./test, if: github.ref == 'main'`, config.Gate{}, "its action's `if`: cannot evaluate"},
		{`uses: ./secret, id: s, if: steps.s.outputs.x`, config.Gate{}, "no earlier step has the id s"},
		{`uses: ./secret`, config.Gate{}, "A / Log in: not run (it cannot run here)\nA / Use: not run (it cannot run here)\nA / Go: go"},
		{`uses: ./secret`, config.Gate{Skip: []string{"A"}}, "A: not run (gate.skip)\nmake"},
		{`uses: ./secret`, config.Gate{Steps: named("A", "mine")}, "A: mine\nmake"},
		{`uses: ./test`, config.Gate{Skip: []string{"A / Run"}, Steps: named("A / Run", "mine")}, "A / Run: mine"},
		{`uses: ./global, with: {tool: npm}`, config.Gate{}, "A / Tool: not run (`npm install -g x`"},
		{`uses: ./global, with: {tool: npm}`, config.Gate{Steps: named("A", "")}, "A / Tool: not run"},
		{`uses: ./global, with: {tool: npm}`, config.Gate{Steps: named("A / Tool", "")}, "A / Tool: npm install -g x"},
		{`uses: ./loop`, config.Gate{}, "./loop/ uses itself"},
		{`uses: ./deep0`, config.Gate{}, "more than 10 actions deep"},
		{`uses: ./wide0`, config.Gate{}, "more than 1000 steps"},
		{`uses: ./node`, config.Gate{}, "./node is a node20 action"},
		{`uses: ./broken`, config.Gate{}, "line 2 starts with a tab"},
		{`uses: ./gone`, config.Gate{}, "A: not run (uses ./gone)"},
		{`run: ""`, config.Gate{}, "A: not run (its script is empty)"},
		{`run: `, config.Gate{}, "A: not run (its script is empty)"},
	} {
		source := "jobs: {b: {strategy: {matrix: {v: [1, 2]}}, steps: [{name: A, " + c.step + "}, {run: make}]}}"
		job, err := Read(filesOf(actions), source, c.settings)
		testrig.Must(t, err)
		testrig.Contains(t, listing(job, nil), c.want)
	}
}

func TestReusableWorkflows(t *testing.T) {
	type choice = map[string]string
	files := filesOf(map[string]string{
		"one.yml": `
on: {workflow_call: {inputs: {v: {type: string, default: d}, race: {type: boolean}, n: {type: number}}}}
env: {B: called}
jobs: {unit: {steps: [{name: T, run: "test ${{ inputs.v }} ${{ inputs.race && '-race' || '' }}${{ inputs.n }}"}]}}`,
		"two.yml": `
on: {workflow_call: {inputs: {v: {type: string}, list: {type: string, default: '["x", "y"]'}}}}
jobs:
  lint: {steps: [{run: "${{ env.A }}"}]}
  unit:
    strategy: {matrix: {v: "${{ fromJSON(inputs.list) }}"}}
    steps: [{name: T, run: "test ${{ inputs.v }} ${{ matrix.v }}"}]
  more: {uses: ./one.yml, with: {v: "via ${{ inputs.v }}"}}`,
		"loop.yml": "jobs: {again: {uses: ./loop.yml}}",
	})
	const byMatrix = `with: {v: "${{ matrix.v }}"}`
	for _, c := range []struct {
		call, job string
		chosen    choice
		want      string
	}{
		{`./one.yml`, "", nil, "T: test d 0"},
		{`./one.yml, with: {race: true, n: 3}`, "ci/unit", nil, "T: test d -race3"},
		{`./one.yml, with: {race: "${{ matrix.v == 1 }}"}`, "ci", choice{"v": "2"}, "T: test d 0"},
		{`./one.yml, ` + byMatrix, "ci", choice{"v": "2"}, "T: test 2 0"},
		{`./one.yml, ` + byMatrix, "ci", nil, `it depends on inputs.v: choose a combination under [gate.matrix], with a line like "v" = "1"`},
		{`./one.yml, with: {v: "${{ needs.a.outputs.v }}"}`, "ci", nil, "only CI knows needs.a.outputs.v"},
		{`./two.yml`, "ci", nil, "set gate.job to one of ci/lint, ci/more, ci/unit"},
		{`./two.yml`, "ci/lint", nil, "no `env` or script of the job sets A"},
		{`./two.yml, ` + byMatrix, "ci/unit", choice{"v": "y", "ci/v": "2"}, "T: test 2 y"},
		{`./two.yml, ` + byMatrix, "ci/unit", choice{"v": "y"}, `a line like "ci/v" = "1"`},
		{`./two.yml, ` + byMatrix, "ci/more", choice{"v": "2"}, "T: test via 2 0"},
		{`./one.yml`, "ci/unit/x", nil, `set gate.job to "ci/unit"`},
		{`./loop.yml`, "", nil, "loop.yml calls itself"},
		{`./gone.yml`, "", nil, "the repository has no such file"},
	} {
		source := "env: {A: caller}\njobs: {ci: {strategy: {matrix: {v: [1, 2]}}, uses: " + c.call + "}}"
		testrig.Contains(t, listing(Read(files, source, config.Gate{Job: c.job, Matrix: c.chosen})), c.want)
	}
}

func TestOutliningEndsWhereCallsFanOutToNothing(t *testing.T) {
	files := map[string]string{"8.yml": "jobs: {}"}
	for depth := range 8 {
		source := "jobs:\n"
		for id := range 20 {
			source += fmt.Sprintf("  j%d: {uses: ./%d.yml}\n", id, depth+1)
		}
		files[fmt.Sprintf("%d.yml", depth)] = source
	}
	all, err := Outlines(filesOf(files), files["0.yml"])
	testrig.Must(t, err)
	testrig.Equal(t, []any{len(all), all[0].Problem}, []any{maxOutlines, "it calls a workflow that has no jobs"})
}

func TestInputsAreEmptyOnAPush(t *testing.T) {
	const source = `{on: [push, workflow_dispatch], jobs: {b: {steps: [{name: T, run: "test ${{ inputs.only || 'all' }}"}]}}}`
	testrig.Equal(t, listing(Read(nil, source, config.Gate{})), "T: test all")
}

func TestMayHold(t *testing.T) {
	known := map[string]string{"github.event_name": "pull_request", "inputs.": ""}
	for condition, want := range map[string]bool{
		"":                         true,
		"github.repository == 'a'": true,
		"${{ github.repository == 'a' && github.event_name == 'schedule' }}": false,
		"!(vars.A || github.event_name == 'pull_request')":                   false,
		"inputs.slow || needs.a.result == 'success'":                         true,
		"inputs.slow": false,
	} {
		testrig.Equal(t, []any{condition, MayHold(condition, known)}, []any{condition, want})
	}
}
