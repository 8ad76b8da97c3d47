//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWorkflowsPassActionlintAndCheckTheNote(t *testing.T) {
	t.Parallel()
	for url, forge := range map[string]string{"https://github.com": "github", "https://github.example.test": "github", "https://gitea.example.test": "gitea"} {
		repo := testrig.New(t).Init("shop", "slotkit.toml", fmt.Sprintf("[forge]\nkind = %q\nurl = %q\nrepo = 'acme/shop'\n", forge, url))
		repo.Slotkit("init", "--headless")
		dir := "." + forge + "/workflows/"
		repo.OK(testrig.Tool(t, "actionlint"), dir+"slotkit-release-note.yml", dir+"slotkit-headless.yml")

		// The workflows' own command lines, with the binary in place of its build.
		command := func(file, start string) []string {
			_, rest, _ := strings.Cut(repo.Read(dir+file), start)
			line, _, _ := strings.Cut(rest, "\n")
			return []string{"-c", `"$0" ` + line, testrig.Binary(t)}
		}
		job := repo.At(filepath.Join(repo.Root, ".slotkit")).With("GITHUB_EVENT_PATH="+repo.Path("event.json"), "SLOT=2")
		for body, code := range map[string]int{`## Changelog\r\nOpen on Sundays.`: 0, "Opens on Sundays.": 1} {
			repo.At(repo.Dir).Write("event.json", `{"pull_request": {"body": "`+body+`"}}`)
			testrig.Equal(t, job.Run("sh", command("slotkit-release-note.yml", "run: go -C .slotkit tool slotkit ")...).Code, code)
		}
		got := job.Run("sh", command("slotkit-headless.yml", "run: exec slotkit ")...)
		testrig.Contains(t, got.Stderr, "slotkit slot 2", "no token")
	}
}
