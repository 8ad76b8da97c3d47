package card

import (
	"errors"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func whichRoof() aside.Ask {
	return aside.Ask{ID: "k7f2qab", Kind: "verify", At: now(), Summary: "Which roof?", Detail: "Which roof?", Choices: []string{"Slate", "Tin"}}
}

func TestAnAnswerFromAnotherClonePutsTheCardFirstAtNoCost(t *testing.T) {
	a, b, _ := twoMachines(t)
	second := a.add("Mend the roof")
	a.ok(a.Fail(t.Context(), a.hold(second, 1), "the gate was red"))
	a.ok(a.ParkToAsk(t.Context(), a.hold(second, 1), whichRoof()))

	waiting := b.get(second)
	testrig.Equal(t, waiting.State, Parked)
	testrig.Equal(t, waiting.Claim.Attempts, 1)
	testrig.Equal(t, waiting.Claim.Reason, "Which roof?\nThe choices: Slate; Tin") // all that an older slotkit keeps
	testrig.Must(t, b.Answer(t.Context(), second, aside.Answer{Ask: "k7f2qab", Text: "Slate"}))

	e, err := a.ClaimNext(t.Context(), a.Me, nil)
	testrig.Must(t, err)
	testrig.Equal(t, []int{e.Number, e.Claim.Attempts}, []int{second, 2})
	brief, err := a.Brief(t.Context(), e, Situation{})
	testrig.Must(t, err)
	testrig.Contains(t, brief, "Asked: Which roof?\n\nAnswer: Slate", "came back\n\nthe gate was red")
	testrig.Contains(t, Ledger(e.Claim.Notes), `"Which roof?": Slate`)
}

func TestOfTwoClonesThatAnswerAtOnceOneWins(t *testing.T) {
	a, b, _ := twoMachines(t)
	a.ok(a.ParkToAsk(t.Context(), a.hold(1, 1), whichRoof()))
	results := make([]error, 2)
	var answering sync.WaitGroup
	for i, c := range []clone{a, b} {
		answering.Go(func() {
			results[i] = c.Answer(t.Context(), 1, aside.Answer{Ask: "k7f2qab", Text: []string{"Slate", "Tin"}[i]})
		})
	}
	answering.Wait()
	winner := "Slate"
	if results[0] != nil {
		winner = "Tin"
		results[0], results[1] = results[1], results[0]
	}
	testrig.Must(t, results[0])
	testrig.Equal(t, errors.Is(results[1], ErrMovedOn), true)
	answers := a.get(1).Claim.Answers
	testrig.Equal(t, len(answers), 1)
	testrig.Equal(t, answers[0].Text, winner)
}

func TestAnApprovalAnswersAPlanAndNoOtherAsk(t *testing.T) {
	for kind, want := range map[string]State{aside.Plan: Ready, "verify": Parked} {
		t.Run(kind, func(t *testing.T) {
			c := alone(t)
			ask := whichRoof()
			ask.Kind = kind
			c.ok(c.ParkToAsk(t.Context(), c.hold(c.add("Mend the roof"), 1), ask))
			testrig.Must(t, c.RecordApproval(t.Context(), 1, spec.Approval{Version: 1}, func(Claim) error { return nil }))
			testrig.Equal(t, c.get(1).State, want)
		})
	}
}

func TestACardThatIsMadeReadyOrParkedAgainDropsItsAsk(t *testing.T) {
	c := alone(t)
	c.add("Mend the roof")
	for _, change := range []func(){
		func() { c.readyFirst() },
		func() { testrig.Must(t, c.SetAside(t.Context(), 1, "not now")) },
	} {
		testrig.Must(t, c.Propose(t.Context(), 1, whichRoof()))
		change()
		testrig.Equal(t, c.get(1).Claim.Ask, nil)
		testrig.Equal(t, errors.Is(c.Answer(t.Context(), 1, aside.Answer{Ask: "k7f2qab"}), ErrMovedOn), true)
	}
}

func TestAnAnswerToAnAskThatWasReplacedIsRefused(t *testing.T) {
	c := alone(t)
	c.add("Mend the roof")
	later := whichRoof()
	later.ID = "another"
	testrig.Must(t, errors.Join(c.Propose(t.Context(), 1, whichRoof()), c.Propose(t.Context(), 1, later)))
	testrig.Equal(t, errors.Is(c.Answer(t.Context(), 1, aside.Answer{Ask: "k7f2qab"}), ErrMovedOn), true)
	later.Kind = aside.Split
	c.refusal(exit.Failed, "waits for another answer")(nil, c.Propose(t.Context(), 1, later))
}

func TestARefusedProposalLeavesItsCardAsItWas(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "An idea", "state": "draft"}`, `{"title": "Hopeless", "state": "parked", "why": "gave up"}`, `{"title": "Mine"}`)
	plan := whichRoof()
	plan.Kind = aside.Plan
	for number, want := range map[int]string{1: "draft ", 2: "parked gave up"} {
		testrig.Must(t, errors.Join(c.Propose(t.Context(), number, plan), c.Answer(t.Context(), number, aside.Answer{Ask: plan.ID, Text: "No"})))
		testrig.Equal(t, string(c.get(number).State)+" "+c.get(number).Why, want)
	}
	c.hold(3, 0)
	c.refusal(exit.Failed, "you hold card #3")(nil, c.Propose(t.Context(), 3, plan))
}

func TestASlotsLookDropsTheAskOfACardThatWasClosedOnTheForge(t *testing.T) {
	c, _ := onGitHub(t)
	number := c.add("Mend the roof")
	c.ok(c.ParkToAsk(t.Context(), c.hold(number, 1), whichRoof()))
	testrig.Must(t, c.Forge.EditCard(t.Context(), number, forge.Edit{Closed: new(true)}))
	c.ExpirePoll()
	c.ok(c.Look(t.Context(), c.Slot(1), nil, 1))
	testrig.Equal(t, c.claimed(c.ClaimOf(t.Context(), number)).Ask, nil)
}
