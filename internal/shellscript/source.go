package shellscript

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/text"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	expression      = lazyRegexp(`(?s)\$\{\{.*?\}\}`)
	expressionName  = lazyRegexp(`^(github|gitea|forgejo|runner|env)\.(\w+)$`)
	expressionWords = lazyRegexp(`[A-Za-z]+`)
	unknownText     = lazyRegexp(unknownStart + `[^` + unknownEnd + `]*` + unknownEnd)
)

// source is a parsed script.
type source struct {
	stmts   []*syntax.Stmt
	text    string
	restore *strings.Replacer // puts the workflow's expressions back
}

func parse(script string) (*source, error) {
	script, restore := replaceExpressions(text.LF(strings.TrimPrefix(script, "\uFEFF")))
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	if isTooDeep(file) {
		return nil, errors.New("it is nested too deeply")
	}
	return &source{file.Stmts, script, restore}, nil
}

func isTooDeep(file *syntax.File) (tooDeep bool) {
	const maxNodes = 400 // inside each other; each && adds two
	depth := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		depth++
		tooDeep = tooDeep || depth > maxNodes
		return !tooDeep
	})
	return tooDeep
}

// replaceExpressions turns each ${{ }}, which no shell can parse, into a variable or an unknown word.
func replaceExpressions(script string) (string, *strings.Replacer) {
	var pairs []string
	script = expression().ReplaceAllStringFunc(script, func(written string) string {
		body := strings.TrimSpace(written[len("${{") : len(written)-len("}}")])
		words := append([]string{""}, expressionWords().FindAllString(body, -1)...)
		stand := unknownNamed(fmt.Sprintf("%d_%s", len(pairs), words[len(words)-1]))
		if name := expressionName().FindStringSubmatch(body); name != nil && name[1] == "env" {
			stand = "${" + name[2] + "}"
		} else if name != nil {
			if place := wellKnown(strings.ToUpper(name[1] + "_" + name[2])); place != "" {
				stand = place + "/."
			}
		}
		pairs = append(pairs, stand, written)
		return stand
	})
	return script, strings.NewReplacer(pairs...)
}

// show returns a part of the script as it is written, on one line.
func (s *source) show(from, to syntax.Pos) string {
	start := min(int(from.Offset()), len(s.text))
	end := max(start, min(int(to.Offset()), len(s.text)))
	return oneLine(s.restore.Replace(s.text[start:end]))
}

// showStmt leaves out a here-document's body and a trailing semicolon.
func (s *source) showStmt(stmt *syntax.Stmt) string {
	end := stmt.Pos()
	if stmt.Cmd != nil {
		end = stmt.Cmd.End()
	}
	for _, r := range stmt.Redirs {
		if r.Word.End().After(end) {
			end = r.Word.End()
		}
	}
	return s.show(stmt.Pos(), end)
}

var familiarPlaces = strings.NewReplacer(repoDir, ".", homeDir, "~", installedDir, "...")

func oneLine(command string) string {
	command = unknownText().ReplaceAllString(strings.ReplaceAll(command, "\\\n", " "), "...")
	return text.Line(familiarPlaces.Replace(command))
}
