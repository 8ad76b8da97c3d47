package guard

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/cmdline"
)

const (
	// killers choose their processes among all that the user has.
	killers = "pkill killall killall5 skill fuser kill-port killport fkill fkill-cli"
	// searchers print ids from among all those processes.
	searchers = "pgrep pidof ps pstree top jps lsof fuser ss netstat sockstat"

	pgrepValued = "-d -F -g -G -P -r -s -t -u -U --delimiter --pidfile --pgroup --group --parent --session --terminal --euid --uid --signal"

	// ownPort stands for $SLOTKIT_PORT, on which no other slot listens.
	ownPort = inherited + "SLOTKIT_PORT"

	killByID = "end only what this session started: stop its background task, or run `kill` with its job (%1) or its pid ($!). " +
		"`kill $(lsof -ti :$SLOTKIT_PORT -sTCP:LISTEN)` frees this slot's port. " +
		"For a lost pid, first see in a command of its own which process runs in your worktree"
)

// searches follows the output of searchers through a command. It does not tell one variable or file from another, so
// once some output is kept, any id that the command computes may come from it.
type searches struct {
	count int    // of the searchers that have run
	last  string // the latest one's name
	piped bool   // its output is the input of the command being walked
	kept  bool   // some output is in a variable, an argument or a file
}

// mayHaveFound reports whether one of the words may come from a searcher.
func (s searches) mayHaveFound(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return s.piped && !isKnown(word) || s.kept && strings.Contains(word, computed)
	})
}

// keep notes that the output of a part of the command is kept for later. before is the count at that part's start.
func (s *searches) keep(before int) {
	s.kept = s.kept || s.piped || s.count > before
}

// pipe walks both sides of a pipe.
func (w *walker) pipe(c *syntax.BinaryCmd, s shell) {
	before := w.searches
	w.stmt(c.X, []shell{s})
	w.searches.piped = before.piped || w.searches.count > before.count
	w.stmt(c.Y, []shell{s})
	w.searches.piped = before.piped
}

// writesFile reports whether a statement's standard output goes to a file.
func writesFile(stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool {
		isOutput := strings.Contains(r.Op.String(), ">") && r.Op != syntax.DplOut && (r.N == nil || r.N.Value == "1")
		return isOutput && r.Word.Lit() != "/dev/null"
	})
}

// checkSignals refuses a command that would signal processes of other slots, or of the person.
func (w *walker) checkSignals(name string, args []string, in invocation) {
	if len(args) == 1 && cmdline.OneOf(args[0], "-h -l -L -V --help --list --version") && !cmdline.OneOf(name, searchers) {
		return
	}
	if w.searches.piped && name == "tee" {
		w.searches.kept = true
	}
	if searchesAll(name, args) {
		w.searches.count++
		w.searches.last = name
	}
	switch {
	case name == "kill":
		w.kill(args)
	case cmdline.OneOf(name, killers) && killsAmongAll(name, args):
		w.refuseKill(name + " chooses processes by name or by what they have open")
	case name == "pkill" && w.searches.mayHaveFound(args...),
		cmdline.OneOf(name, "awk gawk mawk perl") && w.searches.piped && slices.ContainsFunc(args, callsKill):
		w.refuseKill("this kills whatever " + w.searches.last + " finds")
	case cmdline.OneOf(name, "npx bunx uvx npm pnpm yarn bundle uv poetry pipenv mise asdf conda"):
		w.runnerKills(name, args, in)
	case name == "tmux":
		if o := cmdline.ParseLeading(args, "-c -f -L -S -T"); o.Operand(0) == "kill-server" && !o.Has("-L -S") {
			w.refuse("tmux kill-server also ends the other slots' terminals: end your own with `tmux kill-session -t NAME`")
		}
	case name == "zellij" && len(args) > 0 && cmdline.OneOf(args[0], "kill-all-sessions ka"):
		w.refuse("zellij kill-all-sessions also ends the other slots' terminals: end your own with `zellij kill-session NAME`")
	}
}

func (w *walker) refuseKill(why string) {
	w.refuse("%s, which reaches the other slots and the person's own programs: %s", why, killByID)
}

func (w *walker) kill(args []string) {
	signal, targets := killArguments(args)
	if signal == "0" || cmdline.OneOf(signal, "l L") { // these send nothing
		return
	}
	if slices.Contains(targets, "-1") || signal == "1" && len(targets) == 0 {
		w.refuseKill("the target -1 is every process")
	}
	for _, target := range targets {
		switch {
		case strings.HasPrefix(target, "%"): // a job of this shell
		case w.searches.mayHaveFound(target):
			w.refuseKill("this kills whatever " + w.searches.last + " finds")
		case strings.ContainsAny(target, "*?["):
			w.refuseKill("this kills whatever a pattern matches")
		case isProgramName(target):
			w.refuseKill("kill takes a name for every process that has it")
		}
	}
}

// killArguments splits kill's arguments. Only the first can be a signal: after it, -1 is a target.
func killArguments(args []string) (signal string, targets []string) {
	switch {
	case len(args) > 1 && cmdline.OneOf(args[0], "-s -n --signal"):
		signal, args = args[1], args[2:]
	case len(args) > 0 && args[0] != "--" && strings.HasPrefix(args[0], "-"):
		signal, args = args[0][1:], args[1:]
	}
	return signal, args
}

// isProgramName reports whether util-linux's kill would look a target up by name.
func isProgramName(target string) bool {
	return isKnown(target) && !strings.HasPrefix(target, "-") && strings.Trim(target, "0123456789") != ""
}

func callsKill(script string) bool {
	return strings.Contains(script, `"kill `) || strings.Contains(script, "kill(") || strings.HasPrefix(script, "kill ")
}

// killsAmongAll reports whether one of the killers sends a signal, and is not confined to the session's processes.
func killsAmongAll(name string, args []string) bool {
	if slices.Contains(args, "-0") {
		return false
	}
	switch name {
	case "pkill":
		return !selectsOwn(withoutSignal(args))
	case "fuser":
		o := cmdline.Parse(withoutSignal(args), "-n --namespace")
		return o.Has("-k --kill") && !allOwnPorts(o.Operands)
	case "kill-port", "killport", "fkill", "fkill-cli":
		return !allOwnPorts(cmdline.Parse(args, "").Operands)
	}
	return true
}

// withoutSignal drops a signal's name, as in -HUP, whose letters would be read as flags.
func withoutSignal(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		name, isFlag := strings.CutPrefix(strings.ToUpper(arg), "-")
		return isFlag && cmdline.OneOf(strings.TrimPrefix(name, "SIG"), "HUP INT QUIT ABRT KILL USR1 USR2 SEGV PIPE ALRM TERM CONT STOP TSTP")
	})
}

// searchesAll reports whether a program may print the id of a process that is not the session's.
func searchesAll(name string, args []string) bool {
	switch name {
	case "pgrep":
		return !selectsOwn(args)
	case "ps":
		o := cmdline.Parse(args, "-o -O -p -q --pid --ppid --format --sort")
		ids := slices.Concat(o.Values("-p -q --pid --ppid"), o.Operands)
		return o.Has("-a -A -e -x -C -u -U -G -t -N") || len(ids) == 0 || !allIDs(ids)
	case "pstree":
		ids := cmdline.Parse(args, "").Operands
		return len(ids) == 0 || !allIDs(ids)
	case "fuser":
		return !allOwnPorts(cmdline.Parse(withoutSignal(args), "-n --namespace").Operands)
	case "lsof":
		// Without LISTEN, lsof also prints the port's clients, such as the person's browser.
		o := cmdline.Parse(args, "-i? -s?")
		selected := slices.DeleteFunc(slices.Concat(o.Values("-i -s"), o.Operands), func(word string) bool { return word == "" })
		ports := slices.DeleteFunc(slices.Clone(selected), func(word string) bool { return strings.EqualFold(word, "TCP:LISTEN") })
		return len(ports) == len(selected) || !allOwnPorts(ports)
	}
	return cmdline.OneOf(name, searchers) || slices.ContainsFunc(args, func(arg string) bool {
		return arg == "/proc" || strings.HasPrefix(arg, "/proc/*") || strings.HasPrefix(arg, "/proc/[")
	})
}

// selectsOwn reports whether pgrep or pkill is confined to a pid file, or to one process's children, group or session.
func selectsOwn(args []string) bool {
	o := cmdline.Parse(args, pgrepValued)
	ids := o.Values("-P -g -s --parent --pgroup --session")
	return !o.Has("-v --inverse") && (o.Has("-F --pidfile") || len(ids) > 0 && allIDs(ids))
}

// allIDs reports whether each word may be a list of process ids, without 1, the parent of every orphan.
func allIDs(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return strings.Trim(word, "0123456789,"+inherited+computed) != "" || slices.Contains(strings.Split(word, ","), "1")
	})
}

// allOwnPorts reports whether there are words, and each is the slot's port in a form such as PORT/tcp or tcp:PORT.
func allOwnPorts(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		port, _, _ := strings.Cut(word[strings.LastIndex(word, ":")+1:], "/")
		return strings.ReplaceAll(port, computed, inherited) != ownPort
	})
}

// runnerKills checks a killer that a program such as npx or `uv run` starts. Further on in the line, or after `npm run`,
// the same word is an argument or a script of the project's own.
func (w *walker) runnerKills(runner string, args []string, in invocation) {
	command := cmdline.ParseLeading(args, "-p --package").Operands
	if len(command) > 0 && cmdline.OneOf(command[0], "exec run x dlx") {
		if command[0] == "run" && cmdline.OneOf(runner, "npm pnpm yarn mise") {
			return
		}
		command = cmdline.ParseLeading(command[1:], "-p -n --package --name --with").Operands
	}
	if len(command) == 0 {
		return
	}
	if name, _, _ := strings.Cut(path.Base(command[0]), "@"); cmdline.OneOf(name, "kill "+killers) {
		w.checkSignals(name, command[1:], in)
	}
}
