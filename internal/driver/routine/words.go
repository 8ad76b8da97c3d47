package routine

import (
	"regexp"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// parse refuses control characters, since the parser takes a carriage return for a space where a shell does not.
func parse(line string) (*syntax.File, bool) {
	if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
	return file, err == nil
}

// reading is how much quoting a word may hold and still count as literal.
type reading int

const (
	// asWritten is for a line that runs as it stands, in a shell that may not be a recent Bash. Backslashes inside
	// double quotes stay.
	asWritten reading = iota
	// decoded is for a line that is quoted afresh, so that no shell reads the original. It also undoes backslashes, and
	// takes the text of a printed here-document.
	decoded
)

var (
	bareEscape    = regexp.MustCompile("\\\\([ \\\\$'\"`])")
	quotedEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", "\\\n", "")
)

// call returns the words of a simple command that sets no variable, and in which nothing expands.
func (r reading) call(cmd syntax.Command) (args []string, ok bool) {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil, false
	}
	for _, word := range call.Args {
		arg, ok := r.word(word)
		if !ok {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, len(args) > 0
}

// word returns the text of a word in which nothing expands.
func (r reading) word(word *syntax.Word) (string, bool) { return join(word.Parts, r.part) }

func join(parts []syntax.WordPart, read func(syntax.WordPart) (string, bool)) (string, bool) {
	var whole strings.Builder
	for _, part := range parts {
		text, ok := read(part)
		if !ok {
			return "", false
		}
		whole.WriteString(text)
	}
	return whole.String(), true
}

func (r reading) part(part syntax.WordPart) (string, bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		if r == asWritten {
			return part.Value, isPlain(part.Value)
		}
		unescaped := bareEscape.ReplaceAllString(part.Value, "")
		return bareEscape.ReplaceAllString(part.Value, "$1"), !strings.ContainsFunc(unescaped, isSpecial)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		text, ok := join(part.Parts, r.quotedPart)
		return text, ok && !part.Dollar
	}
	return "", false
}

func (r reading) quotedPart(part syntax.WordPart) (string, bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		if r == asWritten {
			return part.Value, true
		}
		return quotedEscapes.Replace(part.Value), true
	case *syntax.CmdSubst:
		if r == decoded {
			return printedDocument(part)
		}
	}
	return "", false
}

// printedDocument returns the value of `$(cat <<'END' ... END)`, which is how models pass long text.
func printedDocument(substitution *syntax.CmdSubst) (string, bool) {
	if len(substitution.Stmts) != 1 {
		return "", false
	}
	stmt := substitution.Stmts[0]
	args, _ := asWritten.call(stmt.Cmd)
	if len(args) != 1 || args[0] != "cat" || len(stmt.Redirs) != 1 || stmt.Negated || stmt.Background {
		return "", false
	}
	text, ok := hereDocument(stmt.Redirs[0])
	return strings.TrimRight(text, "\n"), ok
}

// hereDocument returns the text of a here-document on standard input in which the shell expands nothing.
func hereDocument(redirect *syntax.Redirect) (string, bool) {
	if redirect.Op != syntax.Hdoc || redirect.N != nil || redirect.Hdoc == nil {
		return "", false
	}
	text := redirect.Hdoc.Lit() // "" if any part is expanded
	return text, text != "" && (hasQuotedDelimiter(redirect) || !strings.Contains(text, `\`))
}

// hasQuotedDelimiter reports whether a here-document's text is taken as it stands.
func hasQuotedDelimiter(redirect *syntax.Redirect) bool { return redirect.Word.Lit() == "" }

// isPlain reports whether text means the same with and without quotes. zsh expands a leading equals sign.
func isPlain(text string) bool {
	return !strings.HasPrefix(text, "=") && !strings.ContainsFunc(text, isSpecial)
}

func isSpecial(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=,@%+", r)
}
