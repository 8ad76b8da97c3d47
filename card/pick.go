package card

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/pause"
)

// wish says for whom cards are picked.
type wish struct {
	who    Owner
	skip   []int
	labels []string // that a card must have
	most   int      // stop after this many
	// offline picks by judge's defaults where the forge would have to be asked.
	offline bool
	// redBase is the tree of a red base, which holds cards back, or "".
	redBase string
	// pause holds every card back, unless it is nil.
	pause *pause.Record
}

// selection is the result of pick.
type selection struct {
	ready    []Entry       // the cards that can be claimed now, in order
	next     time.Time     // when the first card that is backing off comes due; zero when none is
	held     int           // how many are ready, and wait for the base
	pause    *pause.Record // the one that keeps a ready card from being claimed
	faulty   []Entry       // those that a fault blocks
	counts   map[State]int // of the entries that were decided
	decided  int           // how many entries that is, with those skipped
	question question      // what must be known to decide the next
}

// undecided returns the first failed trust look-up that left a card out, or nil.
func (s selection) undecided() (err error) {
	for _, e := range s.faulty {
		err = cmp.Or(err, e.Undecided())
	}
	return err
}

// pick chooses the next cards from entries in queue order. It is the one decision behind ClaimNext, Look and Counts.
// It stops at a question, and carries on from there when it is given that selection again.
func pick(s selection, entries []Entry, known facts, w wish, now time.Time) selection {
	counts := map[State]int{}
	maps.Copy(counts, s.counts)
	s.counts = counts
	s.question = question{}
	for ; s.decided < len(entries) && len(s.ready) < w.most && s.pause == nil; s.decided++ {
		if next := entries[s.decided]; slices.Contains(w.skip, next.Number) || !next.HasLabels(w.labels) {
			continue
		}
		e, question := known.judge(entries[s.decided])
		if question.kind != noQuestion && !w.offline {
			s.question = question
			break
		}
		s.counts[e.State]++
		switch due := e.Claim.NotBefore; {
		case e.IsFaulty():
			s.faulty = append(s.faulty, e)
		case e.State != Ready:
		case w.pause != nil:
			s.pause = w.pause
		case e.waitsForBase(w.redBase):
			s.held++
		case !now.Before(due) || e.Claim.For == w.who:
			s.ready = append(s.ready, e)
		case s.next.IsZero() || due.Before(s.next):
			s.next = due
		}
	}
	return s
}

// choose picks, and asks the forge only what the selection depends on.
func (v *view) choose(ctx context.Context, w wish) (selection, error) {
	w.labels = v.q.Only
	var err error
	anyReady := slices.ContainsFunc(v.entries, func(e Entry) bool { return e.State == Ready })
	if anyReady {
		if w.pause, err = pause.Read(ctx, v.q.Shared); err != nil {
			return selection{}, err
		}
	}
	if anyReady && w.who.Slot != 0 {
		if w.redBase, err = v.q.RedBase(ctx); err != nil {
			return selection{}, err
		}
		preferDisjoint(v.entries)
	}
	var s selection
	for {
		s = pick(s, v.entries, v.facts, w, now())
		if s.question.kind == noQuestion {
			return s, nil
		}
		if err := v.ask(ctx, s.question); err != nil {
			return selection{}, err
		}
	}
}

// Outlook is what a waiting slot can expect.
type Outlook struct {
	Ready []int     // the first cards that it could claim now
	Next  time.Time // when the first card that is backing off comes due; zero when none is
	Holds bool      // a card is already claimed in its name
	// AwaitBase counts the ready cards that no slot may start while the base is red.
	AwaitBase int
	// Pause is set when a card is ready, and a person has paused claiming.
	Pause *pause.Record
	// Faulty are the cards that were passed over because something about them could not be read.
	Faulty []int
	// Undecided is set when one of them may be ready, since what failed was a trust look-up.
	Undecided error
}

// Look finds up to most cards that who could claim, leaving out skip. A slot's look also closes the split cards whose
// children are done, drops the asks of cards that were closed, and follows the ready label of parked cards.
func (q *Queue) Look(ctx context.Context, who Owner, skip []int, most int) (Outlook, error) {
	o, over, err := q.look(ctx, who, skip, most)
	if err != nil {
		return o, err
	}
	for _, c := range over.asks {
		_, _, err := q.FinishIfClosed(ctx, c)
		logging.Dropped(err, "drop the ask of a closed card", "card", c.Card)
	}
	followed := q.followLabels(ctx, over.relabelled)
	if q.settleParents(ctx, over.parents) || followed { // a parent may have blocked other cards
		o, _, err = q.look(ctx, who, skip, most)
	}
	return o, err
}

// waitsOver is the parked cards that have nothing left to wait for.
type waitsOver struct {
	parents    []finishedParent
	asks       []Claim
	relabelled []Claim // those that have got or lost the ready label
}

func (v *view) waitsOver(ctx context.Context) (over waitsOver, err error) {
	for _, c := range v.claims {
		if isLabelled := v.find(c.Card) != nil; c.followsLabel() && isLabelled == c.Unlabelled {
			over.relabelled = append(over.relabelled, c)
			continue
		}
		if c.Ask == nil {
			continue
		}
		open, err := v.anyOpen(ctx, []int{c.Card})
		if err != nil {
			return over, err
		}
		if !open {
			over.asks = append(over.asks, c)
		}
	}
	over.parents, err = v.finishedParents(ctx, func(Claim) bool { return true })
	return over, err
}

func (q *Queue) look(ctx context.Context, who Owner, skip []int, most int) (o Outlook, over waitsOver, err error) {
	err = q.poll(ctx, false, func(v *view) error {
		o.Holds = slices.ContainsFunc(v.entries, func(e Entry) bool { return e.Claim.State == Working && e.Claim.Owner == who })
		s, err := v.choose(ctx, wish{who: who, skip: skip, most: most})
		o.Next = s.next
		o.AwaitBase = s.held
		o.Pause = s.pause
		o.Undecided = s.undecided()
		for _, e := range s.faulty {
			o.Faulty = append(o.Faulty, e.Number)
		}
		for _, e := range s.ready {
			o.Ready = append(o.Ready, e.Number)
		}
		if err == nil && who.Slot != 0 {
			over, err = v.waitsOver(ctx)
		}
		return err
	})
	return o, over, err
}

// Counts returns how many open cards are in each state. It uses no network: on a hosted forge it counts those with
// the ready label as of the slots' last poll and those that are parked, and known is false before the first.
func (q *Queue) Counts(ctx context.Context) (counts map[State]int, known bool, err error) {
	s := q.lastSurvey()
	if q.Forge != nil && !q.Forge.Info().Remote {
		s, err = q.survey(ctx, forge.Query{})
	}
	if s == nil || err != nil {
		return nil, false, err
	}
	v, err := q.view(ctx, s, only())
	if err != nil {
		return nil, false, err
	}
	counts = pick(selection{}, v.entries, v.facts, wish{who: q.Me, most: len(v.entries), offline: true}, now()).counts
	for _, c := range v.claims {
		if isOpen, isKnown := v.Open[c.Card]; c.State == Parked && v.find(c.Card) == nil && (isOpen || !isKnown) {
			counts[Parked]++
		}
	}
	return counts, true, nil
}
