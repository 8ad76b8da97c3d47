package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

const module = "github.com/slotkit/slotkit"

// layers is the import order, from the top. A package belongs to the longest path that holds it, and may import from
// its own layer and from those below.
var layers = [][]string{
	{"internal/cli"},
	{"agent", "internal/cardview", "internal/report"},
	{"internal/caller", "internal/delegate", "internal/steer"},
	{"internal/work"},
	{"internal/lifecycle"},
	{"agent/session", "agent/guard", "agent/worktree", "internal/drivers", "internal/spending"},
	{"agent/claude", "agent/codex"},
	{"internal/driver"},
	{"pr"}, {"internal/landing"}, {"internal/proof"}, {"internal/planning"}, {"plan"}, {"card"}, {"gate"}, {"spec"}, {"internal/feedback", "internal/weblink"}, {"forge", "pr/note"},
	{"internal"},
}

func within(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

func layerOf(path string) (layer int) {
	longest := ""
	for i, folders := range layers {
		for _, folder := range folders {
			if within(path, folder) && len(folder) > len(longest) {
				longest, layer = folder, i
			}
		}
	}
	return layer
}

// sourceFile is a Go file of the product: of the binary, or of a package that only others import.
type sourceFile struct {
	*ast.File
	path string // from the module's root
}

func productFiles(t *testing.T) (files []sourceFile) {
	const format = `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`
	listed := testrig.Go(t, "list", "-deps", "-f", "{{if and .Module .Module.Main}}"+format+"{{end}}", module, module+"/agent/quick")
	for path := range strings.Lines(listed) {
		path = strings.TrimSpace(path)
		parsed, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		testrig.Must(t, err)
		relative, err := filepath.Rel(testrig.Source(), path)
		testrig.Must(t, err)
		files = append(files, sourceFile{parsed, relative})
	}
	if len(files) < 200 {
		t.Fatalf("only %d files were found", len(files))
	}
	return files
}

func (f sourceFile) imports() (own []string) {
	for _, spec := range f.Imports {
		if path, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module+"/"); ok {
			own = append(own, path)
		}
	}
	return own
}

// forwards reports whether the file is one of deprecated forwarders, and says so.
func (f sourceFile) forwards() bool {
	return filepath.Base(f.path) == "compat.go" &&
		slices.ContainsFunc(f.Comments, func(c *ast.CommentGroup) bool { return strings.Contains(c.Text(), "Deprecated:") })
}

func TestImportsPointOneWay(t *testing.T) {
	for _, file := range productFiles(t) {
		for _, imported := range file.imports() {
			if layerOf(imported) < layerOf(filepath.Dir(file.path)) {
				t.Errorf("%s imports %s, which is above it", file.path, imported)
			}
		}
	}
}

func TestOnlyTheWiringTheStandInAndForwardersKnowAnAgent(t *testing.T) {
	words := []string{"AskUserQuestion", "ExitPlanMode", "ToolUse", "StopFailure", "UserPromptSubmit", "rate_limit", "slotkit:reviewer", "CLAUDE_",
		"apply_patch", "require_escalated", "CODEX_"}
	agents := []string{"agent/claude", "agent/codex"}
	withinAny := func(path string, folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
	}
	for _, file := range productFiles(t) {
		// The skill's pages are written for Claude Code, and edited for others.
		if withinAny(file.path, agents...) || withinAny(file.path, "internal/cli/demo/standin", "internal/skill") || file.forwards() {
			continue
		}
		if !within(file.path, "internal/drivers") && slices.ContainsFunc(file.imports(), func(path string) bool { return withinAny(path, agents...) }) {
			t.Errorf("%s imports a driver: use internal/driver", file.path)
		}
		for node := range ast.Preorder(file.File) {
			literal, ok := node.(*ast.BasicLit)
			if ok && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(literal.Value, word) }) {
				t.Errorf("%s has an agent's own words: %s", file.path, literal.Value)
			}
		}
	}
}

func TestTheLifecycleNamesNoAgent(t *testing.T) {
	for _, file := range productFiles(t) {
		if within(file.path, "internal/lifecycle") {
			source, err := os.ReadFile(filepath.Join(testrig.Source(), file.path))
			testrig.Must(t, err)
			testrig.Lacks(t, strings.ToLower(string(source)), config.Kinds()...)
		}
	}
}

func TestOnlyTheStoreWritesASessionsRecord(t *testing.T) {
	var writers []string
	for _, file := range productFiles(t) {
		for node := range ast.Preorder(file.File) {
			method, ok := node.(*ast.SelectorExpr)
			if !ok || file.forwards() || !slices.Contains([]string{"Update", "UpdateOrReset", "Write"}, method.Sel.Name) {
				continue
			}
			if strings.HasSuffix(types.ExprString(method.X), ".Record()") {
				writers = append(writers, file.path)
			}
		}
	}
	testrig.Equal(t, slices.Compact(writers), []string{"internal/lifecycle/store/store.go"})
}

func TestTheLifeCycleAndTheLandingPlanDoNoIOAndReadNoClock(t *testing.T) {
	for _, file := range productFiles(t) {
		if dir := filepath.Dir(file.path); dir != "internal/lifecycle" && dir != "internal/landing/planner" && file.path != "internal/landing/triage.go" {
			continue
		}
		for node := range ast.Preorder(file.File) {
			name, ok := node.(*ast.SelectorExpr)
			if ok && impure.MatchString(types.ExprString(name)) {
				t.Errorf("%s uses %s", file.path, types.ExprString(name))
			}
		}
	}
}

var impure = regexp.MustCompile(`^(time\.(Now|Since|Until)|(os|exec|slog|logging|state|rand)\.\w+|journal\.(Append|Read))$`)
