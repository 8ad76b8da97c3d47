package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// step writes a [[gate.step]].
func step(name, run string, more ...string) string {
	return fmt.Sprintf("[[gate.step]]\nname = %q\nrun = %q\n%s\n", name, run, strings.Join(more, "\n"))
}

func project(t *testing.T, config string, files ...string) *testrig.Repo {
	t.Helper()
	return testrig.New(t).Init("app", append([]string{"slotkit.toml", config}, files...)...)
}

func define(r *testrig.Repo, rev string) (*workspace.Workspace, gate.Definition, error) {
	r.T.Helper()
	ws, err := workspace.Open(r.T.Context(), r.Root)
	testrig.Must(r.T, err)
	def, err := gate.Define(r.T.Context(), ws, rev)
	return ws, def, err
}

// runWith runs the gate in this process, as landing does.
func runWith(r *testrig.Repo, o gate.Options) gate.Result {
	r.T.Helper()
	ws, def, err := define(r, "")
	testrig.Must(r.T, err)
	o.Repo = ws.Repo
	o.State = ws.State
	o.Definition = def
	result, err := gate.Run(r.T.Context(), o)
	testrig.Must(r.T, err)
	return result
}

func outcomes(result gate.Result) string {
	var all []string
	for _, step := range result.Steps {
		all = append(all, string(step.Outcome))
	}
	return strings.Join(all, " ")
}

// expect runs the gate and checks the outcome of each step.
func expect(r *testrig.Repo, want string) gate.Result {
	r.T.Helper()
	result := runWith(r, gate.Options{})
	if got := outcomes(result); got != want {
		r.T.Fatalf("the steps were %q, want %q\n%s", got, want, result.Failure())
	}
	return result
}

// hasReceipt asks as `mage pr` does.
func hasReceipt(r *testrig.Repo) bool {
	r.T.Helper()
	ws, def, err := define(r, "HEAD")
	testrig.Must(r.T, err)
	result, found, err := gate.Receipt(r.T.Context(), ws.Repo, ws.State, def, "HEAD^{tree}")
	testrig.Must(r.T, err)
	testrig.Equal(r.T, result.Passed, found)
	return found
}

func remove(r *testrig.Repo, path string) {
	r.T.Helper()
	testrig.Must(r.T, os.RemoveAll(r.Root+"/"+path))
}
