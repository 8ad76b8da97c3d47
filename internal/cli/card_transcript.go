package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
)

// resultLines is how much of a tool's result a printed transcript shows, from each of its ends.
const resultLines = 8

// transcriptTurn is one turn as `card log --transcript --json` prints it.
type transcriptTurn struct {
	driver.Turn
	Slot    int    `json:"slot"`
	Session string `json:"session"`
}

// printTranscripts prints the conversations on a card whose log is events. It fails only if none can be read.
func (a *app) printTranscripts(q *card.Queue, number int, events []journal.Event, asJSON bool) error {
	transcripts := work.Transcripts(q.State, number)
	if len(transcripts) == 0 {
		return noTranscript(number, events)
	}
	turns := []transcriptTurn{}
	var failures []error
	for _, t := range transcripts {
		var said []driver.Turn
		err := driver.ReadHistory(drivers.Of(t.Agent), t.Path, func(turn driver.Turn) { said = append(said, turn) })
		switch {
		case errors.Is(err, fs.ErrNotExist):
			failures = append(failures, fmt.Errorf("the transcript of session %s is gone, or was never written: %s", t.Session, t.Path))
		case err != nil:
			failures = append(failures, err)
		case asJSON:
			for _, turn := range said {
				turns = append(turns, transcriptTurn{turn, t.Slot, t.Session})
			}
		default:
			printConversation(a.out, t, said)
		}
	}
	if len(failures) == len(transcripts) {
		return errors.Join(failures...)
	}
	for _, failure := range failures {
		fmt.Fprintln(a.log, "Left out:", text.Line(failure.Error()))
	}
	if asJSON {
		return a.printJSON(turns)
	}
	return nil
}

func noTranscript(number int, events []journal.Event) error {
	for _, e := range slices.Backward(events) {
		if e.Kind == journal.Claim && e.Slot != 0 {
			return fmt.Errorf("this clone's journal knows no transcript of card #%d, which was last %s: a transcript stays in the clone whose slot had the card", number, e.Text)
		}
	}
	return fmt.Errorf("no session has worked on card #%d: `%s card log %[1]d` shows what has happened to it", number, invoked.Name())
}

func printConversation(out io.Writer, t work.Transcript, turns []driver.Turn) {
	terminal := text.TerminalOf(out)
	heading := fmt.Sprintf("Session %s in slot %d, from %s", t.Session, t.Slot, stamp(t.Started))
	fmt.Fprintf(out, "%s\n\n", terminal.Paint(text.Bold, text.Line(heading)))
	if len(turns) == 0 {
		fmt.Fprint(out, "Its transcript is empty.\n\n")
	}
	for _, turn := range turns {
		printTurn(out, terminal, turn)
	}
}

func printTurn(out io.Writer, terminal text.Terminal, turn driver.Turn) {
	said := strings.TrimSpace(turn.Text)
	if lines := strings.Split(said, "\n"); turn.Role == "result" && len(lines) > 2*resultLines+1 {
		gap := fmt.Sprintf("… %d more lines, which --json has", len(lines)-2*resultLines)
		said = strings.Join(slices.Concat(lines[:resultLines], []string{gap}, lines[len(lines)-resultLines:]), "\n")
	}
	fmt.Fprintf(out, "%s %s\n%s\n\n", terminal.Paint(text.Bold, turn.Role), terminal.Paint(text.Dim, turn.At.Local().Format(time.TimeOnly)), indented(said))
}
