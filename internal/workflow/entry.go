package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// entry is what is evaluated once as a composite action starts, so that the action's own steps cannot change it.
type entry struct {
	notRun string
	env    map[string]value // what the steps that use the action, and those around it, set
	failed map[string]error // the variables among them that could not be evaluated
	inputs map[string]value
	reads  map[string][][]string // the matrix paths behind each input
}

// enter returns the scope inside the innermost of actions, or why their steps are not run.
func (s *scope) enter(step Step, actions []actionCall) (inner *scope, notRun string, err error) {
	for i := range actions {
		if s, err = s.inside(step, &actions[i]); err != nil {
			return nil, "", err
		}
		if s.entry.notRun != "" {
			return s, s.entry.notRun, nil
		}
	}
	return s, "", nil
}

func (s *scope) inside(step Step, action *actionCall) (*scope, error) {
	caller := *s
	caller.matrix = action.matrix
	if s.action == nil {
		caller.outer = s
	}
	inner := caller
	inner.action, inner.outer = action, &caller
	if inner.entry = s.entered[action.name]; inner.entry != nil {
		return &inner, nil
	}
	if first := slices.IndexFunc(s.earlier, action.holds); first >= 0 {
		caller.earlier = s.earlier[:first]
	}
	e := &entry{env: map[string]value{}, failed: map[string]error{}, inputs: map[string]value{}, reads: map[string][][]string{}}
	inner.entry = e
	if s.entry != nil {
		maps.Copy(e.env, s.entry.env)
		maps.Copy(e.failed, s.entry.failed)
	}
	failed := caller.setEnv(step, action.env, action.overrides)
	for name := range action.env {
		e.env[name], e.failed[name] = caller.env[name], failed[name]
	}
	if isFalse, err := caller.isFalse(action.condition); err != nil && !s.guessing {
		return nil, fmt.Errorf("its action's %w", err)
	} else if isFalse {
		e.notRun = ifFalse
	}
	inner.env = caller.env
	for name, template := range action.defaults {
		e.setInput(name, template, &inner)
	}
	for name, template := range action.with {
		e.setInput(name, template, &caller)
	}
	s.entered[action.name] = e
	return &inner, nil
}

// setInput evaluates an input. What it reads, or cannot read, counts only for the steps that use the input.
func (e *entry) setInput(name, template string, s *scope) {
	root := s.root()
	before := len(root.read)
	v, err := expand(template, s.at)
	if s.guessing {
		v.kind = str
	} else if err != nil {
		v = refuse("its input %s: %v", name, err)
	}
	e.inputs[name] = v
	e.reads[name] = slices.Clone(root.read[before:])
	root.read = root.read[:before]
}

// actionField returns a field of steps.ID, if that step uses a composite action.
func (s *scope) actionField(id string, path []string) (v value, isAction bool) {
	for _, step := range s.earlier {
		for i, action := range step.actions {
			if strings.EqualFold(action.id, id) && !s.isIn(action) {
				return s.fieldOf(step, step.actions[:i+1], path), true
			}
		}
	}
	return value{}, false
}

func (s *scope) isIn(action actionCall) bool {
	return s.action != nil && s.action.name == action.name || s.outer != nil && s.outer.isIn(action)
}

// fieldOf evaluates an output, or the outcome, of the innermost of actions. The step is one of that action's.
func (s *scope) fieldOf(step Step, actions []actionCall, path []string) value {
	action := actions[len(actions)-1]
	end := len(s.earlier)
	for !action.holds(s.earlier[end-1]) {
		end--
	}
	job := scope{earlier: s.earlier[:end], entered: s.entered, host: s.host, run: s.run, guessing: s.guessing, outer: s.root()}
	inner, notRun, err := job.enter(step, actions)
	isOutput := strings.EqualFold(path[0], "outputs") && len(path) == 2
	switch {
	case err != nil:
		return refuse("the step %q is not run: %v", action.name, err)
	case notRun == ifFalse && isOutput:
		return textValue("")
	case notRun == ifFalse:
		return textValue("skipped")
	case !isOutput:
		return s.whenRunning(func(r *Runner) string { return r.stepField(action.id, path) })
	}
	inner.setEnv(step, nil, action.overrides)
	output, err := expand(action.outputs[strings.ToLower(path[1])], inner.at)
	if err != nil {
		return refuse("the output %s of %q: %v", path[1], action.name, err)
	}
	return output
}
