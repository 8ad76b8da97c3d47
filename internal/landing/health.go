package landing

import (
	"cmp"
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

// suspectJobs returns the checks of CI about which the base is asked: those that made it red, or that fail on a card.
func (p *pass) suspectJobs() (jobs []string) {
	if red := p.base.health.Red; red != nil {
		return red.Checks
	}
	for _, t := range p.line {
		if t.isCandidate() {
			jobs = append(jobs, standing.Jobs(t.failedChecks())...)
		}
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
	view.Gate = b.evidence(p.history, b.gateKey())
	view.Probing = p.trial.isRunning && len(p.trial.members) == 0
	jobs := p.suspectJobs()
	if len(jobs) == 0 {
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
	view.CI = b.evidence(p.history, b.ciKey(jobs))
	if len(p.history[b.ciKey(jobs)]) == 0 { // it may have passed just before it landed
		view.CI.Passed = b.evidence(p.history, ciKey(b.tree)).Passed
	}
	view.HasCI = b.checks.HasCI()
	view.CIRunning = len(b.checks.Running) > 0 && len(b.checks.Only(jobs).Failed) == 0
	return view, nil
}

// recordBaseChecks records how the jobs have ended on the base's own commit, and on a probe of it.
func (p *pass) recordBaseChecks(ctx context.Context, jobs []string) error {
	b := p.base
	record := func(commit string, all standing.Tally, hasEnded bool) error {
		own := all.Only(jobs)
		hasPassed := len(own.All) >= len(jobs) && len(own.Running)+len(own.NotStarted) == 0
		if len(own.Failed) == 0 && !hasEnded && !hasPassed {
			return nil
		}
		run := runOf(commit, own)
		if !p.history.Has(b.ciKey(jobs), run.ID) {
			run.Log = strings.Join(standing.DescribeFailed(ctx, p.Queue, own.Failed), "\n\n")
		}
		return p.recordCI(b.ciKey(jobs), b.tree, 0, run)
	}
	hasEnded := func(all standing.Tally) bool { return all.Pending(true).IsZero() && len(all.NotStarted) == 0 }
	if err := record(b.commit, *b.checks, hasEnded(*b.checks)); err != nil {
		return err
	}
	if !p.trial.probes(b.commit) {
		return nil
	}
	if p.trial.gaveUp != "" {
		last := p.history.Last(b.ciKey(jobs))
		return p.recordCI(b.ciKey(jobs), b.tree, 0, planner.Run{ID: p.trial.commit, Failed: last.Failed, Log: cmp.Or(last.Log, p.trial.gaveUp)})
	}
	return record(p.trial.commit, p.trial.checks, hasEnded(p.trial.checks))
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
		key = p.base.ciKey(jobs)
	}
	health, err := p.markRed(ctx, p.base, jobs, p.history.Last(key).Log)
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
