package report

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/text"
)

// hundredCards has something in every list, from six slots.
func hundredCards() Report {
	f := night()
	for n := 1; n <= 100; n++ {
		slot := here
		slot.Slot = 1 + n%6
		e := entry(n, card.Done, tenure(slot, 5*n, 5*n+5, "failed", 0.25), tenure(slot, 5*n+5, 5*n+25, "merged", 1))
		switch {
		case n > 96:
			e = entry(n, card.Working, tenure(slot, 5*n, 600, "", 0))
		case n > 92:
			e = entry(n, card.Done, tenure(slot, 5*n, 5*n+5, "closed", 0))
			e.Closed = true
		case n > 85:
			e = gaveUp(n, 5*n)
		case n > 70:
			e = entry(n, card.Parked)
		}
		e.Title += strings.Repeat(" with a long title", 10)
		f.entries = append(f.entries, e)
		f.events = append(f.events, journal.Event{Kind: journal.Flaky, Card: n, Subject: e.Title}, journal.Event{Kind: journal.Denied, Card: n, Subject: e.Title})
	}
	return f.report()
}

func TestAHundredCardsFitAScreen(t *testing.T) {
	for _, screen := range []text.Terminal{{Columns: 80, Rows: 24}, {Columns: 80, Rows: 30}, {Columns: 120, Rows: 40}, {Columns: 200, Rows: 60}} {
		r := hundredCards()
		r.Slots[5].Death = "it was killed"
		lines := r.lines(screen, false)
		printed := strings.Join(lines, "\n")
		if len(lines) >= screen.Rows {
			t.Errorf("%d lines on a screen of %d:\n%s", len(lines), screen.Rows, printed)
		}
		for _, line := range lines {
			testrig.Equal(t, text.Fit(line, screen.Columns), line)
		}
		testrig.Contains(t, printed, "70 landed", "7 failed", "15 waiting", "$94.50", "working ", "idle ", "dead: it was killed", "slotkit report --all")
	}
}

func TestAllShowsEveryRowWhole(t *testing.T) {
	printed := strings.Join(hundredCards().lines(text.Terminal{}, true), "\n")
	testrig.Equal(t, strings.Count(printed, "gave up after 3 attempts: the gate fails"), 7)
	testrig.Lacks(t, printed, "…")
}

func TestANightInWhichNothingRanSaysSo(t *testing.T) {
	testrig.Contains(t, strings.Join(night().report().lines(text.Terminal{}, false), "\n"), "0 landed", "no slot ran")
}

func TestWhatStoppedTheNightComesFirst(t *testing.T) {
	f := night(entry(1, card.Ready))
	f.board.Asks = []inbox.Ask{{ID: "login", Summary: "Claude Code's login was refused"}, {ID: "old", Summary: "Bash: make", Denied: true}}
	f.board.UsageLimit = board.UsageLimit{Until: minute(601), Why: "the weekly limit is reached"}
	printed := strings.Join(f.report().lines(text.Terminal{}, false), "\n")
	top, _, _ := strings.Cut(printed, "Waiting")
	testrig.Contains(t, top, "2 asks for you", "login was refused", "the weekly limit is reached")
}

func TestATitleCannotControlTheTerminal(t *testing.T) {
	e := entry(1, card.Ready)
	e.Title = "Fix\x1b[2J it\nnow"
	e.Why = "last time: \x1b]0;title\a"
	testrig.Lacks(t, strings.Join(night(e).report().lines(text.Terminal{}, true), ""), "\x1b", "\n", "\a")
}

func TestRunsOfCardsAreRanges(t *testing.T) {
	testrig.Equal(t, ranges([]int{9, 1, 3, 2, 4, 9, 11, 12}), "#1–4 #9 #11–12")
}
