package guard

import (
	"slices"
	"strings"
)

// options are a command's arguments as getopt reads them.
type options struct {
	flags    []flag
	operands []string
	dashes   int // the number of operands before --, or of all operands if there is no --
}

type flag struct{ name, value string }

// getopt parses args, splitting combined flags. valued lists the flags that take a value. A short flag listed with a
// trailing ? takes a value only within the same word.
func getopt(args []string, valued string) options { return scan(args, valued, false) }

// getoptLeading parses like getopt, but stops at the first operand.
func getoptLeading(args []string, valued string) options { return scan(args, valued, true) }

func scan(args []string, valued string, stop bool) (o options) {
	for len(args) > 0 {
		arg := args[0]
		isFlag := len(arg) > 1 && arg[0] == '-'
		if !isFlag && stop {
			break
		}
		args = args[1:]
		if arg == "--" {
			break
		}
		if !isFlag {
			o.operands = append(o.operands, arg)
			continue
		}
		last, attached := o.add(arg, valued)
		if !attached && oneOf(last.name, valued) && len(args) > 0 {
			last.value, args = args[0], args[1:]
		}
	}
	o.dashes, o.operands = len(o.operands), append(o.operands, args...)
	return o
}

// add parses the flags in one word. It returns the last flag, and whether the word also held that flag's value.
func (o *options) add(arg, valued string) (last *flag, attached bool) {
	if strings.HasPrefix(arg, "--") {
		name, value, found := strings.Cut(arg, "=")
		o.flags = append(o.flags, flag{name, value})
		attached = found
		return &o.flags[len(o.flags)-1], attached
	}
	for i, letter := range arg[1:] {
		name := "-" + string(letter)
		if oneOf(name, valued) || oneOf(name+"?", valued) {
			o.flags = append(o.flags, flag{name, arg[i+2:]})
			attached = i+2 < len(arg)
			break
		}
		o.flags = append(o.flags, flag{name: name})
	}
	return &o.flags[len(o.flags)-1], attached
}

// values returns the value of each use of the named flags. It also matches abbreviated long flags.
func (o options) values(names string) (found []string) {
	for _, f := range o.flags {
		if slices.ContainsFunc(strings.Fields(names), func(name string) bool { return name == f.name || len(f.name) > 2 && strings.HasPrefix(name, f.name) }) {
			found = append(found, f.value)
		}
	}
	return found
}

func (o options) has(names string) bool { return len(o.values(names)) > 0 }

// operand returns the operand at index i, or "".
func (o options) operand(i int) string {
	if i < 0 || i >= len(o.operands) {
		return ""
	}
	return o.operands[i]
}

// from returns the operands from index i on.
func (o options) from(i int) []string { return o.operands[min(i, len(o.operands)):] }
