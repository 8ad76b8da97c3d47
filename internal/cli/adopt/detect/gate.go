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
	"github.com/slotkit/slotkit/internal/workflow"
)

// maxRunnersUp bounds the jobs that are named besides the chosen one.
const maxRunnersUp = 4

// repository is what a gate is chosen from, and for.
type repository struct {
	files   tree
	tracked func(file string) bool // nil if every file counts as tracked
	ignores func(file string) bool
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
	main := firstJob(jobs, func(j *job) bool { return j.mayTest() && !j.isForeign })
	// A job for another system is never the gate, but it shows which toolchain is tested.
	model := cmp.Or(main, firstJob(jobs, (*job).mayTest))
	chosen, own := r.decide(jobs, main, model, r.ownGate(found, model))
	if model != nil && model != chosen {
		c.Unfit = append(c.Unfit, r.whyNot(main))
	}
	if chosen != nil {
		c.takeJob(r, chosen)
		c.noteDoubts(jobs, chosen, main)
	} else {
		c.takeSteps(r, own)
	}
	c.listRunnersUp(jobs, chosen)
	c.Setup = setupFor(found, c.Steps)
	return len(jobs) > 0
}

func firstJob(jobs []*job, accept func(*job) bool) *job {
	if i := slices.IndexFunc(jobs, accept); i >= 0 {
		return jobs[i]
	}
	return nil
}

// whyNot says why the gate is not CI's main job. That is nil if CI tests only on other systems.
func (r *repository) whyNot(main *job) string {
	none := "no job of CI is known to run the main tests on " + r.machine.system
	switch {
	case main == nil:
		return none
	case main.isUnusual():
		return fmt.Sprintf("%s; the likeliest is %s: %s", none, main, cmp.Or(main.hindrance(), main.demerits.worst().reason))
	}
	return fmt.Sprintf("%s cannot be the gate as it is: job %s: %s", main.file, main.ID, main.hindrance())
}

// noteDoubts says when the chosen job is a stopgap, or leaves another toolchain's tests out.
func (c *Choices) noteDoubts(ranked []*job, chosen, main *job) {
	if c.HasTests && (chosen.isUnusual() || main != nil && !chosen.standsInFor(main)) {
		c.Notes = append(c.Notes, "this may not be the main suite: "+cmp.Or(chosen.demerits.worst().reason, "it tests with another toolchain"))
	}
	if other := firstJob(ranked, func(j *job) bool { return !j.isUnusual() && !sameToolchain(j, chosen) }); other != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("%s tests with %s, and is not in the gate: a [[gate.step]] can add its tests", other, other.plainTest().toolchain))
	}
}

// checks reports whether a job tests, or is named as one that builds or checks.
func (j *job) checks() bool {
	return j.mayTest() || wordsOf(j.ID+" "+strings.Join(j.Names, " ")+" "+j.fileName()).has(testWords+" build ci check checks verify")
}

// hindrance says why the job's tests may not run here, or is "".
func (j *job) hindrance() string { return cmp.Or(j.trial.obstacle, j.trial.lacks) }

// decide returns the job to take, or else the steps. Where the toolchains have tests, only the main suite will do: the
// main job, or one that stands in for it. Where they have none, any tests are better than none. The model is the job
// that shows the toolchain.
func (r *repository) decide(ranked []*job, main, model *job, own ownSteps) (*job, ownSteps) {
	if main != nil {
		if j := firstJob(ranked, func(j *job) bool { return j.hindrance() == "" && !j.isUnusual() && j.standsInFor(main) }); j != nil {
			return j, own
		}
	}
	if own.hasTests {
		return nil, own
	}
	isMainSuite := main != nil && !main.isUnusual()
	if isMainSuite && main.trial.obstacle == "" && !main.isUnproven {
		return main, own
	}
	if plain := r.plainGate(model); plain.hasTests {
		return nil, plain
	}
	salvaged := r.salvage(main)
	canRun := func(j *job) bool { return j.trial.obstacle == "" }
	other := firstJob(ranked, func(j *job) bool { return canRun(j) && j.mayTest() && !j.isUnproven })
	if salvaged.hasTests && (isMainSuite || other == nil) {
		return nil, salvaged
	}
	if other != nil && !other.isUnusual() {
		return other, own
	}
	return firstJob(ranked, canRun), own
}

// standsInFor reports whether a job is the main one, or is nearly as likely to be and tests the same code.
func (j *job) standsInFor(main *job) bool {
	margin := minor
	if main.isUnproven { // its total has that much already
		margin = 0
	}
	return j == main || j.demerits.total() < main.demerits.total()+margin && sameToolchain(j, main)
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

func (c *Choices) takeSteps(r *repository, own ownSteps) {
	c.Steps = append(c.Steps, own.steps...)
	c.LeftOut = own.leftOut
	c.HasTests = own.hasTests
	c.GateWhy = own.why
	var steps []step
	for _, s := range own.steps {
		steps = append(steps, step{Preview: workflow.Preview{Script: s.Run}})
	}
	c.noteReports(r, steps)
}

// salvage makes a gate of the test commands alone of a job that cannot be taken.
func (r *repository) salvage(j *job) (own ownSteps) {
	if j == nil {
		return own
	}
	main, _ := j.trial.mainTests()
	command := r.inTestFolder(j, strings.Join(main.tests, "\n"))
	if len(main.tests) > 0 && main.tests[0] != main.Uses && !strings.Contains(command, "$") {
		own.why = "the test command of " + j.String()
		own.add(r, Step{"test", command})
	}
	return own
}

// inTestFolder has a command run where a job's tests do.
func (r *repository) inTestFolder(j *job, command string) string {
	main, _ := j.trial.mainTests()
	if dir := path.Clean(main.Dir); dir != "." && r.files.has(dir) {
		return "cd " + text.ShellQuoted(dir) + "\n" + command
	}
	return command
}

// listRunnersUp names the jobs for other systems last, since the user cannot switch to them.
func (c *Choices) listRunnersUp(ranked []*job, chosen *job) {
	local := slices.DeleteFunc(slices.Clone(ranked), func(j *job) bool { return j.isForeign })
	foreign := slices.DeleteFunc(slices.Clone(ranked), func(j *job) bool { return !j.isForeign })
	for _, j := range slices.Concat(local, foreign) {
		if j == chosen || len(c.RunnersUp) == maxRunnersUp {
			continue
		}
		why := j.demerits.worst().reason
		if j.hindrance() != "" && (!j.isSide() || j.isForeign) {
			why = j.hindrance()
		} else if why == "" || chosen != nil && j.mayTest() && j.demerits.total() == chosen.demerits.total() {
			why = "it is as likely, but comes later or has a smaller matrix"
		}
		c.RunnersUp = append(c.RunnersUp, RunnerUp{j.file, j.ID, why})
	}
}
