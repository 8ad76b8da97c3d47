package planner

import "slices"

// Plan returns the next action. The caller carries it out, observes again, and calls Plan until the action is a wait.
func Plan(v View) Action {
	for _, next := range []func() Action{v.forRedBase, v.forRedChecks, v.forLine, v.forUnverifiedBase} {
		if action := next(); action.Step != Idle {
			return action
		}
	}
	return Action{}
}

// Select returns the cards that could be checked together next, and whether more of the line could join them.
func Select(v View) (chosen []Candidate, wantsMore bool) {
	if len(v.Running) > 0 {
		return nil, false
	}
	for _, c := range v.Line {
		switch alone := v.goesAlone(c, len(chosen) == 0); {
		case c.Checks == Red, v.Base.RedBy != "" && !v.mayFixBase(c):
		case alone && len(chosen) == 0:
			return []Candidate{c}, false
		case c.Company == Beside:
		case alone:
			return chosen, false
		default:
			chosen = append(chosen, c)
			if c.Company == Last || len(chosen) == v.Batch {
				return chosen, false
			}
		}
	}
	return chosen, true
}

// goesAlone reports whether a card must be checked by itself. Where the forge merges, a batch starts with a head that is
// behind, so that a rule against such heads refuses the batch before the base has moved.
func (v View) goesAlone(c Candidate, isFirst bool) bool {
	return c.Company >= Alone || c.Checks == Running || v.Base.RedBy != "" || isFirst && v.ForgeMerges && c.Current
}

// mayFixBase reports whether a card is worth a check on a red base. A current head has passed its own gate there.
func (v View) mayFixBase(c Candidate) bool {
	return (c.Urgent || c.Current) && !v.failsForGood(c.Gate)
}

func (v View) failsForGood(e Evidence) bool { return e.Failures > v.Retries }

// forRedBase finds out whether a base that was red still is.
func (v View) forRedBase() Action {
	judge := v.Base.RedBy
	switch {
	case judge == "":
	case v.Base.Passes(judge):
		return Action{Step: MarkGreen}
	case v.Base.Stale:
		return v.judgeBase(judge)
	}
	return Action{}
}

// forUnverifiedBase checks a base that no batch is about to check.
func (v View) forUnverifiedBase() Action {
	if !v.Base.Unverified || v.Base.RedBy != "" || v.Base.Passes(v.Judge) {
		return Action{}
	}
	return v.judgeBase(v.Judge)
}

// judgeBase leads to a verdict on a base that has not passed. It is Idle while CI works on one.
func (v View) judgeBase(judge Judge) Action {
	judge = v.Base.standIn(judge)
	switch {
	case v.failsForGood(v.Base.evidence(judge)), judge == CI && v.Base.CISilent:
		return Action{Step: MarkRed, Judge: judge}
	case judge == CI && (v.Base.CIRunning || v.Base.Probing):
		return Action{}
	}
	return Action{Step: VerifyBase, Judge: judge}
}

// forRedChecks deals with the cards whose own checks fail. They hold up no other.
func (v View) forRedChecks() Action {
	for _, c := range v.Line {
		if c.Checks != Red {
			continue
		}
		if action := v.forRedCard(c); action.Step != Idle {
			return action
		}
	}
	return Action{}
}

func (v View) forRedCard(c Candidate) Action {
	cards := []int{c.Card}
	switch {
	case v.Base.RedBy != "" && c.Urgent && c.Tries <= v.Retries: // a flake must not stop the fix
		return Action{Step: Rerun, Cards: cards}
	case v.Base.RedBy != "":
		return Action{}
	case v.Base.CI.Failures > 0: // first, or every card's checks would run again in vain
		return v.judgeBase(CI)
	case c.Tries <= v.Retries:
		return Action{Step: Rerun, Cards: cards}
	case !v.Base.Passes(CI) && !c.Overdue:
		return v.judgeBase(CI)
	case c.OnOldBase && c.Tries == v.Retries+1: // that one may have been at fault
		return Action{Step: Rerun, Cards: cards}
	}
	return Action{Step: Return, Cards: cards, Judge: CI}
}

func (v View) forLine() Action {
	if len(v.Running) > 0 {
		return Action{Step: AwaitBatch, Cards: v.Running}
	}
	chosen, _ := Select(v)
	if len(chosen) == 0 {
		return Action{}
	}
	if v.goesAlone(chosen[0], true) {
		return v.forOne(chosen[0])
	}
	if passed := v.longestPassed(); passed > 0 {
		return Action{Step: Merge, Cards: v.cards(passed)}
	}
	switch size := v.nextSize(); {
	case size == 1 && !v.needsCI(chosen[0]):
		return v.forOne(chosen[0])
	case v.Judge == CI && v.Base.Probing:
		return Action{Step: AwaitBase}
	default:
		return Action{Step: Verify, Cards: v.cards(size), Judge: v.Judge}
	}
}

// needsCI reports whether the gate alone would check a card that CI has failed in a batch, and has not yet checked by itself.
func (v View) needsCI(c Candidate) bool {
	return v.Judge == CI && c.NeedsGate && slices.Contains(v.Suspects, c.Card) && v.Stack[0].Failures == 0
}

// longestPassed returns the height of the highest layer that has passed, or 0.
func (v View) longestPassed() int {
	for i, layer := range slices.Backward(v.Stack) {
		if layer.Passed {
			return i + 1
		}
	}
	return 0
}

// nextSize is the whole stack, or the first half of a red batch's rest. Only a stack's bottom is ever checked, so of two
// cards that fail together the later one is at fault.
func (v View) nextSize() int {
	suspects := 0
	for suspects < len(v.Stack) && slices.Contains(v.Suspects, v.Stack[suspects].Card) {
		suspects++
	}
	if suspects == 0 {
		return len(v.Stack)
	}
	return max(1, suspects/2)
}

func (v View) cards(height int) (cards []int) {
	for _, layer := range v.Stack[:height] {
		cards = append(cards, layer.Card)
	}
	return cards
}

// forOne lands a card by itself. Only here can the gate send one back.
func (v View) forOne(c Candidate) Action {
	cards := []int{c.Card}
	gated := !c.NeedsGate || c.Gate.Passed
	switch {
	case c.NeedsNewHead:
		return Action{Step: Prepare, Cards: cards}
	case c.Checks == Running:
		return Action{Step: AwaitChecks, Cards: cards}
	case gated && c.CheckOnly:
		return Action{Step: Cleared, Cards: cards}
	case gated:
		return Action{Step: Merge, Cards: cards}
	case !v.failsForGood(c.Gate):
		return Action{Step: Verify, Cards: cards, Judge: Gate}
	case v.Base.Gate.Passed:
		return Action{Step: Return, Cards: cards, Judge: Gate}
	}
	return v.judgeBase(Gate)
}
