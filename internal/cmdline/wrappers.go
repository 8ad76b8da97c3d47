package cmdline

// The flags that take a value, of programs that more than one package reads.
const (
	SudoValued  = "-u -g -C -D -h -p -r -t -T -U --user --group --chdir --prompt"
	EnvValued   = "-u -C -S -P --unset --chdir --split-string"
	XargsValued = "-a -d -E -I -J -L -n -P -s -i? -l? -e? --arg-file --delimiter --max-args --max-procs --max-chars"
	ShellValued = "-o -O --rcfile --init-file"
)

// Shells lists the programs that take a shell script after -c.
const Shells = "sh bash zsh dash ksh ash fish"

// wrappers lists programs that run the command which follows their flags and a fixed number of operands.
var wrappers = []struct {
	names, valued string
	operands      int
}{
	{"nohup setsid chronic unbuffer busybox command builtin noglob", "", 0},
	{"exec", "-a", 0},
	{"time", "-f -o --format --output", 0},
	{"nice ionice", "-n -c --adjustment --class --classdata", 0},
	{"stdbuf", "-i -o -e", 0},
	{"caffeinate", "-t -w", 0},
	{"timeout gtimeout", "-s -k --signal --kill-after", 1},
	{"taskset chrt", "", 1},
	{"flock", "-w -E --timeout --conflict-exit-code", 1},
}

// Unwrap returns the options of a program such as nohup or timeout, and the command that it runs.
func Unwrap(name string, args []string) (own Options, command []string, ok bool) {
	for _, wrapper := range wrappers {
		if OneOf(name, wrapper.names) {
			own = ParseLeading(args, wrapper.valued)
			return own, own.From(wrapper.operands), true
		}
	}
	return Options{}, nil, false
}
