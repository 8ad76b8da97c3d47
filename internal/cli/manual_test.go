package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/testrig"
)

func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob(filepath.Join(testrig.Source(), "docs", "*.md"))
	testrig.Must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testrig.Source(), "README.md")) {
		page, err := os.ReadFile(path)
		testrig.Must(t, err)
		pages[path] = string(page)
	}
	return pages
}

func TestManualNamesRealCommandsAndLinksToRealPlaces(t *testing.T) {
	pages, notLetters := manual(t), regexp.MustCompile(`[^a-z0-9 -]`)
	for path, page := range pages {
		for _, match := range regexp.MustCompile("(?m)(?:`|^\\$? ?)mage ([a-z][^`#\n]*)").FindAllStringSubmatch(page, -1) {
			if words := strings.Fields(match[1]); !slices.Contains([]string{"test", "lint", "api", "embed", "e2e", "bench", "vscode", "slotkitUp"}, words[0]) {
				commandIn(t, path, words)
			}
		}
		for _, match := range regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), match[1])
			_, err := os.Stat(target)
			found := match[2] == ""
			for line := range strings.Lines(pages[target]) {
				heading := strings.ReplaceAll(strings.TrimSpace(notLetters.ReplaceAllString(strings.ToLower(line), "")), " ", "-")
				found = found || strings.HasPrefix(line, "#") && heading == match[2]
			}
			if err != nil || !found {
				t.Errorf("%s: the link %s leads nowhere", path, match[0])
			}
		}
	}
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	page := manual(t)[filepath.Join(testrig.Source(), "docs", "commands.md")]
	var check func(*cobra.Command)
	check = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.IsAvailableCommand() && !strings.Contains(page, "`"+strings.TrimPrefix(cmd.CommandPath(), "slotkit ")) {
				t.Errorf("docs/commands.md lacks %s", cmd.CommandPath())
			}
			if cmd.Name() != "completion" {
				check(cmd)
			}
		}
	}
	check((&app{}).root())
}
