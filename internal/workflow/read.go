// Package workflow reads the jobs of a GitHub, Gitea or Forgejo Actions file, for the gate and for choosing one. If it
// cannot run a step as CI would, it returns an error that names the step.
//
// Job, Step, Runner, Command and Left are public through gate/workflow, with their exported fields and methods.
package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
)

// MaxSize is the limit on a workflow file, in bytes.
const MaxSize = 1 << 20

// Why a step is not run.
const (
	ifFalse = "its `if` is false"
	uses    = "uses "
	empty   = "its script is empty"
	skipped = "gate.skip"
)

// Job is the part of a job that runs here.
type Job struct {
	Steps []Step
	Notes []string // what CI provides and the gate does not

	aliases map[string][]string
}

// Aliases returns the other names by which the config may mean a job's steps: that of a step whose action was followed,
// and a name as it is written, with its expressions.
func Aliases(job Job) map[string][]string { return job.aliases }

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
	matrix                              combination  // only the keys that the step reads
	actions                             []actionCall // the composite actions that the step is in, the outermost first
}

// Exports reports whether the script sets variables, PATH entries or outputs for later steps.
func (s Step) Exports() bool {
	return slices.ContainsFunc([]string{"_ENV", "_PATH", "_OUTPUT"}, func(file string) bool {
		return slices.ContainsFunc(forges, func(forge string) bool { return strings.Contains(s.Script, forge+file) })
	})
}

// Files returns a file of the repository by its path from the root. For one that is missing it returns fs.ErrNotExist.
type Files func(path string) (string, error)

// Read returns the job that settings name. Unless files is nil, it follows the repository's composite actions and
// reusable workflows.
func Read(files Files, source string, settings config.Gate) (Job, error) {
	chain, err := findJob(files, source, settings.Job)
	if err != nil {
		return Job{}, err
	}
	r := reader{files: files, chain: chain, settings: settings, host: RunnerOS()}
	job, err := r.read()
	if err != nil {
		return Job{}, fmt.Errorf("job %s: %w", chain.id(), err)
	}
	return job, nil
}

// reader reads the steps of one job.
type reader struct {
	files    Files // nil if nothing is to be followed
	chain    jobChain
	settings config.Gate
	host     string // the operating system on which the gate runs

	all       []combination // those that the settings and the host leave; the first is used
	system    string        // on which CI runs the job, or "" when runs-on does not tell
	job       Job
	taken     map[string]bool // the names of the steps so far
	refused   refusals
	previews  []Preview
	actionErr error // an action's file could not be fetched
}

func (r *reader) read() (Job, error) {
	if err := r.readSteps(); err != nil {
		return Job{}, err
	}
	written := r.chain.last().job
	if len(r.refused) > 0 {
		return Job{}, r.refused
	}
	if !slices.ContainsFunc(written.Steps, func(step stepYAML) bool { return step.Run != "" }) &&
		!slices.ContainsFunc(r.job.Steps, func(step Step) bool { return step.NotRun == "" }) {
		return Job{}, errors.New(strings.Join(append(r.job.Notes, "it has no run: step, so the gate would check nothing: set gate.job to another job"), "; "))
	}
	if r.system != "" && r.system != r.host {
		r.note("CI runs this job on %s; the gate runs its steps on %s", r.system, r.host)
	}
	if written.Container.kind != null {
		r.note("CI runs this job in a container; the gate runs its steps on this machine")
	}
	if services := slices.Sorted(maps.Keys(written.Services.fields)); len(services) > 0 {
		r.note("the gate does not start the job's services: %s", strings.Join(services, ", "))
	}
	return r.job, nil
}

// readSteps fills in the job's steps, and the refusals among them.
func (r *reader) readSteps() error {
	all, err := r.chain.combinations(r.settings.Matrix)
	if err != nil {
		return err
	}
	written := r.chain.last().job
	r.all = forSystem(r.host, all, written.RunsOn)
	r.system = systemOf(r.all[0], written.RunsOn)
	r.taken = map[string]bool{}
	r.job.aliases = map[string][]string{}
	for _, step := range written.Steps {
		r.add(step, nil)
	}
	return r.actionErr
}

func (r *reader) note(format string, args ...any) {
	r.job.Notes = append(r.job.Notes, fmt.Sprintf(format, args...))
}
