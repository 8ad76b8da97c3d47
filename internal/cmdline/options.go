// Package cmdline splits another program's arguments into flags and operands. Its lists of flags and of programs are
// strings with spaces between their entries.
package cmdline

import (
	"slices"
	"strings"
)

// Options are a command's arguments as getopt reads them.
type Options struct {
	Flags    []Flag
	Operands []string
	Dashes   int // the number of operands before --, or of all operands if there is no --
}

// Flag is one use of a flag. Its Name has its dashes.
type Flag struct{ Name, Value string }

// Parse parses args, splitting combined flags. valued lists the flags that take a value. A short flag listed with a
// trailing ? takes a value only within the same word.
func Parse(args []string, valued string) Options { return parser{valued: valued}.scan(args) }

// ParseLeading is like Parse, but stops at the first operand.
func ParseLeading(args []string, valued string) Options {
	return parser{valued: valued, leading: true}.scan(args)
}

// ParseWords is like Parse, for programs such as go, where -run is one flag and not three.
func ParseWords(args []string, valued string) Options {
	return parser{valued: valued, words: true}.scan(args)
}

type parser struct {
	valued         string
	leading, words bool
}

func (p parser) scan(args []string) (o Options) {
	for len(args) > 0 {
		arg := args[0]
		isFlag := len(arg) > 1 && arg[0] == '-'
		if !isFlag && p.leading {
			break
		}
		args = args[1:]
		if arg == "--" {
			break
		}
		if !isFlag {
			o.Operands = append(o.Operands, arg)
			continue
		}
		flags, attached := p.split(arg)
		if last := &flags[len(flags)-1]; !attached && OneOf(last.Name, p.valued) && len(args) > 0 {
			last.Value, args = args[0], args[1:]
		}
		o.Flags = append(o.Flags, flags...)
	}
	o.Dashes, o.Operands = len(o.Operands), append(o.Operands, args...)
	return o
}

// split returns the flags in one word, and whether the word also held the last one's value.
func (p parser) split(arg string) (flags []Flag, attached bool) {
	if p.words || strings.HasPrefix(arg, "--") {
		name, value, found := strings.Cut(arg, "=")
		return []Flag{{name, value}}, found
	}
	for i, letter := range arg[1:] {
		name := "-" + string(letter)
		if OneOf(name, p.valued) || OneOf(name+"?", p.valued) {
			return append(flags, Flag{name, arg[i+2:]}), i+2 < len(arg)
		}
		flags = append(flags, Flag{Name: name})
	}
	return flags, false
}

// Values returns the value of each use of the named flags. It also matches abbreviated long flags.
func (o Options) Values(names string) (found []string) {
	for _, f := range o.Flags {
		if slices.ContainsFunc(strings.Fields(names), func(name string) bool { return name == f.Name || len(f.Name) > 2 && strings.HasPrefix(name, f.Name) }) {
			found = append(found, f.Value)
		}
	}
	return found
}

// Has reports whether one of the named flags is used.
func (o Options) Has(names string) bool { return len(o.Values(names)) > 0 }

// Operand returns the operand at index i, or "".
func (o Options) Operand(i int) string {
	if i < 0 || i >= len(o.Operands) {
		return ""
	}
	return o.Operands[i]
}

// From returns the operands from index i on.
func (o Options) From(i int) []string { return o.Operands[min(i, len(o.Operands)):] }

// OneOf reports whether word is in a list.
func OneOf(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}
