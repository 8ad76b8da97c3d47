package adopt

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/slotkit/slotkit/internal/exit"
)

const (
	tasksPath    = ".vscode/tasks.json"
	settingsPath = ".vscode/settings.json"
)

// tasks merges slotkit's tasks into the repository's. Each is upgraded or kept by itself, as a file is.
func (p *Plan) tasks() error {
	shipped := p.source[tasksPath]
	if p.Mage == "mage" {
		shipped = strings.NewReplacer(`"command": "go"`, `"command": "mage"`, `"tool", "mage", `, "").Replace(shipped)
	}
	ours, err := parseDocument(tasksPath, shipped)
	if err != nil {
		return err
	}
	return p.amend(tasksPath, func(before string) (after, detail string, err error) {
		file, err := parseDocument(tasksPath, before)
		if err != nil {
			return "", "", err
		}
		file.member("version", ours.Find("/version").Value)
		list, ok := file.member("tasks", &hujson.Array{}).Value.(*hujson.Array)
		if !ok {
			return "", "", exit.Usagef(`%s: "tasks" must be a list, in [ ]: fix the file and run init again`, tasksPath)
		}
		var changed []string
		for _, task := range ours.Find("/tasks").Value.(*hujson.Array).Elements {
			if p.placeTask(file, list, task) {
				changed = append(changed, labelOf(task))
			}
		}
		if len(changed) == 0 {
			return before, "", nil
		}
		return file.String(), "the tasks " + strings.Join(changed, ", "), nil
	})
}

func (p *Plan) placeTask(file *document, list *hujson.Array, task hujson.Value) (changed bool) {
	key := tasksPath + "#" + labelOf(task)
	have := ""
	i := slices.IndexFunc(list.Elements, func(theirs hujson.Value) bool { return labelOf(theirs) == labelOf(task) })
	if i >= 0 {
		have = taskHash(list.Elements[i])
	}
	action, entry := p.last.decide(key, have, taskHash(task))
	p.next.Files[key] = entry
	switch action {
	case Create:
		list.Elements = append(list.Elements, hujson.Value{BeforeExtra: file.openLine(&list.AfterExtra, 2), Value: file.reindent(task)})
	case Update:
		list.Elements[i].Value = file.reindent(task)
	case Keep:
		p.Changes = append(p.Changes, Change{Action: Keep, Path: tasksPath, Detail: "the task " + labelOf(task)})
	}
	return action == Create || action == Update
}

func labelOf(task hujson.Value) string {
	if label := task.Find("/label"); label != nil {
		literal, _ := label.Value.(hujson.Literal)
		return literal.String()
	}
	return ""
}

// taskHash takes a comment for an edit, but not a formatter's work.
func taskHash(task hujson.Value) string {
	return hash(strings.NewReplacer(",}", "}", ",]", "]").Replace(strings.Join(strings.Fields(hujson.Value{Value: task.Value}.String()), "")))
}

// editorSettings opens terminals in the editor area, since three panes of the panel are 40 columns by 13 lines each.
// It is offered once: the setting affects the repository's other terminals too.
func (p *Plan) editorSettings() error {
	const key = "terminal.integrated.defaultLocation"
	if !p.First {
		return nil
	}
	return p.amend(settingsPath, func(before string) (after, detail string, err error) {
		file, err := parseDocument(settingsPath, before)
		if err != nil || file.Find("/"+key) != nil {
			return before, "", err
		}
		file.member(key, hujson.String("editor"))
		return file.String(), "terminals open in the editor area", nil
	})
}
