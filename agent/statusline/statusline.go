// Package statusline draws the lines under a session's prompt, and passes its cost and usage limits on to the slot.
// It runs after every message, so it reads two small files and starts no program.
package statusline

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// margin is the columns that the client keeps for itself around the statusline.
const margin = 4

// Run is the statusline command. With own, it shows the user's own statusline in place of slotkit's.
func Run(input io.Reader, out io.Writer, own bool) error {
	client, ok := drivers.Default().(driver.Statusliner)
	if !ok {
		return exit.Usagef("%s has no statusline", drivers.Default().Profile().Name)
	}
	if slot, ok := session.Current(); ok {
		logging.To(slot.State)
	}
	var payload bytes.Buffer
	in, err := client.DecodeUsage(io.TeeReader(input, &payload))
	if err != nil {
		return exit.Usagef("%w", err)
	}
	if own {
		return runOwn(in, client.OwnStatusline(in), io.MultiReader(&payload, input), out)
	}
	// The output is a pipe, which the client copies to its terminal. It gives the width in COLUMNS.
	terminal := text.TerminalOf(out)
	terminal.Colour = os.Getenv("NO_COLOR") == ""
	_, err = fmt.Fprintln(out, render(in, terminal))
	return err
}

// render books what the client reported and returns the lines to show. A fault takes the place of the last line,
// since the client shows nothing of a command that fails.
func render(in driver.Usage, terminal text.Terminal) string {
	v := view{in: in, now: time.Now(), meter: book(session.Meter{}, in, "")}
	if slot, ok := session.Current(); ok {
		v.slot = slot.N
		v.fault = v.read(slot)
	}
	if terminal.Columns > margin {
		terminal.Columns -= margin
	}
	return strings.Join([]string{fit(terminal, v.work()), fit(terminal, v.usage()), fit(terminal, v.limits())}, "\n")
}

type view struct {
	in     driver.Usage
	now    time.Time
	slot   int
	record session.Record
	meter  session.Meter
	fault  error
}

func (v view) work() (parts []part) {
	r := v.record
	if v.slot != 0 {
		parts = append(parts, part{text: fmt.Sprint("slot ", v.slot), style: text.Bold, worth: 6})
	}
	if r.Card != 0 {
		parts = append(parts, part{text: fmt.Sprintf("#%d %s", r.Card, r.Title), worth: 5, least: 20})
	}
	parts = append(parts, part{text: r.Branch, style: text.Dim, worth: 1, least: 14})
	if r.Changed > 0 {
		parts = append(parts, part{text: fmt.Sprint(r.Changed, " changed"), style: text.Yellow, worth: 3})
	}
	return append(parts, part{text: progress(r.Work), style: text.Green, worth: 4}, part{text: v.in.Model, style: text.Dim, worth: 2})
}

// progress is the card's stage, or how it left the session's hands, with its pull request.
func progress(w session.Work) string {
	stage := w.Stage
	if w.Settled != "" {
		stage = w.Settled
	}
	switch {
	case w.PR == 0:
		return stage
	case lifecycle.Stage(stage) == lifecycle.StagePull:
		stage = "open"
	}
	return fmt.Sprintf("PR #%d %s", w.PR, stage)
}

func (v view) usage() []part {
	parts := []part{{text: cmp.Or(text.Cost(v.meter.Cost(), v.meter.TokenCount()), "$0.00"), worth: 4}}
	if used := v.in.Context; used != nil {
		parts = append(parts, part{text: fmt.Sprintf("context %.0f%%", *used), style: pressure(*used), worth: 3})
	}
	return append(parts,
		part{text: fmt.Sprintf("+%d -%d", v.in.Added, v.in.Removed), style: text.Dim, worth: 1},
		part{text: text.Span(v.in.Duration), style: text.Dim, worth: 2})
}

func (v view) limits() []part {
	if v.fault != nil {
		return []part{{text: "slotkit: " + v.fault.Error(), style: text.Red}}
	}
	limit := func(name string, l session.Limit) part {
		if !l.Resets.After(v.now) {
			return part{text: name + " unknown", style: text.Dim}
		}
		return part{text: fmt.Sprintf("%s %.0f%% ↻ %s", name, l.Percent, text.Span(l.Resets.Sub(v.now))), style: pressure(l.Percent), worth: l.Percent}
	}
	return []part{limit("5h limit", v.meter.FiveHour), limit("week", v.meter.Weekly)}
}

func pressure(percent float64) text.Style {
	switch {
	case percent >= 90:
		return text.Red
	case percent >= 70:
		return text.Yellow
	}
	return text.Dim
}
