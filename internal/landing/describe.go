package landing

import (
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

const soloPrefix = "cards land one at a time, since "

func nameCards(cards []int) string { return forge.Numbers(cards, ", ") }

// describe notes which card holds the line, and starts or continues the wait of each card that is not settled.
func (p *pass) describe(action planner.Action) {
	if len(action.Cards) > 0 && action.Step != planner.Rerun && action.Step != planner.Return {
		p.ahead = action.Cards[0]
	}
	for _, t := range p.line {
		switch {
		case t.settled:
		case slices.Contains(action.Cards, t.Card):
			t.describeOwn(action)
		default:
			t.describeWait(action)
		}
	}
}

// describeOwn is for a card of the action. The steps that it does not name settle the card at once, and may go on with its wait.
func (t *turn) describeOwn(action planner.Action) {
	kind, why := forBatch, ""
	switch {
	case action.Step == planner.Verify && action.Judge == planner.Gate:
		kind = forGate
		why = "the gate is running on its merge with " + t.base.name
	case action.Step == planner.Verify:
		why = "CI is being started"
	case action.Step == planner.AwaitBatch:
		why = fmt.Sprintf("%s on pull request #%d", t.trial.pending, t.trial.pull)
	case action.Step == planner.Merge && len(action.Cards) > 1 && !t.isStill(forMerge) && t.Outcome != Held: // a refusal keeps its clock and its ask
		why = "it has passed, and is being merged"
	case t.Outcome == "" || t.IsInGate():
		t.waitInLine(forTurn, Pending, "its turn has come")
		return
	default:
		return
	}
	switch size := len(action.Cards); {
	case size > 1 && slices.Contains(t.memory.Suspects, t.Card):
		why = fmt.Sprintf("among %d cards of a red batch: %s", size, why)
	case size > 1:
		why = fmt.Sprintf("in a batch of %d: %s", size, why)
	}
	t.waitInLine(kind, Pending, why)
	t.InBatch = true
}

// describeWait is for any other card. One that this round has not looked at keeps a wait that is its own.
func (t *turn) describeWait(action planner.Action) {
	isChecked := action.Step == planner.VerifyBase || t.trial.isRunning && len(t.trial.members) == 0
	switch {
	case !t.isCandidate() && !t.waitsInLine():
	case t.base.health.Red != nil && !isChecked && t.seen.isUrgent && action.Step == planner.Idle && t.ahead == 0:
		t.waitInLine(forBase, Person, t.base.name+" is red, and fails with this card too")
	case t.base.health.Red != nil && !isChecked:
		t.waitInLine(forBase, Person, t.base.name+" is red")
	case t.isCandidate() && t.isRed():
		t.waitInLine(forVerdict, Pending, fmt.Sprintf("it fails %s, and %s is checked before it is blamed", standing.Names(t.failedChecks()), t.base.name))
	case t.ahead != 0 && t.aheadGoesAlone() != "":
		t.waitInLine(forTurn, Pending, fmt.Sprintf("#%d is ahead of it; %s%s", t.ahead, soloPrefix, t.aheadGoesAlone()))
	case t.ahead != 0:
		t.waitInLine(forTurn, Pending, fmt.Sprintf("#%d is ahead of it", t.ahead))
	case isChecked:
		t.waitInLine(forTurn, Pending, t.base.name+" is being checked")
	case t.Outcome == "" || t.isStill(forBase):
		t.waitInLine(forTurn, Pending, "it waits its turn")
	}
}

func (p *pass) aheadGoesAlone() string {
	if first := p.turnByCard(p.ahead); first != nil && p.Queue.Config.Land.Batch > 1 {
		return first.whyAlone()
	}
	return ""
}

// waitsInLine reports whether the card was last found to wait for nothing but the line.
func (t *turn) waitsInLine() bool {
	own := slices.ContainsFunc([]waitKind{forRerun, forSenior, forVerdict}, t.isStill)
	return t.Outcome == "" || t.Outcome == Pending && !own && !t.claim.Scheduled || t.isStill(forBase) || t.isStill(forQuiet)
}

// waitInLine begins a wait with no time limit. It keeps an earlier refusal known.
func (t *turn) waitInLine(kind waitKind, outcome Outcome, why string) {
	if t.wasRefused() && kind != forBase && kind != forVerdict {
		kind = forRetry
	}
	t.begin(wait{kind: kind})
	t.set(outcome, why)
}

// awaitQuiet settles the line for this pass. After land.timeout, nothing that waits for landing waits for it any longer.
func (p *pass) awaitQuiet() {
	outcome := Pending
	if time.Since(p.base.health.Busy.Since) > p.Queue.Config.Land.Timeout.Duration {
		outcome = Person
	}
	for _, t := range p.line {
		if !t.settled && (t.isCandidate() && !t.isRed() || t.waitsInLine()) {
			t.begin(wait{kind: forQuiet})
			t.settle(outcome, p.base.name+" moves faster than it can be checked")
			t.leads = true
		}
	}
}
