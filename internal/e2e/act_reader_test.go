//go:build e2e

package e2e

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slotkit/slotkit/internal/testrig"
)

// Each file in testdata/reader is a repository whose workflow's steps write to $OUT. Its sections are:
//
//	want           what they write, and then "passed" or "failed"
//	act-writes     the same for act, where it departs from GitHub, as the file's comment says
//	gate-settings  more lines for [gate]
//	act-flags      more flags for act
func TestTheGateRunsAWorkflowAsActDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("the gate's own tests check the same rules")
	}
	t.Parallel()
	files, err := filepath.Glob("testdata/reader/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases were found: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			testrig.Must(t, err)
			repo := testrig.New(t).Init("shop")
			for _, section := range archive.Files {
				repo.Write(section.Name, string(section.Data))
			}
			const workflow = ".github/workflows/ci.yml"
			repo.Commit("Add CI", "slotkit.toml", "[gate]\nworkflow = '"+workflow+"'\n"+repo.Read("gate-settings"))
			expect := func(runner, want string, got testrig.Result) {
				outcome := "passed\n"
				if got.Code != 0 {
					outcome = "failed\n"
				}
				if wrote := repo.Read("../"+runner) + outcome; wrote != want {
					t.Errorf("%s wrote\n%s\nwant\n%s\n%s%s", runner, wrote, want, got.Stdout, got.Stderr)
				}
			}
			expect("gate", repo.Read("want"), repo.With("OUT="+repo.Path("gate")).Run("slotkit", "gate"))
			flags := append(strings.Fields(repo.Read("act-flags")), "push", "-W", workflow)
			expect("act", cmp.Or(repo.Read("act-writes"), repo.Read("want")), act(repo.With("OUT="+repo.Path("act")), flags...))
		})
	}
}
