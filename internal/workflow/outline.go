package workflow

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
)

// maxOutlines bounds the jobs of one workflow, with those of the workflows that it calls.
const maxOutlines = 500

// Outline describes a job to someone who is choosing a gate.
type Outline struct {
	ID         string   // as gate.job names it
	Names      []string // its `name`, and those of the jobs that call it
	Conditions []string // likewise its `if`
	Calls      string   // the workflow that it calls, if that could not be followed
	Problem    string   // why its steps cannot be read
	Deploys    bool     // it has an `environment`
	Variants   []Variant

	files Files
	chain jobChain
}

// Variant is one combination of a job's matrix.
type Variant struct {
	Matrix    map[string]string // the lines of gate.matrix that choose it
	Labels    string            // runs-on
	System    string            // as in runner.os, or "" if the labels do not tell
	Container string
	Services  []string
	Tolerant  bool // continue-on-error
}

// Preview is what the gate would make of a step.
type Preview struct {
	Name, Alias string // gate.skip takes either; the alias is the same for every combination
	Script      string // with the likeliest value for each expression
	Dir, Shell  string
	Env         map[string]string
	Uses        string
	With        map[string]string
	Conditions  []string // its `if`, and those of the steps that use its actions
	Tolerant    bool
	NotRun      string
	Problem     string // why it cannot run here
	Ambiguous   bool   // that problem is a value which gate.matrix leaves open
	Harm        string // why a step of an action is not run unasked
	Unset       string // the variable that is that problem, if gate.env can fix it
}

// Outlines lists the jobs of a workflow in the order of the file. A job that calls a workflow of the repository stands
// for that workflow's jobs.
func Outlines(files Files, source string) ([]Outline, error) {
	var all []Outline
	err := addOutlines(&all, files, nil, source)
	return all, err
}

func addOutlines(all *[]Outline, files Files, callers jobChain, source string) error {
	file, err := parseWorkflow(source)
	if err != nil {
		return err
	}
	if len(file.Jobs) == 0 && len(callers) > 0 { // each call must add an outline, or maxOutlines would not bound the work
		return errors.New("it calls a workflow that has no jobs")
	}
	inFileOrder := func(a, b string) int {
		return cmp.Or(cmp.Compare(file.Jobs[a].Line, file.Jobs[b].Line), cmp.Compare(file.Jobs[a].Column, file.Jobs[b].Column))
	}
	for _, id := range slices.SortedFunc(maps.Keys(file.Jobs), inFileOrder) {
		if len(*all) >= maxOutlines {
			break
		}
		node, next := file.Jobs[id], link{id: id, file: file}
		err := node.Decode(&next.job)
		chain := append(slices.Clone(callers), next)
		if err != nil {
			err = yamlError(err)
		} else if next.job.Uses != "" {
			var called string
			if called, err = chain.called(files); err == nil {
				err = addOutlines(all, files, chain, called)
			}
			if err == nil {
				continue
			}
		}
		*all = append(*all, chain.outline(files, err))
	}
	return nil
}

func (c jobChain) outline(files Files, problem error) Outline {
	job := c.last().job
	o := Outline{ID: c.id(), Calls: job.Uses, Deploys: job.Environment.kind != null, files: files, chain: c}
	for _, l := range c {
		o.Names = append(o.Names, l.job.Name.text)
		o.Conditions = append(o.Conditions, l.job.If.text)
	}
	all, err := c.combinations(nil)
	if problem = cmp.Or(problem, err); problem != nil {
		o.Problem = problem.Error()
		return o
	}
	for _, one := range all {
		s := &scope{matrix: one}
		if !mayHold(job.If.text, s.at) { // a called job that its inputs turn off
			continue
		}
		container := evaluated(job.Container, s)
		variant := Variant{Matrix: c.settingsOf(one), Labels: labelsOf(one, job.RunsOn), System: systemOf(one, job.RunsOn),
			Container: cmp.Or(container.text, container.fields["image"].text), Tolerant: evaluated(job.Tolerant, s).text == "true"}
		for _, name := range slices.Sorted(maps.Keys(job.Services.fields)) {
			if service := evaluated(job.Services.fields[name], s); cmp.Or(service.text, service.fields["image"].text) != "" {
				variant.Services = append(variant.Services, name)
			}
		}
		o.Variants = append(o.Variants, variant)
	}
	return o
}

// Previews returns the job's steps as the gate would read them with these settings, on Linux or on macOS. A step that
// the gate would refuse has a Problem.
func (o Outline) Previews(settings config.Gate, system string) ([]Preview, error) {
	r := reader{files: o.files, chain: o.chain, settings: settings, host: system}
	err := r.readSteps()
	return r.previews, err
}

// describe fills in what a step would do, even if it cannot run here.
func (r *reader) describe(preview *Preview, named Step, written stepYAML) {
	step, _ := r.unevaluated(named, written) // a faulty env is reported if the step is to run
	s := r.newScope()
	s.guessing = true
	for i := range step.actions {
		s, _ = s.inside(step, &step.actions[i]) // it does not fail while guessing
		preview.Conditions = append(preview.Conditions, step.actions[i].condition)
	}
	s.setEnv(step, step.env, step.overrides)
	guess := func(template string) string {
		v, _ := expand(template, s.at) // what cannot be evaluated stays as it is
		return v.text
	}
	preview.Conditions = append(preview.Conditions, step.condition)
	preview.Script = guess(step.Script)
	preview.Dir = guess(step.Dir)
	preview.Shell = guess(step.shell)
	preview.Tolerant = guess(written.Tolerant) == "true"
	preview.Env, preview.With = map[string]string{}, map[string]string{}
	for name, v := range s.env {
		preview.Env[name] = v.text
	}
	for name, template := range texts(written.With, "") {
		preview.With[name] = guess(template)
	}
	if written.Uses != "" && !mayHold(step.condition, s.at) {
		preview.Uses = ""
	}
}

// MayHold reports whether an `if` can be true, given the values of some paths such as "github.event_name". A key that
// ends in a dot gives the value of every path below it.
func MayHold(condition string, known map[string]string) bool {
	return mayHold(condition, func(path []string) value {
		name := strings.ToLower(strings.Join(path, "."))
		for key, v := range known {
			if key == name || strings.HasSuffix(key, ".") && strings.HasPrefix(name, key) {
				return scalar(v)
			}
		}
		return value{kind: later}
	})
}
