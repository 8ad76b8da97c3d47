package card

import (
	"errors"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

const branch = "card/1-add-login"

func TestAnExpiredLeaseIsTakenOverWithItsWork(t *testing.T) {
	a, b, origin := twoMachines(t)
	slept := a.hold(1, 1)
	pushed := a.work(branch, "one")
	a.ok(a.Push(t.Context(), slept, pushed))
	b.refusal(exit.NoClaim, "slot 1 on", "slotkit card revoke 1")(b.Claim(t.Context(), 1, b.Slot(2)))

	a.age(1, time.Hour)
	testrig.Equal(t, a.get(1).State, Working) // in its own clone, the slot's lock tells
	taken := b.hold(1, 2)
	claim := b.get(1).Claim
	testrig.Equal(t, []any{claim.Attempts, claim.Branch, claim.Head}, []any{2, branch, pushed})
	testrig.Contains(t, claim.History[0].Outcome, "ran out")

	late := a.work(branch, "late")
	lost := a.refusal(exit.NoClaim, "is lost", "slot 2")
	lost(a.Push(t.Context(), slept, late)) // a's clone still shows the claim as its own
	lost(a.HandOff(t.Context(), slept, late))
	lost(a.Release(t.Context(), slept, "released"))
	lost(a.Park(t.Context(), slept, "stuck"))
	testrig.Equal(t, origin.Git("rev-parse", branch), pushed)

	b.ok(b.FetchBase(t.Context()))
	carried := b.work(branch, "two")
	b.ok(b.Push(t.Context(), taken, carried))
	testrig.Equal(t, origin.Git("rev-parse", branch, branch+"^"), carried+"\n"+pushed)
}

func TestAnyWriteRenewsALease(t *testing.T) {
	a, b, _ := twoMachines(t)
	lease := a.hold(1, 1)
	a.age(1, time.Hour)
	seen := b.get(1)
	testrig.Equal(t, seen.State, Ready)
	a.ok(a.Renew(t.Context(), lease))
	b.refusal(exit.NoClaim)(b.take(t.Context(), seen, b.Slot(1)))
	testrig.Equal(t, b.get(1).State, Working)
}

func TestAPersonsClaimHasNoEnd(t *testing.T) {
	a, b, _ := twoMachines(t)
	a.hold(1, 0)
	a.age(1, 1000*time.Hour)
	seen := b.get(1)
	testrig.Equal(t, seen.State, Working)
	b.refusal(exit.NoClaim, "slotkit card revoke 1")(b.Own(seen.Claim))
	a.ok(a.Own(seen.Claim))
}

func TestASlotsCommitsGoAlongWithARelease(t *testing.T) {
	a, _, origin := twoMachines(t)
	lease := a.hold(1, 1)
	head := a.work(branch, "one")
	testrig.Equal(t, a.claimed(a.Release(t.Context(), lease, "the slot quit")).Attempts, 0)
	testrig.Equal(t, origin.Git("rev-parse", branch), head)
}

func TestAPushLosesNobodysCommits(t *testing.T) {
	a, b, origin := twoMachines(t)
	lease := a.hold(1, 1)
	a.ok(a.Push(t.Context(), lease, a.work(branch, "one")))
	a.repo.Git("commit", "-q", "--amend", "-m", "Reworded")
	a.ok(a.Push(t.Context(), lease, a.repo.Git("rev-parse", "HEAD"))) // its own commits it may replace

	b.repo.Git("fetch", "-q")
	theirs := b.work(branch, "by-hand")
	b.repo.Git("push", "-q")
	a.refusal(exit.Failed, "has commits that yours lack")(a.Push(t.Context(), lease, a.work(branch, "two")))
	testrig.Equal(t, origin.Git("rev-parse", branch), theirs)
}

func TestACopiedFileIsNeverPublished(t *testing.T) {
	a, _, origin := twoMachines(t)
	a.Config.Worktree.Copy = []string{".env"}
	lease := a.hold(1, 1)
	a.work(branch, ".env")
	a.repo.Git("rm", "-q", ".env")
	a.refusal(exit.Failed, "adds .env")(a.Push(t.Context(), lease, a.repo.Commit("Remove it again")))
	testrig.Equal(t, a.claimed(a.Park(t.Context(), lease, "stuck")).State, Parked)
	testrig.Equal(t, origin.Git("branch", "--list", branch), "")
}

func TestARevokedCardIsKeptForItsSlot(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "Urgent", "priority": 0}`, `{"title": "Moved", "priority": 3}`)
	lease := c.hold(2, 1)
	from, err := c.Revoke(t.Context(), 2, 3)
	testrig.Must(t, err)
	testrig.Equal(t, from, c.Slot(1))
	c.refusal(exit.NoClaim, "revoked")(c.Push(t.Context(), lease, c.work("card/2-moved", "one")))
	for slot, want := range map[int][]int{1: {1}, 3: {2, 1}} {
		outlook, err := c.Look(t.Context(), c.Slot(slot), nil, 2)
		testrig.Must(t, err)
		testrig.Equal(t, outlook.Ready, want)
	}
	c.age(2, reservation)
	testrig.Equal(t, c.next(), 2)
	testrig.Equal(t, c.get(2).Claim.Attempts, 1)
}

func TestOneMachineLandsAtATime(t *testing.T) {
	a, b, origin := twoMachines(t)
	testrig.Must(t, a.HoldLanding(t.Context()))
	testrig.Equal(t, errors.Is(b.HoldLanding(t.Context()), ErrLandingHeld), true)
	testrig.Must(t, b.DropLanding(t.Context()))
	testrig.Equal(t, errors.Is(b.LandingFree(t.Context()), ErrLandingHeld), true)
	a.age(landing, time.Hour)
	testrig.Must(t, b.HoldLanding(t.Context()))
	testrig.Equal(t, errors.Is(a.HoldLanding(t.Context()), ErrLandingHeld), true)
	testrig.Must(t, b.DropLanding(t.Context()))
	testrig.Equal(t, origin.Git("for-each-ref", "refs/slotkit/claims"), "")
}
