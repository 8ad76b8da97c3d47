package adopt_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/note"
)

const (
	noteOnGitHub = ".github/workflows/slotkit-release-note.yml"
	noteOnGitea  = ".gitea/workflows/slotkit-release-note.yml"
	ciOnGitHub   = ".github/workflows/ci.yml"
	ciOnGitea    = ".gitea/workflows/ci.yml"
	newTemplate  = ".github/pull_request_template.md"
)

func ciOn(runner string) string {
	return "on: push\njobs:\n  test:\n    runs-on: " + runner + "\n    steps:\n      - run: go test ./...\n"
}

// hostOn returns a repository whose config names a forge, so that init calls none.
func hostOn(t *testing.T, kind, url string, files ...string) host {
	return newHost(t, append(files, "slotkit.toml", "[forge]\nkind = '"+kind+"'\nurl = '"+url+"'\nrepo = 'acme/shop'\n")...)
}

func onGitHub(t *testing.T, files ...string) host {
	return hostOn(t, "github", "https://github.com", files...)
}

func onGitea(t *testing.T, files ...string) host {
	return hostOn(t, "gitea", "https://git.example.test", files...)
}

// forgeFiles runs init, and returns its changes to workflows and pull request templates.
func (h host) forgeFiles(o adopt.Options) []string {
	h.T.Helper()
	return slices.DeleteFunc(h.init(o), func(change string) bool {
		return !strings.Contains(change, "workflows") && !strings.Contains(strings.ToLower(change), "pull_request_template")
	})
}

func (h host) delete(path string) { testrig.Must(h.T, os.RemoveAll(filepath.Join(h.Root, path))) }

func TestWorkflowsGoWhereTheForgeReadsThem(t *testing.T) {
	h := newHost(t, ciOnGitHub, ciOn("{group: own, labels: [linux]}"))
	h.refused(adopt.Options{Headless: true}, "--headless needs a forge with runners")
	h.on("https://git.example.test/acme/shop.git")
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{})
	testrig.Equal(t, h.forgeFiles(adopt.Options{Forge: "gitea"}), []string{"create " + noteOnGitHub, "create " + newTemplate})
	testrig.Contains(t, h.Read("slotkit.toml"), "\nkind = \"gitea\"\nurl = \"https://git.example.test\"\n")

	const headless = ".github/workflows/slotkit-headless.yml"
	testrig.Equal(t, h.forgeFiles(adopt.Options{Headless: true}), []string{"create " + headless})
	testrig.Equal(t, h.forgeFiles(adopt.Options{Forge: "github"}), []string{"update " + noteOnGitHub, "update " + headless})
	testrig.Contains(t, h.Read(headless), `GH_HOST: "git.example.test"`, "GH_ENTERPRISE_TOKEN")
	for _, file := range []string{headless, noteOnGitHub} {
		testrig.Contains(t, h.Read(file), "\n    runs-on:\n      group: own\n      labels: [linux]\n    timeout-minutes")
	}

	h.Write("slotkit.toml", "")
	h.refused(adopt.Options{Forge: "gitea"}, `set kind = "gitea" under [forge]`)
}

func TestTheNoteWorkflowComesAndGoesWithCI(t *testing.T) {
	h := onGitea(t)
	testrig.Contains(t, strings.Join(h.notes(), "\n"), "No release-note workflow is written, since no workflow in .gitea/workflows runs")
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{})
	h.Write(ciOnGitea, ciOn("docker"))
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{"create " + noteOnGitea, "create .gitea/pull_request_template.md"})

	// Left by itself in .gitea, it would hide the CI in .github.
	h.delete(ciOnGitea)
	h.Write(ciOnGitHub, ciOn("docker"))
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{"create " + noteOnGitHub, "remove " + noteOnGitea})
	h.delete(ciOnGitHub)
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{"remove " + noteOnGitHub})
}

func TestWindowsIsNoRunnerForTheNote(t *testing.T) {
	for url, want := range map[string]bool{"https://github.com": true, "https://github.example.test": false} {
		t.Run(url, func(t *testing.T) {
			h := hostOn(t, "github", url, ciOnGitHub, ciOn("windows-latest"))
			h.adopt()
			testrig.Equal(t, strings.Contains(h.Read(noteOnGitHub), "runs-on: ubuntu-latest"), want)
			testrig.Lacks(t, h.Read(noteOnGitHub), "windows")
		})
	}
}

func TestOnGitHubTheNoteWorkflowOutlivesCIButNotItsDeletion(t *testing.T) {
	h := onGitHub(t, ciOnGitHub, ciOn("ubuntu-latest"))
	h.init(adopt.Options{Headless: true})
	h.delete(ciOnGitHub)
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{})

	h.delete(".github")
	h.adopt()
	h.Write(ciOnGitHub, ciOn("own"))
	testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{})
	testrig.Equal(t, h.forgeFiles(adopt.Options{Restore: true}), []string{"create " + noteOnGitHub, "create " + newTemplate})
}

func TestAnEditedWorkflowThatNeedsTheSourceKeepsItFromGoing(t *testing.T) {
	h := onGitHub(t, ciOnGitHub, ciOn("ubuntu-latest")).withSource()
	h.Write(noteOnGitHub, "go-version-file: .slotkit/go.mod\n")
	h.refused(adopt.Options{Form: adopt.Archive}, "your edits to "+noteOnGitHub+" would not work")
}

func TestThePullRequestTemplateAsksForANoteOnce(t *testing.T) {
	const own = "## Why\r\n\r\n- [ ] I have updated the changelog"
	for file, on := range map[string]func(*testing.T, ...string) host{
		".github/PULL_REQUEST_TEMPLATE.md": onGitHub,
		"docs/Pull_Request_Template.txt":   onGitHub,
		"PULL_REQUEST_TEMPLATE":            onGitHub,
		".gitea/pull_request_template.md":  onGitea,
	} {
		t.Run(file, func(t *testing.T) {
			h := on(t, ciOnGitHub, ciOn("own"), file, own)
			testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{"create " + noteOnGitHub, "update " + file})
			testrig.Contains(t, h.Read(file), own+"\r\n\r\n## Changelog\r\n")
			_, err := note.Parse(h.Read(file))
			testrig.Contains(t, err.Error(), "line 5: the release note is empty. Say what changes for users, or write None")
			filled, err := note.Parse(h.Read(file) + "Opens on Sundays.")
			testrig.Must(t, err)
			testrig.Equal(t, filled.Text, "Opens on Sundays.")

			h.Write(file, own+"\r\n\r\n")
			testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{})
		})
	}
}

func TestSomeTemplatesAreLeftAlone(t *testing.T) {
	for name, c := range map[string]struct{ file, content, note string }{
		"a label":           {newTemplate, "Release Notes:\n\n- N/A\n", ""},
		"a fence":           {newTemplate, "```release-note\n\n```\n", ""},
		"pr.template's too": {newTemplate, "{{ .Summary }}\n\n## Changelog\n\n{{ .Changelog }}\n", ""},
		"a form":            {".gitea/PULL_REQUEST_TEMPLATE.yaml", "name: Change\n", "init cannot add to .gitea/PULL_REQUEST_TEMPLATE.yaml"},
		"not UTF-8":         {newTemplate, "Caf\xe9\n", "init cannot add to " + newTemplate},
	} {
		t.Run(name, func(t *testing.T) {
			h := onGitea(t, ciOnGitHub, ciOn("own"), c.file, c.content)
			testrig.Contains(t, strings.Join(h.notes(), "\n"), c.note)
			testrig.Equal(t, h.forgeFiles(adopt.Options{}), []string{"create " + noteOnGitHub})
		})
	}
}

func TestTheHeadlessWorkflowIsNotWrittenInSilenceForAnotherAgent(t *testing.T) {
	h := newHost(t)
	h.Git("remote", "add", "origin", "https://github.com/shop/app")
	h.Write("slotkit.toml", "agent.kind = 'codex'\n")
	h.refused(adopt.Options{Headless: true}, `installs only Claude Code, and agent.kind is "codex"`)
	h.Write("slotkit.toml", "review.agent = 'codex'\n")
	h.init(adopt.Options{Headless: true})
	testrig.Contains(t, strings.Join(h.notes(), "\n"), "does not install Codex")
}
