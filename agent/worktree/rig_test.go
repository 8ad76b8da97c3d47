package worktree_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// clone is a main checkout whose git has no identity when this package runs it.
type clone struct {
	*testrig.Repo
	t  *testing.T
	ws *workspace.Workspace
}

func newClone(t *testing.T, files ...string) *clone {
	t.Parallel()
	return newSerialClone(t, files...)
}

// newSerialClone is for a test that sets the environment.
func newSerialClone(t *testing.T, files ...string) *clone {
	c := &clone{t: t, Repo: testrig.New(t).Init("repo", append([]string{".gitignore", "/cache\n.env\n", "a.txt", "a\n"}, files...)...)}
	c.reopen()
	return c
}

func (c *clone) reopen() {
	var err error
	c.ws, err = workspace.Open(c.t.Context(), c.Root)
	testrig.Must(c.t, err)
}

func (c *clone) base() string { return c.Git("rev-parse", "main") }

// refs lists the refs under refs/slotkit-local/PREFIX.
func (c *clone) refs(prefix string) []string {
	return strings.Fields(c.Git("for-each-ref", "--format=%(refname)", "refs/slotkit-local/"+prefix))
}

// inHistory reports whether any ref leads to a commit that added the text.
func (c *clone) inHistory(text string) bool {
	return c.Git("log", "--single-worktree", "--all", "-m", "--format=%H", "-s", "-S"+text) != ""
}

// aside returns the content of the one file of that name that was moved to kept/.
func (c *clone) aside(owner, file string) string {
	c.t.Helper()
	found, _ := filepath.Glob(filepath.Join(worktree.Folder(c.ws), "kept", owner, "*", file))
	if len(found) != 1 {
		c.t.Fatalf("kept/%s holds %s %d times, want once", owner, file, len(found))
	}
	content, _ := os.ReadFile(found[0])
	return string(content)
}

type slot struct {
	*testrig.Repo
	tree worktree.Tree
	c    *clone
}

func (c *clone) slot(n int) *slot {
	tree := worktree.At(c.ws, strconv.Itoa(n))
	return &slot{c.At(tree.Dir), tree, c}
}

// working returns a slot that is on card 7.
func (c *clone) working(n int) *slot {
	c.t.Helper()
	s := c.slot(n)
	s.reset()
	s.take("")
	return s
}

const branch = "card/7-title"

// reset returns what was logged, and checks that the worktree is then a clean checkout of the base.
func (s *slot) reset() string {
	s.T.Helper()
	var log strings.Builder
	base := s.c.base()
	testrig.Must(s.T, s.tree.Reset(s.T.Context(), base, &log))
	testrig.Equal(s.T, s.Git("status", "--porcelain=v2", "--branch", "--ignore-submodules=none"), "# branch.oid "+base+"\n# branch.head (detached)")
	return log.String()
}

// take switches to card 7 and returns the notes.
func (s *slot) take(pushed string) string {
	s.T.Helper()
	notes, err := s.tryTake(pushed)
	testrig.Must(s.T, err)
	testrig.Equal(s.T, s.Git("branch", "--show-current"), branch)
	return notes
}

func (s *slot) tryTake(pushed string) (string, error) {
	notes, err := s.tree.Switch(s.T.Context(), 7, branch, s.c.base(), pushed, func(commit string) bool {
		held, _ := s.c.ws.Repo.EverHeld(s.T.Context(), branch, commit)
		return held
	})
	return strings.Join(notes, "\n"), err
}

func (s *slot) save() {
	s.T.Helper()
	testrig.Must(s.T, s.tree.Save(s.T.Context()))
}

func (s *slot) vacate() {
	s.T.Helper()
	testrig.Must(s.T, s.tree.Vacate(s.T.Context(), s.T.Output()))
}

func (s *slot) sh(script string) {
	s.T.Helper()
	s.OK("sh", "-ec", script)
}

func (s *slot) status() string { return s.Git("status", "--porcelain", "-uall") }

func refuses(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one that says %q", want)
	}
	testrig.Contains(t, err.Error(), want)
}
