package card

import (
	"errors"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

// handOff takes a card through one commit and a pull request.
func (c clone) handOff(number int) (Claim, forge.Pull) {
	c.t.Helper()
	ctx, lease := c.t.Context(), c.hold(number, 1)
	branch := c.get(number).Claim.Branch
	head := c.work(branch, lease.Token)
	c.repo.Git("switch", "-q", "main")
	c.ok(c.Push(ctx, lease, head))
	pull, err := c.Forge.OpenPull(ctx, forge.NewPull{Title: "Work", Branch: branch, Base: "main"})
	testrig.Must(c.t, err)
	c.ok(c.RecordPull(ctx, lease, pull.Number))
	return c.claimed(c.HandOff(ctx, lease, head)), pull
}

func TestAReturnedCardGoesAheadOfNewOnes(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "Urgent", "priority": 0}`, `{"title": "Came back", "priority": 3}`)
	seen, _ := c.handOff(2)
	c.refusal(exit.NoClaim, "handed-off")(c.Claim(t.Context(), 2, c.Me))
	c.ok(c.Return(t.Context(), seen, "lint is red", []int64{7}))
	_, err := c.Return(t.Context(), seen, "another lander was slower", nil)
	testrig.Equal(t, errors.Is(err, ErrMovedOn), true)
	testrig.Equal(t, c.next(), 2)

	claim := c.get(2).Claim
	testrig.Equal(t, claim.SeenReviews, []int64{7})
	failed := c.claimed(c.Fail(t.Context(), Lease{Card: 2, Token: claim.Lease}, "no idea"))
	testrig.Equal(t, failed.Reason, "no idea\n\nBefore that: lint is red")

	seen, _ = c.handOff(2)
	testrig.Equal(t, c.claimed(c.Return(t.Context(), seen, "still red", nil)).Reason, "gave up after 3 attempts: still red")
}

func TestMergedWorkIsTidiedAndNeverClaimedAgain(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "First", ""), issue(forgetest.Writer, "Second", "Blocked by #1"))
	seen, pull := c.handOff(1)
	hub.MergePull(pull.Number)
	why, _, err := c.FinishIfClosed(t.Context(), seen)
	testrig.Must(t, err)
	testrig.Contains(t, why, "was merged")
	testrig.Equal(t, hub.Card(1).Closed, true)
	testrig.Equal(t, c.repo.Git("ls-remote", "origin", "refs/heads/card/*", "refs/slotkit/claims/*")+c.repo.Git("branch", "--list", "card/*"), "")

	hub.Edit(1, func(card *forge.Card) { card.Closed = false })
	e := c.get(1)
	testrig.Equal(t, []any{e.State, e.Claim.History[0].Outcome}, []any{Done, "merged"})
	testrig.Equal(t, c.next(), 2)
	c.readyFirst()
	testrig.Equal(t, c.next(), 1)
}

func TestAClosedPullRequestParksItsCard(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "Unwanted", ""))
	seen, pull := c.handOff(1)
	c.ok(c.Return(t.Context(), seen, "red", nil))
	hub.ClosePull(pull.Number)
	testrig.Equal(t, c.next(), 0)
	e := c.get(1)
	testrig.Equal(t, []any{e.State, e.Why, e.Claim.PR}, []any{Parked, "pull request #2 was closed without a merge", 0})
}

func TestClosingACardEndsItsLeaseAndKeepsItsWork(t *testing.T) {
	a, b, origin := twoMachines(t)
	lease := a.hold(1, 1)
	head := a.work(branch, "one")
	a.ok(a.Push(t.Context(), lease, head))
	testrig.Must(t, b.Close(t.Context(), 1))
	a.refusal(exit.NoClaim, "closed")(a.HandOff(t.Context(), lease, head))
	testrig.Equal(t, a.get(1).Claim.History[0].Outcome, "closed")
	testrig.Equal(t, origin.Git("rev-parse", branch), head)
}
