package adopt_test

import (
	"maps"
	"testing"
	"testing/fstest"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	module = "github.com/slotkit/slotkit"
	tasks  = ".vscode/tasks.json"
)

// host is a repository, and a small toolkit with the real launcher and tasks to adopt in it.
type host struct {
	*testrig.Repo
	source fstest.MapFS
}

func newHost(t *testing.T, files ...string) host {
	t.Parallel()
	box := testrig.New(t)
	own := box.At(testrig.Source())
	return host{box.Init("my host", files...), fstest.MapFS{}}.release(
		"go.mod", own.Read("go.mod"), "magefile.go", own.Read("magefile.go"), tasks, own.Read(tasks), "slotkit.schema.json", "{}\n",
		"main.go", "package main // 1\n", "lib/lib.go", "package lib\n",
		"lib/a.txt", "1\n", "lib/b.txt", "1\n", "lib/c.txt", "1\n")
}

// release returns the host with another toolkit, in which files are changed or, given "", gone.
func (h host) release(files ...string) host {
	h.source = maps.Clone(h.source)
	for i := 0; i < len(files); i += 2 {
		h.source[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
		if files[i+1] == "" {
			delete(h.source, files[i])
		}
	}
	return h
}

func (h host) prepare(o adopt.Options) (*adopt.Plan, error) {
	ws, err := workspace.Open(h.T.Context(), h.Root)
	testrig.Must(h.T, err)
	o.Source = h.source
	return adopt.Prepare(h.T.Context(), ws, o)
}

// init returns each change but the manifest's as "action path: detail".
func (h host) init(o adopt.Options) (changes []string) {
	h.T.Helper()
	plan, err := h.prepare(o)
	testrig.Must(h.T, err)
	testrig.Must(h.T, plan.Apply())
	for _, change := range plan.Changes {
		line := string(change.Action) + " " + change.Path
		if change.Detail != "" {
			line += ": " + change.Detail
		}
		if change.Path != adopt.ManifestPath {
			changes = append(changes, line)
		}
	}
	return changes
}

// withSource adopts in the form of a tree of files, which later runs keep.
func (h host) withSource() host {
	h.T.Helper()
	h.init(adopt.Options{Form: adopt.Source})
	return h
}

func (h host) adopt() []string {
	h.T.Helper()
	return h.init(adopt.Options{})
}

func (h host) notes() []string {
	h.T.Helper()
	plan, err := h.prepare(adopt.Options{})
	testrig.Must(h.T, err)
	return plan.Notes
}

func (h host) refused(o adopt.Options, want string) {
	h.T.Helper()
	_, err := h.prepare(o)
	if err == nil {
		h.T.Fatalf("no refusal, want %q", want)
	}
	testrig.Contains(h.T, err.Error(), want)
}

// on gives the repository an origin whose default branch is known, so that nothing calls it.
func (h host) on(url string) {
	h.Git("remote", "add", "origin", url)
	h.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
}
