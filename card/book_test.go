package card

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

// forgetNewFields rewrites a claim as the first release does, without the keys that it does not know.
func (c clone) forgetNewFields(number int) {
	c.ok(c.change(c.t.Context(), number, infallible(func(claim *Claim) {
		for i, t := range claim.History {
			claim.History[i] = Tenure{Started: t.Started, By: t.By, Outcome: t.Outcome, Usage: t.Usage}
		}
	})))
}

// land merges a card as the lander would, and returns the lease of its last tenure.
func (c clone) land(number int) Lease {
	c.t.Helper()
	seen, pull := c.handOff(number)
	testrig.Must(c.t, c.Finish(c.t.Context(), number, pull))
	return Lease{Card: number, Token: seen.Lease}
}

func TestCostIsBookedWhateverBecameOfTheCard(t *testing.T) {
	t.Parallel()
	revoke := func(c clone) { c.ok(c.Revoke(c.t.Context(), 1, 0)) }
	for name, leave := range map[string]func(clone, Lease){
		"released": func(c clone, l Lease) { c.ok(c.Release(c.t.Context(), l, "released")) },
		"parked":   func(c clone, l Lease) { c.ok(c.Park(c.t.Context(), l, "stuck")) },
		"revoked":  func(c clone, _ Lease) { revoke(c) },
		"closed":   func(c clone, _ Lease) { testrig.Must(c.t, c.Close(c.t.Context(), 1)) },
		"claimed by another": func(c clone, _ Lease) {
			revoke(c)
			c.hold(1, 2)
		},
		"merged by another": func(c clone, _ Lease) {
			revoke(c)
			c.land(1)
		},
		"revoked by an older slotkit": func(c clone, _ Lease) {
			revoke(c)
			c.forgetNewFields(1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := alone(t)
			lease := c.hold(c.add("Add login"), 1)
			leave(c, lease)
			lease.Spent, lease.Session = Usage{90, 1.5}, "s1"
			testrig.Must(t, c.Book(t.Context(), lease))
			claim := c.get(1).Claim
			testrig.Equal(t, []any{claim.History[0].Usage, claim.History[0].Session, claim.Spent()}, []any{lease.Spent, "s1", lease.Spent})

			before := c.repo.Git("for-each-ref")
			lease.Spent.Cost = 1
			testrig.Must(t, c.Book(t.Context(), lease))
			testrig.Must(t, c.Book(t.Context(), Lease{Card: 1, Token: "a stranger", Spent: Usage{1, 9}}))
			testrig.Equal(t, c.repo.Git("for-each-ref"), before)
		})
	}
}

func TestCostIsBookedAfterAnotherCloneClosedTheCard(t *testing.T) {
	a, b, _ := twoMachines(t)
	lease := a.hold(1, 1)
	testrig.Must(t, b.Close(t.Context(), 1))
	lease.Spent.Cost = 2
	testrig.Must(t, a.Book(t.Context(), lease))
	testrig.Equal(t, b.get(1).Claim.Spent().Cost, 2)
}

func TestHistoryOutlivesEveryReopening(t *testing.T) {
	c, ctx := alone(t), t.Context()
	c.add("Add login")
	book := func(l Lease, cost float64) {
		l.Spent.Cost = cost
		testrig.Must(t, c.Book(ctx, l))
	}
	expect := func(spent float64, want ...string) {
		t.Helper()
		claim := c.get(1).Claim
		var got []string
		for _, tenure := range claim.History {
			got = append(got, fmt.Sprint(tenure.Outcome, " ", tenure.Cost))
		}
		testrig.Equal(t, []any{claim.Spent().Cost, got}, []any{spent, want})
	}
	first := c.land(1)
	book(first, 1)
	c.readyFirst()
	expect(0, "merged 1")
	book(first, 2) // it is reported late, and counts against no new budget
	expect(0, "merged 2")

	book(c.hold(1, 1), 3)
	testrig.Must(t, c.Close(ctx, 1))
	expect(3, "merged 2", "closed 3")

	testrig.Must(t, c.Forge.EditCard(ctx, 1, forge.Edit{Closed: new(false)})) // reopened on the forge
	testrig.Equal(t, c.next(), 1)
	c.ok(c.Revoke(ctx, 1, 0))
	testrig.Must(t, c.Close(ctx, 1))
	expect(0, "merged 2", "closed 3", "revoked 0")

	testrig.Must(t, c.Forge.EditCard(ctx, 1, forge.Edit{Closed: new(false)}))
	book(c.land(1), 4)
	expect(4, "merged 2", "closed 3", "revoked 0", "merged 4")
	testrig.Equal(t, c.repo.Git("ls-tree", "--name-only", "refs/slotkit/archive"), "1.merged.json")
}
