package inbox

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
)

// remembered is how many notified asks a clone remembers, besides those that are known to be open.
const remembered = 500

// notified is shared by a clone's slots, since each of them sees the parked cards.
type notified struct {
	IDs     []string
	Failure string `json:",omitempty"` // of the latest notification
}

func notifiedFile(clone state.Dir) state.File[notified] {
	return state.File[notified]{Path: clone.Path("notified.json"), Version: 1}
}

// NoticeAnswers ends the operator's absence once a claim shows an answer, which another clone may have given.
func NoticeAnswers(clone state.Dir, claims []card.Claim) {
	var latest time.Time
	for _, c := range claims {
		if last := len(c.Answers) - 1; last >= 0 && c.Answers[last].At.After(latest) {
			latest = c.Answers[last].At
		}
	}
	if !latest.IsZero() {
		operator.Answered(clone, latest)
	}
}

// Notify announces, once each, the slot's asks and those of the cards that have been open for notify.delay. It reads a
// few small files and returns: what goes over the network goes in the background, until ctx ends. bell may be nil.
func Notify(ctx context.Context, slot session.Slot, cfg config.Config, claims []card.Claim, bell io.Writer) {
	asks, _ := ofSlot(slot) // `mage asks` reports what cannot be read
	NotifyOf(ctx, slot, cfg, append(asks, ofCards(slot.State, claims)...), bell)
}

// NotifyOf announces any asks as Notify does.
func NotifyOf(ctx context.Context, slot session.Slot, cfg config.Config, asks []Ask, bell io.Writer) {
	due := slices.DeleteFunc(distinct(asks), func(a Ask) bool { return time.Since(a.Since) < cfg.Notify.Delay.Duration })
	due = unannounced(slot.State, due)
	if len(due) == 0 {
		return
	}
	ring(cfg.Notify, bell)
	go send(ctx, slot.State, cfg, due)
}

func ring(cfg config.Notify, bell io.Writer) {
	if cfg.Bell && bell != nil {
		_, _ = io.WriteString(bell, "\a")
	}
}

func send(ctx context.Context, clone state.Dir, cfg config.Config, asks []Ask) {
	for _, ask := range complete(asks, address(clone, cfg)) {
		failure := ""
		if err := announce(ctx, cfg.Notify, ask); err != nil {
			logging.Dropped(err, "send a notification", "ask", ask.ID)
			failure = err.Error()
		}
		if ctx.Err() == nil && failure != NotifyFailure(clone) {
			logging.Dropped(recordFailure(clone, failure), "record how a notification went")
		}
	}
}

func recordFailure(clone state.Dir, failure string) error {
	return notifiedFile(clone).Update(func(n *notified) error {
		n.Failure = failure
		return nil
	})
}

// NotifyFailure says why the latest notification failed, or is "". A slot has nowhere to say so: its terminal is
// the session's.
func NotifyFailure(clone state.Dir) string {
	n, _ := notifiedFile(clone).Read()
	return n.Failure
}

// unannounced returns those of the open asks that no other slot has announced, and marks them as announced.
func unannounced(clone state.Dir, open []Ask) (fresh []Ask) {
	if len(open) == 0 {
		return nil
	}
	file := notifiedFile(clone)
	missing := func(n notified) []Ask {
		return slices.DeleteFunc(slices.Clone(open), func(a Ask) bool { return slices.Contains(n.IDs, a.ID) })
	}
	if n, _ := file.Read(); len(missing(n)) == 0 { // after damage, it is better to tell twice than never again
		return nil
	}
	err := file.Update(func(n *notified) error {
		fresh = missing(*n)
		n.IDs = slices.DeleteFunc(n.IDs, func(id string) bool { return slices.ContainsFunc(open, func(a Ask) bool { return a.ID == id }) })
		n.IDs = n.IDs[max(0, len(n.IDs)-remembered):]
		for _, a := range open {
			n.IDs = append(n.IDs, a.ID)
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return fresh
}
