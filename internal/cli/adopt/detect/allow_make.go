package detect

import (
	"cmp"
	"slices"
	"strings"
)

var (
	makeVariable = lazyRegexp(`^(?:(?:export|override) +)?([\w.-]+) *[:?+!]*=(.*)`)
	makeRule     = lazyRegexp(`^([^\s:=][^:=]*)::?(.*)`)
	makeComment  = lazyRegexp(`(?m)(^|[ \t])@?#.*`)
)

func makefileNames() []string { return []string{"GNUmakefile", "makefile", "Makefile"} }

// makeCommands allows no arguments, since one could be a further target, such as deploy.
func makeCommands(dir folder, c *commands) {
	at := slices.IndexFunc(makefileNames(), dir.has)
	if at < 0 {
		return
	}
	file := parseMakefile(dir.text(makefileNames()[at]))
	decide := func(line, target string) {
		if target == "" || file.tasks.ships(target) {
			c.refuse(line)
		} else {
			c.exact("", line)
		}
	}
	decide("make", file.defaultGoal)
	for _, target := range append([]string{"all"}, file.tasks.checks()...) {
		if slices.Contains(file.targets, target) {
			decide("make "+target, target)
		}
	}
}

// parsedMakefile is as much of a makefile as can be known without running make.
type parsedMakefile struct {
	tasks       tasks // its targets and its variables
	targets     []string
	defaultGoal string // "" when it cannot be told
}

func parseMakefile(content string) parsedMakefile {
	file := parsedMakefile{tasks: tasks{}}
	content = makeComment().ReplaceAllString(strings.ReplaceAll(content, "\\\n", " "), "")
	var current []string // the names that the next lines belong to
	var defining, includedFirst bool
	for line := range strings.Lines(content) {
		words := strings.Fields(line)
		variable := makeVariable().FindStringSubmatch(line)
		rule := makeRule().FindStringSubmatch(line)
		switch {
		case len(words) == 0:
			continue
		case defining, line[0] == '\t':
			defining = defining && words[0] != "endef"
		case words[0] == "define" && len(words) > 1:
			defining = true
			current = words[1:2]
		case strings.HasSuffix(words[0], "include") && rule == nil:
			includedFirst = includedFirst || file.defaultGoal == ""
			continue
		case variable != nil:
			current = variable[1:2]
			line = variable[2]
		case rule != nil && strings.TrimSpace(rule[1]) != "":
			current = strings.Fields(rule[1])
			line = rule[2]
			file.targets = append(file.targets, current...)
			if !strings.HasPrefix(current[0], ".") && !strings.Contains(current[0], "%") {
				file.defaultGoal = cmp.Or(file.defaultGoal, current[0])
			}
		default:
			continue
		}
		for _, name := range current {
			file.tasks[name] += line + "\n"
		}
	}
	if includedFirst { // the first target may be in the other file
		file.defaultGoal = ""
	}
	file.defaultGoal = cmp.Or(strings.TrimSpace(file.tasks[".DEFAULT_GOAL"]), file.defaultGoal)
	return file
}
