package planner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tree is the changes that a commit holds, in order: "c3" for card 3, "p" for a person's push, "break" and "mend".
type tree []string

func (t tree) key() string { return strings.Join(t, " ") }

func (t tree) with(c *simCard) tree { return append(slices.Clip(t), c.change()) }

// simCard is a handed-off card.
type simCard struct {
	number int
	isBad  bool
	rival  *simCard // the two fail together
	file   int      // cards with the same one, unless 0, conflict

	fork      tree // the base that its head contains
	own       simRun
	reruns    int
	handedOff time.Time
	inLine    bool
	landed    int
}

func (c *simCard) change() string { return "c" + strconv.Itoa(c.number) }

// simRun is a run of CI, which ends some ticks after it began.
type simRun struct {
	id     string
	tree   tree
	endsAt time.Time
	passes bool
}

// world is a repository, its forge and the people who push to it. It knows the truth that the lander must find out.
type world struct {
	*rand.Rand
	Policy
	strict bool // the base takes only heads that contain it
	flakes float64
	pushes int // still to come
	kills  int

	now    time.Time
	cards  []*simCard
	base   tree
	baseCI simRun
	passed map[string]bool // the trees that some run has passed
	failed map[string]int
	runs   int

	// What the remote keeps of the lander's work.
	trial      simRun
	trialCards []int
	trialOnto  string
	red        *simRed
	greenAt    time.Time
}

type simRed struct {
	by               Judge
	tree             string
	checked, recheck time.Time
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e6, 0), passed: map[string]bool{}, failed: map[string]int{}}
	w.Policy = Policy{Batch: 1 + w.IntN(10), Retries: w.IntN(3), Judge: Gate}
	if w.ForgeMerges = w.IntN(3) > 0; w.ForgeMerges && w.IntN(3) > 0 {
		w.Judge = CI
	}
	w.strict = w.ForgeMerges && w.IntN(5) == 0
	w.flakes = []float64{0, 0.05, 0.2}[w.IntN(3)]
	w.pushes = w.IntN(6)
	w.kills = w.IntN(6)
	w.moveBase(tree{"p"})
	for number := range 1 + w.IntN(24) {
		c := &simCard{number: number + 1, isBad: w.IntN(10) == 0}
		if w.IntN(5) == 0 {
			c.file = 1 + w.IntN(2)
		}
		if last := len(w.cards) - 1; last >= 0 && w.IntN(12) == 0 && w.cards[last].rival == nil {
			c.rival = w.cards[last]
			c.rival.rival = c
		}
		w.cards = append(w.cards, c)
		w.handOff(c)
	}
	return w
}

// handOff puts a card in line. Whatever is wrong with it, its own checks have passed.
func (w *world) handOff(c *simCard) {
	c.fork = w.base
	c.own = simRun{id: w.newID(), passes: true}
	c.reruns = 0
	c.handedOff = w.tick()
	c.inLine = true
	if c.isBad || c.rival != nil || w.isBroken(w.base) {
		c.fork = tree{"an older base"}
		if c.file != 0 {
			c.fork = append(c.fork, w.base...)
		}
	} else if w.Judge == CI {
		w.passed[c.fork.with(c).key()] = true
	}
}

func (w *world) tick() time.Time {
	w.now = w.now.Add(time.Minute)
	return w.now
}

func (w *world) newID() string { return strconv.FormatUint(w.Uint64(), 36) }

func (w *world) isBroken(t tree) bool {
	return slices.Contains(t, "break") && !slices.Contains(t, "mend")
}

func (w *world) isSound(t tree) bool {
	return !w.isBroken(t) && !slices.ContainsFunc(w.cards, func(c *simCard) bool {
		return (c.isBad || c.rival != nil && slices.Contains(t, c.rival.change())) && slices.Contains(t, c.change())
	})
}

// start begins a run. A flake fails a sound tree, and never passes another.
func (w *world) start(t tree) simRun {
	run := simRun{id: w.newID(), tree: t, endsAt: w.now.Add(time.Duration(w.IntN(4)) * time.Minute), passes: w.isSound(t) && w.Float64() >= w.flakes}
	w.runs++
	if run.passes {
		w.passed[t.key()] = true
	} else {
		w.failed[t.key()]++
	}
	return run
}

func (w *world) hasEnded(run simRun) bool { return !w.now.Before(run.endsAt) }

func (w *world) moveBase(to tree) {
	w.base = to
	if w.Judge == CI {
		w.baseCI = w.start(to)
		w.runs-- // landing did not start it
	}
}

// conflicts reports whether onto has a change to the card's file that its head lacks.
func (w *world) conflicts(c *simCard, onto tree) bool {
	return c.file != 0 && slices.ContainsFunc(w.cards, func(other *simCard) bool {
		return other.file == c.file && slices.Contains(onto, other.change()) && !slices.Contains(c.fork, other.change())
	})
}

// meddle lets time go by, in which a person may push. It reports whether one did.
func (w *world) meddle() (pushed bool) {
	w.tick()
	switch {
	case w.isBroken(w.base) && w.IntN(15) == 0:
		w.moveBase(append(slices.Clip(w.base), "mend"))
	case w.pushes > 0 && w.IntN(8) == 0:
		w.pushes--
		change := fmt.Sprint("p", w.pushes)
		if !slices.Contains(w.base, "break") && w.IntN(3) == 0 {
			change = "break"
		}
		w.moveBase(append(slices.Clip(w.base), change))
	default:
		return false
	}
	return true
}

func (w *world) killsNow() bool {
	if w.kills == 0 || w.IntN(10) > 0 {
		return false
	}
	w.kills--
	return true
}

func (w *world) line() (cards []int) {
	waiting := slices.DeleteFunc(slices.Clone(w.cards), func(c *simCard) bool { return !c.inLine })
	slices.SortFunc(waiting, func(a, b *simCard) int { return a.handedOff.Compare(b.handedOff) })
	for _, c := range waiting {
		cards = append(cards, c.number)
	}
	return cards
}

func (w *world) card(number int) *simCard { return w.cards[number-1] }
