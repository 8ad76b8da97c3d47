package cli

import (
	"go/ast"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/testrig"
)

// fixedHint matches a hint that names the program itself: before one of the commands, or before a formatting verb.
func fixedHint() *regexp.Regexp {
	var commands []string
	for _, cmd := range (&app{}).root().Commands() {
		commands = append(commands, cmd.Name())
	}
	return regexp.MustCompile("(\\bmage|.`slotkit)( (" + strings.Join(commands, "|") + ")\\b| %| \"$|`.)")
}

func TestNoHintNamesTheProgramItself(t *testing.T) {
	hint := fixedHint()
	for _, file := range productFiles(t) {
		for node := range ast.Preorder(file.File) {
			if literal, ok := node.(*ast.BasicLit); ok && hint.MatchString(literal.Value) {
				t.Errorf("%s has %s: take the program's name from internal/invoked", file.path, literal.Value)
			}
		}
	}
	source := testrig.New(t).At(testrig.Source())
	for path := range strings.FieldsSeq(source.Git("ls-files", "*.md.tmpl", "agent/inbox/page/static")) {
		for line := range strings.Lines(source.Read(path)) {
			isComment := filepath.Ext(path) == ".js" && strings.HasPrefix(strings.TrimSpace(line), "//")
			if !isComment && hint.MatchString(line) {
				t.Errorf("%s names the program itself: %s", path, line)
			}
		}
	}
}

func TestHelpNamesTheCommandThatWasTyped(t *testing.T) {
	t.Setenv(invoked.Env, invoked.GoToolMage)
	var check func(*cobra.Command)
	check = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Name() == "completion" { // which is for the binary only
				continue
			}
			help := cmd.Long + cmd.UsageString()
			testrig.Contains(t, help, "Usage:\n  go tool mage "+subcommandOf(cmd))
			testrig.Equal(t, fixedHint().FindString(strings.ReplaceAll(help, invoked.GoToolMage, "")), "")
			check(cmd)
		}
	}
	check((&app{}).root())
}
