package workflow

import (
	"fmt"
	"maps"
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
	run     *Runner // nil while the file is read
}

func runnerOS() string {
	if runtime.GOOS == "darwin" {
		return "macOS"
	}
	return "Linux"
}

func runnerArch() string { return strings.ToUpper(strings.Replace(runtime.GOARCH, "amd64", "x64", 1)) }

func (s *scope) at(path []string) value {
	name := strings.ToLower(strings.Join(path, "."))
	switch context, _, more := strings.Cut(name, "."); {
	case context == "matrix" && more:
		s.read = append(s.read, path[1:])
		return s.matrix.at(path[1:])
	case context == "env" && len(path) == 2:
		return s.variable(path[1])
	case context == "steps" && len(path) > 2:
		return s.step(path[1], path[2:])
	}
	switch name {
	case "runner.os":
		return textValue(runnerOS())
	case "runner.arch":
		return textValue(runnerArch())
	case "job.status":
		return textValue("success")
	case "github.workspace", "gitea.workspace", "forgejo.workspace", "forge.workspace":
		return s.whenRunning(func(r *Runner) string { return r.root })
	case "runner.temp":
		return s.whenRunning((*Runner).temp)
	}
	return refuse("only CI knows %s", strings.Join(path, "."))
}

func (s *scope) whenRunning(get func(*Runner) string) value {
	if s.run == nil {
		return value{kind: later}
	}
	return textValue(get(s.run))
}

// variable returns env.NAME. It is known only at run time, since any earlier script may write to GITHUB_ENV.
func (s *scope) variable(name string) value {
	v, set := lookUp(s.env, name)
	if !set && !s.mentioned(name) && s.run == nil {
		return refuse("no `env` or script of the job sets %s: give its value under [gate.env]", name)
	}
	return s.whenRunning(func(*Runner) string { return v.text })
}

func (s *scope) mentioned(word string) bool {
	return slices.ContainsFunc(s.earlier, func(step Step) bool { return step.NotRun == "" && strings.Contains(step.Script, word) })
}

func (s *scope) step(id string, path []string) value {
	i := slices.IndexFunc(s.earlier, func(step Step) bool { return strings.EqualFold(step.id, id) })
	switch {
	case s.run != nil:
	case i < 0:
		return refuse("no earlier step has the id %s", id)
	case strings.HasPrefix(s.earlier[i].NotRun, uses+"actions/cache") && strings.EqualFold(strings.Join(path, "."), "outputs.cache-hit"):
		// No cache is restored here, and after a miss this output is empty.
	case s.earlier[i].NotRun != "" && s.earlier[i].NotRun != ifFalse:
		return refuse("the step %q is not run (%s)", s.earlier[i].Name, s.earlier[i].NotRun)
	}
	return s.whenRunning(func(r *Runner) string { return r.stepField(id, path) })
}

// resolve evaluates a step. It returns the step with Script and Dir expanded, or with NotRun set.
func (s *scope) resolve(step Step) (Step, error) {
	s.env = map[string]value{}
	failed := map[string]error{}
	layer := func(variables map[string]string, literal bool) {
		next := maps.Clone(s.env)
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			next[name], failed[name] = textValue(variables[name]), nil
			if _, overridden := step.overrides[name]; !literal && !overridden {
				next[name], failed[name] = expand(variables[name], s.at)
			}
		}
		s.env = next
	}
	layer(step.workflowEnv, false)
	layer(step.jobEnv, false)
	if s.run != nil {
		layer(s.run.exported, true)
	}
	layer(step.overrides, true)
	layer(step.env, false)
	layer(step.overrides, true)
	// A step that is not run needs none of its variables, unless its condition reads them.
	if step.condition != "" {
		result, err := condition(step.condition, s.at)
		if err != nil {
			return step, fmt.Errorf("`if`: %w", err)
		}
		if !result.truthy() {
			step.NotRun = ifFalse
			return step, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		if failed[name] != nil {
			return step, fmt.Errorf("env %s: %w; [gate.env] can give it a local value", name, failed[name])
		}
	}
	for _, field := range []*string{&step.Script, &step.Dir, &step.shell} {
		expanded, err := expand(*field, s.at)
		if err != nil {
			return step, err
		}
		*field = expanded.text
	}
	return step, nil
}
