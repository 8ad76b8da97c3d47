package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// mageHost is a repository with the launcher in magefiles/, and the real Mage to run it.
type mageHost struct {
	*testrig.Repo
	mage string
}

func newMageHost(t *testing.T, files ...string) mageHost {
	t.Helper()
	launcher := testrig.New(t).At(testrig.Source()).Read("magefile.go")
	repo := testrig.NewWithGo(t).Init("host", append(files, "magefiles/slotkit.go", launcher)...)
	return mageHost{repo.With("MAGEFILE_HASHFAST=1"), repo.Path("bin", "mage")}
}

func TestMagePassesArgumentsAndExitCodesIntact(t *testing.T) {
	t.Parallel()
	host := newMageHost(t,
		"go.mod", "module host\n\ngo 1.16\n",
		"magefiles/own.go", "//go:build mage\n\npackage main\n\nvar Aliases = map[string]interface{}{\"b\": Build}\n\n"+
			"func Build() { print(\"built\") }\n\nfunc SlotkitUp() error { return slotkitExec(\"up\") }\n")
	recorder := host.Path("bin", "recorder")
	testrig.Must(t, os.WriteFile(recorder, []byte("#!/bin/sh\nprintf '[%s]' \"$@\"\nexit 3\n"), 0o700))
	repo := host.With("SLOTKIT_BIN=" + recorder)
	for want, args := range map[string][]string{
		"[pr][--help]":                      {"pr", "--help"},
		"[end-session]":                     {"end-session"},
		"[plan-check][7][--rules]":          {"Plan-Check", "7", "--rules"},
		"[plan-check][8]":                   {"planCheck", "8"},
		"[pr][-v][pr]":                      {"-v", "PR", "-v", "pr"},
		"[card][add][end-session][gate]":    {"card", "add", "end-session", "gate"},
		"[pr][--note][a\n\n- $b 'c'][][--]": {"pr", "--note", "a\n\n- $b 'c'", "", "--"},
		"[up][--max][2]":                    {"slotkitUp", "--max", "2"},
		"[gate][--only][build]":             {"b", "gate", "--only", "build"},
	} {
		got := repo.Run(host.mage, args...)
		if got.Stdout != want || got.Code != 3 {
			t.Errorf("mage %q gave %+v, want %q and exit code 3", args, got, want)
		}
	}

	testrig.Contains(t, host.Run(host.mage, "status").Stderr, "source is not in .slotkit")
	testrig.Contains(t, host.With("SLOTKIT_BIN=/gone").Run(host.mage, "status").Stderr, "SLOTKIT_BIN names no program: unset it")
}

func TestMageBuildsTheSourceWhateverStateTheHostIsIn(t *testing.T) {
	t.Parallel()
	const program = "package main\n\nimport \"os\"\n\nfunc main() { os.Stdout.WriteString(\"vendored\") }\n"
	host := newMageHost(t,
		"go.work", "go 1.26.0\n\nuse .\n", "go.mod", "module host\n\ngo 1.26.0\n", "broken.go", "package main\n\nfunc {",
		".slotkit/go.mod", "module example.test/slotkit\n\ngo 1.26.0\n\ntool example.test/slotkit\n", ".slotkit/main.go", program)
	testrig.Equal(t, host.OK(host.mage, "status"), "vendored")
	host.Write(".slotkit/main.go", strings.Replace(program, "vendored", "edited", 1))
	testrig.Equal(t, host.OK(host.mage, "status"), "edited")

	host.Write("go.mod", host.Read(".slotkit/go.mod"), "broken.go", strings.Replace(program, "vendored", "own", 1)) // now laid out as slotkit's own repository
	testrig.Must(t, os.RemoveAll(filepath.Join(host.Root, ".slotkit")))
	testrig.Equal(t, host.OK(host.mage, "status"), "own")
}

func TestMageHasATargetForEveryCommand(t *testing.T) {
	t.Parallel()
	host := newMageHost(t)
	menu := strings.ToLower(host.OK(host.mage, "-l"))
	for _, cmd := range new(app).root().Commands() {
		if name := cmd.Name(); cmd.IsAvailableCommand() && !slices.Contains([]string{"hook", "statusline", "completion"}, name) { // Claude Code and shells call these
			testrig.Contains(t, menu, "\n  "+strings.ReplaceAll(name, "-", "")+" ")
		}
	}
}

// Mage runs in a host and not in this checkout, where its generated file would upset other tests' builds.
func TestGoToolMageRunsTheRealBinary(t *testing.T) {
	t.Parallel()
	source := testrig.New(t).At(testrig.Source())
	host := newMageHost(t, "go.mod", source.Read("go.mod"), "go.sum", source.Read("go.sum"))
	testrig.Must(t, os.Symlink(source.Root, filepath.Join(host.Root, ".slotkit")))
	testrig.Must(t, os.Remove(host.mage))
	for _, args := range [][]string{{"pr", "--help"}, {"gate", "--no-such-flag"}} {
		got := host.Run("go", append([]string{"tool", "mage"}, args...)...)
		got.Stderr = regexp.MustCompile("slotkit: building .*\n").ReplaceAllString(got.Stderr, "")
		testrig.Equal(t, got, host.With("SLOTKIT_COMMAND=go tool mage").Run(testrig.Binary(t), args...))
	}
}
