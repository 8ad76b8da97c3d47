package gate

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/text"
)

// progress shows a run as it goes: on a terminal one line that is redrawn, elsewhere a line for each event.
type progress struct {
	w        io.Writer
	terminal text.Terminal
	shown    string // the event on the last line
}

// now shows what a step is doing. detail changes constantly, so it is shown only on a terminal.
func (p *progress) now(step, event, detail string) {
	line := "… " + text.Line(step) + ": " + text.Line(event)
	if p.terminal.Live {
		// One column stays free, since some terminals wrap on reaching the last.
		narrow := text.Terminal{Columns: p.terminal.Columns - 1}
		fmt.Fprint(p.w, "\r\x1b[K", narrow.Fit(line+" "+text.Line(detail)))
	} else if line != p.shown {
		fmt.Fprintln(p.w, line)
	}
	p.shown = line
}

func (p *progress) waiting(step string, queue Pool) {
	var holders []string
	for _, ticket := range queue.Holders {
		holders = append(holders, fmt.Sprintf("%s (%s, since %s)", ticket.Who, ticket.Step, ticket.Since.Local().Format("15:04")))
	}
	ahead := len(queue.Waiters) - 1
	event := fmt.Sprintf("waiting for the %s pool, held by %s", queue.Name, strings.Join(holders, " and "))
	if ahead > 0 {
		event += fmt.Sprintf("; %d ahead in line", ahead)
	}
	p.now(step, event, text.Span(time.Since(queue.Waiters[ahead].Since)))
}

func (p *progress) clear() {
	if p.terminal.Live && p.shown != "" {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.shown = ""
}

func (p *progress) ended(step StepResult) {
	mark, style := "✓", text.Green
	summary := string(step.Outcome) + " in " + span(step.Took)
	switch step.Outcome {
	case Passed:
	case Cached:
		summary = "cached, saving " + span(step.Took)
	case Failed:
		mark, style = "✗", text.Red
	case Tolerated:
		mark, style = "!", text.Yellow
		summary = fmt.Sprintf("failed in %s, which continue-on-error allows; log: %s", span(step.Took), step.Log)
	case Skipped:
		mark, style = "-", text.Dim
		summary = "not run (" + step.Reason + ")"
	}
	p.clear()
	fmt.Fprintf(p.w, "%s %s: %s\n", p.terminal.Paint(style, mark), text.Line(step.Name), text.Line(summary))
}

func (p *progress) warn(warning string) {
	p.clear()
	fmt.Fprintln(p.w, p.terminal.Paint(text.Yellow, "warning:"), text.Line(warning))
}
