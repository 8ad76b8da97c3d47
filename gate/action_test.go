package gate_test

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

const usesAction = "jobs: {build: {steps: [{run: 'true'}, {name: Test, uses: ./act}]}}"

func action(script string) string {
	return "runs: {using: composite, steps: [{name: Run, shell: sh, run: '" + script + "'}]}"
}

func TestCompositeActionsRunAsInCI(t *testing.T) {
	t.Parallel()
	r := withJob(t, `
defaults: {run: {working-directory: web}}
jobs:
  build:
    env: {A: job, GO: go}
    steps:
      - {id: own, run: 'echo v=job >> "$GITHUB_OUTPUT"'}
      - id: first
        uses: ./outer
        if: env.GO == 'go'
        env: {A: caller}
        with: {word: "${{ steps.own.outputs.v }}-${{ env.GO }}"}
      - {id: never, uses: ./outer, if: "env.GO == 'go'"}
      - {id: try, uses: ./fails, continue-on-error: true}
      - run: >
          echo "${{ steps.first.outputs.got }} ${{ steps.own.outputs.v }} $A [${{ steps.never.outputs.got }}]
          ${{ steps.never.outcome }} ${{ steps.first.outcome }} ${{ steps.try.outcome }} ${{ steps.try.conclusion }}" >> "$OUT"
`)
	r.Commit("Add actions", "outer/action.yml", `
outputs: {got: {value: "${{ steps.own.outputs.v }}"}}
runs:
  using: composite
  steps:
    - {shell: bash, run: 'echo GO=stop >> "$GITHUB_ENV"'}
    - {id: own, uses: ./outer/inner, with: {word: "${{ inputs.word }}"}}
`, "outer/inner/action.yml", `
inputs: {word: , end: {default: "!"}}
outputs: {v: {value: "${{ steps.own.outputs.v }}"}}
runs:
  using: composite
  steps:
    - id: own
      shell: bash
      run: |
        test "$PWD/outer/inner" = "$GITHUB_ACTION_PATH" -a "$GITHUB_ACTION_PATH" = "${{ github.action_path }}"
        echo "v=${{ inputs.word }}-$A${{ inputs.end }}" >> "$GITHUB_OUTPUT"
`, "fails/action.yml", `
runs:
  using: composite
  steps: [{run: exit 1, shell: sh, continue-on-error: true}, {run: exit 2, shell: sh}, {run: exit 3, shell: sh}]
`)
	expect(r, "passed passed passed skipped skipped tolerated tolerated skipped passed")
	testrig.Equal(t, r.Read("../out"), "job-go-caller! job job [] skipped success failure success\n")
}

func TestAnActionComesFromTheWorkflowsTreeAndIsPartOfTheReceipt(t *testing.T) {
	t.Parallel()
	r := withJob(t, usesAction, "[[gate.step]]\nname = 'Test'\npaths = ['src']")
	r.Commit("Add the action", "act/action.yml", action("exit 0"))
	expect(r, "passed passed")
	testrig.Equal(t, hasReceipt(r), true)
	r.Write("web/code", "2")
	expect(r, "passed cached")

	r.Write("act/action.yml", action("exit 1"))
	expect(r, "passed failed")
	_, committed, err := define(r, "HEAD")
	testrig.Must(t, err)
	testrig.Equal(t, committed.Commands(), []string{"true", "exit 0"})
}

func TestAnActionThatNoCommitHoldsIsNotFollowed(t *testing.T) {
	t.Parallel()
	r := withJob(t, usesAction)
	r.Commit("Ignore it", ".gitignore", "act\n")
	r.Write("act/action.yml", action("exit 1"))
	testrig.Contains(t, expect(r, "passed skipped").Warnings[0], "./act has no action.yml")
	testrig.Equal(t, hasReceipt(r), true)
}

func TestSkipTakesANameAsItIsWritten(t *testing.T) {
	t.Parallel()
	r := withJob(t, `jobs: {b: {steps: [{run: 'true'}, {name: "On ${{ runner.os }}", run: exit 1}]}}`, `skip = ["On ${{ runner.os }}"]`)
	expect(r, "passed skipped")
}

func TestAJobWithNoActionHasTheKeyOfItsStoredReceipts(t *testing.T) {
	t.Parallel()
	r := project(t, "[gate]\nworkflow = 'ci.yml'\nskip = ['lint']\nmatrix = {v = '1'}", "ci.yml",
		`{on: push, jobs: {b: {strategy: {matrix: {v: [1, 2]}}, env: {A: a}, steps: [{uses: a/b@v1}, {run: lint}, {if: false, run: x}, {id: t, run: "test ${{ matrix.v }}"}]}}}`)
	_, def, err := define(r, "")
	testrig.Must(t, err)
	testrig.Equal(t, def.Key("tree"), "295e0c7ae7f6e93d9995ab79d03024f75e7a0216ea4916a998ce380007913d5a")
}

func TestAnActionsHarmfulScriptIsNotRunUnasked(t *testing.T) {
	t.Parallel()
	r := withJob(t, usesAction)
	r.Commit("Add the action", "act/action.yml", action("sh ${{ github.action_path }}/prepare.sh"), "act/prepare.sh", "git config --global a.b c\n")
	testrig.Contains(t, expect(r, "passed skipped").Warnings[0], `"Test / Run" is not run`, "git config --global")
	testrig.Equal(t, hasReceipt(r), true)
}
