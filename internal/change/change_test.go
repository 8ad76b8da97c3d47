package change

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func open(t *testing.T, files ...string) (*testrig.Repo, *git.Repo) {
	t.Helper()
	r := testrig.New(t).Init("repo", files...)
	repo, err := git.Open(t.Context(), r.Root)
	testrig.Must(t, err)
	r.Git("switch", "-c", "card")
	return r, repo
}

func TestIDOutlastsTheBaseButNoChangeOfTheDiff(t *testing.T) {
	lines := strings.Repeat("line\n\n", 10)
	r, repo := open(t, "a.txt", "top\n"+lines+"end\n")
	seen := map[string]bool{}
	isNew := func() bool {
		diff, err := Of(t.Context(), repo, "main", "card")
		testrig.Must(t, err)
		defer func() { seen[diff.ID()] = true }()
		return !seen[diff.ID()]
	}
	r.Commit("Work", "a.txt", "top\n"+lines+"new end\n", "logo.png", "\x00one")
	testrig.Equal(t, isNew(), true)

	r.Git("switch", "main")
	r.Commit("Elsewhere", "a.txt", "new\ntop\n"+lines+"end\n")
	r.Git("switch", "card")
	r.Git("merge", "--no-edit", "main")
	r.Git("config", "diff.context", "0")
	r.Git("config", "diff.suppressBlankEmpty", "true")
	testrig.Equal(t, isNew(), false)

	for _, change := range []string{`printf '\0two' > logo.png`, "chmod +x a.txt", "echo ' ' >> a.txt", "git mv a.txt b.txt"} {
		r.OK("sh", "-c", change)
		r.Commit(change)
		testrig.Equal(t, isNew(), true)
	}
}

func TestEachFileGetsItsOwnPatch(t *testing.T) {
	r, repo := open(t, "link", "a file\n", "old name", strings.Repeat("kept\n", 9))
	r.OK("sh", "-c", "ln -sf README.md link; git mv 'old name' 'new näme'")
	r.Commit("Work", "a.diff", "diff --git a/x b/x\n", "z", "last\n")
	diff, err := Of(t.Context(), repo, "main", "card")
	testrig.Must(t, err)
	testrig.Equal(t, diff.Paths(), []string{"a.diff", "link", "new näme", "z"})
	testrig.Contains(t, diff[1].Patch, "-a file", "+README.md")
	testrig.Contains(t, diff[3].Patch, "+last")
}

func TestAChangeCannotHideItselfAsBinary(t *testing.T) {
	r, repo := open(t)
	r.Commit("Work", ".gitattributes", "*.go -diff\n", "a.go", "hidden\n")
	diff, err := Of(t.Context(), repo, "main", "card")
	testrig.Must(t, err)
	testrig.Contains(t, diff.String(), "+hidden")
	diff, err = Exact(t.Context(), repo, "main", "card", []string{"a.go"})
	testrig.Must(t, err)
	testrig.Contains(t, diff.String(), "+hidden")
}

func TestALargeFileCrowdsOutNoSmallOne(t *testing.T) {
	shown, rest := Diff{{"large", "123456789"}, {"small", "12"}, {"binary", "\x00"}, {"tiny", "1"}}.Fit(10)
	testrig.Equal(t, shown.Paths(), []string{"small", "tiny"})
	testrig.Equal(t, rest.Paths(), []string{"large", "binary"})
}
