package claude

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver/routine"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// escapedPrefix starts an argument whose other bytes are escaped as in a URL.
const escapedPrefix = "slotkit-escaped:"

// prepareSandbox readies a sandboxed session for a Bash call, and returns the line to run. A line of slotkit's commands
// is respelled so that the client's exclusions match it: a pipe, a here-document, `cd` or a backtick would keep it in
// the sandbox. The client still decides where it runs.
func prepareSandbox(line string, place routine.Place) string {
	ignoreFile := os.Getenv(envIgnoreFile)
	if ignoreFile == "" {
		return line
	}
	logging.Dropped(refreshIgnoreFile(ignoreFile), "list the sandbox's placeholders")
	if plain, ok := place.Respell(line, plainArg); ok {
		return plain
	}
	return line
}

// plainArg quotes an argument. The client takes a backtick, and some uses of $ and \, for code even in single quotes.
func plainArg(arg string) string {
	if strings.ContainsAny(arg, "`$\\\n") || strings.HasPrefix(arg, escapedPrefix) {
		return text.ShellQuoted(escapedPrefix + strings.ReplaceAll(url.QueryEscape(arg), "+", " "))
	}
	return routine.Quote(arg)
}

func (claudeCode) RestoreArgs(args []string) []string {
	if os.Getenv(envIgnoreFile) == "" {
		return args
	}
	restored := slices.Clone(args)
	for i, arg := range args {
		escaped, ok := strings.CutPrefix(arg, escapedPrefix)
		if plain, err := url.QueryUnescape(escaped); ok && err == nil {
			restored[i] = plain
		}
	}
	return restored
}
