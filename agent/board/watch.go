package board

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/sheet"
	"github.com/slotkit/slotkit/internal/text"
)

const refreshInterval = 500 * time.Millisecond

// Watch calls show with the board, and again whenever it has changed, until ctx ends.
func (s *Source) Watch(ctx context.Context, show func(Board) error) error {
	var last Board
	return s.poll(ctx, func(b Board) error {
		if reflect.DeepEqual(b, last) {
			return nil
		}
		last = b
		return show(b)
	})
}

// Draw keeps the board on a terminal's whole screen until ctx ends.
func (s *Source) Draw(ctx context.Context, w io.Writer) error {
	const (
		enter, leave         = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l" // the alternate screen, with the cursor hidden
		home, eraseLine, end = "\x1b[H", "\x1b[2K", "\x1b[J"
	)
	fmt.Fprint(w, enter)
	defer fmt.Fprint(w, leave)
	return s.poll(ctx, func(b Board) error {
		terminal := text.TerminalOf(w)
		lines := b.screen(terminal, time.Now())
		_, err := fmt.Fprint(w, home+eraseLine+strings.Join(lines, "\n"+eraseLine)+"\n"+end)
		return err
	})
}

// screen returns the lines that fit the terminal, leaving its last row for the cursor. The count of asks is never cut
// off.
func (b Board) screen(terminal text.Terminal, now time.Time) []string {
	lines := b.lines(terminal, now)
	keep := terminal.Rows - 2
	if keep < 0 || len(lines) <= keep+1 {
		return lines
	}
	s := sheet.Sheet{Terminal: terminal, Lines: lines[:keep]}
	last := []sheet.Cell{sheet.Dim(fmt.Sprintf("… %d more lines", len(lines)-keep))}
	if len(b.Asks) > 0 {
		last = append([]sheet.Cell{sheet.Styled(sheet.Mark+" "+needsInput(b.Asks)+"  ", text.Yellow)}, last...)
	}
	s.Add(last...)
	return s.Lines
}

func (s *Source) poll(ctx context.Context, show func(Board) error) error {
	defer s.Follow(ctx)()
	for {
		b, _ := s.Read(ctx) // b.Warnings includes the error
		if ctx.Err() != nil {
			return nil
		}
		if err := show(b); err != nil {
			return err
		}
		_ = clock.Sleep(ctx, refreshInterval) // the next pass checks ctx
	}
}
