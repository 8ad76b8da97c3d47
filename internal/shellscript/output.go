package shellscript

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// downloaded stands for the output of curl or wget.
const downloaded = unknownStart + "downloaded" + unknownEnd

// output predicts what a list of commands prints, where that is a path, a program or a download.
func (s state) output(stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return ""
	}
	switch cmd := stmts[0].Cmd.(type) {
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt {
			return s.output([]*syntax.Stmt{cmd.X, cmd.Y})
		}
		if first := s.output([]*syntax.Stmt{cmd.X}); cmd.Op == syntax.OrStmt || first == downloaded {
			return first
		}
	case *syntax.Block:
		var lines []string
		for _, stmt := range cmd.Stmts {
			lines = append(lines, s.output([]*syntax.Stmt{stmt}))
		}
		return strings.Join(lines, "\n")
	case *syntax.CallExpr:
		args := s.fields(cmd.Args...)
		if len(args) > 1 && args[0] == "cd" {
			return s.cd(args[len(args)-1]).output(stmts[1:])
		}
		if len(args) == 1 && args[0] == "cat" {
			return cmp.Or(s.hereDocument(stmts[0]), unknown)
		}
		if len(args) > 0 {
			return s.printed(args)
		}
	}
	return unknown
}

func (s state) printed(args []string) string {
	line := strings.Join(args, " ")
	last := args[len(args)-1]
	switch name := programName(args[0]); {
	case name == "pwd":
		return s.dir
	case name == "echo":
		return strings.Join(cmdline.ParseLeading(args[1:], "").Operands, " ")
	case name == "printf" && len(args) == 3:
		return strings.NewReplacer("%s", last, `\n`, "").Replace(args[1])
	case name == "dirname" && last != unknown:
		if dir := path.Dir(last); isKnown(last) || dir != "." {
			return dir
		}
	case cmdline.OneOf(name, "realpath readlink"):
		return s.resolve(last)
	case name == "mktemp":
		return tempDir + "/" + unknown
	case cmdline.OneOf(name, "curl wget"):
		return downloaded
	case name == "which", strings.HasPrefix(line, "command -v "):
		return installedDir + "/" + last
	case line == "git rev-parse --show-toplevel":
		return repoDir
	case strings.HasPrefix(line, "go env GO") && wellKnown(last) != "":
		return environment{state: s}.Get(last).Str
	case cmdline.OneOf(name, "brew npm yarn gem rustc") && cmdline.OneOf(last, "--prefix -g --global bin dir gemdir home sysroot"):
		return installedDir
	}
	return unknown
}

func (s state) hereDocument(stmt *syntax.Stmt) string {
	for _, r := range stmt.Redirs {
		if r.Op == syntax.WordHdoc {
			return s.value(r.Word)
		} else if r.Hdoc != nil {
			return cmp.Or(r.Hdoc.Lit(), s.value(r.Hdoc))
		}
	}
	return ""
}
