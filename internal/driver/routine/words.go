package routine

import (
	"slices"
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

// literalCall returns the words of a simple command that sets no variable, and in which nothing expands.
func literalCall(cmd syntax.Command) (args []string, ok bool) {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil, false
	}
	for _, word := range call.Args {
		arg, ok := literal(word)
		if !ok {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, len(args) > 0
}

// literal returns the text of a word in which nothing expands. Backslashes inside double quotes stay.
func literal(word *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if !isPlain(part.Value) {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok || part.Dollar {
					return "", false
				}
				text.WriteString(lit.Value)
			}
		default:
			return "", false
		}
	}
	return text.String(), true
}

// isPlain reports whether text means the same with and without quotes. zsh expands a leading equals sign.
func isPlain(text string) bool {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=,@%+", r)
	}
	return !strings.HasPrefix(text, "=") && !strings.ContainsFunc(text, isSpecial)
}

// replacement is new text for the bytes of a line from start to end.
type replacement struct {
	start, end uint
	text       string
}

func replace(line string, replacements []replacement) string {
	// A here-document's text is visited before the rest of its line.
	slices.SortFunc(replacements, func(a, b replacement) int { return int(b.start) - int(a.start) })
	for _, r := range replacements {
		line = line[:r.start] + r.text + line[r.end:]
	}
	return line
}

// SpellOut puts a variable's value in the place of each plain use of it. A client asks about any path that holds a
// variable, even one in a folder that it may use. A value that needs quotes is not spelled out.
func SpellOut(line, name, value string) string {
	if value == "" || !isPlain(value) || !strings.Contains(line, name) {
		return line
	}
	file, ok := parse(line)
	if !ok {
		return line
	}
	var uses []replacement
	for node := range syntax.Preorder(file) {
		if _, expands := node.(*syntax.ParamExp); !expands {
			continue
		}
		use := replacement{node.Pos().Offset(), node.End().Offset(), value}
		if source := line[use.start:min(use.end, uint(len(line)))]; source == "$"+name || source == "${"+name+"}" {
			uses = append(uses, use)
		}
	}
	return replace(line, uses)
}
