package adopt_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
)

const magefile = "//go:build mage\n\npackage main\n\n"

func TestTheLauncherGoesWhereMageWillReadIt(t *testing.T) {
	h := newHost(t, "main.go", "//go:build !mage\n\npackage main\n\nfunc Gate() {}\n", "linux.go", "//go:build linux\n\npackage main\n",
		"magefiles/own.go", "package main\n\nfunc Build() { Gate := 1; _ = map[string]int{\"gate\": Gate} }\n\nfunc (CARD) Gate() {}\n\ntype CARD struct{}\n")
	testrig.Contains(t, strings.Join(h.adopt(), "\n"), "create magefiles/slotkit.go")
	h.Write("build.go", "// +build mage,!windows\n\npackage main\n")
	testrig.Equal(t, h.adopt(), []string{"create slotkit_magefile.go", "remove magefiles/slotkit.go"})
}

func TestAClashOfNamesIsReported(t *testing.T) {
	h := newHost(t)
	for declaration, want := range map[string]string{
		"func GATE() {}":     "rename GATE in magefile.go:5",
		"type Card struct{}": "rename Card in magefile.go:5",
		"func exec() {}":     "rename exec in magefile.go:5",
		"var Aliases = map[string]any{\n\"plan-check\": Build}": "rename plancheck in magefile.go:6",
		"func {": "it and run init again: magefile.go:5",
	} {
		h.Write("magefile.go", magefile+declaration)
		h.refused(adopt.Options{}, want)
	}
	h.Write("magefile.go", magefile+"func Up() {}")
	testrig.Equal(t, h.notes(), []string{"Up in magefile.go:5 clashes with a target of slotkit's, which is therefore `mage slotkitUp` here."})
	h.adopt()
	testrig.Contains(t, h.Read("slotkit_magefile.go"), "// SlotkitUp ", `func SlotkitUp() error { return slotkitExec("up") }`)
	h.Write("magefile.go", magefile+"func Delegate() {}")
	h.adopt()
	testrig.Contains(t, h.Read("slotkit_magefile.go"), "func SlotkitDelegate()")
}

func TestTasksJoinTheRepositorysOwn(t *testing.T) {
	const before = "// Ours.\n{\n\t\"version\": \"2.0.0\", /* keep */\n" +
		"\t\"tasks\": [\n\t\t{ \"label\": \"Gate\", \"command\": \"http://x/* y\" } // last\n\t],\n}\n"
	saved := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }
	h := newHost(t, tasks, saved(before), ".vscode/settings.json", "{\n    \"a\": 1 // why\n}")
	changes := h.adopt()
	testrig.Contains(t, strings.Join(changes, "\n"), "keep "+tasks+": the task Gate", "update "+tasks+": the tasks Slots, Slot 1, Slot 2, Slot 3\n")
	head, _, _ := strings.Cut(before, " // last")
	after := h.Read(tasks)
	if !strings.HasPrefix(after, saved(head+", // last\n\t\t{\n\t\t\t\"label\": \"Slots\",\n")) || !strings.HasSuffix(after, "\t\t}\r\n\t],\r\n}\r\n") {
		t.Errorf("the file's own text or style has changed:\n%s", after)
	}
	testrig.Contains(t, after, `"command": "mage"`, `"args": ["slot", "1"]`)
	testrig.Equal(t, h.Read(".vscode/settings.json"), "{\n    \"a\": 1, // why\n    \"terminal.integrated.defaultLocation\": \"editor\"\n}\n")

	edit := strings.NewReplacer(`["slot", "2"]`, `["slot", "2", "--once"]`, `["slot", "3"]`, "[\r\n\"slot\",\r\n\"3\",\r\n]")
	h.Write(tasks, edit.Replace(after), ".vscode/settings.json", "{}")
	next := h.release(tasks, strings.ReplaceAll(string(h.source[tasks].Data), `"echo": false`, `"echo": true`))
	testrig.Equal(t, next.adopt(), []string{"update .slotkit/source.zip", "keep " + tasks + ": the task Slot 2",
		"keep " + tasks + ": the task Gate", "update " + tasks + ": the tasks Slot 1, Slot 3"})
	testrig.Equal(t, strings.Count(h.Read(tasks), `"echo": true`), 2)
	testrig.Contains(t, h.Read(tasks), "--once", "// last")
}

func TestTasksFilesOfEveryShape(t *testing.T) {
	h := newHost(t, "go.mod", "module host\n\ngo 1.24\n\ntool github.com/magefile/mage\n")
	for _, content := range []string{"", " \n", "// nothing yet", "{}", `{"version":"2.0.0"}`, `{"tasks":[/* none */]}`, `{"tasks":[1,{"label":[]},],}// end`} {
		h.Write(tasks, content)
		h.init(adopt.Options{Restore: true})
		testrig.Contains(t, h.Read(tasks), `"version"`, `"args": ["tool", "mage", "slot", "3"]`)
		testrig.Equal(t, h.adopt(), nil)
	}
	for content, want := range map[string]string{
		"{\n\"tasks\": [\n{} {}]}":   "tasks.json: line 3, column 4",
		"[]":                         "must hold one JSON object",
		`{"tasks": {}}`:              `"tasks" must be a list`,
		"{} // caf\xe9":              "tasks.json:1: this is not UTF-8",
		strings.Repeat(" ", 4<<20+1): "over the limit of 4 MiB",
	} {
		h.Write(tasks, content)
		h.refused(adopt.Options{}, want)
	}
}

func TestTheRepositorysIgnoreLinesLeaveTheToolkitWhole(t *testing.T) {
	h := newHost(t, ".gitignore", "lib/\r\n*.txt\r\n*.json\r\n.vscode", "package.json", `{"devDependencies": {"prettier": "3", "eslint": "^9.1.0"}}`,
		".stylelintignore", "/.slotkit\n", "eslint.config.js", "export default []\n")
	plan, err := h.prepare(adopt.Options{Form: adopt.Source})
	testrig.Must(t, err)
	testrig.Equal(t, plan.Notes, []string{"Add .slotkit/ to what eslint.config.js ignores, or it will lint the toolkit's files too.",
		"Your ignore lines hide some of these files from git. To share them: `git add -f .vscode/tasks.json .vscode/settings.json`."})
	h.withSource()
	testrig.Equal(t, h.Git("ls-files", "-o", "-i", "--exclude-standard", ".slotkit"), "")
	testrig.Contains(t, h.Git("check-attr", "linguist-vendored", ".slotkit/lib/lib.go"), ": set")
	testrig.Equal(t, []string{h.Read(".gitignore"), h.Read(".prettierignore"), h.Read(".stylelintignore")},
		[]string{"lib/\r\n*.txt\r\n*.json\r\n.vscode\r\nmage_output_file.go\r\n",
			".slotkit/\ndocs/changes/\n.vscode/tasks.json\n.vscode/settings.json\nslotkit-*.yml\n", "/.slotkit\n"})

	h.Write("package.json", `{"devDependencies": {"eslint": "^10.1.0"}}`)
	testrig.Lacks(t, strings.Join(h.notes(), ""), "eslint")
	testrig.Equal(t, h.adopt(), []string{"create .slotkit/eslint.config.mjs"})
}

func TestLinksAreFollowedOnlyInsideTheRepository(t *testing.T) {
	h := newHost(t, "editor/tasks.json", "{}", ".vscode/keep", "")
	testrig.Must(t, os.Symlink("../editor/tasks.json", filepath.Join(h.Root, tasks)))
	testrig.Must(t, os.Symlink(h.Path("home"), filepath.Join(h.Root, "docs")))
	h.refused(adopt.Options{}, "docs/changes/README.md must be a plain file inside the repository")
	testrig.Must(t, os.Remove(filepath.Join(h.Root, "docs")))
	h.adopt()
	testrig.Contains(t, h.Read("editor/tasks.json"), "Slot 1")
}
