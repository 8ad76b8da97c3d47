package card

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestADamagedClaimGivesItsCardToNoSecondSlot(t *testing.T) {
	const ref = "refs/slotkit/claims/1"
	for name, test := range map[string]struct {
		spoil func(*testrig.Repo)
		want  State
	}{
		"an emptied ref":    {func(r *testrig.Repo) { r.Spoil(ref, "") }, Working},
		"an emptied object": {func(r *testrig.Repo) { r.Spoil(r.ObjectFile(ref), "") }, Blocked},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := testrig.New(t).Init("repo")
			c := open(t, repo)
			c.add("Held")
			c.add("Next")
			c.ok(c.Release(t.Context(), c.hold(1, 3), "so that the claim was free before"))
			c.hold(1, 1)
			test.spoil(repo)
			testrig.Equal(t, c.get(1).State, test.want)
			if _, err := c.Claim(t.Context(), 1, c.Slot(2)); err == nil {
				t.Fatal("a second slot got the card")
			}
			testrig.Equal(t, c.next(), 2)
		})
	}
}

func TestAnEmptiedArchiveKeepsItsCards(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	c := open(t, repo)
	c.hold(c.add("Merged, with its issue still open"), 1)
	c.ok(c.retire(t.Context(), 1, endMerged, forge.Pull{}))
	repo.Spoil("refs/slotkit/archive", "")
	repo.Spoil("refs/slotkit/cards", "")
	testrig.Equal(t, c.get(1).State, Done)
}

func TestAClaimsCommitIsSynced(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	c := open(t, repo)
	c.add("Held")
	c.Shared.Repo = c.Repo.With("GIT_TRACE2=" + repo.Root + "/.git/trace")
	c.hold(1, 1)
	testrig.Contains(t, repo.Read(".git/trace"), "core.fsync=objects,reference -c core.fsyncMethod=fsync commit-tree")
}

func TestIntricateMarkdownShowsNothingThatMayBeHidden(t *testing.T) {
	deep := "Fix the roof.\n\n" + strings.Repeat("> ", 200)
	for _, hiding := range []string{"<!-- secret -->", `<a title="secret">`, `[a](b "secret")`, "![secret](b)", "[secret]: b", "```go secret"} {
		for _, before := range []string{deep, "Fix the roof.\n\n" + strings.Repeat("\\``", 3000) + "``` "} {
			shown := Visible(before + hiding)
			testrig.Contains(t, shown, "Fix the roof.", "slotkit left out the rest")
			testrig.Lacks(t, shown, "secret")
		}
	}
	testrig.Equal(t, Visible(deep+"plain"), deep+"plain")
}
