//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

const module = "github.com/slotkit/slotkit"

// hosts are repositories as their owners have them before init.
func hosts() map[string][]string {
	return map[string][]string{
		"node": {"package.json", `{"scripts": {"test": "node --test"}}`, "a.test.js", "require('node:test')('passes', () => {});\n",
			".gitignore", "node_modules/\nlocal/\n*.tmpl\n"},
		"go": {"go.work", "go 1.21\n\nuse (\n\t.\n\t./lib\n)\n", "go.mod", "module shop\n\ngo 1.21\n", "shop.go", "package shop\n",
			"lib/go.mod", "module lib\n\ngo 1.21\n", "lib/lib.go", "package lib\n",
			"magefile.go", "//go:build mage\n\npackage main\n\nimport \"fmt\"\n\nfunc Up() { fmt.Print(\"the shop is up\") }\n"},
		"tasks": {"Makefile", "test:\n\ttest -f README.md\n",
			".vscode/tasks.json", "{\n  // Ours.\n  \"version\": \"2.0.0\",\n  \"tasks\": [{ \"label\": \"Serve\", \"command\": \"make\" },],\n}\n"},
	}
}

// published is a git repository of this checkout at v0.1.0, and the environment in which Go fetches the module from
// there. Other modules come from this machine's cache, which gets nothing of the test's.
func published(t *testing.T) (env []string) {
	box := testrig.New(t)
	repo := box.Init("slotkit")
	repo.Git("--work-tree", testrig.Source(), "add", "-A")
	repo.Git("commit", "-qm", "Release")
	repo.Git("tag", "v0.1.0")
	return []string{"GOMODCACHE=" + box.Path("modules"), "GOPROXY=file://" + testrig.Go(t, "env", "GOMODCACHE") + "/cache/download",
		"GOPRIVATE=" + module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repo.Root + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOFLAGS=-modcacherw -trimpath " + testrig.Go(t, "env", "GOFLAGS")} // without paths, `go install` reuses most of this machine's compiled modules
}

const compilesAnew = "each adopted repository compiles slotkit anew, so the short run has one"

func TestAdoptedRepositoriesNeedOnlyGoAndMage(t *testing.T) {
	t.Parallel()
	goEnv := published(t)
	outside := testrig.NewWithGo(t)
	built := outside.Path("built")
	binaries := map[string]string{"built": built}
	if !testing.Short() {
		outside.At(outside.Dir).With(goEnv...).With("GOBIN="+outside.Path("installed")).OK("go", "install", module+"@v0.1.0")
		binaries["installed"] = outside.Path("installed", "slotkit")
	}
	testrig.Must(t, os.WriteFile(built, []byte(outside.At("/").Read(testrig.Binary(t))), 0o700))
	version := outside.At(outside.Dir).OK(built, "--version")

	for origin, binary := range binaries {
		t.Run(origin+"/demo", func(t *testing.T) {
			t.Parallel()
			testrig.Contains(t, testrig.New(t).At(outside.Dir).OK(binary, "demo"), "git log")
		})
		for name, files := range hosts() {
			t.Run(origin+"/"+name, func(t *testing.T) {
				if testing.Short() && name != "node" {
					t.Skip(compilesAnew)
				}
				if origin != "built" || name != "node" { // one goes first, and compiles for all
					t.Parallel()
				}
				clone := adopted(t, binary, goEnv, files)
				testrig.Contains(t, clone.OK(clone.Path("bin", "mage"), "init"), version, "Nothing to change")
				landsACard(clone)
				switch name {
				case "node":
					isRemovedWhole(clone)
				case "go":
					testrig.Equal(t, clone.OK(clone.Path("bin", "mage"), "up"), "the shop is up")
					testrig.Contains(t, clone.OK(clone.Path("bin", "mage"), "slotkitUp", "--help"), "mage up")
				case "tasks":
					testrig.Contains(t, clone.Read(".vscode/tasks.json"), "// Ours.", `"Serve"`, `"Slot 3"`)
				}
			})
		}
	}
	t.Run("upgraded", func(t *testing.T) {
		if testing.Short() {
			t.Skip(compilesAnew)
		}
		t.Parallel()
		clone := adopted(t, testrig.ReleasedBinary(t), goEnv, hosts()["tasks"])
		clone.OK(built, "init")
		clone.Commit("Upgrade slotkit")
		clone.Git("push", "-q")
		testrig.Contains(t, clone.OK(clone.Path("bin", "mage"), "init"), version, "Nothing to change", "keeps the toolkit as")
		landsACard(clone)
	})
	t.Run("pinned", func(t *testing.T) {
		if testing.Short() {
			t.Skip(compilesAnew)
		}
		t.Parallel()
		clone := adopted(t, built, goEnv, hosts()["go"], "--pin", "v0.1.0")
		testrig.Equal(t, clone.Git("ls-files", ".slotkit/*.go"), "")
		landsACard(clone)
	})
}

// adopted runs init in a new repository, follows the steps that it prints, and returns a teammate's clone.
func adopted(t *testing.T, binary string, goEnv, files []string, flags ...string) *testrig.Repo {
	box := testrig.NewWithGo(t)
	node := testrig.Tool(t, "node")
	for _, program := range []string{node, filepath.Join(filepath.Dir(node), "npm")} {
		testrig.Must(t, os.Symlink(program, box.Path("bin", filepath.Base(program))))
	}
	repo := box.Init("my shop", files...).With(goEnv...)
	repo.Publish()
	for line := range strings.Lines(repo.OK(binary, append([]string{"init"}, flags...)...)) {
		if command, _, _ := strings.Cut(line, "#"); strings.Contains(command, "mod tidy") {
			repo.OK("sh", "-c", command+" -e") // the cache lacks what only the dependencies' tests import
		}
	}
	testrig.Lacks(t, repo.Git("diff", "--name-only"), "go.mod", "go.work", "package.json", "magefile.go")
	// The stand-in is played by the binary that the clone builds.
	repo.Commit("Adopt slotkit", "slotkit.toml", strings.NewReplacer(
		"[agent]\n", "[agent]\ncommand = ['sh', '-c', 'exec \"$SLOTKIT_BIN\" stand-in \"$@\"', 'sh']\n",
		`# approval = "agent"`, `approval = "off"`, `# approval = "off"`, `approval = "off"`).Replace(repo.Read("slotkit.toml")))
	repo.Git("push", "-q")
	return repo.Clone("a teammate's").With(goEnv...).With("NPM_CONFIG_UPDATE_NOTIFIER=false")
}

func landsACard(clone *testrig.Repo) {
	t, mage := clone.T, clone.Path("bin", "mage")
	testrig.Equal(t, clone.Run("sh", "-c", "command -v slotkit").Stdout, "")
	testrig.Contains(t, clone.OK(mage, "gate"), "Receipt")
	clone.OK(mage, "card", "add", "Open on Sundays", "--body", fmt.Sprintf("```stand-in\nrun %s card show 1 > hours.txt\n```", mage))
	clone.OK(mage, "slot", "--drain")
	clone.Git("fetch", "-q")
	testrig.Contains(t, clone.Git("show", "origin/main:hours.txt"), "Open on Sundays")
	testrig.Equal(t, clone.Git("status", "--porcelain"), "")
}

// isRemovedWhole leaves the card's file, and the config, which was edited.
func isRemovedWhole(clone *testrig.Repo) {
	clone.Git("pull", "-q", "--ff-only")
	clone.OK(clone.Path("bin", "mage"), "init", "--remove", "--yes")
	first := clone.Git("rev-list", "--max-parents=0", "HEAD")
	testrig.Equal(clone.T, clone.Git("diff", "--name-only", first), "hours.txt\nslotkit.toml")
	testrig.Equal(clone.T, clone.Git("clean", "-ndx")+clone.Git("ls-remote", "origin", "refs/slotkit/*"), "")
}
