package shellscript

import (
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// outcome is what is known of a condition before it runs.
type outcome int

const (
	mayGoEitherWay outcome = iota
	succeeds
	fails
)

func outcomeOf(holds bool) outcome {
	if holds {
		return succeeds
	}
	return fails
}

// outcome decides comparisons of known text, which is how a step picks its part of a matrix and a script its mode.
func (w *walker) outcome(s state, stmts ...*syntax.Stmt) outcome {
	if len(stmts) != 1 || stmts[0].Negated {
		return mayGoEitherWay
	}
	switch cmd := stmts[0].Cmd.(type) {
	case *syntax.CallExpr:
		if len(cmd.Args) > 2 && cmd.Args[0].Lit() == "[" {
			return compare(s.fields(cmd.Args[1 : len(cmd.Args)-1]...)...)
		} else if len(cmd.Args) > 1 && cmd.Args[0].Lit() == "test" {
			return compare(s.fields(cmd.Args[1:]...)...)
		}
	case *syntax.TestClause:
		return s.test(cmd.X)
	}
	return mayGoEitherWay
}

func (s state) test(expr syntax.TestExpr) outcome {
	operand := func(expr syntax.TestExpr) string {
		if word, ok := expr.(*syntax.Word); ok {
			return s.value(word)
		}
		return unknown
	}
	switch expr := expr.(type) {
	case *syntax.UnaryTest:
		return compare(expr.Op.String(), operand(expr.X))
	case *syntax.BinaryTest:
		return compare(operand(expr.X), expr.Op.String(), operand(expr.Y))
	}
	return mayGoEitherWay
}

func compare(words ...string) outcome {
	switch {
	case slices.ContainsFunc(words, func(word string) bool { return !isKnown(word) }):
	case len(words) == 2 && (words[0] == "-z" || words[0] == "-n"):
		return outcomeOf((words[1] == "") == (words[0] == "-z"))
	case len(words) == 3 && (words[1] == "=" || words[1] == "==" || words[1] == "!="):
		return outcomeOf(matches(words[2], words[0]) == (words[1] != "!="))
	}
	return mayGoEitherWay
}

func matches(pattern, word string) bool {
	matched, _ := path.Match(pattern, word) // a bad pattern matches only itself
	return matched || pattern == word || pattern == "*"
}

// branches walks each branch that may run, and goes on from the first.
func (w *walker) branches(clause *syntax.IfClause, s state) state {
	var ends []state
	for ; clause != nil; clause = clause.Else {
		outcome := w.outcome(s, clause.Cond...)
		s = w.list(clause.Cond, s)
		if outcome != fails {
			ends = append(ends, w.list(clause.Then, s))
		}
		if outcome == succeeds {
			break
		}
	}
	return append(ends, s)[0]
}

func (w *walker) cases(clause *syntax.CaseClause, s state) state {
	w.substitutions(clause.Word, s)
	word := s.value(clause.Word)
	for _, item := range clause.Items {
		if !isKnown(word) {
			w.list(item.Stmts, s)
		} else if slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool { return matches(s.value(pattern), word) }) {
			return w.list(item.Stmts, s)
		}
	}
	return s
}
