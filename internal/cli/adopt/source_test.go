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

// builtFrom lists the module's files that the binary is built from, on Linux or macOS.
func builtFrom(dir *testrig.Repo) []string {
	dir.T.Helper()
	const each = `{{$.Dir}}/{{.}}{{"\n"}}{{end}}`
	const format = `-f={{if and .Module .Module.Main}}{{range .GoFiles}}` + each + `{{if ne .Name "main"}}{{range .EmbedFiles}}` + each + `{{end}}{{end}}`
	root := dir.OK("go", "list", "-f={{.Dir}}", ".")
	var files []string
	for _, system := range []string{"linux", "darwin"} {
		for line := range strings.Lines(dir.With("GOOS="+system, "CGO_ENABLED=0").OK("go", "list", "-deps", format, ".")) {
			if file, found := strings.CutPrefix(strings.TrimSpace(line), root+"/"); found {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func TestTheBinaryEmbedsExactlyItsOwnSource(t *testing.T) {
	t.Parallel()
	source := testrig.NewWithGo(t).At(testrig.Source())
	have := embedded(source)
	want := append(builtFrom(source), "go.mod", "go.sum", "magefile.go", "slotkit.schema.json", tasks)
	for _, file := range want {
		if !slices.Contains(have, file) {
			t.Errorf("%s is not embedded, so the copy that init writes would not build: run `go tool mage embed`", file)
		}
	}
	for _, file := range have {
		// A released package may be down to its deprecated forwarders, which the binary does not link.
		if !slices.Contains(want, file) && filepath.Base(file) != "compat.go" {
			t.Errorf("%s is embedded, but the binary is not built from it: run `go tool mage embed`", file)
		}
	}
}

// go list also fails if a go:embed pattern matches nothing in the copy.
func TestTheCopyEmbedsTheSameFilesAndItsManifest(t *testing.T) {
	t.Parallel()
	repo := testrig.NewWithGo(t).Init("host")
	repo.Slotkit("init")
	source := repo.At(testrig.Source())
	copied := repo.At(filepath.Join(repo.Root, adopt.Dir))
	want := append(embedded(source), "manifest.json")
	slices.Sort(want)
	testrig.Equal(t, embedded(copied), want)
	testrig.Equal(t, builtFrom(copied), builtFrom(source))
}

func TestTheVersionFollowsTheSourceAlone(t *testing.T) {
	h := newHost(t)
	version := func(h host) string {
		version, err := adopt.Version(h.source)
		testrig.Must(t, err)
		return version
	}
	cluttered := h.release("lib/.DS_Store", "x", "lib/a.txt~", "x")
	testrig.Lacks(t, strings.Join(cluttered.adopt(), "\n"), "DS_Store", "~")
	testrig.Equal(t, version(cluttered), version(h))
	testrig.Equal(t, version(h.release("manifest.json", "{}")), version(h))
	testrig.Lacks(t, version(h.release("lib/a.txt", "2\n")), version(h))
}
