package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	maxDepth = 10   // of actions within actions, and of workflows that call workflows
	maxSteps = 1000 // of a job, with its actions' steps

	actionPathVariable = "_ACTION_PATH" // after the name of a forge
)

var errTooManySteps = fmt.Errorf("would give the job more than %d steps", maxSteps)

// actionCall is a step that uses a composite action of the repository. It holds no pointer, as it is part of the
// identity of each of the action's steps.
type actionCall struct {
	name, alias, id, dir         string
	condition, timeout, tolerant string
	env, overrides               map[string]string
	with, defaults, outputs      map[string]string // by names in lower case
	matrix                       combination

	survives bool // the action goes on if the step that holds this copy fails
}

func (a actionCall) holds(step Step) bool {
	return slices.ContainsFunc(step.actions, func(around actionCall) bool { return around.name == a.name })
}

// scopedID makes a step's id unique in the job: each use of an action has ids of its own.
func scopedID(actions []actionCall, id string) string {
	if len(actions) == 0 || id == "" {
		return id
	}
	return actions[len(actions)-1].name + "\x00" + id
}

// follow adds the steps of the action that a step uses, if that is a composite action in the repository. For any other
// action of the repository it leaves a note.
func (r *reader) follow(name, alias string, written stepYAML, actions []actionCall, preview *Preview) bool {
	dir, isLocal := strings.CutPrefix(written.Uses, "./")
	if !isLocal || r.files == nil {
		return false
	}
	dir = path.Clean(dir)
	action, err := r.readAction(dir, actions)
	env, envErr := variables(written.Env)
	if err = cmp.Or(err, envErr); err != nil {
		preview.Problem = fmt.Sprintf("%s %v", written.Uses, err)
		r.note("the step %q is not run: %s. To accept that, add its name to gate.skip", name, preview.Problem)
		return false
	}
	call := actionCall{
		name: name, alias: alias, id: scopedID(actions, written.ID), dir: dir,
		condition: written.If, timeout: written.Timeout, tolerant: written.Tolerant,
		env: env, overrides: r.overrides(name, actions), matrix: r.all[0],
		with: texts(written.With, ""), defaults: texts(action.Inputs, "default"), outputs: texts(action.Outputs, "value"),
	}
	for _, step := range action.Runs.Steps {
		r.add(step, append(slices.Clone(actions), call))
	}
	return true
}

// readAction returns the composite action in a folder. Its error reads on from the action's name.
func (r *reader) readAction(dir string, around []actionCall) (action actionYAML, err error) {
	switch {
	case slices.ContainsFunc(around, func(a actionCall) bool { return a.dir == dir }):
		return action, errors.New("uses itself")
	case len(around) >= maxDepth:
		return action, fmt.Errorf("is more than %d actions deep", maxDepth)
	case len(r.job.Steps) >= maxSteps:
		return action, errTooManySteps
	}
	source, err := r.files(path.Join(dir, "action.yml"))
	if errors.Is(err, fs.ErrNotExist) {
		source, err = r.files(path.Join(dir, "action.yaml"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return action, errors.New("has no action.yml among the repository's files")
	} else if err != nil {
		r.actionErr = cmp.Or(r.actionErr, err)
		return action, err
	}
	if err := parseYAML(source, &action); err != nil {
		return action, fmt.Errorf("cannot be read: %w%s", yamlError(err), pasteHint(source))
	}
	switch {
	case !strings.EqualFold(action.Runs.Using, "composite"):
		return action, fmt.Errorf("is a %s action, and the gate runs only composite ones", cmp.Or(action.Runs.Using, "nameless kind of"))
	case len(action.Runs.Steps) == 0:
		return action, errors.New("has no steps")
	case len(r.job.Steps)+len(action.Runs.Steps) > maxSteps:
		return action, errTooManySteps
	}
	return action, nil
}

// texts returns a mapping's values, or one field of each, by names in lower case.
func texts(mapping value, field string) map[string]string {
	all := map[string]string{}
	for name, v := range mapping.fields {
		if field != "" {
			v = v.fields[field]
		}
		all[strings.ToLower(name)] = v.text
	}
	return all
}

// withLimits gives a step the timeout-minutes and continue-on-error of the steps that use its actions. It returns the
// actions, with survives set.
func withLimits(step *Step, s *scope) ([]actionCall, error) {
	actions := slices.Clone(step.actions)
	for i := len(actions) - 1; i >= 0; i-- {
		s = s.outer
		var caller Step
		if err := readLimits(&caller, stepYAML{Timeout: actions[i].timeout, Tolerant: actions[i].tolerant}, s); err != nil {
			return nil, err
		}
		actions[i].survives = step.Tolerant
		step.Tolerant = step.Tolerant || caller.Tolerant
		step.Timeout = cmp.Or(step.Timeout, caller.Timeout)
	}
	return actions, nil
}
