package detect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/slotkit/slotkit/internal/workflow"
)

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
	c.noteReports(r, t.kept())
}

// noteLimits says where the gate may differ from CI, or fail.
func (c *Choices) noteLimits(r *repository, j *job, t trial) {
	if len(j.Variants) > 1 && len(c.Matrix) == 0 {
		c.Notes = append(c.Notes, "the job has a matrix, but the steps that are kept need no choice from it")
	}
	if t.variant.System != "" && t.variant.System != r.machine.system {
		c.Notes = append(c.Notes, fmt.Sprintf("CI runs this job on %s, and has none as good for %s", t.variant.System, r.machine.system))
	}
	if lacks := cmp.Or(t.lacks, j.trial.lacks); lacks != "" {
		c.Notes = append(c.Notes, "the job is taken for want of a better gate: "+lacks)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Matrix)) {
		if targetTriple().MatchString(c.Matrix[key]) {
			c.Notes = append(c.Notes, fmt.Sprintf("matrix.%s is for %s, so the gate may fail for a teammate on %s", key, r.machine.system, r.otherSystem()))
		}
	}
}

var targetTriple = lazyRegexp(`-(unknown-linux|linux-gnu|apple-darwin)`)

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
