package routine

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/driver"
)

// commands are the first words of all slotkit's commands.
const commands = "answer ask asks card changelog completion delegate demo doctor end-session extend gate help hook inbox init land pause " +
	"plan plan-check pr report resume slot status statusline tell up"

// cutLauncher splits a command that starts slotkit or Mage into the launcher and the words after it.
func cutLauncher(args []string) (launcher string, rest []string) {
	for _, launcher := range driver.Launchers() {
		if rest, ok := cutWords(args, launcher); ok {
			return launcher, rest
		}
	}
	return "", nil
}

func cutWords(args []string, prefix string) (rest []string, found bool) {
	words := strings.Fields(prefix)
	if len(args) < len(words) || !slices.Equal(args[:len(words)], words) {
		return nil, false
	}
	return args[len(words):], true
}

func isAgentCommand(args []string) bool {
	_, rest := cutLauncher(args)
	return slices.ContainsFunc(driver.AgentCommands(), func(command string) bool {
		_, found := cutWords(rest, command)
		return found
	})
}

// isHelp recognises slotkit's help, and Mage's own. `mage up --help` is neither, since it runs the repository's own
// target where that has one by the name: see DirectHelp.
func isHelp(args []string) bool {
	switch launcher, rest := cutLauncher(args); {
	case launcher == "slotkit":
		return len(rest) == 0 || len(rest) == 1 && (isHelpFlag(rest[0]) || rest[0] == "--version") || asksForHelp(rest)
	case len(rest) == 1:
		return isHelpFlag(rest[0]) || rest[0] == "-l"
	case len(rest) == 2:
		return rest[0] == "-h" && !isFlag(rest[1])
	}
	return false
}

// asksForHelp reports whether the words after a launcher name one of slotkit's commands, and only ask for its help. Any
// other flag might take --help for its value.
func asksForHelp(words []string) bool {
	if len(words) == 0 || !slices.Contains(strings.Fields(commands), words[0]) {
		return false
	}
	if last := len(words) - 1; isHelpFlag(words[last]) {
		return !slices.ContainsFunc(words[:last], isFlag)
	}
	return words[0] == "help" && !slices.ContainsFunc(words, isFlag)
}

func isHelpFlag(word string) bool { return word == "--help" || word == "-h" }

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// DirectHelp has slotkit itself answer each request for a command's help that would go through Mage.
func DirectHelp(line string) string {
	file, ok := parse(line)
	if !ok {
		return line
	}
	var launchers []replacement
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		args, _ := asWritten.call(call)
		if _, rest := cutLauncher(args); asksForHelp(rest) && !isAgentCommand(args) {
			last := call.Args[len(args)-len(rest)-1]
			launchers = append(launchers, replacement{call.Pos().Offset(), last.End().Offset(), "slotkit"})
		}
		return false
	})
	return replace(line, launchers)
}

// NamesAgentCommand reports whether one of slotkit's agent commands stands anywhere in a line.
func NamesAgentCommand(line string) bool {
	file, ok := parse(line)
	if !ok {
		return false
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		var args []string
		for _, word := range call.Args {
			args = append(args, word.Lit())
		}
		if isAgentCommand(args) {
			return true
		}
	}
	return false
}
