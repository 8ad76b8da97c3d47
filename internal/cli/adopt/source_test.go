package adopt_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
)

// embedded lists the files that a build of the module in dir embeds in its root package.
func embedded(dir *testrig.Repo) []string {
	dir.T.Helper()
	return strings.Fields(dir.OK("go", "list", `-f={{join .EmbedFiles " "}}`, "."))
}

func TestTheBinaryEmbedsExactlyItsOwnSource(t *testing.T) {
	t.Parallel()
	source := testrig.NewWithGo(t).At(testrig.Source())
	if source.OK("go", "run", "./internal/testrig/embedlist") != strings.TrimSpace(source.Read("source.go")) {
		t.Error("source.go does not list the files that the binary is built from: run `go tool mage embed`")
	}
	files := strings.Join(embedded(source), "\n")
	testrig.Contains(t, files, "go.sum", "slotkit.schema.json", tasks, "table_darwin.go", "table_linux.go", "SKILL.md")
	testrig.Lacks(t, files, "_test.go", "testdata/", "testrig/")
}

// go list also fails if a go:embed pattern matches nothing in the copy.
func TestTheCopyEmbedsTheSameFilesAndItsManifest(t *testing.T) {
	t.Parallel()
	repo := testrig.NewWithGo(t).Init("host")
	repo.Slotkit("init", "--source")
	source := repo.At(testrig.Source())
	copied := repo.At(filepath.Join(repo.Root, adopt.Dir))
	want := append(embedded(source), "manifest.json")
	slices.Sort(want)
	testrig.Equal(t, embedded(copied), want)
}

func TestTheVersionFollowsTheSourceAlone(t *testing.T) {
	h := newHost(t)
	version := func(h host) string {
		version, err := adopt.Version(h.source)
		testrig.Must(t, err)
		return version
	}
	cluttered := h.release("lib/.DS_Store", "x", "lib/a.txt~", "x")
	testrig.Lacks(t, strings.Join(cluttered.init(adopt.Options{Form: adopt.Source}), "\n"), "DS_Store", "~")
	testrig.Equal(t, version(cluttered), version(h))
	testrig.Equal(t, version(h.release("manifest.json", "{}")), version(h))
	testrig.Lacks(t, version(h.release("lib/a.txt", "2\n")), version(h))
}
