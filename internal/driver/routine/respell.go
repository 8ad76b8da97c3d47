package routine

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/text"
)

// textFileFlags read from a file what the flag without "-file" takes as text.
const textFileFlags = "--body-file --note-file --reason-file --summary-file"

var bareWord = regexp.MustCompile(`^[\w./:,@+-][\w./:,@+=-]*$`)

// Quote spells an argument for a shell, with no quotes where it needs none.
func Quote(arg string) string {
	if bareWord.MatchString(arg) {
		return arg
	}
	return text.ShellQuoted(arg)
}

// Respell rewrites a line of slotkit's agent commands so that it holds nothing else: no cd, no pipe into head or tail,
// and no here-document. quote spells each argument. ok is false for a line that does anything more.
func (p Place) Respell(line string, quote func(arg string) string) (respelled string, ok bool) {
	file, ok := parse(line)
	if !ok {
		return "", false
	}
	var parts []string
	for _, stmt := range file.Stmts {
		part, ok := p.respell(stmt, quote)
		if !ok {
			return "", false
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; "), len(parts) > 0
}

func (p Place) respell(stmt *syntax.Stmt, quote func(string) string) (string, bool) {
	if stmt.Negated || stmt.Background || stmt.Coprocess {
		return "", false
	}
	chain, isChain := stmt.Cmd.(*syntax.BinaryCmd)
	switch {
	case !isChain:
		return respellCommand(stmt, quote)
	case chain.Op == syntax.Pipe || chain.Op == syntax.PipeAll:
		if !isOnly(chain.Y, shortensInput) {
			return "", false
		}
		return p.respell(chain.X, quote) // the model gets all of the output, and the command's own exit code
	case chain.Op == syntax.AndStmt && isOnly(chain.X, p.staysPut):
		return p.respell(chain.Y, quote)
	}
	left, leftOK := p.respell(chain.X, quote)
	right, rightOK := p.respell(chain.Y, quote)
	return left + " " + chain.Op.String() + " " + right, leftOK && rightOK
}

// isOnly reports whether a statement is one command that matches, with no redirection.
func isOnly(stmt *syntax.Stmt, matches func(args []string) bool) bool {
	args, ok := decoded.call(stmt.Cmd)
	return ok && !stmt.Negated && len(stmt.Redirs) == 0 && matches(args)
}

func respellCommand(stmt *syntax.Stmt, quote func(string) string) (string, bool) {
	args, ok := decoded.call(stmt.Cmd)
	if !ok || !isAgentCommand(args) {
		return "", false
	}
	for _, redirect := range stmt.Redirs {
		if joinsStreams(redirect) { // the model gets both anyway
			continue
		}
		args, ok = inlineInput(args, redirect)
		if !ok {
			return "", false
		}
	}
	for i, arg := range args {
		args[i] = quote(arg)
	}
	return strings.Join(args, " "), true
}

func joinsStreams(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.DplOut && redirect.N != nil && redirect.N.Value == "2" && redirect.Word.Lit() == "1"
}

// inlineInput turns `--body-file -` and a here-document into `--body TEXT`, and likewise for the other textFileFlags.
// `pr check` has only the flag for a file.
func inlineInput(args []string, redirect *syntax.Redirect) ([]string, bool) {
	text, ok := hereDocument(redirect)
	at := slices.Index(args, "-")
	if !ok || at < 1 || !slices.Contains(strings.Fields(textFileFlags), args[at-1]) || slices.Contains(args, "check") {
		return nil, false
	}
	return slices.Replace(args, at-1, at+1, strings.TrimSuffix(args[at-1], "-file"), text), true
}
