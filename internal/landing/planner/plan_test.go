package planner

import (
	"fmt"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
)

func gated(cards ...int) (line []Candidate) {
	for _, card := range cards {
		line = append(line, Candidate{Card: card, NeedsGate: true})
	}
	return line
}

// stacked gives a view the stack of its selection, in which the layers up to the given cards have passed.
func stacked(v View, passed ...int) View {
	if v.Batch == 0 {
		v.Policy = Policy{Batch: 4, Retries: 1, Judge: Gate}
	}
	chosen, _ := Select(v)
	for _, c := range chosen {
		layer := Layer{Card: c.Card}
		for _, card := range passed {
			layer.Passed = layer.Passed || card == c.Card
		}
		v.Stack = append(v.Stack, layer)
	}
	return v
}

func TestPlan(t *testing.T) {
	t.Parallel()
	hosted := Policy{Batch: 4, Retries: 1, Judge: CI, ForgeMerges: true}
	passed, once, twice := Evidence{Passed: true}, Evidence{Failures: 1}, Evidence{Failures: 2}
	one := func(c Candidate) []Candidate {
		c.Card = 1
		return []Candidate{c}
	}
	failing := one(Candidate{NeedsGate: true, Gate: twice})
	red := one(Candidate{Checks: Red, Tries: 2})
	cards := func(numbers ...int) []int { return numbers }
	for name, c := range map[string]struct {
		view View
		want Action
	}{
		"nothing waits":                  {stacked(View{}), Action{}},
		"a lone card waits for no other": {stacked(View{Line: gated(1)}), Action{Verify, cards(1), Gate}},
		"a batch has a limit":            {stacked(View{Line: gated(1, 2, 3, 4, 5)}), Action{Verify, cards(1, 2, 3, 4), Gate}},
		"the longest pass lands":         {stacked(View{Line: gated(1, 2, 3, 4)}, 1, 3), Action{Merge, cards(1, 2, 3), ""}},
		"a red batch is halved":          {stacked(View{Line: gated(1, 2, 3, 4), Suspects: cards(1, 2, 3, 4)}), Action{Verify, cards(1, 2), Gate}},
		"the last suspect goes alone":    {stacked(View{Line: gated(4, 5, 6), Suspects: cards(4)}), Action{Verify, cards(4), Gate}},
		"a change to the checks ends a batch": {stacked(View{Line: []Candidate{{Card: 1}, {Card: 2, Company: Last}, {Card: 3}}}),
			Action{Verify, cards(1, 2), Gate}},
		"one that goes alone keeps its place": {stacked(View{Line: []Candidate{{Card: 1}, {Card: 2}, {Card: 3, Company: Alone}, {Card: 4}}}),
			Action{Verify, cards(1, 2), Gate}},
		"one beside the line is passed": {stacked(View{Line: []Candidate{{Card: 1}, {Card: 2, Company: Beside}, {Card: 3}}}),
			Action{Verify, cards(1, 3), Gate}},
		"a pass is no consent": {stacked(View{Line: one(Candidate{Company: Beside, CheckOnly: true, NeedsGate: true, Gate: passed})}, 1),
			Action{Cleared, cards(1), ""}},

		"a failure is run again":      {stacked(View{Line: one(Candidate{NeedsGate: true, Gate: once})}), Action{Verify, cards(1), Gate}},
		"the base is checked first":   {stacked(View{Line: failing}), Action{VerifyBase, nil, Gate}},
		"and is run again too":        {stacked(View{Line: failing, Base: Base{Gate: once}}), Action{VerifyBase, nil, Gate}},
		"a green base blames":         {stacked(View{Line: failing, Base: Base{Gate: passed}}), Action{Return, cards(1), Gate}},
		"a red base blames no card":   {stacked(View{Line: failing, Base: Base{Gate: twice}}), Action{MarkRed, nil, Gate}},
		"a red base is checked once":  {stacked(View{Line: gated(1, 2), Base: Base{RedBy: Gate}}), Action{}},
		"until it moves":              {stacked(View{Base: Base{RedBy: Gate, Stale: true}}), Action{VerifyBase, nil, Gate}},
		"and passes":                  {stacked(View{Base: Base{RedBy: Gate, Stale: true, Gate: passed}}), Action{Step: MarkGreen}},
		"by the judge that failed it": {stacked(View{Base: Base{RedBy: CI, Gate: passed}}), Action{}},
		"priority 0 may fix it": {stacked(View{Line: append(gated(1), Candidate{Card: 2, Urgent: true, NeedsGate: true}), Base: Base{RedBy: Gate}}),
			Action{Verify, cards(2), Gate}},
		"and is not blamed if it does not": {stacked(View{Line: one(Candidate{Urgent: true, NeedsGate: true, Gate: twice}), Base: Base{RedBy: Gate}}), Action{}},

		"a green head on the base needs no run": {stacked(View{Policy: hosted, Line: []Candidate{{Card: 1, Current: true}, {Card: 2}}}), Action{Merge, cards(1), ""}},
		"a lone head is brought up to date":     {stacked(View{Policy: hosted, Line: one(Candidate{NeedsNewHead: true})}), Action{Prepare, cards(1), ""}},
		"the last of a batch is not":            {stacked(View{Policy: hosted, Line: one(Candidate{NeedsNewHead: true})}, 1), Action{Merge, cards(1), ""}},
		"unless the base demands it": {stacked(View{Policy: hosted, Line: one(Candidate{NeedsNewHead: true, Company: Alone})}, 1),
			Action{Prepare, cards(1), ""}},
		"running checks hold the line": {stacked(View{Policy: hosted, Line: []Candidate{{Card: 1, Checks: Running}, {Card: 2}}}), Action{AwaitChecks, cards(1), ""}},
		"a running batch stays":        {stacked(View{Policy: hosted, Line: gated(1, 2, 3), Running: cards(2, 3)}), Action{AwaitBatch, cards(2, 3), ""}},
		"a probe keeps the branch":     {stacked(View{Policy: hosted, Line: gated(1, 2), Base: Base{Probing: true}}), Action{Step: AwaitBase}},

		"red checks are run again":             {stacked(View{Policy: hosted, Line: one(Candidate{Checks: Red, Tries: 1})}), Action{Rerun, cards(1), ""}},
		"unless the base fails them too":       {stacked(View{Policy: hosted, Line: one(Candidate{Checks: Red, Tries: 1}), Base: Base{CI: once}}), Action{VerifyBase, nil, CI}},
		"CI on the base is awaited":            {stacked(View{Policy: hosted, Line: red, Base: Base{CIRunning: true}}), Action{}},
		"but not for ever":                     {stacked(View{Policy: hosted, Line: one(Candidate{Checks: Red, Tries: 2, Overdue: true}), Base: Base{CIRunning: true}}), Action{Return, cards(1), CI}},
		"the gate stands in for no CI":         {stacked(View{Policy: hosted, Line: red, Base: Base{CISilent: true}}), Action{VerifyBase, nil, Gate}},
		"once a probe has found none":          {stacked(View{Policy: hosted, Line: red}), Action{VerifyBase, nil, CI}},
		"and does not overrule CI":             {stacked(View{Policy: hosted, Line: red, Base: Base{CISilent: true, CI: once, Gate: passed}}), Action{MarkRed, nil, CI}},
		"an older base may be at fault":        {stacked(View{Policy: hosted, Line: one(Candidate{Checks: Red, Tries: 2, OnOldBase: true}), Base: Base{CI: passed}}), Action{Rerun, cards(1), ""}},
		"but only once":                        {stacked(View{Policy: hosted, Line: one(Candidate{Checks: Red, Tries: 3, OnOldBase: true}), Base: Base{CI: passed}}), Action{Return, cards(1), CI}},
		"a fix's checks are run again":         {stacked(View{Policy: hosted, Line: one(Candidate{Checks: Red, Tries: 1, Urgent: true}), Base: Base{RedBy: CI}}), Action{Rerun, cards(1), ""}},
		"the gate does not clear CI's suspect": {stacked(View{Policy: hosted, Line: gated(1, 2), Suspects: cards(1, 2)}), Action{Verify, cards(1), CI}},
		"a base that no batch has checked":     {stacked(View{Policy: hosted, Base: Base{Unverified: true}}), Action{VerifyBase, nil, CI}},
		"unless one is about to":               {stacked(View{Policy: hosted, Line: gated(1, 2), Base: Base{Unverified: true}}), Action{Verify, cards(1, 2), CI}},
		"and not for CI that there is":         {stacked(View{Policy: hosted, Line: red, Base: Base{CIRunning: true, Gate: passed}}), Action{}},
		"CI's green base blames the card":      {stacked(View{Policy: hosted, Line: red, Base: Base{CI: passed}}), Action{Return, cards(1), CI}},
	} {
		if got := Plan(c.view); fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestABatchAndItsSuspectsStayAhead(t *testing.T) {
	t.Parallel()
	var m Memory
	m.Ended([]int{3, 4, 5, 6}, false)
	m.Began([]int{3, 4}, "a")
	testrig.Equal(t, m.Order([]int{1, 3, 4, 5, 6, 7}), []int{3, 4, 5, 6, 1, 7})
	m.Keep([]int{1, 5, 6, 7})
	testrig.Equal(t, m.Order([]int{1, 5, 6, 7}), []int{5, 6, 1, 7})
}

func TestTheLineStarvesOnlyWithoutProgress(t *testing.T) {
	t.Parallel()
	var m Memory
	now := time.Now()
	lose := func() {
		m.Began([]int{1, 2}, "old")
		m.SawBase("new", now)
		m.SawBase("newer", now)
	}
	lose()
	testrig.Equal(t, m.Starved(time.Hour, now.Add(2*time.Hour)), false)
	lose()
	testrig.Equal(t, []bool{m.Starved(time.Hour, now), m.Starved(time.Hour, now.Add(2*time.Hour))}, []bool{false, true})
	lose()
	testrig.Equal(t, m.Starved(time.Hour, now), true)
	m.Keep([]int{2})
	testrig.Equal(t, m.Starved(time.Hour, now), false)
}

func TestBatchesThatOnlyFailAreGivenUp(t *testing.T) {
	t.Parallel()
	var m Memory
	for range maxRedBatches - 1 {
		m.Ended([]int{1, 2}, false)
	}
	blamed := m
	blamed.Blamed(1)
	blamed.Ended([]int{1, 2}, false)
	m.Ended([]int{1, 2}, false)
	testrig.Equal(t, []bool{m.BatchesFail(), blamed.BatchesFail()}, []bool{true, false})
}

func TestHistoryCountsEachRunOnceAndNamesFlakes(t *testing.T) {
	t.Parallel()
	h, at := History{}, time.Now()
	h.Add("tree", Run{ID: "1", At: at, Failed: "unit"})
	h.Add("tree", Run{ID: "1", At: at, Failed: "unit"})
	h.Add("tree", Run{ID: "2", At: at.Add(time.Minute), Failed: "lint"})
	testrig.Equal(t, []Evidence{h.Evidence("tree", at), h.Evidence("tree", at.Add(time.Second))}, []Evidence{{Failures: 2}, {Failures: 1}})
	testrig.Equal(t, h.Add("other", Run{ID: "3", At: at, Passed: true}), "")
	testrig.Equal(t, h.Add("tree", Run{ID: "4", At: at.Add(time.Hour), Passed: true}), "lint")
	testrig.Equal(t, h.Evidence("tree", at), Evidence{Passed: true})
	for i := range keptTrees - 1 {
		h.Add(fmt.Sprint(i), Run{ID: "1", At: at.Add(time.Minute)})
	}
	testrig.Equal(t, []bool{len(h) == keptTrees, h.Has("other", "3"), h.Has("tree", "4")}, []bool{true, false, true})
}
