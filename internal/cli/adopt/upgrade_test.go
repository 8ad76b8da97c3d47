package adopt_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestUpgradeReplacesUntouchedFilesAndKeepsEditedOnes(t *testing.T) {
	h := newHost(t).withSource()
	testrig.Equal(t, h.adopt(), nil)

	h.Write(".slotkit/lib/b.txt", "mine\n", ".slotkit/lib/c.txt", "\uFEFF1\r\n", "slotkit.toml", "base = 'main'\n", "docs/changes/README.md", "Ours\n")
	testrig.Equal(t, h.release("lib/a.txt", "2\n", "lib/b.txt", "2\n", "lib/c.txt", "2\n", "lib/d.txt", "2\n").adopt(), []string{
		"update .slotkit/lib/a.txt", "keep .slotkit/lib/b.txt", "update .slotkit/lib/c.txt", "create .slotkit/lib/d.txt",
		"keep slotkit.toml", "keep docs/changes/README.md"})
	for path, want := range map[string]string{".slotkit/lib/a.txt": "2\n", ".slotkit/lib/b.txt": "mine\n", "slotkit.toml": "base = 'main'\n"} {
		testrig.Equal(t, h.Read(path), want)
	}
}

func TestAnEditedGoFileInANewSourceIsPointedOut(t *testing.T) {
	h := newHost(t).withSource()
	h.Write(".slotkit/main.go", "package main\n")
	testrig.Lacks(t, strings.Join(h.notes(), ""), "still builds")
	testrig.Contains(t, strings.Join(h.release("lib/lib.go", "package lib // 2\n").notes(), ""), "Check that it still builds")
}

func TestAFileResetToAnyOfItsDefaultsIsUnedited(t *testing.T) {
	h := newHost(t).withSource()
	all := func(content string) host {
		return h.release("lib/a.txt", content, "lib/b.txt", content, "lib/c.txt", content)
	}
	h.Write(".slotkit/lib/a.txt", "mine\n", ".slotkit/lib/b.txt", "mine\n", ".slotkit/lib/c.txt", "mine\n")
	all("2\n").adopt()
	h.Write(".slotkit/lib/a.txt", "1\n", ".slotkit/lib/b.txt", "2\n")
	testrig.Equal(t, all("3\n").adopt(), []string{"update .slotkit/lib/a.txt", "update .slotkit/lib/b.txt", "keep .slotkit/lib/c.txt"})
}

func TestFilesThatTheToolkitDropsGoUnlessEdited(t *testing.T) {
	h := newHost(t)
	h.release("lib/old/x.txt", "1\n").withSource()
	h.Write(".slotkit/lib/b.txt", "mine\n", ".slotkit/notes.txt", "mine\n")
	testrig.Equal(t, h.release("lib/b.txt", "").adopt(), []string{"keep .slotkit/lib/b.txt: slotkit no longer has it", "remove .slotkit/lib/old/x.txt"})
	if _, err := os.Stat(filepath.Join(h.Root, ".slotkit/lib/old")); err == nil {
		t.Error("an empty folder is left")
	}
	testrig.Equal(t, h.Read(".slotkit/notes.txt"), "mine\n")
}

// `mage init` runs a binary that was built from the repository's copy, edits and all.
func TestInitByAnEditedCopyDoesNotMakeTheEditsDefaults(t *testing.T) {
	h := newHost(t).withSource()
	h.Write(".slotkit/lib/b.txt", "mine\n")
	built := h.release("lib/b.txt", "mine\n", "manifest.json", h.Read(adopt.ManifestPath))
	testrig.Equal(t, built.adopt(), []string{"keep .slotkit/lib/b.txt"})
	testrig.Equal(t, h.release("lib/b.txt", "2\n").adopt(), []string{"keep .slotkit/lib/b.txt"})
}

func TestAManifestThatCannotBeReliedOnIsRefused(t *testing.T) {
	h := newHost(t)
	for content, want := range map[string]string{
		`{"version": 3, "files": []}`:                       "written by a newer slotkit",
		`{"version": 1, "release": "v99.0.0", "files": {}}`: "this repository has slotkit v99.0.0",
		"<<<<<<< HEAD\n{}":                                  "is damaged: restore it with `git checkout",
	} {
		h.Write(adopt.ManifestPath, content)
		h.refused(adopt.Options{}, want)
	}
}

func TestPinTakesThePlaceOfTheSourceAndBack(t *testing.T) {
	h := newHost(t).withSource()
	vendored := h.Read(".slotkit/go.mod")
	h.init(adopt.Options{Pin: "0.1.0"})
	testrig.Equal(t, h.Read(".slotkit/go.mod"), "module pinned\n\ngo 1.26.0\n\ntool "+module+"\n\nrequire "+module+" v0.1.0\n")
	testrig.Equal(t, h.Git("ls-files", "-o", ".slotkit/*.go"), "")

	h.Write(".slotkit/go.mod", h.Read(".slotkit/go.mod")+"\nrequire example.test/tidied v1.0.0 // indirect\n")
	testrig.Equal(t, h.adopt(), nil)
	h.init(adopt.Options{Pin: "v0.2.0"})
	testrig.Contains(t, h.Read(".slotkit/go.mod"), "slotkit v0.2.0", "example.test/tidied")

	h.init(adopt.Options{Pin: adopt.NoPin})
	testrig.Equal(t, h.Read(".slotkit/go.mod"), vendored)
	testrig.Equal(t, h.Read(".slotkit/lib/a.txt"), "1\n")

	for _, bad := range []string{"latest", "v1.2", "v2.0.0", "v0.1.0\nreplace x => y"} {
		h.refused(adopt.Options{Pin: bad}, "--pin takes a full version")
	}
	h.Write(".slotkit/go.mod", vendored+"// mine\n")
	h.refused(adopt.Options{Pin: "v0.1.0"}, "go.mod has been edited")
}

func TestAPinLosesTheProgramsThatTheModuleNoLongerHas(t *testing.T) {
	h := newHost(t)
	h.init(adopt.Options{Pin: "v0.1.0"})
	h.Write(".slotkit/go.mod", h.Read(".slotkit/go.mod")+"\ntool "+module+"/old/program\n\ntool example.test/mine\n")
	h.init(adopt.Options{Pin: "v0.2.0"})
	testrig.Lacks(t, h.Read(".slotkit/go.mod"), "old/program")
	testrig.Contains(t, h.Read(".slotkit/go.mod"), module+"\n", "example.test/mine")
}
