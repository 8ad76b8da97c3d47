package landing

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

// candidate describes the card to the planner.
func (t *turn) candidate() planner.Candidate {
	s := t.seen
	c := planner.Candidate{Card: t.Card, Company: t.company(), Current: s.isCurrent, Urgent: s.isUrgent, CheckOnly: s.lacksConsent()}
	switch {
	case t.isRed():
		c.Checks = planner.Red
		c.Tries = t.tries()
		c.OnOldBase = s.oldBase != "" && !t.history.Last(ciKey(s.oldBase)).Passed
		c.Overdue = t.isStill(forVerdict) && t.timedOut(t.Queue.Config.Land.Timeout.Duration, time.Now())
	case !s.Pending.IsZero() && !c.CheckOnly:
		c.Checks = planner.Running
	}
	next := t.preparation()
	c.NeedsNewHead = next == byUpdate || next == byFlattening
	c.NeedsGate = next == byLocalGate || standing.LandsByGate(t.Queue)
	c.Gate = t.history.Evidence(t.base.steps.key(s.Tree), t.countsSince())
	return c
}

func (t *turn) isRed() bool { return t.seen.failsCI() || t.seen.wasEjected() }

// failedChecks are those that make the card red.
func (t *turn) failedChecks() []forge.Check {
	return slices.DeleteFunc(slices.Concat(t.seen.Checks.Failed, t.seen.ejected.Failed), func(c forge.Check) bool { return !standing.IsCI(c) })
}

func (t *turn) company() planner.Company {
	s := t.seen
	switch {
	case s.usesQueue(), t.wasRefused(), s.lacksConsent():
		return planner.Beside
	case t.whyAlone() != "", s.holdsWork:
		return planner.Alone
	case len(s.protected) > 0:
		return planner.Last
	}
	return planner.Any
}

// whyAlone names the rule or the fault that keeps cards out of batches, or returns "".
func (t *turn) whyAlone() string {
	if t.seen.status.NeedsUpToDate {
		return upToDateRule(t.base.name)
	}
	return t.soloReason()
}

func upToDateRule(base string) string { return base + " takes only branches that are up to date" }

// countsSince is the time before which no failure is held against the card.
func (t *turn) countsSince() time.Time {
	if green := t.base.health.GreenAt; green.After(t.claim.Since) {
		return green
	}
	return t.claim.Since
}

// tries counts the failed runs of the card's checks. The first does not count if the base has been red since the hand-off.
func (t *turn) tries() int {
	since := t.countsSince()
	reruns := len(slices.DeleteFunc(slices.Clone(t.claim.Reruns), func(r card.Rerun) bool { return r.At.Before(since) }))
	if since.After(t.claim.Since) {
		return reruns
	}
	return max(reruns+1, t.history.Evidence(ciKey(t.seen.headTree), since).Failures) // a batch may have failed on the same tree
}

// preparation is what a head needs before it can be merged by itself.
type preparation int

const (
	asItIs       preparation = iota
	byUpdate                 // with the base
	byLocalGate              // it stays behind the base, and the local gate checks the merge result
	byFlattening             // into one commit, which can be rebased
)

// preparation picks one. Where the forge makes the merge, only a head that contains the base is known to give the checked
// tree. A merge queue ensures that on its own.
func (t *turn) preparation() preparation {
	s := t.seen
	switch {
	case !t.Queue.Forge.Info().MakesMerges, s.usesQueue(), s.lacksConsent():
		return asItIs
	case s.holdsWork:
		return byFlattening
	case s.isCurrent:
		return asItIs
	case !s.status.KeepHead, len(t.base.steps.Steps) == 0: // with no steps, nothing else would check the merge result
		return byUpdate
	case t.history.Evidence(ciKey(s.Tree), time.Time{}).Failures > 0:
		return byUpdate // the gate must not overrule CI
	}
	return byLocalGate
}
