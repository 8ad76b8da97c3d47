// Package guard decides what a slot's session may not run or change. It catches an agent's mistakes and shortcuts. It
// is not a sandbox: it reads a command's text, never the scripts and programs that the command starts.
package guard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxCommand is the limit on a shell command, in bytes.
const MaxCommand = 256 << 10

// Policy describes what one slot must not change. Folders are absolute paths.
type Policy struct {
	Worktree  string // the slot's own
	Scratch   string // the slot's own folder for temporary files
	Main      string // the main checkout
	Slots     string // the folder of all slots' worktrees, which may lie inside Main
	GitCommon string // the clone's git folder, which holds slotkit's state

	Branch    string // the card's, or ""
	Base      string
	Remote    string
	Namespace string   // of slotkit's shared refs
	Copied    []string // the globs of worktree.copy
	// MayPush returns why the card's branch may not be pushed by hand now, or nil. If MayPush is nil, such a push is
	// always refused.
	MayPush func() error `json:"-"`
}

// Shell returns why a shell command, started in cwd, is refused, or nil.
func (p Policy) Shell(command, cwd string) error {
	if len(command) > MaxCommand {
		return fmt.Errorf("this command is over the limit of %d KiB: write long text to a file instead", MaxCommand>>10)
	}
	w := &walker{Policy: p.resolved(), functions: map[string]*syntax.Stmt{}}
	w.script(command, shell{dir: p.start(cwd)})
	if w.refusal != nil {
		return errors.New(strings.NewReplacer(inherited, "…", computed, "…").Replace(w.refusal.Error()))
	}
	return nil
}

// Write returns why a tool may not write the file at path, or nil.
func (p Policy) Write(path, cwd string) error {
	if path == "" {
		return errors.New("this edit names no file: give the file's absolute path")
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = os.Getenv("HOME") + "/" + rest
	}
	// A tool may clean link/../file before it opens it, or let the kernel resolve it, so check both results.
	path = absolute(path, p.start(cwd))
	p = p.resolved()
	if err := p.mayChange(resolve(path)); err != nil {
		return err
	}
	return p.mayChange(resolve(filepath.Clean(path)))
}

func (p Policy) start(cwd string) string { return filepath.Clean(absolute(cwd, p.Worktree)) }

// Commands returns the source text of each simple command in a shell script, without its redirections. It returns
// nothing for a script that does not parse.
func Commands(script string) (commands []string) {
	file, err := parse(script)
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if _, declares := node.(*syntax.DeclClause); declares || isCall && len(call.Args) > 0 {
			commands = append(commands, script[node.Pos().Offset():node.End().Offset()])
		}
	}
	return commands
}

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
}
