package release_test

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/release"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// shallowClone returns a clone that lacks the released commit.
func shallowClone(t *testing.T) (clone *testrig.Repo, released string) {
	t.Parallel()
	origin := testrig.New(t).Init("origin")
	released = origin.Commit("Release", "version.txt", "released")
	origin.Commit("Go on", "version.txt", "newer")
	origin.Git("clone", "-q", "--depth=1", "file://"+origin.Root, origin.Path("clone"))
	return origin.At(origin.Path("clone")), released
}

func TestAShallowCloneFetchesTheRelease(t *testing.T) {
	clone, released := shallowClone(t)
	testrig.Must(t, release.Extract(clone.Root, released, clone.Path("clone", ".tools", "release")))
	testrig.Equal(t, clone.Read(".tools/release/version.txt"), "released")
	testrig.Equal(t, clone.Read("version.txt"), "newer")
}

func TestAReleaseThatCannotBeFetchedIsAnError(t *testing.T) {
	clone, released := shallowClone(t)
	clone.Git("remote", "remove", "origin")
	for range 2 { // the first try must leave nothing that the second takes for the source
		err := release.Extract(clone.Root, released, clone.Path("release"))
		testrig.Contains(t, fmt.Sprint(err), "lacks the released commit "+released, "git fetch --unshallow")
	}
}
