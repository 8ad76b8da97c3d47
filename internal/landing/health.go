package landing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

// A pass's part in finding the base red, green or too busy.

// suspectJobs returns the checks of CI about which the base is asked: those that made it red, that fail on a card,
// or that have yet to run on it.
func (p *pass) suspectJobs() (jobs []string) {
	if red := p.base.health.Red; red != nil {
		return red.Checks
	}
	for _, t := range p.line {
		if t.isCandidate() {
			jobs = append(jobs, standing.Jobs(t.failedChecks())...)
		}
	}
	if len(jobs) == 0 && p.memory.Unverified != nil {
		jobs = slices.Clone(p.memory.Unverified.Jobs)
	}
	slices.Sort(jobs)
	return slices.Compact(jobs)
}

// observeHealth returns what is known of the base alone. It asks the forge only while some check of CI fails.
func (p *pass) observeHealth(ctx context.Context) (view planner.Base, err error) {
	b := &p.base
	if red := b.health.Red; red != nil {
		view.RedBy = planner.Gate
		if len(red.Checks) > 0 {
			view.RedBy = planner.CI
		}
		view.Stale = red.Tree != b.tree || !time.Now().Before(red.Recheck)
	}
	view.Unverified = p.memory.Unverified != nil && p.ahead == 0 || b.isUnreadable // a card that holds the line is about to move it
	view.Gate = b.evidence(p.history, b.gateKey())
	view.Probing = p.trial.isRunning && len(p.trial.members) == 0
	jobs := p.suspectJobs()
	if len(jobs) == 0 {
		view.CISilent = true
		return view, nil
	}
	if b.checks == nil {
		checks, err := standing.OfCommit(ctx, p.Queue, b.commit)
		if err != nil {
			return view, err
		}
		b.checks = &checks
	}
	if err := p.recordBaseChecks(ctx, jobs); err != nil {
		return view, err
	}
	view.CI = b.evidence(p.history, b.jobsKey(jobs))
	if len(p.history[b.jobsKey(jobs)]) == 0 { // it may have passed just before it landed
		view.CI.Passed = b.evidence(p.history, ciKey(b.tree)).Passed
	}
	ownFailures := len(b.checks.Only(jobs).Failed)
	view.CIRunning = len(b.checks.Running) > 0 && ownFailures == 0
	view.CISilent = !view.CI.Passed && b.evidence(p.history, b.silenceKey(jobs)).Failures > 0
	if view.CISilent { // no probe can overrule them, however old they are
		view.CI.Failures = max(view.CI.Failures, ownFailures)
	}
	return view, nil
}

// recordBaseChecks records how the jobs have ended on the base's own commit, and on a probe of it.
func (p *pass) recordBaseChecks(ctx context.Context, jobs []string) error {
	if _, err := p.recordJobs(ctx, jobs, p.base.commit, *p.base.checks); err != nil || !p.trial.probes(p.base.commit) {
		return err
	}
	ended, err := p.recordJobs(ctx, jobs, p.trial.commit, p.trial.checks)
	if ended || err != nil || p.trial.isRunning {
		return err
	}
	return p.recordCI(p.base.silenceKey(jobs), p.base.tree, 0, planner.Run{ID: p.trial.commit})
}

// recordJobs records a commit's result for the base, once one of the jobs has failed or all have passed.
func (p *pass) recordJobs(ctx context.Context, jobs []string, commit string, checks standing.Tally) (ended bool, err error) {
	own, key := checks.Only(jobs), p.base.jobsKey(jobs)
	if len(own.Failed) == 0 && len(own.Missing(jobs))+len(own.Running)+len(own.NotStarted) > 0 {
		return false, nil
	}
	run := runOf(commit, own)
	if !p.history.Has(key, run.ID) {
		run.Log = strings.Join(standing.DescribeFailed(ctx, p.Queue, own.Failed), "\n\n")
	}
	return true, p.recordCI(key, p.base.tree, 0, run)
}

func runOf(commit string, checks standing.Tally) planner.Run {
	run := planner.Run{ID: checks.RunID(commit), Passed: len(checks.Failed) == 0}
	if !run.Passed {
		run.Failed = "the check " + standing.Names(checks.Failed)
	}
	return run
}

// recordCI records a run of CI, which may have been seen before.
func (p *pass) recordCI(key, tree string, card int, run planner.Run) (err error) {
	if p.history.Has(key, run.ID) {
		return nil
	}
	if err := p.record(key, tree, card, run); err != nil {
		return err
	}
	p.history, err = p.historyFile().Read()
	return err
}

func (p *pass) verifyBase(ctx context.Context, judge planner.Judge) error {
	if judge == planner.CI {
		return p.probeBase(ctx)
	}
	defer p.Queue.KeepLanding(ctx)()
	_, err := p.check(ctx, p.base.gateJob(p.history))
	return err
}

func (p *pass) markBaseRed(ctx context.Context, judge planner.Judge) (err error) {
	var jobs []string
	key := p.base.gateKey()
	if judge == planner.CI {
		jobs = p.suspectJobs()
		key = p.base.jobsKey(jobs)
	}
	health, err := p.markRed(ctx, p.base, jobs, p.history.Last(key), redFor)
	if err == nil {
		p.base.health = health
	}
	return err
}

func (p *pass) markBaseGreen(ctx context.Context) error {
	b := p.base
	_, err := p.Queue.UpdateBaseHealth(ctx, b.name+" is green", func(r *basehealth.Record) { r.MarkGreen(time.Now().UTC()) })
	if err == nil {
		journal.Append(p.Queue.State, journal.Event{Kind: journal.Base, Text: fmt.Sprintf("%s is green again at %s", b.name, git.Short(b.commit))})
	}
	return err
}

// reportStarvation raises the ask for a base that moves too fast, and ends it once the line moves or has nothing to check.
func (p *pass) reportStarvation(ctx context.Context, action planner.Action) error {
	if action.Step == planner.Idle && p.ahead == 0 {
		p.memory.Onto = ""
		p.memory.Lost = 0
	}
	starved := p.memory.Starved(p.Queue.Config.Land.Timeout.Duration, time.Now())
	if starved == (p.base.health.Busy != nil) {
		return nil
	}
	health, err := p.Queue.UpdateBaseHealth(ctx, "Note how fast "+p.base.name+" moves", func(r *basehealth.Record) {
		r.Busy = nil
		if starved {
			r.Busy = &basehealth.Busy{Since: p.memory.LostSince.UTC(), Branch: p.base.name, Lost: p.memory.Lost}
		}
	})
	if err == nil {
		p.base.health = health
	}
	return err
}
