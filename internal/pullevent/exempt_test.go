package pullevent

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func TestWhoIsABot(t *testing.T) {
	for pull, want := range map[Pull]bool{
		{User: User{Login: "Copilot", Type: "Bot"}}:                          true,
		{User: User{Login: "dependabot[bot]"}}:                               true,
		{User: User{Login: "Renovate-Bot"}}:                                  true,
		{User: User{Login: "gitea-actions"}}:                                 true,
		{User: User{Login: "ana"}, Body: "<!--renovate-debug:e30=-->"}:       true,
		{User: User{Login: "talbot", Type: "User"}}:                          false,
		{User: User{Login: "ana"}, Head: Branch{Ref: "renovate/lib"}}:        false,
		{User: User{Login: "a", Type: "Bot"}, Head: Branch{Ref: "card/1-a"}}: false,
	} {
		if got := pull.IsByBot(); got != want {
			t.Errorf("%+v: got %t", pull, got)
		}
	}
}

func TestOnlyThePullRequestThatBringsAFileAddsIt(t *testing.T) {
	repo := testrig.New(t).Init("shop")
	adds := func(base, branch string) bool {
		return Pull{Base: Branch{SHA: base}, Head: Branch{Ref: branch}}.Adds(t.Context(), repo.Root, "new")
	}
	const absent = "0123456789012345678901234567890123456789"
	before := repo.Git("rev-parse", "HEAD")
	testrig.Equal(t, adds(before, "topic"), false)
	after := repo.Commit("Add", "new", "")
	testrig.Equal(t, []bool{adds(before, "topic"), adds(before, "card/1-a"), adds(after, "topic"), adds(absent, "topic"), adds("", "topic")},
		[]bool{true, false, false, false, false})

	repo.Git("checkout", "-q", before)
	repo.Git("merge", "-q", "--no-ff", "-m", "Merge", after)
	testrig.Equal(t, adds(absent, "topic"), true)
}
