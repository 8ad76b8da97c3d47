package detect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/shellscript"
	"github.com/slotkit/slotkit/internal/text"
)

// maxRunnersUp bounds the jobs that are named besides the chosen one.
const maxRunnersUp = 4

// repository is what a gate is chosen from, and for.
type repository struct {
	files   tree
	tracked func(file string) bool // nil if every file counts as tracked
	machine machine
	earlier config.Gate     // what init chose before
	judged  map[string]step // by a script and its context
}

// chooseGate takes the gate from CI's main job or else from the toolchains, and the setup from the toolchains. It reports
// whether CI checks anything.
func (c *Choices) chooseGate(r *repository) (hasCI bool) {
	jobs, unreadable := r.ciJobs()
	r.rank(jobs)
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !j.checks() })
	c.Unfit = unreadable
	c.System = r.machine.system
	found := c.toolchains(r.files)
	var main *job
	if len(jobs) > 0 && jobs[0].demerits.total() < noTests {
		main = jobs[0]
	}
	chosen, own := r.decide(jobs, main, r.ownGate(found, main))
	if main != nil && main != chosen {
		why := cmp.Or(main.hindrance(), main.demerits.worst().reason)
		c.Unfit = append(c.Unfit, fmt.Sprintf("%s cannot be the gate as it is: job %s: %s", main.file, main.ID, why))
	}
	if chosen != nil {
		c.takeJob(r, chosen)
	} else {
		c.takeSteps(own)
	}
	c.listRunnersUp(jobs, chosen)
	c.Setup = setupFor(found, c.Steps)
	return len(jobs) > 0
}

// checks reports whether a job tests, or is named as one that builds or checks.
func (j *job) checks() bool {
	return j.demerits.total() < noTests || wordsOf(j.ID+" "+strings.Join(j.Names, " ")+" "+j.fileName()).has(testWords+" build ci check checks verify")
}

// hindrance says why the job's tests may not run here, or is "".
func (j *job) hindrance() string { return cmp.Or(j.trial.obstacle, j.trial.lacks) }

// decide returns the job to take, or else the steps. Where the toolchains have tests, only the main suite will do: the
// first job, or one that is nearly as likely. Where they have none, any tests are better than none.
func (r *repository) decide(ranked []*job, main *job, own ownSteps) (*job, ownSteps) {
	first := func(accept func(*job) bool) *job {
		if i := slices.IndexFunc(ranked, accept); i >= 0 {
			return ranked[i]
		}
		return nil
	}
	isUsual := func(j *job) bool { return j.hindrance() == "" && !j.isUnusual() }
	if j := first(isUsual); j != nil && j.demerits.total() < main.demerits.total()+minor {
		return j, own
	}
	if own.hasTests {
		return nil, own
	}
	if main != nil && main.trial.obstacle == "" {
		return cmp.Or(first(isUsual), main), own
	}
	if salvaged := r.salvage(main); salvaged.hasTests {
		return nil, salvaged
	}
	return first(func(j *job) bool { return j.trial.obstacle == "" }), own
}

// ownSteps is a gate of [[gate.step]] tables.
type ownSteps struct {
	why      string
	steps    []Step
	leftOut  []LeftOut
	hasTests bool
}

// add keeps a step unless it is harmful.
func (o *ownSteps) add(r *repository, s Step) {
	tests, harm := r.judge(shellscript.Context{}, s.Run)
	if harm != "" {
		o.leftOut = append(o.leftOut, LeftOut{s.Name, harm})
		return
	}
	o.steps = append(o.steps, s)
	o.hasTests = o.hasTests || len(tests) > 0
}

func (c *Choices) takeSteps(own ownSteps) {
	c.Steps = append(c.Steps, own.steps...)
	c.LeftOut = own.leftOut
	c.HasTests = own.hasTests
	c.GateWhy = own.why
}

// salvage makes a gate of the test commands alone of a job that cannot be taken.
func (r *repository) salvage(j *job) (own ownSteps) {
	if j == nil || !runsOn(r.machine.system, j.trial.variant) {
		return own
	}
	main, _ := j.trial.mainTests()
	command := strings.Join(main.tests, "\n")
	if dir := path.Clean(main.Dir); dir != "." && r.files.has(dir) {
		command = "cd " + text.ShellQuoted(dir) + "\n" + command
	}
	if len(main.tests) > 0 && main.tests[0] != main.Uses && !strings.Contains(command, "$") {
		own.why = "the test command of " + j.String()
		own.add(r, Step{"test", command})
	}
	return own
}

func (c *Choices) listRunnersUp(ranked []*job, chosen *job) {
	for _, j := range ranked {
		if j == chosen || len(c.RunnersUp) == maxRunnersUp {
			continue
		}
		why := j.demerits.worst().reason
		if j.hindrance() != "" && (!j.isSide() || !runsOn(c.System, j.trial.variant)) {
			why = j.hindrance()
		}
		c.RunnersUp = append(c.RunnersUp, RunnerUp{j.file, j.ID, cmp.Or(why, "it is as likely, but comes later or has a smaller matrix")})
	}
}
