package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/text"
)

func (r *reader) newScope() *scope {
	return &scope{matrix: r.all[0], earlier: r.job.Steps, host: r.host, entered: map[string]*entry{}}
}

// add reads a step of the job, or of the innermost of actions. A step that uses a composite action adds that action's.
func (r *reader) add(written stepYAML, actions []actionCall) {
	name, alias := r.names(written, actions)
	first := len(r.job.Steps)
	defer func() {
		for _, added := range r.job.Steps[first:] {
			for _, other := range slices.Compact([]string{name, alias}) {
				if other != added.Name {
					r.job.aliases[other] = append(r.job.aliases[other], added.Name)
				}
			}
		}
	}()
	isSkipped := slices.Contains(r.settings.Skip, name) || slices.Contains(r.settings.Skip, alias)
	own := slices.IndexFunc(r.settings.Steps, func(c config.Step) bool { return c.Name == name && strings.TrimSpace(c.Run) != "" })
	step := Step{Name: name, id: scopedID(actions, written.ID), actions: actions}
	preview := Preview{Name: name, Alias: alias, Uses: written.Uses}
	switch {
	case own >= 0 && (isSkipped || written.Uses != ""):
		c := r.settings.Steps[own]
		step.Replaced = true
		written = stepYAML{Run: c.Run, Shell: "sh", Dir: cmp.Or(c.Dir, ".")}
	case isSkipped:
		step.NotRun = skipped
	case written.Uses != "":
		if r.follow(name, alias, written, actions, &preview) {
			return
		}
		step.NotRun = uses + written.Uses
	case written.hasRun && strings.TrimSpace(written.Run) == "":
		step.NotRun = empty
	}
	r.describe(&preview, step, written)
	if step.NotRun == "" {
		step = r.runnable(step, written, &preview)
	}
	preview.NotRun = step.NotRun
	r.job.Steps = append(r.job.Steps, step)
	r.previews = append(r.previews, preview)
}

// runnable completes a step that has a script. The job's own step is refused if it cannot run here. An action's step is
// left out with a note instead, since a config need not name the steps of the actions that its job uses.
func (r *reader) runnable(named Step, written stepYAML, preview *Preview) Step {
	s := r.newScope()
	step, err := r.evaluate(named, written, s)
	if open := r.sameForAll(s.read); open != nil {
		err = open
		preview.Ambiguous = true
	}
	if err != nil {
		preview.Problem = err.Error()
		if unset, ok := errors.AsType[*envError](err); ok {
			preview.Problem = "env " + unset.name + ": " + unset.cause.Error()
			preview.Unset = unset.name
		}
	}
	switch {
	case err != nil && len(named.actions) > 0:
		r.note("the step %q is not run: %v. To accept that, add its name to gate.skip", named.Name, err)
		named.NotRun = "it cannot run here"
		return named
	case err != nil:
		r.refused.add(named.Name, err)
		named.Script = written.Run // the later steps are checked as if this one were fixed
		return named
	case step.NotRun != "":
		named.NotRun = step.NotRun
		return named
	case len(named.actions) > 0 && !named.Replaced:
		if harm := r.unaskedHarm(*preview); harm != "" {
			preview.Harm = harm
			r.note("the step %q is not run: %s. To run it, add a [[gate.step]] with only its name; or add the name to gate.skip", named.Name, harm)
			named.NotRun = harm
			return named
		}
	}
	return step
}

// sameForAll refuses a step that reads a matrix value on which the remaining combinations differ.
func (r *reader) sameForAll(read [][]string) error {
	for _, path := range read {
		i := slices.IndexFunc(r.all, func(c combination) bool { return !reflect.DeepEqual(c.at(path), r.all[0].at(path)) })
		if i < 0 {
			continue
		}
		reads := "matrix." + strings.Join(path, ".")
		key, example := strings.Join(path, "."), append(choices(r.all, path), "")[0]
		if input, isInput := strings.CutPrefix(path[0], inputKey); isInput {
			reads = "inputs." + input
			key, example = firstDifference(r.chain.settingsOf(r.all[0]), r.chain.settingsOf(r.all[i]))
		}
		return fmt.Errorf("it depends on %s: choose a combination under [gate.matrix], with a line like %q = %q", reads, key, example)
	}
	return nil
}

func firstDifference(a, b map[string]string) (key, inA string) {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if a[key] != b[key] {
			return key, a[key]
		}
	}
	return "", ""
}

// names returns the step's name, or else its script's first line, after the name of the step that uses its action. A
// duplicate gets a number. The alias is the name with its expressions as written, and so the same for every combination.
func (r *reader) names(written stepYAML, actions []actionCall) (name, alias string) {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(written.Run), "\n")
	template := cmp.Or(written.Name, firstLine, written.Uses, "unnamed")
	expanded, _ := expand(template, (&scope{matrix: r.all[0], host: r.host, namesOnly: len(actions) > 0}).at)
	plain, alias := text.Line(expanded.text), text.Line(template)
	if len(actions) > 0 {
		caller := actions[len(actions)-1]
		plain, alias = caller.name+" / "+plain, caller.alias+" / "+alias
	}
	name = plain
	for n := 2; r.taken[name]; n++ {
		name = fmt.Sprintf("%s (%d)", plain, n)
	}
	r.taken[name] = true
	if alias == plain {
		alias = name
	}
	return name, alias
}

// unevaluated fills in a step from what the file says of it.
func (r *reader) unevaluated(step Step, written stepYAML) (Step, error) {
	file, job := r.chain.last().file.Settings, r.chain.last().job.Settings
	step.condition = written.If
	step.Script = written.Run
	step.Dir = written.Dir
	step.shell = written.Shell
	if len(step.actions) == 0 { // defaults do not reach into an action
		step.Dir = cmp.Or(step.Dir, job.Defaults.Run.Dir, file.Defaults.Run.Dir)
		step.shell = cmp.Or(step.shell, job.Defaults.Run.Shell, file.Defaults.Run.Shell)
	}
	step.written = [2]string{step.Script, step.Dir}
	step.overrides = r.overrides(step.Name, step.actions)
	var errs [3]error
	step.workflowEnv, errs[0] = variables(file.Env)
	step.jobEnv, errs[1] = variables(job.Env)
	step.env, errs[2] = variables(written.Env)
	return step, cmp.Or(errs[:]...)
}

// overrides returns the variables that the config sets for a step, or for a step that uses its action.
func (r *reader) overrides(name string, actions []actionCall) map[string]string {
	settings := r.settings
	if len(actions) > 0 {
		settings.Env = actions[len(actions)-1].overrides
	}
	return settings.EnvOf(name)
}

// evaluate returns the step with all that is known before the job starts, or with NotRun set.
func (r *reader) evaluate(step Step, written stepYAML, root *scope) (_ Step, err error) {
	switch {
	case len(written.Other) > 0:
		return Step{}, fmt.Errorf("the gate does not know the key %q", slices.Min(slices.Collect(maps.Keys(written.Other))))
	case strings.TrimSpace(written.Run) == "":
		return Step{}, errors.New("it has neither run nor uses")
	}
	if step, err = r.unevaluated(step, written); err != nil {
		return Step{}, err
	}
	step, s, err := root.resolve(step)
	if err != nil || step.NotRun != "" {
		return step, err
	}
	if step.shell == "" && r.system == "Windows" {
		return Step{}, errors.New("CI runs it on Windows, in PowerShell: set gate.job to a job for Linux or macOS")
	}
	_, _, err = shellCommand(step.shell)
	if err = cmp.Or(err, checkVariables(step.Script, s), readLimits(&step, written, s)); err != nil {
		return Step{}, err
	}
	if step.actions, err = withLimits(&step, s); err != nil {
		return Step{}, err
	}
	step.matrix = combination{}
	for _, path := range root.read {
		for _, key := range []string{openMatrix, path[0], strings.Join(path, ".")} {
			if v, found := lookUp(root.matrix, key); found {
				step.matrix[key] = v
			}
		}
	}
	return step, nil
}

func variables(env value) (map[string]string, error) {
	if env.kind != object && env.kind != null {
		return nil, errors.New("its env is not a mapping of names to values")
	}
	texts := map[string]string{}
	for name, v := range env.fields {
		texts[name] = v.text
	}
	return texts, nil
}

// readLimits reads timeout-minutes and continue-on-error.
func readLimits(step *Step, written stepYAML, s *scope) error {
	minutes, minutesErr := expand(cmp.Or(written.Timeout, "0"), s.at)
	tolerant, tolerantErr := expand(written.Tolerant, s.at)
	n, isNumber := parseNumber(minutes.text)
	step.Timeout = time.Duration(min(n, 1e6) * float64(time.Minute))
	step.Tolerant = strings.EqualFold(tolerant.text, "true")
	switch {
	case minutesErr != nil || tolerantErr != nil:
		return cmp.Or(minutesErr, tolerantErr)
	case !isNumber || n < 0:
		return fmt.Errorf("timeout-minutes is %q, where the gate needs a number before the job starts", minutes.text)
	case !step.Tolerant && tolerant.text != "" && !strings.EqualFold(tolerant.text, "false"):
		return fmt.Errorf("continue-on-error is %q, where the gate needs true or false before the job starts", tolerant.text)
	}
	return nil
}

var runnerVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*#.*|\$\{?((?:GITHUB|GITEA|FORGEJO|RUNNER)_\w+)(:?[-+=])?`)
})

// checkVariables refuses a script that reads one of CI's own variables, which would be empty here. A script may give a
// default, or test whether it runs in Actions.
func checkVariables(script string, s *scope) error {
	provided := (&Runner{}).variables("")
	for _, use := range runnerVariable().FindAllStringSubmatch(script, -1) {
		name, hasDefault := use[1], use[2] != "" && use[0][1] == '{'
		_, set := s.env[name]
		_, isProvided := provided[name]
		isProvided = isProvided || s.action != nil && strings.HasSuffix(name, actionPathVariable)
		assigned := strings.Contains(script, name+"=") || s.mentioned(name+"=")
		if name != "" && !hasDefault && !set && !isProvided && !assigned && !strings.HasSuffix(name, "_ACTIONS") {
			return fmt.Errorf("it reads $%s, which only CI sets; [gate.env] can give it a local value", name)
		}
	}
	return nil
}
