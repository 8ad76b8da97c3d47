package claude

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/logging"
)

// escapedPrefix starts an argument whose other bytes are escaped as in a URL.
const escapedPrefix = "slotkit-escaped:"

var (
	bareWord = regexp.MustCompile(`^[\w./:,@+-][\w./:,@+=-]*$`)
	// lineCount matches the arguments with which head and tail only shorten their standard input.
	lineCount = regexp.MustCompile(`^(-n ?\+?\d+|-\d+)?$`)
)

// prepareSandbox readies a sandboxed session for a Bash call, and returns the line to run.
func prepareSandbox(line, cwd string) string {
	ignoreFile := os.Getenv(envIgnoreFile)
	if ignoreFile == "" {
		return line
	}
	logging.Dropped(refreshIgnoreFile(ignoreFile), "list the sandbox's placeholders")
	if plain, ok := plainLine(line, cwd); ok {
		return plain
	}
	return line
}

// plainLine respells a line that holds nothing but slotkit's commands, so that the client's exclusions match it: a
// pipe, a here-document, `cd` or a backtick would keep it in the sandbox. The result runs no other program, and the
// client still decides where it runs. ok is false for any other line.
func plainLine(line, cwd string) (plain string, ok bool) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
	if err != nil {
		return "", false
	}
	var parts []string
	for _, statement := range file.Stmts {
		part, ok := plainStatement(statement, cwd)
		if !ok {
			return "", false
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; "), len(parts) > 0
}

func plainStatement(statement *syntax.Stmt, cwd string) (string, bool) {
	if statement.Negated || statement.Background {
		return "", false
	}
	pair, isPair := statement.Cmd.(*syntax.BinaryCmd)
	switch {
	case !isPair:
		return plainCommand(statement)
	case pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll:
		if !shortensOutput(pair.Y) {
			return "", false
		}
		return plainStatement(pair.X, cwd) // the model gets all of the output, and the command's own exit code
	case pair.Op == syntax.AndStmt && staysIn(pair.X, cwd):
		return plainStatement(pair.Y, cwd)
	}
	left, leftOK := plainStatement(pair.X, cwd)
	right, rightOK := plainStatement(pair.Y, cwd)
	return left + " " + pair.Op.String() + " " + right, leftOK && rightOK
}

func shortensOutput(statement *syntax.Stmt) bool {
	args, ok := constantArgs(statement)
	return ok && len(statement.Redirs) == 0 && (args[0] == "head" || args[0] == "tail") && lineCount.MatchString(strings.Join(args[1:], " "))
}

// staysIn reports whether a statement is a `cd` to where the shell is already.
func staysIn(statement *syntax.Stmt, cwd string) bool {
	args, ok := constantArgs(statement)
	return ok && !statement.Negated && len(statement.Redirs) == 0 && len(args) == 2 && args[0] == "cd" && filepath.Clean(args[1]) == cwd
}

func plainCommand(statement *syntax.Stmt) (string, bool) {
	args, ok := constantArgs(statement)
	if !ok || !isAgentCommand(args) {
		return "", false
	}
	for _, redirect := range statement.Redirs {
		if joinsStreams(redirect) { // the model gets both anyway
			continue
		}
		if args, ok = inlineInput(args, redirect); !ok {
			return "", false
		}
	}
	for i, arg := range args {
		args[i] = plainArg(arg)
	}
	return strings.Join(args, " "), true
}

func isAgentCommand(args []string) bool {
	for _, launcher := range launchers() {
		for _, command := range driver.AgentCommands() {
			if words := strings.Fields(launcher + " " + command); len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
				return true
			}
		}
	}
	return false
}

func joinsStreams(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.DplOut && redirect.N != nil && redirect.N.Value == "2" && redirect.Word.Lit() == "1"
}

// inlineInput turns `--body-file -` and a here-document into `--body TEXT`, and likewise for the other flags that
// have both forms.
func inlineInput(args []string, redirect *syntax.Redirect) ([]string, bool) {
	text, ok := hereDocument(redirect)
	at := slices.Index(args, "-")
	if !ok || at < 1 || !slices.Contains([]string{"--body-file", "--summary-file", "--note-file"}, args[at-1]) || slices.Contains(args, "check") {
		return nil, false
	}
	return slices.Replace(args, at-1, at+1, strings.TrimSuffix(args[at-1], "-file"), text), true
}

// plainArg quotes an argument. The client takes a backtick, and some uses of $ and \, for code even in single quotes.
func plainArg(arg string) string {
	switch {
	case strings.ContainsAny(arg, "`$\\\n") || strings.HasPrefix(arg, escapedPrefix):
		arg = escapedPrefix + strings.ReplaceAll(url.QueryEscape(arg), "+", " ")
	case bareWord.MatchString(arg):
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

func (claudeCode) RestoreArgs(args []string) []string {
	if os.Getenv(envIgnoreFile) == "" {
		return args
	}
	restored := slices.Clone(args)
	for i, arg := range args {
		escaped, ok := strings.CutPrefix(arg, escapedPrefix)
		if plain, err := url.QueryUnescape(escaped); ok && err == nil {
			restored[i] = plain
		}
	}
	return restored
}
