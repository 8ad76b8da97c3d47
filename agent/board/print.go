package board

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/gate/pool"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/text"
)

// mark means "needs you". Nothing else uses this symbol.
const mark = "●"

// Print writes the board, fitted to the width of w.
func (b Board) Print(w io.Writer) error {
	_, err := fmt.Fprintln(w, strings.Join(b.lines(text.TerminalOf(w), time.Now()), "\n"))
	return err
}

func (b Board) lines(terminal text.Terminal, now time.Time) []string {
	s := sheet{Terminal: terminal, now: now}
	s.pause(b.Paused)
	s.slots(b.Slots)
	s.usageLimit(b.UsageLimit)
	s.queue(b.Queue, b.Landing)
	s.pools(b.Pools)
	s.asks(b.Asks)
	if !b.AwaySince.IsZero() {
		s.heading("You are away · " + s.age(b.AwaySince))
		s.wrap(text.Dim, " ", strings.Fields(fmt.Sprintf("an ask timed out, so others wait %s at most until you answer one", text.Span(operator.AwayPatience))))
	}
	if len(b.Warnings) > 0 {
		s.heading("Warnings")
	}
	for _, warning := range b.Warnings {
		s.wrap(text.Red, " ", strings.Fields(warning))
	}
	return s.lines
}

func (s *sheet) pause(standing *pause.Record) {
	if standing == nil {
		return
	}
	s.heading(strings.TrimSuffix("Paused · "+s.age(standing.Since), " · "))
	s.wrap(text.Yellow, " ", strings.Fields(fmt.Sprintf("claiming and landing are %s", standing)))
	s.wrap(text.Dim, " ", strings.Fields("`mage resume` ends the pause"))
}

func (s *sheet) slots(slots []Slot) {
	s.heading("Slots")
	first := len(s.lines)
	var rows []row
	var stoppedSlots []string
	host := ""
	flush := func() {
		s.table(rows)
		if len(stoppedSlots) > 0 {
			stoppedSlots[0] = "stopped: slot " + stoppedSlots[0]
			s.wrap(text.Dim, ", ", stoppedSlots)
		}
		rows, stoppedSlots = nil, nil
	}
	for _, slot := range slots {
		if slot.Host != host {
			flush()
			host = slot.Host
			s.heading("Slots on " + host)
		}
		if slot.State == stopped && slot.Card == nil {
			stoppedSlots = append(stoppedSlots, strconv.Itoa(slot.Slot))
		} else {
			rows = append(rows, s.slot(slot))
		}
	}
	flush()
	if len(slots) == 0 || slots[0].Host != "" {
		s.lines = slices.Insert(s.lines, first, s.line(cell{"  none here: `mage slot` starts one", text.Dim}))
	}
}

func (s *sheet) slot(slot Slot) row {
	style := cmp.Or(map[attention.State]text.Style{attention.NeedsYou: text.Yellow, attention.Working: text.Green}[slot.Attention], text.Dim)
	cost := ""
	if slot.Cost > 0 {
		cost = fmt.Sprintf("$%.2f", slot.Cost)
	}
	r := row{marked: slot.Attention == attention.NeedsYou, rest: slot.Why, cells: []cell{
		{fmt.Sprint("slot ", slot.Slot), ""}, {strings.ReplaceAll(slot.State, "-", " "), style}, {s.age(slot.Since), text.Dim}, {cost, text.Dim}}}
	if slot.Card != nil {
		r.rest = strings.TrimSpace(fmt.Sprintf("#%d %s", *slot.Card, slot.Stage)) + " · " + slot.Title
		if !r.marked { // for a marked slot, its ask gives the reason
			r.note = slot.Why
		}
	}
	return r
}

func (s *sheet) usageLimit(limit UsageLimit) {
	if limit.Until.IsZero() {
		return
	}
	end := "until"
	if limit.Guessed {
		end = "next try"
	}
	s.heading(fmt.Sprintf("Usage limit · %s %s", end, limit.Until.Local().Format("Mon 15:04")))
	s.wrap(text.Dim, " ", strings.Fields(limit.Why))
}

func (s *sheet) queue(counts []Count, landing []Landing) {
	s.heading("Queue")
	var words []string
	for _, c := range counts {
		words = append(words, fmt.Sprint(c.Cards, " ", c.State))
	}
	if counts == nil {
		words = []string{"not known yet"}
	}
	s.wrap("", " · ", words)
	var rows []row
	heading, inBatch := "Landing", 0
	for _, l := range landing {
		place := "-"
		if l.Place > 0 {
			place = fmt.Sprint(l.Place, ".")
		}
		if l.InBatch {
			inBatch++
		}
		cells := []cell{{place, text.Dim}, {fmt.Sprint("#", l.Card), ""}, {fmt.Sprint("PR #", l.PR), ""}, {s.age(l.Since), text.Dim}}
		rows = append(rows, row{cells: cells, rest: l.Why, wrapRest: true})
	}
	if inBatch > 1 {
		heading += fmt.Sprint(" · a batch of ", inBatch)
	}
	if rows != nil {
		s.heading(heading)
		s.table(rows)
	}
}

func (s *sheet) pools(pools []pool.Pool) {
	for _, p := range pools {
		s.heading(fmt.Sprintf("Pool %s · %d of %d", p.Name, len(p.Holders), p.Size))
		var rows []row
		for i, t := range slices.Concat(p.Holders, p.Waiters) {
			does := cell{"runs", text.Green}
			if i >= len(p.Holders) {
				does = cell{"waits", text.Dim}
			}
			rows = append(rows, row{cells: []cell{does, {s.age(t.Since), text.Dim}}, rest: t.Step + " · " + t.Who})
		}
		s.table(rows)
	}
}

func needsInput(asks []inbox.Ask) string { return fmt.Sprint("Needs your input · ", len(asks)) }

func (s *sheet) asks(asks []inbox.Ask) {
	if len(asks) == 0 {
		return
	}
	s.heading(needsInput(asks))
	var rows []row
	for _, ask := range asks {
		cells := []cell{{ask.ID, ""}, {string(ask.Kind), text.Yellow}, {s.age(ask.Since), text.Dim}, {ask.Who(), ""}}
		rows = append(rows, row{marked: true, cells: cells, rest: ask.Summary})
	}
	s.table(rows)
	s.wrap(text.Dim, " ", strings.Fields("`mage asks` lists the answers"))
}
