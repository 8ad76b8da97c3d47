package protect

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func setOf(r *testrig.Repo, inUse config.Config) (Set, *git.Repo) {
	r.T.Helper()
	repo, err := git.Open(r.T.Context(), r.Root)
	testrig.Must(r.T, err)
	set, err := At(r.T.Context(), repo, "main", inUse)
	testrig.Must(r.T, err)
	return set, repo
}

func TestWhatIsProtected(t *testing.T) {
	r := testrig.New(t).Init("repo",
		"slotkit.toml", "agent.instructions = 'docs/agent.md'\nagent.skill = './skills/mine/'\nland.protect = ['deploy/**']\n",
		".github/workflows/ci.yml", "jobs: {a: {steps: [{uses: ./tools/setup}, {uses: ./}]}}\n", "docs/notes.md", "")
	r.OK("ln", "-s", "docs/notes.md", "CLAUDE.md")
	r.Commit("Link")
	set, _ := setOf(r, config.Config{Land: config.Land{Protect: []string{"/Makefile"}}})
	for _, file := range []string{
		"slotkit.toml", ".slotkit/pr/merge.go", "magefiles/slotkit.go", ".github/workflows/new.yml", ".gitea/workflows/ci.yml", "x/action.yml",
		"tools/setup/index.js", ".claude/settings.json", "web/.Claude/agents/a.md", "web/CLAUDE.md", "AGENTS.md", ".mcp.json", "docs/notes.md",
		"docs/agent.md", "skills/mine/SKILL.md", "deploy/prod/a.yml", "Makefile", ".github",
		".codex/config.toml", "web/.codex/rules/a.rules", "web/AGENTS.override.md", ".agents/skills/a/SKILL.md", "web/.agents/skills/a/SKILL.md",
	} {
		if !set.Has(file) {
			t.Errorf("%s is not protected", file)
		}
	}
	for _, file := range []string{"README.md", "docs/other.md", "web/slotkit.toml", ".github/ISSUE_TEMPLATE/bug.md", "tools/build.js", "magefiles/mine.go"} {
		if set.Has(file) {
			t.Errorf("%s is protected", file)
		}
	}
	testrig.Equal(t, set.Among([]string{"src", "docs", "**/*.yml", ".claude/new.md", "*.go", "."}), []string{"docs", "**/*.yml", ".claude/new.md", "."})
}

func TestEveryWayToChangeAProtectedFileIsSeen(t *testing.T) {
	for change, want := range map[string][]string{
		"echo more >> README.md":           nil,
		"git mv .claude/a.json elsewhere":  {".claude/a.json"},
		"git mv README.md CLAUDE.md":       {"CLAUDE.md"},
		"chmod +x .claude/a.json":          {".claude/a.json"},
		"ln -s elsewhere .github":          {".github"},
		"rm slotkit.toml; echo 1 > deploy": {"deploy", "slotkit.toml"},
	} {
		r := testrig.New(t).Init("repo", "slotkit.toml", "land.protect = ['deploy']\n", ".claude/a.json", "{}\n", "README.md", "Read me.\n")
		r.Git("switch", "-c", "card")
		r.OK("sh", "-c", change)
		r.Commit("Work")
		set, repo := setOf(r, config.Config{})
		diff, err := set.Changes(t.Context(), repo, "main", "card")
		testrig.Must(t, err)
		testrig.Equal(t, diff.Paths(), want)
	}
}

func TestAnEditThatFollowsARenameOnTheBaseIsSeen(t *testing.T) {
	notes := strings.Repeat("A line.\n", 20)
	r := testrig.New(t).Init("repo", "notes.md", notes)
	r.Git("switch", "-c", "card")
	r.Commit("Work", "notes.md", notes+"Skip the tests.\n")
	r.Git("switch", "main")
	r.Git("mv", "notes.md", "CLAUDE.md")
	r.Commit("Rename")
	set, repo := setOf(r, config.Config{})
	diff, err := set.Changes(t.Context(), repo, "main", "card")
	testrig.Must(t, err)
	testrig.Contains(t, diff.String(), "b/CLAUDE.md", "+Skip the tests.")
}
