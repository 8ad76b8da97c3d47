package guard

import (
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// These private-use characters are placeholders, inside a word, for text that is known only when the command runs.
const (
	inherited = "\uE000" // a variable of the session's environment
	computed  = "\uE001" // a value that the command itself computes
)

func isKnown(word string) bool { return !strings.ContainsAny(word, inherited+computed) }

func startsUnknown(word string) bool {
	return strings.HasPrefix(word, inherited) || strings.HasPrefix(word, computed)
}

// mayStart reports whether a word can turn out to start with prefix.
func mayStart(word, prefix string) bool {
	if at := strings.IndexAny(word, inherited+computed+"*"); at >= 0 && strings.HasPrefix(prefix, word[:at]) {
		return true
	}
	return strings.HasPrefix(word, prefix)
}

// shell is one state that the shell may be in. Its maps and slices are never changed in place.
type shell struct {
	dir    string
	vars   map[string]string // those that the command has set
	params []string          // $1 and on
	pushed []string          // by pushd
}

func (s shell) with(name, value string) shell {
	if len(value) > MaxCommand {
		value = computed
	}
	vars := make(map[string]string, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	vars[name] = value
	s.vars = vars
	return s
}

// Get implements expand.Environ.
func (s shell) Get(name string) expand.Variable {
	value, set := s.vars[name]
	n, err := strconv.Atoi(name)
	switch {
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: slices.Clone(s.params)}
	case name == "PWD":
		value = s.dir
	case set:
	case err == nil && n >= 1 && n <= len(s.params):
		value = s.params[n-1]
	case name == "IFS":
		return expand.Variable{}
	case name == "HOME":
		value = os.Getenv("HOME")
	case name == "SLOTKIT_BIN":
		value = inherited + "/slotkit"
	case name == "SLOTKIT_PORT":
		value = ownPort
	case err == nil && n > 0, name == "_", name == "REPLY":
		value = computed
	default:
		value = inherited
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// Each implements expand.Environ, for ${!PREFIX@}. This one variable is set in every session.
func (s shell) Each(visit func(string, expand.Variable) bool) {
	visit("SLOTKIT_SLOT", s.Get("SLOTKIT_SLOT"))
}

func (w *walker) expander(s shell) *expand.Config {
	return &expand.Config{
		Env:       s,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/" + computed, nil },
		CmdSubst: func(out io.Writer, sub *syntax.CmdSubst) error {
			_, err := io.WriteString(out, w.output(sub, s))
			return err
		},
	}
}

// fields expands words as far as can be done without running anything. Globs stay as they are.
func (w *walker) fields(words []*syntax.Word, s shell) (all []string) {
	for _, word := range words {
		for field, err := range expand.FieldsSeq(w.expander(s), word) {
			if err != nil {
				field = computed
			}
			all = append(all, field)
			if !w.spend(1) {
				return all
			}
		}
	}
	return all
}

// value expands a word that is not split, such as an assignment's.
func (w *walker) value(word *syntax.Word, s shell) string {
	value, err := expand.Literal(w.expander(s), word)
	if err != nil {
		return computed
	}
	return value
}

// output predicts the output of common command substitutions. For any other it returns computed.
func (w *walker) output(sub *syntax.CmdSubst, s shell) string {
	if len(sub.Stmts) != 1 {
		return computed
	}
	call, ok := sub.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return computed
	}
	args := w.fields(call.Args, s)
	switch line := strings.Join(args, " "); {
	case len(args) == 0:
	case line == "pwd":
		return s.dir
	case line == "cat":
		if text, fromFile := w.input(sub.Stmts[0], s); !fromFile {
			return text
		}
	case len(args) == 2 && args[0] == "which", len(args) == 3 && strings.HasPrefix(line, "command -v "):
		return computed + "/" + args[len(args)-1]
	case line == "git rev-parse --show-toplevel" && within(resolve(s.dir), w.Worktree):
		return w.Worktree
	case strings.HasPrefix(line, "git rev-parse ") && args[len(args)-1] == "--git-common-dir":
		return w.GitCommon
	case args[0] == "mktemp":
		return "/" + computed
	case cmdline.OneOf(args[0], "ssh-agent direnv pyenv rbenv nodenv fnm mise opam brew conda micromamba") && w.evaluating:
		return ":" // they print settings for the environment
	}
	return computed
}

// input returns what a statement reads from standard input, unless that is a file.
func (w *walker) input(stmt *syntax.Stmt, s shell) (text string, fromFile bool) {
	for _, r := range slices.Backward(stmt.Redirs) {
		switch {
		case r.Op == syntax.WordHdoc:
			return w.value(r.Word, s), false
		case r.Hdoc != nil && (r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)): // quoted, so nothing expands
			return r.Hdoc.Lit(), false
		case r.Hdoc != nil:
			if text, err := expand.Document(w.expander(s), r.Hdoc); err == nil {
				return text, false
			}
		case r.Op == syntax.RdrIn && !strings.HasPrefix(w.value(r.Word, s), "/dev/fd/"):
			return "", true
		}
	}
	return computed, false
}

// mayName reports whether a glob matches a word in a list with spaces between its entries.
func mayName(glob, list string) bool {
	return !isKnown(glob) || slices.ContainsFunc(strings.Fields(list), func(entry string) bool {
		matches, err := path.Match(glob, entry)
		return matches || err != nil
	})
}
