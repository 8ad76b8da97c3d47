package proof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/spec"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// runner runs each script in tests/, and names both those that pass and those that fail.
const runner = `status=0
for file in tests/*.sh; do
	for name in $(sed -n 's/^function \([a-z_]*\).*/\1/p' "$file"); do
		if bash -c ". $file; $name"; then echo "ok - $name"; else echo "not ok - $name"; status=1; fi
	done
done
exit $status
`

var testStep = step("test", "sh run.sh")

// step writes a [[gate.step]].
func step(name, run string, more ...string) string {
	return fmt.Sprintf("[[gate.step]]\nname = %q\nrun = %q\n%s\n", name, run, strings.Join(more, "\n"))
}

// shellTest writes a test for runner that cites a rule.
func shellTest(id, name, body string) string {
	return fmt.Sprintf("# %s\nfunction %s {\n\t%s\n}\n", id, name, body)
}

var (
	realTest  = shellTest("R1.1", "test_price", "grep -q 6 price")
	emptyTest = shellTest("R1.1", "test_nothing", "true")
)

// project is a repository whose card 1 raises a price from 5 to 6.
type project struct {
	*testrig.Repo
	ws       *workspace.Workspace
	base     string
	scratch  worktree.Tree
	prover   *Prover
	resets   int // one for each run of the gate
	progress strings.Builder
}

func newProject(t *testing.T, config string, files ...string) *project {
	t.Helper()
	files = append([]string{"slotkit.toml", config, "run.sh", runner, "price", "5", "tests/old.sh", "function test_old {\n\ttrue\n}\n"}, files...)
	p := &project{Repo: testrig.New(t).Init("shop", files...)}
	p.base = p.Git("rev-parse", "HEAD")
	var err error
	p.ws, err = workspace.Open(t.Context(), p.Root)
	testrig.Must(t, err)
	p.scratch = worktree.At(p.ws, "proof")
	reset := func(ctx context.Context, commit string, log io.Writer) error {
		p.resets++
		return p.scratch.Reset(ctx, commit, log)
	}
	p.prover = New(p.ws, Scratch{Dir: p.scratch.Dir, Reset: reset}, &p.progress)
	return p
}

// specify writes card 1's spec, with rules numbered from R1.1.
func (p *project) specify(rules ...string) {
	content := "# Raise the price\n\n## Rules\n\n"
	for i, rule := range rules {
		content += fmt.Sprintf("- R1.%d: %s\n", i+1, rule)
	}
	p.Write("docs/changes/1-price.md", content+"\n## Paths\n\n- price\n")
}

// change commits the new price, with other files.
func (p *project) change(files ...string) {
	p.T.Helper()
	p.Commit("Raise the price", append([]string{"price", "6"}, files...)...)
}

func (p *project) request() Request {
	p.T.Helper()
	request := Request{Repo: p.ws.Repo, Base: p.base, Head: p.Git("rev-parse", "HEAD"), Tests: p.ws.Config.Plan.Tests}
	found, err := spec.Find(p.T.Context(), request.Repo, request.Head, 1)
	if errors.Is(err, spec.ErrNone) {
		return request
	}
	testrig.Must(p.T, err)
	cited, err := spec.Cite(p.T.Context(), request.Repo, request.Head, found, request.Tests)
	testrig.Must(p.T, err)
	request.Citations = &cited
	return request
}

func (p *project) prove() Result {
	p.T.Helper()
	result, err := p.prover.Prove(p.T.Context(), p.request())
	testrig.Must(p.T, err)
	return result
}

func (p *project) recorded() Result {
	p.T.Helper()
	result, err := New(p.ws, Scratch{}, nil).Recorded(p.T.Context(), p.request())
	testrig.Must(p.T, err)
	return result
}

// expectRules checks that a result does not refuse, and what it says of each rule.
func expectRules(t *testing.T, result Result, want ...string) {
	t.Helper()
	testrig.Must(t, result.Err())
	for i, text := range want {
		testrig.Equal(t, result.Rule(fmt.Sprintf("R1.%d", i+1)), text)
	}
}

func expectRefusal(t *testing.T, result Result, parts ...string) {
	t.Helper()
	if result.Err() == nil {
		t.Fatalf("nothing was refused: %s", result)
	}
	testrig.Contains(t, result.Err().Error(), parts...)
}
