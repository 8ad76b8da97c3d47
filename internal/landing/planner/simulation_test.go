package planner

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
)

// simLander observes a world and acts on it, as package landing does with git and a forge.
type simLander struct {
	*world
	memory  Memory
	history History
	stack   []tree
	met     map[string]int // how often each thing of interest has happened
}

func (l *simLander) record(judge string, run simRun) (isNew bool) {
	key := judge + run.tree.key()
	isNew = !l.history.Has(key, run.id)
	l.history.Add(key, Run{ID: run.id, At: l.now, Passed: run.passes})
	return isNew
}

func (l *simLander) observe() View {
	v := View{Policy: l.Policy}
	l.memory.SawBase(l.base.key(), l.now)
	for _, number := range l.line() {
		if c := l.card(number); l.conflicts(c, l.base) { // a session resolves it
			l.met["conflict"]++
			l.memory.Keep(slices.DeleteFunc(l.line(), func(other int) bool { return other == number }))
			l.handOff(c)
		}
	}
	l.memory.Keep(l.line())
	l.observeTrial(&v)
	for _, number := range l.memory.Order(l.line()) {
		if c := l.card(number); c.reruns == 0 || l.hasEnded(c.own) {
			v.Line = append(v.Line, l.candidate(c))
		}
	}
	v.Suspects = l.memory.Suspects
	l.observeBase(&v)
	chosen, _ := Select(v)
	l.stack = nil
	below := l.base
	for _, c := range chosen {
		if card := l.card(c.Card); !l.conflicts(card, below) {
			below = below.with(card)
			l.stack = append(l.stack, below)
			v.Stack = append(v.Stack, Layer{c.Card, l.history.Evidence(string(l.Judge)+below.key(), time.Time{})})
		}
	}
	return v
}

func (l *simLander) observeTrial(v *View) {
	isIntact := !slices.ContainsFunc(l.trialCards, func(number int) bool { return !l.card(number).inLine })
	switch {
	case l.trial.id == "":
	case !l.hasEnded(l.trial) && l.trialOnto == l.base.key() && isIntact:
		v.Base.Probing = len(l.trialCards) == 0
		if l.red == nil {
			v.Running = l.trialCards
		}
	case !l.hasEnded(l.trial):
	case len(l.trialCards) == 0:
		l.record("base", l.trial)
	case l.record(string(CI), l.trial):
		l.memory.Batch = l.trialCards
		l.memory.Ended(l.trialCards, l.trial.passes)
	}
}

func (l *simLander) candidate(card *simCard) Candidate {
	since := card.handedOff
	if l.greenAt.After(since) {
		since = l.greenAt
	}
	c := Candidate{Card: card.number, Current: slices.Equal(card.fork, l.base), NeedsGate: l.Judge == Gate}
	c.NeedsNewHead = l.ForgeMerges && !c.Current
	c.Gate = l.history.Evidence(string(Gate)+l.base.with(card).key(), since)
	if l.strict {
		c.Company = Alone
	}
	switch {
	case !l.hasEnded(card.own):
		c.Checks = Running
	case !card.own.passes:
		l.record(string(CI), card.own)
		c.Checks = Red
		c.OnOldBase = !c.Current && !l.history.Last(string(CI)+card.fork.key()).Passed
		c.Tries = max(card.reruns+1, l.history.Evidence(string(CI)+card.own.tree.key(), since).Failures)
		if since.After(card.handedOff) {
			c.Tries = card.reruns
		}
	}
	return c
}

func (l *simLander) observeBase(v *View) {
	if l.Judge == CI && l.hasEnded(l.baseCI) {
		l.record("base", l.baseCI)
	}
	v.Base.CIRunning = l.Judge == CI && !l.hasEnded(l.baseCI)
	failedSince, passedSince := l.greenAt, time.Time{}
	if l.red != nil {
		v.Base.RedBy = l.red.by
		v.Base.Stale = l.red.tree != l.base.key() || l.now.After(l.red.recheck)
		if l.red.tree == l.base.key() {
			failedSince = l.red.recheck
			passedSince = l.red.checked
		}
	}
	evidence := func(judge string) Evidence {
		e := l.history.Evidence(judge+l.base.key(), failedSince)
		last := l.history.Last(judge + l.base.key())
		e.Passed = e.Passed && last.At.After(passedSince) && last.Doubts < MaxDoubts
		return e
	}
	v.Base.Gate = evidence(string(Gate))
	v.Base.CI = evidence("base")
}

// act carries out an action, and returns an error for one that breaks a promise.
func (l *simLander) act(action Action) error {
	switch action.Step {
	case Verify:
		l.memory.Began(action.Cards, l.base.key())
		l.check(action, l.stack[len(action.Cards)-1])
	case VerifyBase:
		l.check(action, l.base)
	case Prepare:
		l.memory.Began(action.Cards, l.base.key())
		l.update(l.card(action.Cards[0]))
	case Rerun:
		l.memory.FailedAlone(action.Cards[0])
		l.card(action.Cards[0]).reruns++
		l.update(l.card(action.Cards[0]))
	case Merge:
		return l.merge(action.Cards)
	case Return:
		return l.sendBack(l.card(action.Cards[0]), action.Judge)
	case MarkRed:
		l.met["red base"]++
		l.red = &simRed{by: action.Judge, tree: l.base.key(), checked: l.now, recheck: l.now.Add(30 * time.Minute)}
	case MarkGreen:
		l.red = nil
		l.greenAt = l.now
		for _, c := range l.cards {
			c.reruns = 0
		}
	}
	return nil
}

func (l *simLander) check(action Action, t tree) {
	run := l.start(t)
	if action.Judge == CI {
		l.trial = run
		l.trialCards = action.Cards
		l.trialOnto = l.base.key()
		return
	}
	l.meddle()
	if l.killsNow() {
		l.die()
		return
	}
	l.record(string(Gate), run)
	if action.Step == Verify {
		l.memory.Ended(action.Cards, run.passes)
	}
}

func (l *simLander) update(c *simCard) {
	c.fork = l.base
	if l.Judge == CI {
		c.own = l.start(l.base.with(c))
	}
}

// die ends the lander. Half the time another clone takes over, which knows only what the remote holds.
func (l *simLander) die() {
	l.met["kill"]++
	if l.IntN(2) == 0 {
		l.memory = Memory{}
		l.history = History{}
	}
}

func (l *simLander) merge(cards []int) error {
	if target := l.stack[len(cards)-1]; !l.passed[target.key()] {
		return fmt.Errorf("a batch ends on %v, which has never passed", target)
	}
	if len(cards) > 1 {
		l.met["batch"]++
	}
	for i, number := range cards {
		c := l.card(number)
		if l.strict && !slices.Equal(c.fork, l.base) {
			return fmt.Errorf("#%d is behind, and the rules forbid its merge", number)
		}
		if l.ForgeMerges || i == len(cards)-1 {
			l.moveBase(l.stack[i])
		}
		c.landed++
		c.inLine = false
		if !l.ForgeMerges || i == len(cards)-1 {
			continue
		}
		if l.killsNow() {
			l.met["batch cut short"]++
			l.die()
			return nil
		}
		if l.meddle() {
			l.met["batch cut short"]++
			return nil
		}
	}
	return nil
}

func (l *simLander) sendBack(c *simCard, judge Judge) error {
	failed := l.base.with(c)
	if judge == CI {
		failed = c.own.tree
	}
	switch {
	case l.isBroken(l.base):
		return fmt.Errorf("#%d is blamed for a red base", c.number)
	case judge == Gate && l.failed[failed.key()] <= l.Retries:
		return fmt.Errorf("#%d is blamed after %d runs", c.number, l.failed[failed.key()])
	}
	l.memory.Blamed(c.number)
	l.history.Doubt(string(Gate)+l.base.key(), 1)
	l.history.Doubt("base"+l.base.key(), 1)
	c.inLine = false
	if c.isBad || c.rival != nil && c.rival.landed > 0 {
		l.met["blame"]++
		return nil
	}
	if l.flakes == 0 && !l.isBroken(failed) {
		return fmt.Errorf("#%d is blamed with no fault and no flake", c.number)
	}
	l.met["flake"]++
	l.memory.Keep(l.line())
	l.handOff(c)
	return nil
}

// run lands the whole line.
func (l *simLander) run() error {
	for steps := 0; len(l.line()) > 0; steps++ {
		if steps == 5000 {
			return errors.New("the line is stuck")
		}
		if err := l.act(Plan(l.observe())); err != nil {
			return err
		}
		l.meddle()
		if l.killsNow() {
			l.die()
		}
	}
	for _, c := range l.cards {
		want := 1
		if c.isBad || c.rival != nil && c.rival.landed > 0 {
			want = 0
		}
		if c.landed != want || slices.Contains(l.base, c.change()) != (want == 1) {
			return fmt.Errorf("#%d landed %d times, want %d", c.number, c.landed, want)
		}
	}
	return nil
}

func TestTenThousandLinesLandEachGoodCardOnceAndNoBadOne(t *testing.T) {
	t.Parallel()
	met := map[string]int{}
	for seed := range uint64(10_000) {
		l := simLander{world: newWorld(seed), history: History{}, met: met}
		if err := l.run(); err != nil {
			t.Fatalf("seed %d, with %+v: %v", seed, l.Policy, err)
		}
	}
	t.Log(met)
	for _, event := range []string{"batch", "batch cut short", "blame", "conflict", "flake", "kill", "red base"} {
		if met[event] < 500 {
			t.Errorf("the lines met only %d of %q", met[event], event)
		}
	}
}

// calm returns a lander of a hundred cards on a quiet base, of which some are bad.
func calm(judge Judge, bad ...int) *simLander {
	w := newWorld(0)
	w.Policy = Policy{Batch: 8, Retries: 1, Judge: judge, ForgeMerges: judge == CI}
	w.strict = false
	w.flakes = 0
	w.pushes = 0
	w.kills = 0
	w.cards = nil
	w.moveBase(tree{"p"})
	for number := 1; number <= 100; number++ {
		w.cards = append(w.cards, &simCard{number: number, isBad: slices.Contains(bad, number)})
		w.handOff(w.card(number))
	}
	w.moveBase(tree{"p", "q"})
	w.runs = 0
	return &simLander{world: w, history: History{}, met: map[string]int{}}
}

func TestAHundredCardsTakeFewRunsWhereverTheBadOnesStand(t *testing.T) {
	t.Parallel()
	for _, judge := range []Judge{Gate, CI} {
		good := calm(judge)
		testrig.Must(t, good.run())
		testrig.Equal(t, good.runs, 13)
		worst := 0
		for range 100 {
			l := calm(judge, 1+good.IntN(100), 1+good.IntN(100), 1+good.IntN(100))
			testrig.Must(t, l.run())
			worst = max(worst, l.runs)
		}
		first := calm(judge, 1, 2, 3)
		testrig.Must(t, first.run())
		if worst = max(worst, first.runs); worst > 30 {
			t.Errorf("with %s, three bad cards take up to %d runs", judge, worst)
		}
		t.Log(judge, worst)
	}
}

func TestOfTwoCardsThatFailTogetherTheLaterGoesBack(t *testing.T) {
	t.Parallel()
	for _, judge := range []Judge{Gate, CI} {
		for later := 2; later <= 10; later++ {
			l := calm(judge)
			l.card(1).rival = l.card(later)
			l.card(later).rival = l.card(1)
			testrig.Must(t, l.run())
			testrig.Equal(t, []int{l.card(1).landed, l.card(later).landed}, []int{1, 0})
		}
	}
}
