package shellscript

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	justHeader = lazyRegexp(`^@?([A-Za-z_][\w-]*)(?:\s[^:]*)?:([^=].*)?$`)
	template   = lazyRegexp(`\{\{.*?\}\}`)
)

// withoutTemplates makes each {{ }} of just and Task an unknown word, with its text as the hint.
func withoutTemplates(line string) string {
	return template().ReplaceAllStringFunc(line, func(written string) string {
		return unknownNamed(strings.Join(expressionWords().FindAllString(written, -1), "_"))
	})
}

// recipe is a task of just or Task.
type recipe struct{ needs, commands []string }

func (w *walker) just(c call) {
	content := w.readFirst(c.state, cmp.Or(strings.Join(c.flagValues("-f --justfile"), " "), "justfile Justfile .justfile"))
	recipes, first := parseJustfile(content)
	w.runRecipes(c, recipes, first)
}

func parseJustfile(content string) (recipes map[string]*recipe, first string) {
	recipes = map[string]*recipe{}
	current := &recipe{}
	for line := range strings.SplitSeq(continuation().ReplaceAllString(content, " "), "\n") {
		command := strings.TrimLeft(withoutTemplates(line), "@- \t")
		switch header := justHeader().FindStringSubmatch(line); {
		case header != nil:
			current = &recipe{needs: strings.Fields(strings.NewReplacer("(", " ", ")", " ").Replace(header[2]))}
			recipes[header[1]] = current
			first = cmp.Or(first, header[1])
		case command == "":
		case line[0] != ' ' && line[0] != '\t':
			current = &recipe{}
		case len(current.commands) > 0 && strings.HasPrefix(current.commands[0], "#!"): // the recipe is one script
			current.commands[0] += "\n" + command
		default:
			current.commands = append(current.commands, command)
		}
	}
	return recipes, first
}

func (w *walker) taskfile(c call) {
	c.state = c.cd(cmp.Or(c.flagValues("-d --dir")...))
	content := w.readFirst(c.state, cmp.Or(strings.Join(c.flagValues("-t --taskfile"), " "), "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml"))
	var file struct{ Tasks map[string]any }
	_ = yaml.Unmarshal([]byte(content), &file) // the tasks of a broken file are judged by their names
	recipes := map[string]*recipe{}
	for name, task := range file.Tasks {
		recipes[name] = &recipe{}
		recipes[name].add(task, false)
	}
	w.runRecipes(c, recipes, "default")
}

// add reads a part of a Taskfile's task, in any of its short and long forms.
func (r *recipe) add(part any, isTaskName bool) {
	switch part := part.(type) {
	case string:
		if isTaskName {
			r.needs = append(r.needs, part)
		} else {
			r.commands = append(r.commands, withoutTemplates(part))
		}
	case []any:
		for _, entry := range part {
			r.add(entry, isTaskName)
		}
	case map[string]any:
		r.add(part["deps"], true)
		r.add(part["task"], true)
		r.add(part["cmd"], false)
		r.add(part["cmds"], false)
	}
}

func (w *walker) runRecipes(c call, recipes map[string]*recipe, first string) {
	if c.has("-n --dry --dry-run -l --list --version") {
		return
	}
	goals := c.Operands[:c.Dashes]
	if len(goals) == 0 {
		goals = []string{first}
	}
	for i, goal := range goals {
		if recipes[goal] == nil && (i == 0 || len(recipes) == 0) { // a later word may be an argument
			w.namedTasks(c, []string{goal})
		}
		start := len(w.calls)
		w.runRecipe(recipes, goal, c.state)
		w.checkGoalName(c, goal, start)
	}
}

func (w *walker) runRecipe(recipes map[string]*recipe, name string, s state) {
	if recipes[name] == nil || !w.budget.step(1) {
		return
	}
	w.enter(s.dir+" recipe "+name, name, s, func(s state) {
		for _, needed := range recipes[name].needs {
			w.runRecipe(recipes, needed, s)
		}
		for _, command := range recipes[name].commands {
			if parsed, err := parse(command); err == nil {
				w.nested(parsed.stmts, parsed, s)
			} else {
				w.namedTask(call{name: "just", state: s}, name)
			}
		}
	})
}
