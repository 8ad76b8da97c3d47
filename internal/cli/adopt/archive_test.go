package adopt_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
)

const archive = ".slotkit/source.zip"

func (h host) packed(name string) string {
	h.T.Helper()
	reader, err := zip.OpenReader(filepath.Join(h.Root, archive))
	testrig.Must(h.T, err)
	defer reader.Close()
	content, err := fs.ReadFile(reader, name)
	testrig.Must(h.T, err)
	return string(content)
}

func (h host) untracked(paths ...string) []string {
	return strings.Fields(h.Git(append([]string{"ls-files", "--others", "--exclude-standard"}, paths...)...))
}

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func TestTheToolkitIsOneReproducibleArchiveWithItsChecksum(t *testing.T) {
	h := newHost(t)
	h.adopt()
	testrig.Equal(t, h.untracked(adopt.Dir), []string{adopt.ManifestPath, ".slotkit/slotkit.schema.json", archive})
	testrig.Equal(t, h.packed("lib/a.txt"), "1\n")
	testrig.Contains(t, h.Read(adopt.ManifestPath), `"version": 2`, `"sha256": "`+sum(h.Read(archive))+`"`)
	testrig.Equal(t, h.adopt(), nil)

	other := host{h.Init("other"), h.source}
	other.adopt()
	testrig.Equal(t, sum(other.Read(archive)), sum(h.Read(archive)))

	testrig.Equal(t, h.release("lib/a.txt", "2\n").adopt(), []string{"update " + archive})
	testrig.Equal(t, h.packed("lib/a.txt"), "2\n")
	testrig.Contains(t, h.Read(adopt.ManifestPath), sum(h.Read(archive)))
}

func TestAnArchiveIsWrittenAnewOnlyIfItsFilesOrItsChecksumDiffer(t *testing.T) {
	h := newHost(t)
	h.adopt()
	whole := h.Read(archive)
	var stored strings.Builder // the same files, as another compressor packs them
	writer := zip.NewWriter(&stored)
	testrig.Must(t, writer.AddFS(h.source))
	testrig.Must(t, writer.Close())

	testrig.Must(t, adopt.CheckArchive(h.Root))
	h.Write(archive, stored.String())
	testrig.Contains(t, fmt.Sprint(adopt.CheckArchive(h.Root)), "does not match the checksum")
	testrig.Equal(t, h.adopt(), []string{"update " + archive})
	testrig.Equal(t, sum(h.Read(archive)), sum(whole))

	h.Write(archive, stored.String(), adopt.ManifestPath, strings.Replace(h.Read(adopt.ManifestPath), sum(whole), sum(stored.String()), 1))
	testrig.Equal(t, h.adopt(), nil)
}

func TestAdoptionAddsAtMostTwelveFiles(t *testing.T) {
	h := newHost(t, ".github/workflows/ci.yml", "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n",
		"package.json", `{"devDependencies": {"prettier": "3", "markdownlint": "1", "stylelint": "16", "eslint": "10"}}`, "eslint.config.js", "")
	h.on("https://github.com/acme/shop.git")
	testrig.Contains(t, strings.Join(h.notes(), "\n"), "To keep this change small, .slotkit/.npmignore is left out")
	h.adopt()
	testrig.Equal(t, len(h.untracked()), 12)
	testrig.Contains(t, h.Read(".prettierignore"), ".slotkit/")
	testrig.Equal(t, h.adopt(), nil)
	testrig.Contains(t, strings.Join(h.init(adopt.Options{Restore: true}), "\n"), "create .slotkit/.npmignore")
}

func TestTheArchiveReachesACloneWhateverGitIsToldOfZipFiles(t *testing.T) {
	t.Parallel()
	for _, files := range [][]string{
		{".gitignore", "*.zip\n*.json\n"},
		{".gitattributes", "* text eol=crlf\n"},
		{".gitattributes", "* eol=crlf\n"},
		{".gitattributes", "*.zip filter=spoil\n"},
	} {
		t.Run(files[1], func(t *testing.T) {
			h := newHost(t, files...)
			h.Git("config", "filter.spoil.clean", "echo pointer")
			h.release("lib/a.txt", "\r\n").adopt()
			h.Commit("Adopt")
			testrig.Equal(t, h.Git("rev-parse", "HEAD:"+archive), h.Git("hash-object", "--no-filters", archive))
			testrig.Contains(t, h.Git("ls-files"), adopt.ManifestPath)
			if files[0] == ".gitattributes" {
				testrig.Contains(t, h.Git("check-attr", "text", "filter", "--", archive), "text: unset", "filter: unset")
			}
			testrig.Equal(t, h.release("lib/a.txt", "\r\n").adopt(), nil)
		})
	}
}

func TestARepositoryKeepsItsFormUntilAsked(t *testing.T) {
	h := newHost(t, ".gitignore", "*.zip\n").withSource()
	asFiles := h.untracked()
	testrig.Equal(t, h.release("lib/a.txt", "2\n").adopt(), []string{"update .slotkit/lib/a.txt"})
	testrig.Contains(t, h.Read(adopt.ManifestPath), `"version": 1`)
	testrig.Contains(t, strings.Join(h.notes(), ""), "init --source=false")

	archived := []string{".slotkit/.gitattributes", ".slotkit/.gitignore", ".slotkit/.npmignore", adopt.ManifestPath, ".slotkit/slotkit.schema.json", archive}
	h.init(adopt.Options{Form: adopt.Archive})
	testrig.Equal(t, h.untracked(adopt.Dir), archived)
	h.init(adopt.Options{Pin: "v0.1.0"})
	testrig.Lacks(t, strings.Join(h.untracked(), " "), archive)
	h.refused(adopt.Options{Pin: "v0.1.0", Form: adopt.Source}, "leave out either it or --source")
	h.init(adopt.Options{Pin: adopt.NoPin})
	testrig.Equal(t, h.untracked(adopt.Dir), archived)

	testrig.Equal(t, h.withSource().untracked(), asFiles)
}

func TestEditsThatTheArchiveWouldPassOverAreRefused(t *testing.T) {
	h := newHost(t).withSource()
	for path, content := range map[string]string{".slotkit/lib/lib.go": "package lib // mine\n", "magefiles/slotkit.go": "package main // mine\n"} {
		h.Write(path, content)
		h.refused(adopt.Options{Form: adopt.Archive}, "your edits to "+path+" would not work with the archive")
		testrig.Must(t, os.Remove(filepath.Join(h.Root, path)))
	}
	testrig.Contains(t, strings.Join(h.init(adopt.Options{Form: adopt.Archive}), "\n"), "create "+archive, "create magefiles/slotkit.go")
}

func TestWhatWasDeletedStaysDeletedUnlessSlotkitNeedsIt(t *testing.T) {
	h := newHost(t)
	h.adopt()
	h.Commit("Adopt")
	h.Git("rm", "-q", "docs/changes/README.md", tasks, ".gitignore", archive, "magefiles/slotkit.go", "slotkit.toml")
	for range 2 {
		testrig.Contains(t, strings.Join(h.notes(), ""), "stays deleted: docs/changes/README.md, "+tasks+"#Slots,")
		h.adopt()
		testrig.Equal(t, h.untracked(), []string{archive, "magefiles/slotkit.go", "slotkit.toml"})
	}
	h.init(adopt.Options{Restore: true})
	h.Git("add", "-A")
	testrig.Equal(t, h.Git("status", "--porcelain"), "")
}
