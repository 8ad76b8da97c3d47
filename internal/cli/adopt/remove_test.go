package adopt_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

const settings = ".vscode/settings.json"

// remove returns what is kept, as "path: detail".
func (h host) remove() (kept []string) {
	h.T.Helper()
	ws, err := workspace.Open(h.T.Context(), h.Root)
	testrig.Must(h.T, err)
	plan, err := adopt.PrepareRemoval(h.T.Context(), ws)
	testrig.Must(h.T, err)
	testrig.Must(h.T, plan.Apply())
	for _, change := range plan.Changes {
		if change.Action == adopt.Keep {
			kept = append(kept, change.Path+": "+change.Detail)
		}
	}
	return kept
}

func (h host) isAsCommitted() {
	h.T.Helper()
	testrig.Equal(h.T, h.Git("diff")+h.Git("clean", "-ndx"), "")
}

func TestRemoveLeavesTheTreeAsItWas(t *testing.T) {
	t.Parallel()
	for i, files := range [][]string{
		nil,
		{".gitignore", "", tasks, "", settings, "// none yet"},
		{".gitignore", "\uFEFF*.zip\r\nbin/", tasks, "{}", settings, "{\r\n\t\"é\": 1,\r\n}"},
		{".gitignore", "mage_output_file.go\n", tasks, `{"version": "2.0.0", "tasks": []}`, settings, `{"terminal.integrated.defaultLocation": "editor"}`},
		{tasks, "{\n  \"tasks\": [{ \"label\": \"Serve\" }, /* more */ ],\n  \"inputs\": []\n}\n", "docs/guide.md", "", "magefiles/own.go", "package main\n",
			"package.json", `{"devDependencies": {"prettier": "3"}}`, ".markdownlintignore", "docs/changes\n"},
	} {
		for _, options := range []adopt.Options{{}, {Form: adopt.Source}, {Pin: "v0.1.0"}} {
			t.Run(fmt.Sprint(i, options.Form, options.Pin), func(t *testing.T) {
				h := newHost(t, files...)
				h.init(options)
				h.release(tasks, strings.ReplaceAll(string(h.source[tasks].Data), `"echo": false`, `"echo": true`)).adopt()
				testrig.Equal(t, h.remove(), nil)
				h.isAsCommitted()
			})
		}
	}
}

func TestRemoveKeepsEveryEdit(t *testing.T) {
	h := newHost(t)
	h.adopt()
	h.Write("slotkit.toml", "base = 'main'\n", ".slotkit/notes.txt", "mine\n", ".gitignore", "bin/\n"+h.Read(".gitignore")+"old_mage_output_file.go\n",
		tasks, strings.NewReplacer(`["slot", "2"]`, `["slot", "2", "--once"]`, "\"tasks\": [", "\"tasks\": [ // ours").Replace(h.Read(tasks)),
		settings, strings.Replace(h.Read(settings), `"editor"`, "\"editor\",\n  \"a\": 1", 1))
	testrig.Equal(t, h.remove(), []string{tasks + ": the task Slot 2", "slotkit.toml: it was edited"})
	testrig.Equal(t, h.untracked(), []string{".gitignore", ".slotkit/notes.txt", settings, tasks, "slotkit.toml"})
	testrig.Equal(t, []string{h.Read(".gitignore"), h.Read(settings)}, []string{"bin/\nold_mage_output_file.go\n", "{\n  \"a\": 1\n}\n"})
	testrig.Contains(t, h.Read(tasks), "// ours\n    {\n      \"label\": \"Slot 2\"", "--once")
	testrig.Equal(t, strings.Count(h.Read(tasks), `"label"`), 1)
}

func TestRemoveFindsTheAdditionsThatAnOlderManifestDoesNotRecord(t *testing.T) {
	t.Parallel()
	for i, files := range [][]string{
		nil,
		{".gitignore", "mage_output_file.go\n", settings, `{"terminal.integrated.defaultLocation": "editor"}`},
		{".gitignore", "bin/\r\n", ".prettierignore", "dist\n", settings, "{\n    \"a\": 1 // why\n}\n",
			tasks, "{\n\t\"version\": \"2.0.0\",\n\t\"tasks\": [\n\t\t{ \"label\": \"Serve\" } // last\n\t]\n}\n"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			h := newHost(t, files...).withSource()
			var manifest map[string]any
			testrig.Must(t, json.Unmarshal([]byte(h.Read(adopt.ManifestPath)), &manifest))
			delete(manifest, "added")
			older, err := json.Marshal(manifest)
			testrig.Must(t, err)
			h.Write(adopt.ManifestPath, string(older))
			h.Commit("Adopt")
			h.adopt()
			h.remove()
			h.Git("reset", "-q", "HEAD^")
			h.isAsCommitted()
		})
	}
}
