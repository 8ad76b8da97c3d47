package gate_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/testrig"
)

// seed fixes rapid's run, unless -rapid.seed or -rapid.checks ask for another.
func seed(t *testing.T) {
	t.Helper()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "12", "rapid.nofailfile": "true"} {
		if !given[name] {
			testrig.Must(t, flag.Set(name, value))
		}
	}
}

// TestAnyChangeToItsInputsRerunsAStep compares the gate with a model that knows nothing of git: a step is cached if
// and only if it has passed with this definition on these files.
func TestAnyChangeToItsInputsRerunsAStep(t *testing.T) {
	seed(t)
	names := []string{"src/a", "src/deep/b c", "src/é\n\"", "src/notes.md", "srcs", "docs/d"}
	rapid.Check(t, func(rt *rapid.T) {
		r := project(t, "", "src/keep", "")
		files, passed := map[string]string{}, map[string]bool{}
		definition := map[string]string{"run": "true", "env": "0", "dir": ".", "timeout": "1h"}
		others := map[string][]string{"run": {"true", ":"}, "env": {"0", "1"}, "dir": {".", "src"}, "timeout": {"1h", "2h"}}
		for range 8 {
			name := rapid.SampledFrom(names).Draw(rt, "file")
			path := filepath.Join(r.Root, name)
			switch change := rapid.SampledFrom([]string{"file", "file", "program", "link", "delete", "define"}).Draw(rt, "change"); change {
			case "define":
				key := rapid.SampledFrom(slices.Sorted(maps.Keys(others))).Draw(rt, "key")
				definition[key] = others[key][1-slices.Index(others[key], definition[key])]
			case "delete":
				remove(r, name)
				delete(files, name)
			default:
				content := rapid.SampledFrom([]string{"1", "2"}).Draw(rt, "content")
				remove(r, name)
				r.Write(name, content)
				files[name] = change + content
				switch change {
				case "program":
					testrig.Must(t, os.Chmod(path, 0o755))
				case "link":
					remove(r, name)
					testrig.Must(t, os.Symlink(content, path))
				}
			}
			r.Write("slotkit.toml", step("all", "true")+step("some", definition["run"], `paths = ["src", "!**/*.md"]`,
				fmt.Sprintf("env = {X = %q}\ndir = %q\ntimeout = %q", definition["env"], definition["dir"], definition["timeout"])))
			switch rapid.SampledFrom([]string{"leave", "stage", "commit"}).Draw(rt, "then") {
			case "stage":
				r.Git("add", "-A")
			case "commit":
				r.Commit("Change")
			}
			// A link outside the paths counts too, since they could lead through it.
			some := maps.Clone(files)
			maps.DeleteFunc(some, func(name, content string) bool {
				return strings.HasSuffix(name, ".md") || !strings.HasPrefix(name, "src/") && !strings.HasPrefix(content, "link")
			})
			var want []string
			for _, inputs := range []string{fmt.Sprint("all", files, definition), fmt.Sprint("some", some, definition)} {
				want = append(want, map[bool]string{true: "cached", false: "passed"}[passed[inputs]])
				passed[inputs] = true
			}
			if got := outcomes(runWith(r, gate.Options{})); got != strings.Join(want, " ") {
				rt.Fatalf("the steps were %q, want %q, on %q", got, want, files)
			}
		}
	})
}
