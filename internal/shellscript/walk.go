package shellscript

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/text"
)

// walker lists the commands that a script may run, in every branch that cannot be ruled out.
type walker struct {
	repository
	calls     []call
	source    *source
	functions map[string]function
	exported  map[string]string // to later steps, through $GITHUB_ENV and $GITHUB_PATH
	downloads map[string]bool   // the names of the files that curl and wget fetch
	entered   map[string]bool   // the tasks and files that the walk is in
	makefiles map[string]*makefile
	generated map[string]string // the files that the job writes from here-documents
	budget    budget
	depth     int
}

type function struct {
	body   *syntax.Stmt
	source *source
}

// report records a harm that is not a program's own, such as a redirect.
func (w *walker) report(reason string, s state) {
	w.calls = append(w.calls, call{state: s, found: reason})
}

// at returns the state for running the command that is written so.
func (s state) at(command string) state {
	if s.followed {
		s.inner = shortened(command)
	} else if s.written == "" {
		s.written = command
	}
	return s
}

// shortened keeps the last word of a long command, since that is where a task's caller adds a flag such as --write.
func shortened(command string) string {
	const start, end = 50, 24
	last := strings.LastIndex(command, " ")
	if last < 0 || text.Width(command) <= start+end {
		return text.Fit(command, start+end)
	}
	return text.Fit(command[:last], start) + text.Fit(command[last:], end)
}

// script walks shell source and returns the state that it ends in.
func (w *walker) script(script string, s state) state {
	parsed, err := parse(script)
	if err != nil {
		w.unreadable(script, "cannot be checked, since it does not parse as Bash ("+err.Error()+")", s)
		return s
	}
	return w.nested(parsed.stmts, parsed, s)
}

func (w *walker) nested(stmts []*syntax.Stmt, in *source, s state) state {
	if w.depth >= maxDepth {
		w.budget.exhaust()
		return s
	}
	outer := w.source
	w.source = in
	w.depth++
	s = w.list(stmts, s)
	w.depth--
	w.source = outer
	return s
}

func (w *walker) list(stmts []*syntax.Stmt, s state) state {
	for _, stmt := range stmts {
		s = w.stmt(stmt, s, "")
	}
	return s
}

// stmt walks a statement. input is what a pipe gives it.
func (w *walker) stmt(stmt *syntax.Stmt, s state, input string) state {
	if !w.budget.step(1 + len(s.vars)/50) { // each assignment copies the variables
		return s
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		w.substitutions(cmd, s)
		after := w.simple(cmd, s.at(w.source.showStmt(stmt)), cmp.Or(s.hereDocument(stmt), input))
		after.origin = s.origin
		w.redirects(stmt, s)
		return after
	case *syntax.BinaryCmd:
		return w.binary(cmd, s, input)
	default:
		w.redirects(stmt, s)
		return w.compound(cmd, s)
	}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, s state, input string) state {
	after := w.stmt(cmd.X, s, input)
	switch outcome := s.outcome(cmd.X); cmd.Op {
	case syntax.AndStmt:
		if outcome != fails {
			return w.stmt(cmd.Y, after, "").or(after)
		}
	case syntax.OrStmt:
		if outcome == fails {
			return w.stmt(cmd.Y, after, "")
		} else if outcome != succeeds {
			return after.or(w.stmt(cmd.Y, s, ""))
		}
	default:
		piped := s.output([]*syntax.Stmt{cmd.X})
		whole := s
		if piped == downloaded {
			whole = s.at(w.source.show(cmd.Pos(), cmd.End()))
		}
		w.stmt(cmd.Y, whole, piped)
		return s
	}
	return after
}

func (w *walker) compound(cmd syntax.Command, s state) state {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.Block:
		return w.list(cmd.Stmts, s)
	case *syntax.Subshell:
		w.list(cmd.Stmts, s)
	case *syntax.IfClause:
		return w.branches(cmd, s)
	case *syntax.CaseClause:
		return w.cases(cmd, s)
	case *syntax.WhileClause:
		return s.or(w.list(cmd.Do, w.list(cmd.Cond, s)))
	case *syntax.ForClause:
		return w.loop(cmd, s)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.functions[cmd.Name.Value] = function{cmd.Body, w.source}
		}
	case *syntax.DeclClause:
		w.substitutions(cmd, s)
		return s.assign(cmd.Args)
	default:
		w.substitutions(cmd, s)
	}
	return s
}

func (w *walker) loop(cmd *syntax.ForClause, s state) state {
	const maxRounds = 8
	w.substitutions(cmd.Loop, s)
	over, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		return s.or(w.list(cmd.Do, s))
	}
	items := s.fields(over.Items...)
	if len(items) == 0 {
		items = []string{unknown}
	}
	if len(items) > maxRounds {
		items = append(items[:maxRounds], unknown)
	}
	for _, item := range items {
		s = s.or(w.list(cmd.Do, s.with(over.Name.Value, item)))
	}
	return s
}

// substitutions walks the commands inside a node's words.
func (w *walker) substitutions(node syntax.Node, s state) {
	syntax.Walk(node, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if ok {
			w.stmt(stmt, s, "")
		}
		return !ok
	})
}

func (w *walker) redirects(stmt *syntax.Stmt, s state) {
	for _, r := range stmt.Redirs {
		w.substitutions(r, s)
		target := s.value(r.Word)
		if !strings.Contains(r.Op.String(), ">") || r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
			continue
		}
		if resolved := s.resolve(target); resolved == envFile || resolved == pathFile {
			w.export(resolved, cmp.Or(s.hereDocument(stmt), s.output([]*syntax.Stmt{stmt})))
		} else if reason := w.writing(s, target); reason != "" {
			w.report(reason, s.at(text.Fit(w.source.showStmt(stmt), 200)))
		} else {
			w.made[resolved] = true
			if content := s.hereDocument(stmt); content != "" && s.output([]*syntax.Stmt{stmt}) == content {
				w.generated[resolved] += content
			}
		}
	}
}
