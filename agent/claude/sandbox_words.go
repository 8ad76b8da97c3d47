package claude

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var escapedByte = regexp.MustCompile(`\\(.)`)

// constantArgs returns the arguments of a simple command, if they can be told without running anything.
func constantArgs(statement *syntax.Stmt) (args []string, ok bool) {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns) > 0 {
		return nil, false
	}
	for _, word := range call.Args {
		arg, ok := constantWord(word)
		if !ok {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, len(args) > 0
}

func constantWord(word *syntax.Word) (value string, ok bool) {
	for _, part := range word.Parts {
		var text string
		switch part := part.(type) {
		case *syntax.Lit:
			text = escapedByte.ReplaceAllString(part.Value, "$1")
			ok = !strings.ContainsAny(part.Value, "*?[{~\n")
		case *syntax.SglQuoted:
			text = part.Value
			ok = !part.Dollar
		case *syntax.DblQuoted:
			text, ok = constantString(part)
		default:
			ok = false
		}
		if !ok {
			return "", false
		}
		value += text
	}
	return value, true
}

func constantString(quoted *syntax.DblQuoted) (value string, ok bool) {
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", "\\\n", "")
	for _, part := range quoted.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value += unescape.Replace(part.Value)
		case *syntax.CmdSubst:
			text, ok := printedDocument(part)
			if !ok {
				return "", false
			}
			value += text
		default:
			return "", false
		}
	}
	return value, !quoted.Dollar
}

// printedDocument returns the value of `$(cat <<'END' ... END)`, which is how models pass long text.
func printedDocument(substitution *syntax.CmdSubst) (string, bool) {
	if len(substitution.Stmts) != 1 {
		return "", false
	}
	statement := substitution.Stmts[0]
	if args, _ := constantArgs(statement); len(args) != 1 || args[0] != "cat" || len(statement.Redirs) != 1 {
		return "", false
	}
	text, ok := hereDocument(statement.Redirs[0])
	return strings.TrimRight(text, "\n"), ok
}

// hereDocument returns the text of a here-document on standard input in which the shell expands nothing.
func hereDocument(redirect *syntax.Redirect) (string, bool) {
	if redirect.Op != syntax.Hdoc || redirect.N != nil || redirect.Hdoc == nil {
		return "", false
	}
	text := redirect.Hdoc.Lit() // "" if any part is expanded
	quoted := redirect.Word.Lit() == ""
	return text, text != "" && (quoted || !strings.Contains(text, `\`))
}
