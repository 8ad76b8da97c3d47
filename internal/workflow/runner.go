package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// forges lists the prefixes under which each forge's runner offers the same variables.
var forges = []string{"GITHUB", "GITEA", "FORGEJO"}

// Runner carries the variables, PATH entries and outputs of a job's steps to later steps.
type Runner struct {
	root, scratch string
	prepared      int
	tempBefore    string
	exported      map[string]string
	path          []string
	outputs       map[string]map[string]string
	outcomes      map[string]string
	steps         []Step
	entered       map[string]*entry // by the name of the step that uses the action
}

// NewRunner starts a job in the worktree root. It keeps its files in scratch.
func NewRunner(root, scratch string, steps []Step) (*Runner, error) {
	r := &Runner{root: root, scratch: scratch, exported: map[string]string{}, outputs: map[string]map[string]string{}, outcomes: map[string]string{}}
	r.steps = steps
	r.entered = map[string]*entry{}
	for _, step := range steps {
		if step.NotRun != "" && step.NotRun != empty {
			r.outcomes[step.id] = "skipped"
		}
	}
	return r, os.MkdirAll(r.temp(), 0o700)
}

func (r *Runner) temp() string { return filepath.Join(r.scratch, "temp") }

// files returns the folder of the step that was prepared last.
func (r *Runner) files() string { return filepath.Join(r.scratch, strconv.Itoa(r.prepared)) }

func (r *Runner) variables(files string) map[string]string {
	vars := map[string]string{"CI": "true", "RUNNER_OS": RunnerOS(), "RUNNER_ARCH": runnerArch(), "RUNNER_TEMP": r.temp()}
	for _, forge := range forges {
		vars[forge+"_WORKSPACE"] = r.root
		for _, file := range []string{"ENV", "PATH", "OUTPUT", "STEP_SUMMARY"} {
			vars[forge+"_"+file] = filepath.Join(files, file)
		}
	}
	return vars
}

// stepField evaluates steps.ID.outputs.NAME, .outcome and .conclusion. A step with no recorded outcome was cached.
func (r *Runner) stepField(id string, path []string) string {
	outcome, _ := lookUp(r.outcomes, id)
	switch field := strings.ToLower(path[0]); {
	case field == "outputs" && len(path) == 2:
		outputs, _ := lookUp(r.outputs, id)
		output, _ := lookUp(outputs, path[1])
		return output
	case field == "outcome", field == "conclusion" && outcome != "failure":
		return cmp.Or(outcome, "success")
	case field == "conclusion":
		return "success"
	}
	return ""
}

// Command is how to run a step.
type Command struct {
	Args   []string
	Env    []string // to be added to the inherited environment
	Dir    string
	NotRun string // why there is nothing to run
}

// Prepare evaluates a step's expressions and writes its script.
func (r *Runner) Prepare(step Step) (Command, error) {
	step.Script, step.Dir = step.written[0], step.written[1]
	step, s, err := (&scope{matrix: step.matrix, run: r, earlier: r.steps, entered: r.entered}).resolve(step)
	if err != nil {
		return Command{}, err
	}
	if step.NotRun != "" {
		r.outcomes[step.id] = "skipped"
		return Command{NotRun: step.NotRun}, nil
	}
	args, extension, err := shellCommand(step.shell)
	if err != nil {
		return Command{}, err
	}
	r.prepared++
	r.tempBefore = r.tempListing()
	script := filepath.Join(r.files(), "script"+extension)
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "{0}", script)
	}
	vars := r.variables(r.files())
	if s.action != nil {
		for _, forge := range forges {
			vars[forge+actionPathVariable] = filepath.Join(r.root, s.action.dir)
		}
	}
	for name, v := range s.env {
		vars[name] = v.text
	}
	vars["PATH"] = strings.Join(append(slices.Clone(r.path), cmp.Or(vars["PATH"], os.Getenv("PATH"))), ":")
	command := Command{Args: args, Dir: step.Dir}
	if !filepath.IsAbs(step.Dir) {
		command.Dir = filepath.Join(r.root, step.Dir)
	}
	for name, v := range vars {
		command.Env = append(command.Env, name+"="+v)
	}
	err = errors.Join(os.Mkdir(r.files(), 0o700), os.WriteFile(script, []byte(step.Script), 0o600))
	for _, file := range []string{"ENV", "PATH", "OUTPUT", "STEP_SUMMARY"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.files(), file), nil, 0o600))
	}
	return command, err
}

// shellCommand returns the arguments that Actions gives a shell, where {0} stands for the script's file.
func shellCommand(shell string) (args []string, extension string, err error) {
	switch shell {
	case "":
		shell = "bash -e {0}"
	case "bash":
		shell = "bash --noprofile --norc -e -o pipefail {0}"
	case "sh":
		shell = "sh -e {0}"
	case "python":
		return []string{"python", "{0}"}, ".py", nil
	}
	if !strings.Contains(shell, "{0}") || strings.ContainsAny(shell, `"'$`) {
		return nil, "", fmt.Errorf("the gate cannot run the shell %q, only bash, sh, python, or plain words with {0} among them", shell)
	}
	return strings.Fields(shell), "", nil
}

// Left is what a step exported to later steps.
type Left struct {
	Values string // its variables, outputs and PATH entries, in a form that is the same in every worktree
	Files  bool   // it changed RUNNER_TEMP
}

// Finish reads the exports of the step that was prepared last. An error fails the step, as it does in CI.
func (r *Runner) Finish(step Step, passed bool) (left Left, err error) {
	if !passed {
		r.outcomes[step.id] = "failure"
		r.failActions(step)
	}
	var written [3]string
	for i, file := range []string{"ENV", "OUTPUT", "PATH"} {
		if written[i], err = text.ReadFile(filepath.Join(r.files(), file), MaxSize); err != nil {
			return Left{}, err
		}
	}
	exported, err := assignments(written[0])
	if err != nil {
		return Left{}, fmt.Errorf("GITHUB_ENV %w", err)
	}
	maps.Copy(r.exported, exported)
	if r.outputs[step.id], err = assignments(written[1]); err != nil {
		return Left{}, fmt.Errorf("GITHUB_OUTPUT %w", err)
	}
	for dir := range strings.FieldsFuncSeq(written[2], func(c rune) bool { return c == '\n' }) {
		r.path = slices.Insert(r.path, 0, dir)
	}
	if written != [3]string{} {
		left.Values = strings.NewReplacer(r.scratch, "\x01", r.root, "\x02").Replace(strings.Join(written[:], "\x00"))
	}
	left.Files = r.tempListing() != r.tempBefore
	return left, nil
}

// failActions fails the actions around a step that has failed, up to the first continue-on-error.
func (r *Runner) failActions(step Step) {
	for _, action := range slices.Backward(step.actions) {
		if action.survives {
			return
		}
		r.entered[action.name].notRun = "an earlier step of its action failed"
		r.outcomes[action.id] = "failure"
	}
}

// tempListing lists the files in RUNNER_TEMP with their sizes and times, to detect changes.
func (r *Runner) tempListing() string {
	var listing strings.Builder
	_ = filepath.Walk(r.temp(), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&listing, path, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return listing.String()
}

// assignments reads NAME=VALUE lines, and NAME<<END blocks that run up to a line END.
func assignments(written string) (map[string]string, error) {
	values := map[string]string{}
	for lines := strings.Split(written, "\n"); len(lines) > 0; lines = lines[1:] {
		name, v, isPair := strings.Cut(lines[0], "=")
		if strings.Contains(name, "<<") {
			name, end, _ := strings.Cut(lines[0], "<<")
			length := slices.Index(lines[1:], end)
			if length < 0 || name == "" || end == "" {
				return nil, fmt.Errorf("has no line that ends %q", lines[0])
			}
			values[name] = strings.Join(lines[1:1+length], "\n")
			lines = lines[1+length:]
		} else if isPair && name != "" {
			values[name] = v
		} else if lines[0] != "" {
			return nil, fmt.Errorf("has the line %q, which is not NAME=VALUE", text.Fit(lines[0], 80))
		}
	}
	return values, nil
}
