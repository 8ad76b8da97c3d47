package shellscript

import (
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// call is one start of a program, after wrappers such as env have been taken off.
type call struct {
	name    string   // from programName
	program string   // as it is called
	args    []string // without the program
	cmdline.Options
	state
	repository
	found    string // a harm that the walk itself found
	isScript bool   // task is a file
	task     string // for a task or a script that could not be read, its name
}

func (w *walker) newCall(args []string, s state) call {
	c := call{name: programName(args[0]), program: args[0], args: args[1:], state: s, repository: w.repository}
	if c.name == "cargo" || c.name == "rustup" {
		isToolchain := func(arg string) bool { return strings.HasPrefix(arg, "+") || !isKnown(arg) && arg == args[1] }
		c.args = slices.DeleteFunc(slices.Clone(c.args), isToolchain)
	}
	if cmdline.OneOf(c.name, packageManagers) {
		c.args = attachValues(c.args)
	}
	if cmdline.OneOf(c.name, singleDash) {
		c.Options = cmdline.ParseWords(c.args, valuedFlags(c.name))
	} else {
		c.Options = cmdline.Parse(c.args, valuedFlags(c.name))
	}
	if cmdline.OneOf(c.name, "go gofmt gofumpt goimports terraform tofu") { // Go's flag package takes one dash or two
		for _, flag := range c.Flags {
			if strings.HasPrefix(flag.Name, "--") {
				c.Flags = append(c.Flags, cmdline.Flag{Name: flag.Name[1:], Value: flag.Value})
			}
		}
	}
	return c
}

// attachValues writes --flag VALUE as --flag=VALUE, for flags that are too many to list. A word is a value if it is a
// number or a boolean, or if it stands between a flag and the verb.
func attachValues(args []string) (attached []string) {
	verb := slices.IndexFunc(args, func(arg string) bool { return cmdline.OneOf(arg, packageVerbs) })
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !strings.HasPrefix(arg, "-") && i < verb || arg == "--" {
			verb = -1 // an operand came first, so that was the verb
		}
		if longFlag().MatchString(arg) && !matchesAny(switchFlags, arg) && i+1 < len(args) {
			next := args[i+1]
			if plainValue().MatchString(next) || i+1 < verb && !strings.HasPrefix(next, "-") {
				arg += "=" + next
				i++
			}
		}
		attached = append(attached, arg)
	}
	return attached
}

var (
	longFlag   = lazyRegexp(`^--[^=]+$`)
	plainValue = lazyRegexp(`^([0-9]+|true|false)$`)
)

var versionSuffix = lazyRegexp(`(@[^/]*|-?[0-9][0-9.]*t?|` + unknownStart + `.*)$`)

// programName returns the usual name of a program: pip for .venv/bin/pip3.12, and cargo for $CARGO.
func programName(word string) string {
	name := path.Base(word)
	if hint, found := strings.CutPrefix(name, unknownStart); found {
		return hintedProgram(hint)
	}
	for _, extension := range []string{".exe", ".cmd", ".bat", ".phar"} {
		name = strings.TrimSuffix(name, extension)
	}
	if bare := versionSuffix().ReplaceAllString(name, ""); strings.Contains(name, "@") && bare != "" || cmdline.OneOf(bare, versioned) {
		name = bare
	}
	for _, alias := range aliases {
		if cmdline.OneOf(name, alias.others) {
			return alias.name
		}
	}
	return name
}

func hintedProgram(hint string) string {
	for word := range strings.FieldsFuncSeq(strings.ToLower(hint), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if cmdline.OneOf(word, "cargo cross go python pip pytest tox npm yarn pnpm make mvn maven gradle composer phpunit cmake ctest dotnet") {
			return programName(word)
		}
	}
	return unknown
}

// flagValues returns the values of the listed flags, which may be globs. A flag that is set to false is not used.
func (c call) flagValues(names string) (values []string) {
	for _, flag := range c.Flags {
		for name := range strings.FieldsSeq(names) {
			if flag.Value != "false" && (matches(name, flag.Name) || matches(name, flag.Name+"="+flag.Value)) {
				values = append(values, flag.Value)
			}
		}
	}
	return values
}

// has reports whether one of the listed flags is used. An entry may be NAME=VALUE.
func (c call) has(names string) bool { return len(c.flagValues(names)) > 0 }

// hasArg reports whether any argument, also one after --, is in a list of globs.
func (c call) hasArg(list string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return matchesAny(list, arg) })
}

func matchesAny(list, word string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(pattern string) bool { return matches(pattern, word) })
}

// isOn reports whether one of the listed variables is set to something that means yes.
func (s state) isOn(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return cmdline.OneOf(strings.ToLower(s.vars[name]), "1 true yes") })
}

// is reports whether the call starts with the words of a pattern. Each word lists globs with | between them, and the
// word ... lets the next one be any later operand.
func (c call) is(pattern string) bool {
	programs, rest, _ := strings.Cut(pattern, " ")
	if !isAlternative(programs, c.name) {
		return false
	}
	operands := c.Operands
	anywhere := false
	for word := range strings.FieldsSeq(rest) {
		if word == "..." {
			anywhere = true
			continue
		}
		at := slices.IndexFunc(operands, func(operand string) bool { return isAlternative(word, operand) })
		if at < 0 || at > 0 && !anywhere {
			return false
		}
		operands = operands[at+1:]
	}
	return true
}

func isAlternative(alternatives, word string) bool {
	for pattern := range strings.SplitSeq(alternatives, "|") {
		if pattern == word || strings.Contains(pattern, "*") && matches(pattern, word) {
			return true
		}
	}
	return false
}

// rule is one row of a table of commands.
type rule struct {
	command string // for call.is
	with    string // if set, one of these flags must be used
	unless  string // none of these flags may be used
	when    func(call) bool
	except  func(call) bool
}

func (r rule) matches(c call) bool {
	return c.is(r.command) && (r.with == "" || c.has(r.with)) && !c.has(r.unless) &&
		(r.when == nil || r.when(c)) && (r.except == nil || !r.except(c))
}

func (c call) matchesOne(rules []rule) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return r.matches(c) })
}
