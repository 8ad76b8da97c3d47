package cli

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slotkit/slotkit/internal/testrig"
)

// packToolkit gives the host an archive of the real installer, and of a toolkit whose main function has this body.
func (h mageHost) packToolkit(body string) {
	h.T.Helper()
	const installer = "internal/cli/adopt/install/main.go"
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	testrig.Must(h.T, writer.AddFS(fstest.MapFS{
		"go.mod":  {Data: []byte("module example.test/slotkit\n\ngo 1.26.0\n")},
		"main.go": {Data: []byte("package main\n\nfunc main() { " + body + " }\n")},
		installer: {Data: []byte(h.At(testrig.Source()).Read(installer))},
	}))
	testrig.Must(h.T, writer.Close())
	h.Write(".slotkit/source.zip", archive.String(), ".slotkit/manifest.json", fmt.Sprintf(`{"sha256": "%x"}`, sha256.Sum256([]byte(archive.String()))))
}

// compiled returns the launcher as a program of its own, which runs without Mage and without Go.
func (h mageHost) compiled() string {
	h.T.Helper()
	h.OK(h.mage, "-compile", h.Path("launcher"))
	return h.Path("launcher")
}

func TestTheArchiveIsBuiltOnceAndCheckedEachTime(t *testing.T) {
	t.Parallel()
	host := newMageHost(t, "go.work", "go 1.26.0\n\nuse .\n", "go.mod", "module example.test/slotkit-user\n\ngo 1.16\n")
	launcher := host.compiled()
	host.packToolkit(`println("first")`)

	var racers []*testrig.Process
	for range 3 {
		racers = append(racers, host.With("GOOS=windows").Start(launcher, "status"))
	}
	said := ""
	for _, racer := range racers {
		testrig.Equal(t, racer.Wait(), 0)
		said += racer.Output()
	}
	testrig.Equal(t, []int{strings.Count(said, "first"), strings.Count(said, "building this version")}, []int{3, 1})
	unpacked, err := filepath.Glob(host.Path("tmp", "slotkit-source-*"))
	testrig.Must(t, err)
	testrig.Equal(t, unpacked, nil)

	withoutGo := host.With("PATH=/nowhere")
	testrig.Equal(t, withoutGo.Run(launcher, "status"), testrig.Result{Stderr: "first\n"})

	whole := host.Read(".slotkit/source.zip")
	host.Write(".slotkit/source.zip", whole+"\n")
	refused := host.Run(launcher, "status")
	testrig.Equal(t, refused.Code, 1)
	testrig.Contains(t, refused.Stderr, "does not match the checksum", "git checkout HEAD -- .slotkit")

	host.packToolkit("undefined()")
	testrig.Contains(t, host.Run(launcher, "status").Stderr, "undefined: undefined", "slotkit was not built")
	host.packToolkit(`println("second")`)
	testrig.Contains(t, host.Run(launcher, "status").Stderr, "building this version", "second")
}

func TestGoIsAskedAboutTheSourceOnlyWhenAFileHasChanged(t *testing.T) {
	t.Parallel()
	const module = "module example.test/slotkit\n\ngo 1.26.0\n\ntool example.test/slotkit\n"
	host := newMageHost(t, ".slotkit/go.mod", module, ".slotkit/main.go", "package main\n\nfunc main() {}\n")
	launcher := host.compiled()
	needsGo := func() bool {
		code := host.With("PATH=/nowhere").Run(launcher, "status").Code
		host.OK(launcher, "status")
		return code != 0
	}
	testrig.Equal(t, []bool{needsGo(), needsGo()}, []bool{true, false})
	host.Write(".slotkit/lib/new.txt", "")
	testrig.Equal(t, []bool{needsGo(), needsGo()}, []bool{true, false})
	testrig.Must(t, os.Remove(filepath.Join(host.Root, ".slotkit/lib/new.txt")))
	testrig.Equal(t, []bool{needsGo(), needsGo()}, []bool{true, false})
	host.Write(".slotkit/go.mod", module+"\nreplace example.test/other => ../other\n")
	testrig.Equal(t, []bool{needsGo(), needsGo()}, []bool{true, true})
}

func TestTheLauncherTellsHowMageWasStarted(t *testing.T) {
	t.Parallel()
	host := newMageHost(t)
	launcher := host.compiled()
	testrig.Must(t, os.WriteFile(host.Path("bin", "teller"), []byte("#!/bin/sh\necho $SLOTKIT_COMMAND\n"), 0o700))
	told := func(env ...string) string {
		return host.With("SLOTKIT_BIN="+host.Path("bin", "teller")).With(env...).OK(launcher, "status")
	}
	testrig.Equal(t, []string{told(), told("PATH=/nowhere"), told("_=/usr/bin/go")}, []string{"mage", "mage", "mage"})
	host.Write("go.mod", "module host\r\n\r\ntool github.com/magefile/mage\r\n")
	testrig.Equal(t, []string{told(), told("PATH=/nowhere"), told("_=/usr/bin/go")}, []string{"mage", "go tool mage", "go tool mage"})
	testrig.Equal(t, told("SLOTKIT_SLOT=1", "SLOTKIT_COMMAND=go tool mage"), "go tool mage")
}
