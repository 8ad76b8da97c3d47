package worktree_test

import (
	"regexp"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// elsewhere makes a commit that changes a.txt, as another machine would.
func (c *clone) elsewhere(parent string) string {
	c.Git("checkout", "-q", "--detach", parent)
	defer c.Git("checkout", "-q", "main")
	return c.Commit("Elsewhere", "a.txt", "elsewhere\n")
}

func TestWhichTipTheCardGoesOnFrom(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	goesOn := func(pushed, want, note string) {
		t.Helper()
		s.reset()
		testrig.Contains(t, s.take(pushed), note)
		testrig.Equal(t, s.Git("rev-parse", "HEAD"), want)
	}
	goesOn("", c.Commit("The base moves"), "")
	first := s.Commit("First", "b.txt", "1\n")
	second := s.Commit("Second", "b.txt", "2\n")
	goesOn(first, second, "not pushed yet")
	ahead := c.elsewhere(second)
	goesOn(ahead, ahead, "an earlier session pushed")
	s.Git("commit", "-q", "--amend", "-m", "Rewritten")
	rewritten := s.Git("rev-parse", "HEAD")
	goesOn(ahead, rewritten, "not pushed yet")
	testrig.Equal(t, len(c.refs("")), 0)
	diverged := c.elsewhere(first)
	goesOn(diverged, diverged, "changed elsewhere")
	testrig.Equal(t, c.Git("rev-parse", c.refs("kept/card-7")[0]), rewritten)
}

func TestSavedFilesComeBackOnABranchThatMoved(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.Commit("Dropped elsewhere", "dropped.txt", "x\n")
	s.Write("b.txt", "b\n")
	s.take(c.elsewhere("main"))
	testrig.Equal(t, s.status(), "?? b.txt")
	testrig.Equal(t, s.Read("a.txt"), "elsewhere\n")
}

func TestSavedFilesThatConflictAreKept(t *testing.T) {
	c := newClone(t)
	s := c.working(1)
	s.Write("a.txt", "mine\n", "b.txt", "b\n")
	s.reset()
	notes := s.take(c.elsewhere("main"))
	testrig.Contains(t, notes, "conflict with the branch in a.txt")
	testrig.Equal(t, s.status(), "")
	testrig.Equal(t, len(c.refs("saved")), 0)
	s.sh("! " + regexp.MustCompile("`(git cherry-pick.*?)`").FindStringSubmatch(notes)[1])
	testrig.Equal(t, s.status(), "UU a.txt\nA  b.txt")
}

func TestBranchThatIsHeldElsewhere(t *testing.T) {
	c := newClone(t)
	one, two := c.working(1), c.slot(2)
	one.Write("b.txt", "b\n")
	_, err := two.tryTake("")
	refuses(t, err, "checked out in "+one.Root)
	one.vacate()
	two.take("")
	testrig.Equal(t, two.Read("b.txt"), "b\n")
	testrig.Equal(t, one.reset(), "")
	testrig.Equal(t, len(c.refs("kept")), 0)
}
