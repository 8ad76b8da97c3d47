package shellscript

import (
	"maps"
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
func (s state) outcome(stmts ...*syntax.Stmt) outcome {
	if len(stmts) != 1 || stmts[0].Negated {
		return mayGoEitherWay
	}
	s = s.certain()
	switch cmd := stmts[0].Cmd.(type) {
	case *syntax.CallExpr:
		switch args := s.fields(cmd.Args...); {
		case len(args) == 1 && (args[0] == "true" || args[0] == "false"):
			return outcomeOf(args[0] == "true")
		case len(args) > 2 && args[0] == "[":
			return compare(args[1 : len(args)-1]...)
		case len(args) > 1 && args[0] == "test":
			return compare(args[1:]...)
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

// or joins two ways through a script. It keeps the first one's folder and values, and doubts those that differ.
func (s state) or(other state) state {
	for name, value := range other.vars {
		own, set := s.vars[name]
		if !set {
			s = s.with(name, value)
		}
		if !set || own != value || slices.Contains(other.doubtful, name) {
			s = s.doubting(name)
		}
	}
	for name := range s.vars {
		if _, set := other.vars[name]; !set {
			s = s.doubting(name)
		}
	}
	return s
}

func (s state) doubting(name string) state {
	if !slices.Contains(s.doubtful, name) {
		s.doubtful = append(slices.Clip(s.doubtful), name)
	}
	return s
}

// branches walks each branch that may run.
func (w *walker) branches(clause *syntax.IfClause, s state) state {
	if clause == nil {
		return s
	}
	outcome := s.outcome(clause.Cond...)
	s = w.list(clause.Cond, s)
	switch {
	case outcome == succeeds || len(clause.Cond) == 0:
		return w.list(clause.Then, s)
	case outcome == fails:
		return w.branches(clause.Else, s)
	}
	return w.list(clause.Then, s).or(w.branches(clause.Else, s))
}

func (w *walker) cases(clause *syntax.CaseClause, s state) state {
	w.substitutions(clause.Word, s)
	word := s.certain().value(clause.Word)
	after := s
	for _, item := range clause.Items {
		if !isKnown(word) {
			after = after.or(w.list(item.Stmts, s))
		} else if slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool { return matches(s.value(pattern), word) }) {
			return w.list(item.Stmts, s)
		}
	}
	return after
}

// certain returns the state with every doubtful variable unknown.
func (s state) certain() state {
	s.vars = maps.Clone(s.vars)
	for _, name := range s.doubtful {
		s.vars[name] = unknown
	}
	return s
}
