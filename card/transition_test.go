package card

import (
	"fmt"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

var (
	noon    = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	slotOne = Owner{"a", "alpha", 1}
	slotTwo = Owner{"b", "beta", 2}
	rules   = config.Default().Cards
)

// held is a claim on its first attempt, by slot 1 since noon, with pull request 7.
func held() Claim {
	c := Claim{Card: 1}
	c.begin(slotOne, "first", branch, rules, noon)
	c.openPull(7, noon)
	c.events = nil
	return c
}

func lines(events []journal.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("%s: %s", e.Kind, e.Text))
	}
	return lines
}

func TestTransitions(t *testing.T) {
	t.Parallel()
	at := noon.Add(time.Hour)
	handedOff := func(c *Claim) { c.handOff("head", noon) }
	parked := func(c *Claim) { c.park("stuck", noon) }
	onLastAttempt := func(c *Claim) { c.Attempts = rules.MaxAttempts }
	for name, test := range map[string]struct {
		before, do func(*Claim)
		state      State
		attempts   int
		ending     Ending // of the first tenure
		lease      string // of the first event
		events     []string
	}{
		"retry": {nil, func(c *Claim) { c.retry(1, "killed\nat length", at) },
			Working, 2, "", "first", []string{"retry: Attempt 1 ended: killed (costs an attempt)"}},
		"approve": {nil, func(c *Claim) { c.approve(spec.Approval{Path: "1.md", By: "Ann"}, at) },
			Working, 1, "", "first", []string{"plan: 1.md approved by Ann"}},
		"open a pull request": {nil, func(c *Claim) { c.openPull(8, at) },
			Working, 1, "", "first", []string{"pr: opened pull request #8"}},
		"hand off": {nil, func(c *Claim) { c.handOff("head", at) },
			HandedOff, 1, endHandedOff, "first", []string{"hand-off: handed off pull request #7"}},
		"release": {nil, func(c *Claim) { c.release(endReleased, "the slot quit", at) },
			free, 0, endReleased, "first", []string{"release: released (costs no attempt): the slot quit"}},
		"fail": {nil, func(c *Claim) { c.fail(endFailed, "no idea", rules, at) },
			free, 1, endFailed, "first", []string{"release: failed (costs an attempt): no idea"}},
		"fail the last attempt": {onLastAttempt, func(c *Claim) { c.fail(endFailed, "no idea", rules, at) },
			Parked, 3, endParked, "first", []string{"park: parked: gave up after 3 attempts: no idea"}},
		"revoke": {nil, func(c *Claim) { c.revoke(slotTwo, Owner{}, at) },
			free, 0, endRevoked, "first", []string{"release: revoked (costs no attempt): taken by slot 2 on beta"}},
		"take over": {nil, func(c *Claim) { c.begin(slotTwo, "second", "other", rules, at) },
			Working, 2, endExpired, "first", []string{
				"release: expired (costs an attempt): the lease of slot 1 on alpha ran out", "claim: claimed by slot 2 on beta, attempt 2"}},
		"take over the last attempt": {onLastAttempt, func(c *Claim) { c.begin(slotTwo, "second", "other", rules, at) },
			Parked, 3, endParked, "first", []string{"park: parked: gave up after 3 attempts: the lease of slot 1 on alpha ran out"}},
		"return": {handedOff, func(c *Claim) { c.returnFromLanding("It conflicts.", nil, rules, at) },
			free, 1, endReturned, "first", []string{"return: returned from landing (costs an attempt): It conflicts."}},
		"lose the pull request": {handedOff, func(c *Claim) { c.dropPull("closed", at) },
			Parked, 1, endParked, "first", []string{"park: parked: closed"}},
		"merge": {handedOff, func(c *Claim) { c.finish(endMerged, at) },
			Done, 1, endMerged, "first", []string{"landing: merged pull request #7"}},
		"close a parked card": {parked, func(c *Claim) { c.finish(endClosed, at) },
			Done, 1, endParked, "", []string{"close: closed without a merge"}},
		"make ready": {parked, func(c *Claim) { c.makeReady(Owner{Host: "beta"}, at) },
			free, 0, endParked, "", []string{"ready: made ready by a person on beta, with fresh attempts and budgets"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := held()
			if test.before != nil {
				test.before(&c)
			}
			c.events = nil
			test.do(&c)
			testrig.Equal(t, []any{c.State, c.Attempts, c.History[0].Ending}, []any{test.state, test.attempts, test.ending})
			testrig.Equal(t, lines(c.events), test.events)
			testrig.Equal(t, []any{c.events[0].At, c.events[0].Lease}, []any{at, test.lease})
		})
	}
}

func TestATenureCarriesWhatAnotherCloneNeeds(t *testing.T) {
	t.Parallel()
	c := held()
	c.renew(Lease{Token: "first", Spent: Usage{60, 0.5}, Session: "s1"}, rules, noon)
	c.handOff("head", noon.Add(time.Minute))
	c.finish(endMerged, noon.Add(time.Hour))
	testrig.Equal(t, c.History, []Tenure{{Started: noon, By: "slot 1 on alpha", Outcome: "merged", Usage: Usage{60, 0.5}, Lease: "first", Clone: "a", Slot: 1,
		Session: "s1", Attempt: 1, PR: 7, HandedOff: noon.Add(time.Minute), Ended: noon.Add(time.Hour), Ending: endMerged}})
}

func TestTheLandingLeaseChangesHandsOnlyWhenFree(t *testing.T) {
	t.Parallel()
	var c Claim
	testrig.Must(t, c.holdLanding(slotOne, time.Minute, noon))
	c.dropLanding(slotTwo, noon)
	testrig.Equal(t, fmt.Sprint(c.holdLanding(slotTwo, time.Minute, noon)), "another machine is landing (alpha)")
	testrig.Must(t, c.holdLanding(slotTwo, time.Minute, noon.Add(time.Hour)))
	c.dropLanding(slotTwo, noon.Add(time.Hour))
	testrig.Equal(t, []any{c.State, c.Owner, c.blank()}, []any{free, Owner{}, true})
}
