package detect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/gate/workflow"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/shellscript"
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
	own := r.ownGate(found, main)
	chosen := bestJob(jobs, own.hasTests)
	if !own.hasTests && (chosen == nil || chosen.isSide()) {
		if salvaged := r.salvage(main); salvaged.hasTests && !main.isSide() {
			chosen, own = nil, salvaged
		}
	}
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

// bestJob returns the job to take, or nil for the toolchain's own commands. Where those have tests, only the main suite
// will do: the first job, or one that is nearly as likely.
func bestJob(ranked []*job, toolchainTests bool) *job {
	isMain := func(j *job) bool {
		return j.hindrance() == "" && !j.isUnusual() && j.demerits.total() < ranked[0].demerits.total()+minor
	}
	acceptable := []func(*job) bool{isMain}
	if !toolchainTests {
		acceptable = append(acceptable,
			func(j *job) bool { return j.hindrance() == "" && !j.isSide() },
			func(j *job) bool { return j.trial.obstacle == "" })
	}
	for _, accept := range acceptable {
		if i := slices.IndexFunc(ranked, accept); i >= 0 {
			return ranked[i]
		}
	}
	return nil
}

// takeJob makes a job the gate.
func (c *Choices) takeJob(r *repository, j *job) {
	t := r.finalTrial(j)
	c.Workflow, c.Job = j.file, j.ID
	c.GateWhy = j.String()
	c.Matrix, c.Env = t.settings.Matrix, t.settings.Env
	for _, s := range t.steps {
		if s.leftOut != "" {
			c.LeftOut = append(c.LeftOut, LeftOut{t.skipName(s), s.leftOut})
		}
	}
	elsewhere, skip := r.forTeammates(j, t)
	c.Skip = skip
	c.LeftOut = append(c.LeftOut, elsewhere...)
	for _, s := range t.kept() {
		c.Steps = append(c.Steps, Step{s.Name, s.Script})
		c.HasTests = c.HasTests || len(s.tests) > 0
	}
	c.noteLimits(r, j, t)
}

// noteLimits says where the gate may differ from CI, or fail.
func (c *Choices) noteLimits(r *repository, j *job, t trial) {
	if len(j.Variants) > 1 && len(c.Matrix) == 0 {
		c.Notes = append(c.Notes, "the job has a matrix, but the steps that are kept need no choice from it")
	}
	if t.variant.System != "" && t.variant.System != r.machine.system {
		c.Notes = append(c.Notes, fmt.Sprintf("CI runs this job on %s, and has none as good for %s", t.variant.System, r.machine.system))
	}
	if t.lacks != "" {
		c.Notes = append(c.Notes, "its tests may fail here: "+t.lacks)
	}
	if j.isUnusual() && c.HasTests {
		c.Notes = append(c.Notes, "this may not be the main suite: "+j.demerits.worst().reason)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Matrix)) {
		if targetTriple().MatchString(c.Matrix[key]) {
			c.Notes = append(c.Notes, fmt.Sprintf("matrix.%s is for %s, so the gate may fail for a teammate on %s", key, r.machine.system, r.otherSystem()))
		}
	}
	for _, s := range t.kept() {
		if found := plainMkdir().FindString(s.Script); found != "" {
			c.Notes = append(c.Notes, fmt.Sprintf("`%s` will fail the second time that the gate runs in a worktree: give it -p in the workflow", strings.TrimSpace(found)))
		}
	}
}

var (
	targetTriple = lazyRegexp(`-(unknown-linux|linux-gnu|apple-darwin)`)
	plainMkdir   = lazyRegexp(`(?m)^\s*mkdir +[\w.][\w./-]*`)
)

// finalTrial chooses the combination. An earlier choice stays while it works, whatever this machine has installed.
func (r *repository) finalTrial(j *job) trial {
	t := r.bestTrial(j, r.machine)
	if t.grade() < j.trial.grade() || t.obstacle != "" {
		t = j.trial
	}
	agreeing := slices.DeleteFunc(slices.Clone(j.Variants), func(variant workflow.Variant) bool {
		for key, value := range r.earlier.Matrix {
			if variant.Matrix[key] != value {
				return true
			}
		}
		return false
	})
	if r.earlier.Workflow != j.file || r.earlier.Job != j.ID || len(agreeing) == 0 {
		return r.withFewestKeys(j, t.variant)
	}
	variant := r.machine.typical().byFit(agreeing)[0]
	kept := r.try(j, variant, allKeys(j.Variants, variant))
	if kept.grade() < t.grade() || kept.obstacle != "" || !r.isEnough(j, kept, r.earlier.Matrix) {
		return r.withFewestKeys(j, t.variant)
	}
	kept.settings.Matrix = r.earlier.Matrix
	return kept
}

func (r *repository) withFewestKeys(j *job, variant workflow.Variant) trial {
	t := r.try(j, variant, allKeys(j.Variants, variant))
	t.settings.Matrix = r.fewestKeys(j, t)
	return t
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
	if command != main.Uses && main.Dir == "" && !strings.Contains(command, "$") {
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
