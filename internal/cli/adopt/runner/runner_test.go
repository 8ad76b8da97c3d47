package runner

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slotkit/slotkit/internal/testrig"
)

func folder(files ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		all["ci/"+files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return all
}

func TestTheRunnerOfAJob(t *testing.T) {
	const reusable = "on: {workflow_call: {inputs: {os: {default: small}}}}\njobs: {a: {runs-on: '${{ inputs.os }}'}}"
	for job, want := range map[string]string{
		"runs-on: docker":                            " docker",
		"runs-on:\n- self-hosted\n- linux":           " [self-hosted, linux]",
		"runs-on: {group: big, labels: [x64]}":       "\n  group: big\n  labels: [x64]",
		"runs-on: '22.04'":                           ` "22.04"`,
		"runs-on: macos-14":                          " macos-14",
		"runs-on: >\n  ${{ vars.RUNNER ||\n  'x' }}": " ${{ vars.RUNNER || 'x' }}",
		"runs-on: [self-hosted, Windows]":            "",
		"runs-on: ${{ needs.plan.outputs.runner }}":  "",
		"runs-on: ${{ matrix.os }}":                  "",
		"runs-on: ${{ matrix.os || 'small' }}":       " small",
		"uses: acme/shared/ci.yml@v1":                "",
		"uses: ./ci/reusable.yml":                    " small",
		"uses: ./ci/main.yml":                        "",

		"runs-on: ${{ matrix.os }}\nstrategy: {matrix: {go: [1, 2], os: [windows-2022, macos-14, ubuntu-24.04]}}":  " ubuntu-24.04",
		"runs-on: ${{ matrix.os }}-latest\nstrategy: {matrix: {os: [windows], include: [{os: ubuntu}]}}":           " ubuntu-latest",
		"runs-on: ${{ matrix.on.host }}\nstrategy: {matrix: {on: [{host: [own, arm]}]}}":                           " [own, arm]",
		"runs-on: [own, '${{ matrix.cpu }}']\nstrategy: {matrix: {cpu: [arm]}}":                                    " [own, arm]",
		"runs-on: ${{ fromJSON(matrix.on) }}\nstrategy: {matrix: {on: ['[\"own\"]']}}":                             " [own]",
		"runs-on: ${{ matrix.os }}\nstrategy: {matrix: '${{ fromJSON(needs.a.outputs.b) }}'}":                      "",
		"runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: ['${{ needs.a.outputs.b }}', '${{ matrix.os }}']}}":    "",
		"uses: ./ci/reusable.yml\nwith: {os: '${{ matrix.os }}'}\nstrategy: {matrix: {os: [windows-2022, large]}}": " large",
	} {
		main := "\uFEFFon: [push]\r\njobs:\r\n  test:\r\n    " + strings.ReplaceAll(job, "\n", "\r\n    ")
		got := Find(folder("main.yml", main, "reusable.yml", reusable), "ci", "", "")
		if !got.Exists || strings.TrimPrefix(got.RunsOn, "runs-on:") != want {
			t.Errorf("%s: got %+v, want %q", job, got, want)
		}
	}
}

func TestWhatCountsAsCI(t *testing.T) {
	for on, want := range map[string]bool{
		"pull_request":                         true,
		"{push: }":                             true,
		"{push: {branches: [a], tags: ['*']}}": true,
		"{push: {tags: ['*']}}":                false,
		"[workflow_dispatch, {odd: 1}]":        false,
		"{schedule: [{cron: '1 1 * * *'}]}":    false,
		"[":                                    false,
	} {
		got := Find(folder("a.yaml", "on: "+on+"\njobs: {a: {runs-on: small}}"), "ci", "", "")
		if got.Exists != want || (got.RunsOn != "") != want {
			t.Errorf("on: %s: got %+v", on, got)
		}
	}
	testrig.Equal(t, Find(folder("slotkit-release-note.yml", "on: pull_request\njobs: {a: {runs-on: small}}"), "ci", "", ""), CI{})
}

func TestTheGatesRunnerComesBeforeTheCommonest(t *testing.T) {
	files := folder("a.yml", "on: push\njobs: {a: {runs-on: rare}, b: {runs-on: common}, c: {runs-on: common}, test: {runs-on: own}}")
	testrig.Equal(t, Find(files, "ci", "", "").RunsOn, "runs-on: common")
	testrig.Equal(t, Find(files, "ci", "./ci/a.yml", "test").RunsOn, "runs-on: own")

	files = folder("a.yml", "on: push\njobs: {b: {runs-on: common}, c: {runs-on: common}, test: {uses: ./ci/called.yml}}",
		"called.yml", "on: workflow_call\njobs: {unit: {runs-on: own}}")
	testrig.Equal(t, Find(files, "ci", "ci/a.yml", "test/unit").RunsOn, "runs-on: own")
}
