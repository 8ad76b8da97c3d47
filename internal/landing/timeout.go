package landing

import (
	"strings"
	"time"
)

// waitKind is what a handed-off pull request can wait for. The values are stored in landing.json.
type waitKind string

const (
	forChecks  waitKind = "checks"
	forMerge   waitKind = "merge"
	forPerson  waitKind = "person"
	forConsent waitKind = "consent" // to protected changes, once the gate has passed
	forTurn    waitKind = "turn"
	forGate    waitKind = "gate"    // a run that is under way
	forBatch   waitKind = "batch"   // CI on its batch, or the batch's merge
	forRerun   waitKind = "rerun"   // of its failed checks
	forVerdict waitKind = "verdict" // on the base, before it is blamed
	forBase    waitKind = "base"    // which is red
	forQuiet   waitKind = "quiet"   // a base that moves too fast
	forPause   waitKind = "pause"   // a person has paused landing
	forSenior  waitKind = "senior"  // a card that has lost twice on the same files
	forFix     waitKind = "held"    // an error that someone must fix
	forCI      waitKind = "ci"      // checks that the forge did not start
	forRule    waitKind = "rule"    // a person, after the forge refused the merge
	forRetry   waitKind = "retry"   // the checks or the merge of a pull request that was refused before
)

// wait is one stretch of waiting. Each gets land.timeout anew, so a commit's checks and its merge have that long each.
type wait struct {
	kind   waitKind
	commit string // whose checks or merge
}

// id is the wait as Item.Wait stores it.
func (w wait) id() string {
	if w.commit == "" {
		return string(w.kind)
	}
	return string(w.kind) + " of " + w.commit
}

// startWait starts the clock, unless the item has been in this wait since its hand-off or later.
func (i *Item) startWait(w wait, handedOff, now time.Time) {
	if i.Wait != w.id() || i.Since.Before(handedOff) {
		i.Wait = w.id()
		i.Since = now
		i.Awaits = ""
	}
}

// waitsFor reports whether the item is in a wait of that kind, which began at its hand-off or later.
func (i Item) waitsFor(kind waitKind, handedOff time.Time) bool {
	stored, _, _ := strings.Cut(i.Wait, " ")
	return stored == string(kind) && !i.Since.Before(handedOff)
}

// timedOut reports whether the present wait has lasted longer than limit.
func (i Item) timedOut(limit time.Duration, now time.Time) bool { return now.Sub(i.Since) > limit }
