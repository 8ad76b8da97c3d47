package card

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestSixteenProcessesRaceForOneCard(t *testing.T) {
	a, b, _ := twoMachines(t)
	for round := 1; round <= 20; round++ {
		args := []string{"card", "claim"}
		if round%2 == 0 {
			args = append(args, strconv.Itoa(round))
		}
		var results [16]testrig.Result
		var racers sync.WaitGroup
		for i := range results {
			racers.Go(func() { results[i] = []clone{a, b}[i%2].repo.Run("slotkit", args...) })
		}
		racers.Wait()
		codes := map[int]int{}
		for i, result := range results {
			codes[result.Code]++
			if result.Code == exit.Done {
				testrig.Equal(t, a.get(round).Claim.Owner, []clone{a, b}[i%2].Me)
			}
		}
		if codes[exit.Done] != 1 || codes[exit.NoClaim] != 15 {
			t.Fatalf("round %d: want one winner and 15 losers, got %+v", round, results)
		}
		a.add(fmt.Sprint("Card ", round+1))
	}
}

func TestALostRaceIsNoFailedNetwork(t *testing.T) {
	a, b, origin := twoMachines(t)
	seen := b.get(1)

	testrig.Must(t, os.Rename(origin.Root, origin.Root+".away"))
	_, err := b.take(t.Context(), seen, b.Slot(1))
	b.refusal(exit.Failed, git.ErrUnreachable.Error())(nil, err)
	testrig.Equal(t, IsTransient(err), true)
	testrig.Must(t, os.Rename(origin.Root+".away", origin.Root))

	a.hold(1, 1)
	_, err = b.take(t.Context(), seen, b.Slot(1))
	b.refusal(exit.NoClaim, "went to another claimant")(nil, err)
	testrig.Equal(t, IsTransient(err), false)
	testrig.Equal(t, b.get(1).Claim.Owner, a.Slot(1))
}

func TestARemoteThatRefusesClaimsIsNoLostRace(t *testing.T) {
	a, _, origin := twoMachines(t)
	origin.Git("config", "receive.hideRefs", "refs/slotkit/claims")
	a.refusal(exit.Failed, "refs/slotkit/claims/1 was not updated")(a.ClaimNext(t.Context(), a.Me, nil))
}

func TestAWinWhoseReplyIsLostStands(t *testing.T) {
	a, b, _ := twoMachines(t)
	a.repo.Git("config", "remote.origin.receivepack", `f() { git receive-pack "$@"; exit 1; }; f`)
	a.hold(1, 1)
	testrig.Equal(t, b.get(1).Claim.Attempts, 1)
}

func TestTheLoserTakesTheNextCard(t *testing.T) {
	a, b, _ := twoMachines(t)
	a.add("Second")
	b.ok(b.Look(t.Context(), b.Slot(1), nil, 1)) // the poll that b goes by
	a.hold(1, 1)
	testrig.Equal(t, b.next(), 2)
}

func TestACardThatChangedBeforeTheWinIsGivenBack(t *testing.T) {
	a, b, origin := twoMachines(t)
	seen := b.get(1)
	testrig.Must(t, a.Edit(t.Context(), 1, forge.Edit{RemoveLabels: []string{"agent:ready"}}, nil))
	b.refusal(exit.NoClaim, "is draft")(b.take(t.Context(), seen, b.Slot(1)))
	testrig.Equal(t, origin.Git("for-each-ref", "refs/slotkit/claims"), "")
}
