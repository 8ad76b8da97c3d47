package herdrtest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// grammar is what one command takes: operands first, then flags.
type grammar struct {
	operands           int
	required, optional []string // flags with a value
	switches           []string
}

var grammars = map[string]grammar{
	"tab create":         {optional: []string{"--workspace", "--cwd", "--label"}, switches: []string{"--focus", "--no-focus"}},
	"tab close":          {operands: 1},
	"pane run":           {operands: 2},
	"pane report-agent":  {operands: 1, required: []string{"--source", "--agent", "--state"}, optional: []string{"--message", "--seq"}},
	"pane release-agent": {operands: 1, required: []string{"--source", "--agent"}, optional: []string{"--seq"}},
}

// request is a command line that fits its grammar.
type request struct {
	command  string
	operands []string
	flags    map[string]string
	seq      uint64 // 0 for none
}

// parse is stricter than herdr in one way: it takes no value that looks like a flag.
func parse(args []string) (r request, err error) {
	r.command = strings.Join(args[:min(2, len(args))], " ")
	g, known := grammars[r.command]
	if !known || len(args) < 2+g.operands {
		return r, fmt.Errorf("usage: unknown or incomplete command %q", args)
	}
	r.operands = args[2 : 2+g.operands]
	r.flags = map[string]string{}
	for rest := args[2+g.operands:]; len(rest) > 0; rest = rest[1:] {
		flag := rest[0]
		switch {
		case slices.Contains(g.switches, flag):
			r.flags[flag] = "set"
		case !slices.Contains(g.required, flag) && !slices.Contains(g.optional, flag):
			return r, errors.New("unknown option: " + flag)
		case len(rest) < 2 || rest[1] == "" || strings.HasPrefix(rest[1], "-"):
			return r, errors.New("missing value for " + flag)
		default:
			rest = rest[1:]
			r.flags[flag] = rest[0]
		}
	}
	for _, flag := range g.required {
		if r.flags[flag] == "" {
			return r, errors.New("missing required " + flag)
		}
	}
	if !slices.Contains([]string{"", "idle", "working", "blocked"}, r.flags["--state"]) {
		return r, errors.New("invalid state: " + r.flags["--state"])
	}
	if seq := r.flags["--seq"]; seq != "" {
		r.seq, err = strconv.ParseUint(seq, 10, 64)
	}
	return r, err
}
