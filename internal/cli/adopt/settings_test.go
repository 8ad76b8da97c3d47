package adopt_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheFirstConfigHasRulesAndShowsPatienceAndTheSandbox(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n")
	h.adopt()
	uncommented := strings.NewReplacer("# patience", "patience", "# sandbox", "sandbox").Replace(h.Read(config.File))
	written, err := config.Parse(config.File, []byte(uncommented))
	testrig.Must(t, err)
	testrig.Contains(t, uncommented, "\npatience = ")
	testrig.Equal(t, written.Agent.Patience, config.Default().Agent.Patience)
	testrig.Equal(t, written.Agent.Sandbox, true)
	testrig.Equal(t, slices.Contains(written.Agent.Allow, "Bash(go test *)"), true)
}

func TestALaterInitAddsNoRuleToAnUneditedConfig(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n")
	h.adopt()
	before := h.Read(config.File)
	h.Write("Makefile", "test:\n")
	testrig.Equal(t, h.adopt(), nil)
	testrig.Equal(t, h.Read(config.File), before)
}

func TestOnlyAFirstInitTurnsTheProofOn(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n")
	proves := func() bool {
		t.Helper()
		written, err := config.Load(h.Root)
		testrig.Must(t, err)
		return written.Plan.Prove
	}
	h.adopt()
	testrig.Equal(t, proves(), true)

	// The unedited config of a release that had no proof.
	rewriteAsInit(h, strings.Replace(h.Read(config.File), "prove = true", "", 1))
	h.adopt()
	testrig.Equal(t, proves(), false)
}

const matrixJob = `
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    strategy: {matrix: {t: [{v: a}, {v: b}]}}
    env: {TOKEN: "${{ secrets.TOKEN }}"}
    steps:
      - run: "git config --global user.name \"a\nb\""
      - run: make test V=${{ matrix.t.v }}
  mac: {runs-on: macos-15, steps: [{run: make test}]}
`

// rewriteAsInit changes the config, and records the result as what init wrote.
func rewriteAsInit(h host, content string) {
	digest := func(content string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(content))) }
	h.Write(adopt.ManifestPath, strings.Replace(h.Read(adopt.ManifestPath), digest(h.Read(config.File)), digest(content), 1), config.File, content)
}

func TestATeammatesInitKeepsTheChoiceAndAnUpgradeCorrectsTheGate(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n", ".github/workflows/ci.yml", matrixJob)
	gateAfter := func(content string) config.Config {
		t.Helper()
		rewriteAsInit(h, content)
		h.adopt()
		written, err := config.Load(h.Root)
		testrig.Must(t, err)
		return written
	}
	h.adopt()
	first := gateAfter("# Init chose it for Linux.\n[gate]\nworkflow = '.github/workflows/ci.yml'\njob = 'mac'\n")
	testrig.Equal(t, []any{first.Gate.Job, first.Gate.Matrix, first.Gate.Env, len(first.Gate.Skip), len(first.Agent.Allow)},
		[]any{"test", map[string]string{"t.v": "a"}, map[string]string{"TOKEN": ""}, 1, 0})

	current := h.Read(config.File)
	testrig.Equal(t, gateAfter(strings.Replace(current, `"t.v" = "a"`, `"t.v" = "b"`, 1)).Gate.Matrix["t.v"], "b")
	testrig.Equal(t, gateAfter(strings.Replace(current, "for Linux", "for macOS", 1)).Gate.Job, "mac")
}
