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
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/sheet"
	"github.com/slotkit/slotkit/internal/text"
)

// printout is a sheet that knows the parts of a board.
type printout struct{ sheet.Sheet }

// Print writes the board, fitted to the width of w.
func (b Board) Print(w io.Writer) error {
	_, err := fmt.Fprintln(w, strings.Join(b.lines(text.TerminalOf(w), time.Now()), "\n"))
	return err
}

func (b Board) lines(terminal text.Terminal, now time.Time) []string {
	s := printout{sheet.Sheet{Terminal: terminal, Now: now}}
	s.pause(b.Paused)
	s.slots(b.Slots)
	s.usageLimit(b.UsageLimit)
	for _, limit := range b.OtherLimits {
		s.usageLimit(limit)
	}
	s.queue(b.Queue, b.Landing)
	s.cameBack(b.CameBack)
	s.pools(b.Pools)
	s.asks(b.Asks)
	if b.AsksUnknown != "" {
		s.Heading("More may need you")
		s.Wrap(text.Yellow, " ", strings.Fields(b.AsksUnknown))
	}
	if !b.AwaySince.IsZero() {
		s.Heading("You are away · " + s.Age(b.AwaySince))
		s.Wrap(text.Dim, " ", strings.Fields(fmt.Sprintf("an ask timed out, so others wait %s at most until you answer one", text.Span(operator.AwayPatience))))
	}
	if len(b.Warnings) > 0 {
		s.Heading("Warnings")
	}
	for _, warning := range b.Warnings {
		s.Wrap(text.Red, " ", strings.Fields(warning))
	}
	return s.Lines
}

func (s *printout) pause(standing *pause.Record) {
	if standing == nil {
		return
	}
	s.Heading(strings.TrimSuffix("Paused · "+s.Age(standing.Since), " · "))
	s.Wrap(text.Yellow, " ", strings.Fields(fmt.Sprintf("claiming and landing are %s", standing)))
	s.Wrap(text.Dim, " ", strings.Fields("`"+invoked.Name()+" resume` ends the pause"))
}

func (s *printout) slots(slots []Slot) {
	s.Heading("Slots")
	first := len(s.Lines)
	var rows []sheet.Row
	var stoppedSlots []string
	host := ""
	namesAgents := hasOtherAgent(slots)
	flush := func() {
		s.Table(rows)
		if len(stoppedSlots) > 0 {
			stoppedSlots[0] = "stopped: slot " + stoppedSlots[0]
			s.Wrap(text.Dim, ", ", stoppedSlots)
		}
		rows, stoppedSlots = nil, nil
	}
	for _, slot := range slots {
		if slot.Host != host {
			flush()
			host = slot.Host
			s.Heading("Slots on " + host)
		}
		if !slot.isListed() {
			stoppedSlots = append(stoppedSlots, strconv.Itoa(slot.Slot))
		} else {
			rows = append(rows, s.slot(slot, namesAgents))
		}
	}
	flush()
	if len(slots) == 0 || slots[0].Host != "" {
		s.Lines = slices.Insert(s.Lines, first, s.Line(sheet.Dim("  none here: `"+invoked.Name()+" slot` starts one")))
	}
}

func (s *printout) slot(slot Slot, namesAgent bool) sheet.Row {
	style := cmp.Or(map[attention.State]text.Style{attention.NeedsYou: text.Yellow, attention.Working: text.Green}[slot.Attention], text.Dim)
	state := strings.ReplaceAll(slot.State, "-", " ")
	if slot.Dead {
		state = "dead"
		style = text.Red
	}
	cost := text.Cost(slot.Cost, slot.Tokens)
	r := sheet.Row{Marked: slot.Attention == attention.NeedsYou, Rest: slot.Why, Cells: []sheet.Cell{
		sheet.Plain(fmt.Sprint("slot ", slot.Slot)), sheet.Styled(state, style), sheet.Dim(s.Age(slot.Since)), sheet.Dim(cost)}}
	if namesAgent {
		r.Cells = slices.Insert(r.Cells, 1, sheet.Dim(slot.Agent))
	}
	if slot.Card != nil {
		r.Rest = strings.TrimSpace(fmt.Sprintf("#%d %s", *slot.Card, slot.Stage)) + " · " + slot.Title
		if !r.Marked { // for a marked slot, its ask gives the reason
			r.Note = slot.Why
		}
	}
	return r
}

func (s *printout) usageLimit(limit UsageLimit) {
	if limit.Until.IsZero() {
		return
	}
	end := "until"
	if limit.Guessed {
		end = "next try"
	}
	title := "Usage limit"
	if limit.Agent != "" {
		title += " of " + limit.Agent
	}
	s.Heading(fmt.Sprintf("%s · %s %s", title, end, limit.Until.Local().Format("Mon 15:04")))
	s.Wrap(text.Dim, " ", strings.Fields(limit.Why))
}

func (s *printout) queue(counts []Count, landing []Landing) {
	s.Heading("Queue")
	var words []string
	for _, c := range counts {
		words = append(words, fmt.Sprint(c.Cards, " ", c.State))
	}
	if counts == nil {
		words = []string{"not known yet"}
	}
	s.Wrap("", " · ", words)
	var rows []sheet.Row
	heading, inBatch := "Landing", 0
	for _, l := range landing {
		place := "-"
		if l.Place > 0 {
			place = fmt.Sprint(l.Place, ".")
		}
		if l.InBatch {
			inBatch++
		}
		cells := []sheet.Cell{sheet.Dim(place), sheet.Plain(fmt.Sprint("#", l.Card)), sheet.Plain(fmt.Sprint("PR #", l.PR)), sheet.Dim(s.Age(l.Since))}
		rows = append(rows, sheet.Row{Cells: cells, Rest: l.Why, WrapRest: true})
	}
	if inBatch > 1 {
		heading += fmt.Sprint(" · a batch of ", inBatch)
	}
	if rows != nil {
		s.Heading(heading)
		s.Table(rows)
	}
}

func (s *printout) cameBack(cards []Return) {
	var rows []sheet.Row
	for _, c := range cards {
		rows = append(rows, sheet.Row{Cells: []sheet.Cell{sheet.Plain(fmt.Sprint("#", c.Card)), sheet.Dim(s.Age(c.Since))}, Rest: c.Title, Note: c.Why})
	}
	if rows != nil {
		s.Heading("Came back")
		s.Table(rows)
	}
}

func (s *printout) pools(pools []pool.Pool) {
	for _, p := range pools {
		s.Heading(fmt.Sprintf("Pool %s · %d of %d", p.Name, len(p.Holders), p.Size))
		var rows []sheet.Row
		for i, t := range slices.Concat(p.Holders, p.Waiters) {
			does := sheet.Styled("runs", text.Green)
			if i >= len(p.Holders) {
				does = sheet.Dim("waits")
			}
			rows = append(rows, sheet.Row{Cells: []sheet.Cell{does, sheet.Dim(s.Age(t.Since))}, Rest: t.Step + " · " + t.Who})
		}
		s.Table(rows)
	}
}

func needsInput(asks []inbox.Ask) string { return fmt.Sprint("Needs your input · ", len(asks)) }

func (s *printout) asks(asks []inbox.Ask) {
	if len(asks) == 0 {
		return
	}
	s.Heading(needsInput(asks))
	var rows []sheet.Row
	for _, ask := range asks {
		cells := []sheet.Cell{sheet.Plain(ask.ID), sheet.Styled(string(ask.Kind), text.Yellow), sheet.Dim(s.Age(ask.Since)), sheet.Plain(ask.Who())}
		rows = append(rows, sheet.Row{Marked: true, Cells: cells, Rest: ask.Summary})
	}
	s.Table(rows)
	s.Wrap(text.Dim, " ", strings.Fields("`"+invoked.Name()+" asks` lists the answers"))
}
