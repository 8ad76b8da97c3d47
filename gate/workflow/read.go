// Package workflow reads the run: steps of one job from a GitHub, Gitea or Forgejo Actions file. If it cannot run a
// step as CI would, it returns an error that names the step.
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

	"go.yaml.in/yaml/v3"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/text"
)

// MaxSize is the limit on a workflow file, in bytes.
const MaxSize = 1 << 20

// Why a step is not run.
const (
	ifFalse = "its `if` is false"
	uses    = "uses "
)

// Job is the part of a job that runs here.
type Job struct {
	Steps []Step
	Notes []string // what CI provides and the gate does not
}

// Step is one step of the job. An expression that depends on earlier steps is still in its Script and Dir.
type Step struct {
	Name, Script, Dir string
	NotRun            string        // why the step is left out
	Timeout           time.Duration // 0 when the step sets none
	Tolerant          bool          // continue-on-error
	Replaced          bool          // its script is that of the config's step of the same name

	id, condition, shell                string
	written                             [2]string // Script and Dir as in the file
	workflowEnv, jobEnv, env, overrides map[string]string
	matrix                              combination // only the keys that the step reads
}

// Exports reports whether the script sets variables, PATH entries or outputs for later steps.
func (s Step) Exports() bool {
	return slices.ContainsFunc([]string{"_ENV", "_PATH", "_OUTPUT"}, func(file string) bool {
		return slices.ContainsFunc(forges, func(forge string) bool { return strings.Contains(s.Script, forge+file) })
	})
}

type settingsYAML struct {
	Env      value
	Defaults struct {
		Run struct {
			Shell string
			Dir   string `yaml:"working-directory"`
		}
	}
}

type fileYAML struct {
	Settings settingsYAML `yaml:",inline"`
	Jobs     map[string]yaml.Node
}

type jobYAML struct {
	Settings            settingsYAML `yaml:",inline"`
	Uses                string
	RunsOn              value `yaml:"runs-on"`
	Container, Services value
	Strategy            struct{ Matrix value }
	Steps               []stepYAML
}

type stepYAML struct {
	ID, Name, If, Run, Uses, Shell string
	Dir                            string `yaml:"working-directory"`
	Timeout                        string `yaml:"timeout-minutes"`
	Tolerant                       string `yaml:"continue-on-error"`
	Env                            value
	Other                          map[string]yaml.Node `yaml:",inline"`
}

// Read returns the job that settings name.
func Read(source string, settings config.Gate) (Job, error) {
	var file fileYAML
	if err := parseYAML(source, &file); err != nil {
		return Job{}, fmt.Errorf("%w%s", yamlError(err), pasteHint(source))
	}
	names := slices.Sorted(maps.Keys(file.Jobs))
	if settings.Job == "" && len(names) == 1 {
		settings.Job = names[0]
	}
	node, found := file.Jobs[settings.Job]
	switch {
	case len(names) == 0:
		return Job{}, errors.New("it has no jobs: point gate.workflow at an Actions workflow")
	case !found && settings.Job == "":
		return Job{}, fmt.Errorf("it has several jobs: set gate.job to one of %s", strings.Join(names, ", "))
	case !found:
		return Job{}, fmt.Errorf("it has no job %q%s: set gate.job to one of %s", settings.Job, text.DidYouMean(settings.Job, names), strings.Join(names, ", "))
	}
	r := reader{file: file.Settings, settings: settings}
	if err := node.Decode(&r.job); err != nil {
		return Job{}, yamlError(err)
	}
	job, err := r.read()
	if err != nil {
		return Job{}, fmt.Errorf("job %s: %w", settings.Job, err)
	}
	return job, nil
}

// yamlError leaves out the Go types that the library names.
func yamlError(err error) error {
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		message, _, _ := strings.Cut(wrong.Errors[0], " into ")
		return errors.New(strings.Replace(message, "cannot unmarshal !!", "a workflow cannot have here the ", 1))
	}
	return fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
}

// pasteHint finds what copying from a web page or a chat leaves in a file, which the library's errors do not explain.
func pasteHint(source string) string {
	for i, line := range strings.Split(source, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence: delete it", i+1)
		case strings.HasPrefix(line, "\t"):
			return fmt.Sprintf("; line %d starts with a tab: indent with spaces", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d holds U+00A0, which only looks like a space", i+1)
		}
	}
	return ""
}

type reader struct {
	file     settingsYAML
	job      jobYAML
	settings config.Gate
	system   string // on which CI runs the job, or "" when runs-on does not tell
}

func (r reader) read() (job Job, err error) {
	if file, isLocal := strings.CutPrefix(r.job.Uses, "./"); isLocal {
		return Job{}, fmt.Errorf("it calls another workflow: set gate.workflow to %q", file)
	} else if file != "" {
		return Job{}, fmt.Errorf("it calls %s, whose steps are not in this repository: write them as [[gate.step]] in place of gate.workflow", file)
	}
	all, err := combinations(r.job.Strategy.Matrix, r.settings.Matrix)
	if err != nil {
		return Job{}, err
	}
	all = forThisSystem(all, r.job.RunsOn)
	r.system = systemOf(all[0], r.job.RunsOn)
	var refused refusals
	for _, written := range r.job.Steps {
		s := &scope{matrix: all[0], earlier: job.Steps}
		name := stepName(written, s)
		step, err := r.step(name, written, s)
		if err = cmp.Or(sameForAll(all, s.read), err); err != nil {
			refused.add(name, err)
			// Check the later steps as if this one were fixed.
			step = Step{Name: name, id: written.ID, Script: written.Run}
		}
		job.Steps = append(job.Steps, step)
	}
	if len(refused) > 0 {
		return Job{}, refused
	}
	if !slices.ContainsFunc(r.job.Steps, func(step stepYAML) bool { return step.Run != "" }) {
		return Job{}, errors.New("it has no run: step, so the gate would check nothing: set gate.job to another job")
	}
	if r.system != "" && r.system != runnerOS() {
		job.Notes = append(job.Notes, fmt.Sprintf("CI runs this job on %s; the gate runs its steps on %s", r.system, runnerOS()))
	}
	if r.job.Container.kind != null {
		job.Notes = append(job.Notes, "CI runs this job in a container; the gate runs its steps on this machine")
	}
	if services := slices.Sorted(maps.Keys(r.job.Services.fields)); len(services) > 0 {
		job.Notes = append(job.Notes, "the gate does not start the job's services: "+strings.Join(services, ", "))
	}
	return job, nil
}

// sameForAll refuses a step that reads a matrix value on which the remaining combinations differ.
func sameForAll(all []combination, read [][]string) error {
	for _, path := range read {
		if slices.ContainsFunc(all, func(c combination) bool { return !reflect.DeepEqual(c.at(path), all[0].at(path)) }) {
			return fmt.Errorf("it depends on matrix.%s: choose a combination under [gate.matrix], with a line like %[1]q = %q",
				strings.Join(path, "."), append(choices(all, path), "")[0])
		}
	}
	return nil
}

// stepName returns the step's name, or else its script's first line. A duplicate name gets a number.
func stepName(written stepYAML, s *scope) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(written.Run), "\n")
	expanded, _ := expand(cmp.Or(written.Name, firstLine, written.Uses, "unnamed"), (&scope{matrix: s.matrix}).at)
	plain := text.Line(expanded.text)
	name := plain
	for n := 2; slices.ContainsFunc(s.earlier, func(step Step) bool { return step.Name == name }); n++ {
		name = fmt.Sprintf("%s (%d)", plain, n)
	}
	return name
}

func (r reader) step(name string, written stepYAML, s *scope) (step Step, err error) {
	skipped := slices.Contains(r.settings.Skip, name)
	own := slices.IndexFunc(r.settings.Steps, func(c config.Step) bool { return c.Name == name && strings.TrimSpace(c.Run) != "" })
	replaced := own >= 0 && (skipped || written.Uses != "")
	switch {
	case replaced:
		c := r.settings.Steps[own]
		written = stepYAML{ID: written.ID, Run: c.Run, Shell: "sh", Dir: cmp.Or(c.Dir, ".")}
	case skipped:
		return Step{Name: name, id: written.ID, NotRun: "gate.skip"}, nil
	case written.Uses != "":
		return Step{Name: name, id: written.ID, NotRun: uses + written.Uses}, nil
	case len(written.Other) > 0:
		return Step{}, fmt.Errorf("the gate does not know the key %q", slices.Min(slices.Collect(maps.Keys(written.Other))))
	case strings.TrimSpace(written.Run) == "":
		return Step{}, errors.New("it has neither run nor uses")
	}
	fileRun, jobRun := r.file.Defaults.Run, r.job.Settings.Defaults.Run
	step = Step{Name: name, id: written.ID, condition: written.If, Script: written.Run, overrides: r.settings.EnvOf(name), Replaced: replaced,
		Dir: cmp.Or(written.Dir, jobRun.Dir, fileRun.Dir), shell: cmp.Or(written.Shell, jobRun.Shell, fileRun.Shell)}
	step.written = [2]string{step.Script, step.Dir}
	var envErrs [3]error
	step.workflowEnv, envErrs[0] = variables(r.file.Env)
	step.jobEnv, envErrs[1] = variables(r.job.Settings.Env)
	step.env, envErrs[2] = variables(written.Env)
	if err := cmp.Or(envErrs[:]...); err != nil {
		return Step{}, err
	}
	if step, err = s.resolve(step); err != nil || step.NotRun != "" {
		return Step{Name: name, id: written.ID, NotRun: step.NotRun}, err
	}
	if step.shell == "" && r.system == "Windows" {
		return Step{}, errors.New("CI runs it on Windows, in PowerShell: set gate.job to a job for Linux or macOS")
	}
	_, _, err = shellCommand(step.shell)
	if err = cmp.Or(err, checkVariables(step.Script, s), readLimits(&step, written, s)); err != nil {
		return Step{}, err
	}
	step.matrix = combination{}
	for _, path := range s.read {
		for _, key := range []string{openMatrix, path[0], strings.Join(path, ".")} {
			if v, found := lookUp(s.matrix, key); found {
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
		assigned := strings.Contains(script, name+"=") || s.mentioned(name+"=")
		if name != "" && !hasDefault && !set && !isProvided && !assigned && !strings.HasSuffix(name, "_ACTIONS") {
			return fmt.Errorf("it reads $%s, which only CI sets; [gate.env] can give it a local value", name)
		}
	}
	return nil
}
