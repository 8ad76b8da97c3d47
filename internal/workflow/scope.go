package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// scope holds what a step's expressions can read. They are evaluated twice: when the file is read, and just before the
// step runs.
type scope struct {
	matrix  combination
	read    [][]string // the matrix paths that were asked for
	earlier []Step
	env     map[string]value
	host    string            // runner.os; default: this machine's
	run     *Runner           // nil while the file is read
	entered map[string]*entry // by the name of the step that uses the action

	// Inside a composite action:
	action *actionCall
	entry  *entry
	outer  *scope // of the step that uses the action

	namesOnly bool // inputs stay as they are written
	guessing  bool // what is known only at run time has its likeliest value
}

// RunnerOS returns this machine's system, spelled as in runner.os.
func RunnerOS() string {
	if runtime.GOOS == "darwin" {
		return "macOS"
	}
	return "Linux"
}

func runnerArch() string { return strings.ToUpper(strings.Replace(runtime.GOARCH, "amd64", "x64", 1)) }

func (s *scope) at(path []string) value {
	name := strings.ToLower(strings.Join(path, "."))
	context, field, more := strings.Cut(name, ".")
	switch {
	case context == "matrix" && more:
		s.record(path[1:])
		return s.matrix.at(path[1:])
	case context == "env" && len(path) == 2:
		return s.variable(path[1])
	case context == "steps" && len(path) > 2:
		return s.step(path[1], path[2:])
	case context == "inputs" && len(path) == 2 && !s.namesOnly:
		return s.input(path[1])
	case slices.Contains([]string{"github", "gitea", "forgejo", "forge"}, context):
		if field == "workspace" {
			return s.inWorkspace(".")
		} else if field == "action_path" && s.action != nil {
			return s.inWorkspace(s.action.dir)
		}
	}
	switch name {
	case "runner.os":
		return textValue(cmp.Or(s.host, RunnerOS()))
	case "runner.arch":
		return textValue(runnerArch())
	case "job.status":
		return textValue("success")
	case "runner.temp":
		if s.guessing {
			return textValue("$RUNNER_TEMP")
		}
		return s.whenRunning((*Runner).temp)
	}
	return refuse("only CI knows %s", strings.Join(path, "."))
}

func (s *scope) root() *scope {
	if s.outer != nil {
		return s.outer.root()
	}
	return s
}

func (s *scope) record(paths ...[]string) { s.root().read = append(s.root().read, paths...) }

func (s *scope) whenRunning(get func(*Runner) string) value {
	if s.run == nil {
		return value{kind: later}
	}
	return textValue(get(s.run))
}

func (s *scope) inWorkspace(dir string) value {
	if s.guessing {
		return textValue(strings.TrimSuffix("./"+dir, "/."))
	}
	return s.whenRunning(func(r *Runner) string { return filepath.Join(r.root, dir) })
}

// input returns inputs.NAME, of the action or else of the workflow.
func (s *scope) input(name string) value {
	name = strings.ToLower(name)
	if s.action != nil {
		s.record(s.entry.reads[name]...)
		return s.entry.inputs[name]
	}
	if _, known := s.matrix[inputKey]; !known && s.run == nil {
		return refuse("only CI knows inputs.%s", name)
	}
	s.record([]string{inputKey + name})
	return s.matrix[inputKey+name]
}

// variable returns env.NAME. It is known only at run time, since any earlier script may write to GITHUB_ENV.
func (s *scope) variable(name string) value {
	v, set := lookUp(s.env, name)
	switch {
	case s.guessing && set:
		return textValue(v.text)
	case !set && !s.mentioned(name) && s.run == nil:
		return refuse("no `env` or script of the job sets %s: give its value under [gate.env]", name)
	}
	return s.whenRunning(func(*Runner) string { return v.text })
}

func (s *scope) mentioned(word string) bool {
	return slices.ContainsFunc(s.earlier, func(step Step) bool { return step.NotRun == "" && strings.Contains(step.Script, word) })
}

// step returns a field of steps.ID. Inside an action, only that action's steps are seen.
func (s *scope) step(written string, path []string) value {
	id := written
	if s.action != nil {
		id = scopedID([]actionCall{*s.action}, written)
	}
	if v, isAction := s.actionField(id, path); isAction {
		return v
	}
	i := slices.IndexFunc(s.earlier, func(step Step) bool { return strings.EqualFold(step.id, id) })
	switch {
	case s.run != nil:
	case i < 0:
		return refuse("no earlier step has the id %s", written)
	case strings.HasPrefix(s.earlier[i].NotRun, uses+"actions/cache") && strings.EqualFold(strings.Join(path, "."), "outputs.cache-hit"):
		// No cache is restored here, and after a miss this output is empty.
	case !slices.Contains([]string{"", ifFalse, empty}, s.earlier[i].NotRun):
		return refuse("the step %q is not run (%s)", s.earlier[i].Name, s.earlier[i].NotRun)
	}
	return s.whenRunning(func(r *Runner) string { return r.stepField(id, path) })
}

// envError is a variable whose value the gate cannot work out.
type envError struct {
	name  string
	cause error
}

func (e *envError) Error() string {
	return fmt.Sprintf("env %s: %v; [gate.env] can give it a local value", e.name, e.cause)
}

// setEnv evaluates the variables of a step whose own `env` is given, and returns those that could not be evaluated.
func (s *scope) setEnv(step Step, own, overrides map[string]string) (failed map[string]error) {
	s.env = map[string]value{}
	failed = map[string]error{}
	layer := func(in *scope, variables map[string]string, literal bool) {
		next := maps.Clone(s.env)
		in.env = s.env
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			next[name], failed[name] = textValue(variables[name]), nil
			if _, overridden := overrides[name]; !literal && !overridden {
				next[name], failed[name] = expand(variables[name], in.at)
			}
		}
		s.env = next
	}
	// The job's variables read the workflow's inputs, also for a step of an action.
	job := *s
	job.action, job.outer = nil, s
	layer(&job, step.workflowEnv, false)
	layer(&job, step.jobEnv, false)
	if s.run != nil {
		layer(s, s.run.exported, true)
	}
	if s.entry != nil {
		maps.Copy(s.env, s.entry.env)
		maps.Copy(failed, s.entry.failed)
	}
	layer(s, overrides, true)
	layer(s, own, false)
	layer(s, overrides, true)
	return failed
}

// isFalse evaluates an `if`.
func (s *scope) isFalse(source string) (bool, error) {
	if source == "" {
		return false, nil
	}
	result, err := condition(source, s.at)
	if err != nil {
		return false, fmt.Errorf("`if`: %w", err)
	}
	return !result.truthy(), nil
}

// resolve evaluates a step. It returns the step with Script and Dir expanded, or with NotRun set, and the step's scope.
func (s *scope) resolve(step Step) (_ Step, inner *scope, err error) {
	if s, step.NotRun, err = s.enter(step, step.actions); err != nil || step.NotRun != "" {
		return step, s, err
	}
	failed := s.setEnv(step, step.env, step.overrides)
	// A step that is not run needs none of its variables, unless its condition reads them.
	if isFalse, err := s.isFalse(step.condition); err != nil {
		return step, s, err
	} else if isFalse {
		step.NotRun = ifFalse
		return step, s, nil
	}
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		if failed[name] != nil {
			return step, s, &envError{name, failed[name]}
		}
	}
	for _, field := range []*string{&step.Script, &step.Dir, &step.shell} {
		expanded, err := expand(*field, s.at)
		if err != nil {
			return step, s, err
		}
		*field = expanded.text
	}
	return step, s, nil
}
