package adopt

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
)

const (
	tasksPath    = ".vscode/tasks.json"
	settingsPath = ".vscode/settings.json"

	terminalSetting  = "terminal.integrated.defaultLocation"
	terminalLocation = "editor"
)

// tasks merges slotkit's tasks into the repository's. Each is upgraded or kept by itself, as a file is.
func (p *Plan) tasks() error {
	shipped := p.source[tasksPath]
	p.next.TasksRun = p.tasksProgram()
	if program := p.TasksRun(); program != invoked.GoToolMage {
		shipped = strings.NewReplacer(`"command": "go"`, `"command": "`+program+`"`, `"tool", "mage", `, "").Replace(shipped)
	}
	ours, err := parseDocument(tasksPath, shipped)
	if err != nil {
		return err
	}
	return p.extend(tasksPath, func(before string) (after, detail string, err error) {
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

// TasksRun returns the command that the editor's tasks run.
func (p *Plan) TasksRun() string { return cmp.Or(p.next.TasksRun, p.Mage) }

// tasksProgram returns the binary's name where slotkit was adopted without Go, and else "" for Mage. The tasks are
// shared, so they change only when somebody runs init through Mage.
func (p *Plan) tasksProgram() string {
	if invoked.Name() != invoked.Binary {
		return ""
	}
	if _, err := exec.LookPath("go"); err != nil && p.First {
		return invoked.Binary
	}
	return p.last.TasksRun
}

func taskKey(task hujson.Value) string { return tasksPath + "#" + labelOf(task) }

func isTask(key string) bool { return strings.HasPrefix(key, tasksPath+"#") }

func (p *Plan) placeTask(file *document, list *hujson.Array, task hujson.Value) (changed bool) {
	have := ""
	i := slices.IndexFunc(list.Elements, func(theirs hujson.Value) bool { return labelOf(theirs) == labelOf(task) })
	if i >= 0 {
		have = taskHash(list.Elements[i])
	}
	action := p.decide(taskKey(task), have, taskHash(task))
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

// withoutTasks takes out slotkit's tasks that nobody has edited.
func (p *Plan) withoutTasks(content string) (own string, needed bool, err error) {
	file, err := parseDocument(tasksPath, content)
	if err != nil {
		return "", false, err
	}
	list, isList := file.member("tasks", &hujson.Array{}).Value.(*hujson.Array)
	if !isList {
		return content, true, nil
	}
	own = content
	for i, task := range slices.Backward(slices.Clone(list.Elements)) {
		if slices.Contains(p.last.defaults(taskKey(task)), taskHash(task)) {
			removeElement(list, i)
			own = file.String()
		}
	}
	return own, withoutSpace(own) != `{"version":"2.0.0","tasks":[]}`, nil
}

// listEditedTasks reports those of slotkit's tasks that the file still has.
func (p *Plan) listEditedTasks(content string) {
	file, err := parseDocument(tasksPath, content)
	if err != nil {
		return
	}
	if list, isList := file.member("tasks", &hujson.Array{}).Value.(*hujson.Array); isList {
		for _, task := range list.Elements {
			if _, isOurs := p.last.Files[taskKey(task)]; isOurs {
				p.Changes = append(p.Changes, Change{Action: Keep, Path: tasksPath, Detail: "the task " + labelOf(task)})
			}
		}
	}
}

func labelOf(task hujson.Value) string { return stringOf(task.Find("/label")) }

// taskHash takes a comment for an edit, but not a formatter's work.
func taskHash(task hujson.Value) string {
	return hash(strings.NewReplacer(",}", "}", ",]", "]").Replace(withoutSpace(hujson.Value{Value: task.Value}.String())))
}

func withoutSpace(content string) string { return strings.Join(strings.Fields(content), "") }

// editorSettings opens terminals in the editor area, since three panes of the panel are 40 columns by 13 lines each.
// It is offered once: the setting affects the repository's other terminals too.
func (p *Plan) editorSettings() error {
	if !p.First {
		return nil
	}
	return p.extend(settingsPath, func(before string) (after, detail string, err error) {
		file, err := parseDocument(settingsPath, before)
		if err != nil || file.Find("/"+terminalSetting) != nil || !p.offer(settingsPath, terminalSetting) {
			return before, "", err
		}
		file.member(terminalSetting, hujson.String(terminalLocation))
		return file.String(), "terminals open in the editor area", nil
	})
}

// withoutSettings takes out the setting, if init added it and it has init's value still.
func withoutSettings(content string, offered []string) (own string, needed bool, err error) {
	file, err := parseDocument(settingsPath, content)
	if err != nil {
		return "", false, err
	}
	i := slices.IndexFunc(file.top.Members, func(member hujson.ObjectMember) bool {
		return slices.Contains(offered, stringOf(&member.Name)) && stringOf(&member.Value) == terminalLocation
	})
	if i < 0 {
		return content, true, nil
	}
	removeMember(file.top, i)
	return file.String(), withoutSpace(file.String()) != "{}", nil
}
