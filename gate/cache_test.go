package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestReceiptIsForOneTreeAndDefinition(t *testing.T) {
	t.Parallel()
	r := project(t, step("a", "true")+step("b", "true"))
	runWith(r, gate.Options{Only: []string{"a"}})
	runWith(r, gate.Options{Only: []string{"b"}})
	testrig.Equal(t, hasReceipt(r), false)
	expect(r, "cached cached")
	testrig.Equal(t, hasReceipt(r), true)

	ws, def, err := define(r, "HEAD")
	testrig.Must(t, err)
	def.Steps[1].Run = "false"
	_, found, err := gate.Receipt(t.Context(), ws.Repo, ws.State, def, "HEAD")
	testrig.Must(t, err)
	testrig.Equal(t, found, false)

	r.Commit("Change", "file", "1")
	r.Write("untracked", "1")
	expect(r, "passed passed")
	testrig.Equal(t, hasReceipt(r), false)
	r.Commit("Keep what passed")
	testrig.Equal(t, hasReceipt(r), true)
}

func TestPassHoldsInEveryWorktreeAndLeavesTheIndexAlone(t *testing.T) {
	t.Parallel()
	r := project(t, step("a", "true"), ".gitignore", "ignored\n")
	r.Git("worktree", "add", "-q", r.Path("other"))
	r.Write("new", "staged")
	r.Git("add", "new")
	r.Write("new", "edited", "untracked", "1")
	index := r.Read(".git/index")
	expect(r, "passed")
	testrig.Equal(t, r.Read(".git/index") == index, true)

	other := r.At(r.Path("other"))
	other.Write("new", "edited", "untracked", "1", "ignored", "1")
	expect(other, "cached")
}

func TestTreeIsTheOneThatACommitWouldHold(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"edited and new":          `echo 2 > a; echo 1 > '-n * x'; mkdir e; echo 1 > e/f; touch e/ignored`,
		"staged alone":            `git mv a b`,
		"staged, then undone":     `echo 2 > a; git add a; printf 1 > a`,
		"unstaged but there":      `git rm -q --cached a`,
		"intent to add":           `echo 1 > b; git add -N b`,
		"folder turned link":      `mv d e; ln -s e d`,
		"file turned folder":      `rm a; mkdir a; touch a/b`,
		"conflict":                `echo 2 > a; git stash -q; echo 3 > a; git commit -qam Other; ! git stash pop`,
		"submodule at a new head": `git init -q s; git -C s commit -q --allow-empty -m 1; git add s; git -C s commit -q --allow-empty -m 2`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := project(t, step("a", "true"), "a", "1", "d/f", "1", ".gitignore", "ignored\n")
			r.OK("sh", "-ec", change)
			expect(r, "passed")
			r.Commit("Keep what passed")
			testrig.Equal(t, hasReceipt(r), true)
		})
	}
}

func TestEachTreeHasItsOwnSteps(t *testing.T) {
	t.Parallel()
	r := project(t, step("main", "echo main"))
	r.Git("worktree", "add", "-q", r.Path("other"))
	other := r.At(r.Path("other"))
	commands := func(rev string) []string {
		_, def, err := define(other, rev)
		testrig.Must(t, err)
		return def.Commands()
	}
	other.Commit("Own steps", "slotkit.toml", step("own", "echo own"))
	testrig.Equal(t, commands(""), []string{"echo own"})
	testrig.Equal(t, commands("main"), []string{"echo main"})
	remove(other, "slotkit.toml")
	testrig.Equal(t, commands("HEAD"), []string{"echo own"})
	other.Commit("No config")
	testrig.Equal(t, commands(""), []string{"echo main"})
	testrig.Equal(t, commands("HEAD"), []string{"echo main"})
	_, _, err := define(other, "nowhere")
	testrig.Contains(t, err.Error(), "nowhere is not a commit")
}

func TestTreeThatChangesEarnsNothing(t *testing.T) {
	t.Parallel()
	// The second step undoes the first one's change, so a check only at the end would see none.
	r := project(t, step("write", "touch made")+step("undo", "rm made"))
	for range 2 {
		testrig.Contains(t, expect(r, "passed passed").NoReceipt, `changed during the step "write" (made)`)
		testrig.Equal(t, hasReceipt(r), false)
	}
}

func TestFailureOutranksAnEarlierPass(t *testing.T) {
	t.Parallel()
	r := project(t, step("flaky", "test ! -e ../broken"))
	expect(r, "passed")
	r.Write("../broken", "")
	testrig.Equal(t, runWith(r, gate.Options{NoCache: true}).Passed, false)
	testrig.Equal(t, hasReceipt(r), false)
	expect(r, "failed")
	expect(r, "failed")
}

func TestChangesThatATreeCannotHold(t *testing.T) {
	t.Parallel()
	submodule := func(r *testrig.Repo) {
		r.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", r.Init("lib").Root, "lib")
		r.Git("config", "submodule.lib.ignore", "all")
		r.Commit("Add a submodule")
	}
	mark := func(flag string) func(*testrig.Repo) {
		return func(r *testrig.Repo) { r.Git("update-index", flag, "README.md") }
	}
	for name, c := range map[string]struct {
		prepare    func(*testrig.Repo)
		edit, want string
	}{
		"edit in a submodule":     {submodule, "lib/README.md", "submodule lib has uncommitted"},
		"new file in a submodule": {submodule, "lib/new", "submodule lib has uncommitted"},
		"assume-unchanged":        {mark("--assume-unchanged"), "README.md", "README.md has an edit"},
		"skip-worktree":           {mark("--skip-worktree"), "README.md", "README.md has an edit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := project(t, step("a", "true"))
			c.prepare(r)
			testrig.Equal(t, expect(r, "passed").Receipt, true)
			r.Commit("Another tree", "file", "1")
			r.Write(c.edit, "changed")
			for range 2 {
				testrig.Contains(t, expect(r, "passed").NoReceipt, c.want)
			}
			testrig.Equal(t, hasReceipt(r), false)
		})
	}
}

func TestUnusualCheckouts(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("app")
	r.Git("init", "-q", "../fresh")
	fresh := r.At(r.Path("fresh"))
	fresh.Write("slotkit.toml", step("a", "true"))
	testrig.Equal(t, expect(fresh, "passed").Receipt, true)
	fresh.Git("init", "-q", "nested")
	testrig.Contains(t, expect(fresh, "passed").NoReceipt, "nested/ is a repository of its own")

	r.Commit("Sparse", "slotkit.toml", step("a", "true"), "away/file", "1")
	r.Git("sparse-checkout", "set", "elsewhere")
	expect(r, "passed")
	testrig.Equal(t, hasReceipt(r), true)
}

func TestPathsThatMatchNothingCoverEverything(t *testing.T) {
	t.Parallel()
	r := project(t, step("a", "true", `paths = ["scr"]`), "src/code", "1")
	testrig.Contains(t, strings.Join(expect(r, "passed").Warnings, ""), "match no file")
	r.Write("src/code", "2")
	expect(r, "passed")
}

func TestStoredRecords(t *testing.T) {
	t.Parallel()
	r := project(t, step("a", "true"))
	expect(r, "passed")
	passes, err := filepath.Glob(r.Root + "/.git/slotkit/gate/passes/*.json")
	testrig.Must(t, err)
	testrig.Must(t, os.WriteFile(passes[0], []byte("{"), 0o600))
	expect(r, "passed")

	const newer = `{"version":2}`
	testrig.Must(t, os.WriteFile(passes[0], []byte(newer), 0o600))
	r.Refused(1, "upgrade slotkit", "gate")
	r.Refused(1, "upgrade slotkit", "gate", "--no-cache")
	testrig.Equal(t, r.At("/").Read(passes[0]), newer)
}

func TestBadDefinitions(t *testing.T) {
	t.Parallel()
	const job = "[gate]\nworkflow = 'ci.yml'\n"
	r := project(t, "", "ci.yml", "jobs: {b: {steps: [{name: Build, run: make}]}}")
	for config, want := range map[string]string{
		step("a", "true", `dir = "../x"`):                  "inside the repository",
		step("a", "true", `paths = ["src/[x"]`):            `paths holds "src/[x"`,
		step("a", "true", `paths = ["../x"]`):              `paths holds "../x"`,
		"[gate]\njob = 'b'":                                "need gate.workflow",
		"[gate]\nworkflow = 'gone.yml'":                    "no such file",
		job + "skip = ['Biuld']":                           `no step "Biuld" (did you mean "Build"?)`,
		job + "[[gate.step]]\nname = 'build'":              `it has no run, and the job has no step "build"`,
		job + "[[gate.step]]\nname = 'Build'\ndir = 'src'": "dir needs run",
		job + step("Build", "true"):                        "has a step of that name",
	} {
		r.Write("slotkit.toml", config)
		r.Refused(2, want, "gate")
	}
	r.Write("slotkit.toml", job+"skip = ['Build']\n"+step("Build", "true"))
	expect(r, "passed")
}

func TestAStepThatFailsAndThenPassesOnTheSameFilesIsFlaky(t *testing.T) {
	t.Parallel()
	r := project(t, step("a", "test ! -e broken && ! mkdir ../flaked"), "broken", "")
	expect(r, "failed")
	remove(r, "broken")
	expect(r, "failed")
	testrig.Equal(t, strings.Join(expect(r, "passed").Flakes(), " "), "a")
	testrig.Equal(t, len(runWith(r, gate.Options{NoCache: true}).Flakes()), 0)
	r.Write("other", "")
	testrig.Equal(t, len(expect(r, "passed").Flakes()), 0)
}
