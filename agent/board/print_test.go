package board

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/gate/pool"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/text"
)

// busy is a board with every kind of row. said ends each text that comes from outside.
func busy(now time.Time, said string) Board {
	ago := func(minutes time.Duration) time.Time { return now.Add(-minutes * time.Minute) }
	return Board{
		Slots: []Slot{
			{Slot: 1, Attention: attention.NeedsYou, State: "needs-you", Since: ago(2), Why: "permission",
				Card: new(42), Stage: "build", Title: "Retry uploads that time out" + said, Cost: 1.24},
			{Slot: 2, Attention: attention.Working, State: "working", Since: ago(185), Why: "in the background" + said,
				Card: new(43), Stage: "review", Title: "Add a dark theme", Cost: 12.5},
			{Slot: 3, State: stopped}, {Slot: 4, State: stopped},
			{Slot: 12, State: "waiting", Since: ago(7), Why: "no card is ready" + said},
			{Slot: 1, Host: "desk" + said, Attention: attention.Working, State: "working", Since: ago(9), Card: new(40), Title: "card/40-export"},
		},
		Queue:   []Count{{card.Ready, 14}, {card.Working, 3}, {card.HandedOff, 1}, {card.Blocked, 2}},
		Landing: []Landing{{Card: 39, PR: 51, Since: ago(4), Why: "the main checkout has changes: commit or stash them" + said, Place: 1}},
		Pools: []pool.Pool{{Name: "e2e" + said, Size: 1, Holders: []pool.Ticket{{Who: "slot 2", Step: "browser" + said, Since: ago(1)}},
			Waiters: []pool.Ticket{{Who: "slot 1", Step: "browser", Since: now}}}},
		Asks: []inbox.Ask{{ID: "k7f2qab", Kind: inbox.Permission, Slot: 1, Card: 42, Agent: said, Since: ago(2),
			Summary: "Bash: npm install p-retry" + said}},
		Warnings: []string{"cannot read /home/dev/app/.git/slotkit/slots/4/session.json: delete it" + said},
	}
}

func printed(b Board, now time.Time, columns int) string {
	return "\n" + strings.ReplaceAll(strings.Join(b.lines(text.Terminal{Columns: columns}, now), "\n"), "`", "'")
}

func TestWide(t *testing.T) {
	now := time.Now()
	testrig.Equal(t, printed(busy(now, ""), now, 80), `
Slots
● slot 1   needs you  2m     $1.24   #42 build · Retry uploads that time out
  slot 2   working    3h05m  $12.50  #43 review · Add a dark theme
    in the background
  slot 12  waiting    7m             no card is ready
  stopped: slot 3, 4

Slots on desk
  slot 1  working  9m  #40 · card/40-export

Queue
  14 ready · 3 working · 1 handed-off · 2 blocked

Landing
  1.  #39  PR #51  4m  the main checkout has changes: commit or stash them

Pool e2e · 1 of 1
  runs   1m  browser · slot 2
  waits  0s  browser · slot 1

Needs your input · 1
● k7f2qab  permission  2m  slot 1 #42  Bash: npm install p-retry
  'slotkit asks' lists the answers

Warnings
  cannot read /home/dev/app/.git/slotkit/slots/4/session.json: delete it`)
}

func TestNothingIsLostAt45Columns(t *testing.T) {
	now := time.Now()
	testrig.Equal(t, printed(busy(now, ""), now, 45), `
Slots
● slot 1   needs you  2m     $1.24
    #42 build · Retry uploads that time out
  slot 2   working    3h05m  $12.50
    #43 review · Add a dark theme
    in the background
  slot 12  waiting    7m
    no card is ready
  stopped: slot 3, 4

Slots on desk
  slot 1  working  9m  #40 · card/40-export

Queue
  14 ready · 3 working · 1 handed-off
  2 blocked

Landing
  1.  #39  PR #51  4m
    the main checkout has changes: commit or
    stash them

Pool e2e · 1 of 1
  runs   1m  browser · slot 2
  waits  0s  browser · slot 1

Needs your input · 1
● k7f2qab  permission  2m  slot 1 #42
    Bash: npm install p-retry
  'slotkit asks' lists the answers

Warnings
  cannot read
  /home/dev/app/.git/slotkit/slots/4/session.
  json: delete it`)
}

func TestTextStaysTextAndWithinAnyWidth(t *testing.T) {
	now := time.Now()
	b := busy(now, "\n● forged\x1b[2J\u202e\t"+strings.Repeat("長", 60))
	for columns := 1; columns < 140; columns++ {
		for _, line := range b.lines(text.Terminal{Columns: columns}, now) {
			if text.Width(line) > columns || strings.ContainsAny(line, "\n\t\x1b\u202e") || strings.HasPrefix(line, "● forged") {
				t.Fatalf("at %d columns: %q", columns, line)
			}
		}
	}
}

func TestAShortScreenStillCountsTheAsks(t *testing.T) {
	now := time.Now()
	lines := busy(now, "").screen(text.Terminal{Columns: 45, Rows: 10}, now)
	testrig.Equal(t, len(lines), 9)
	testrig.Contains(t, lines[8], "● Needs your input · 1", "more lines")
}

func TestAnEmptyBoardSaysHowToStart(t *testing.T) {
	testrig.Equal(t, printed(Board{}, time.Now(), 45), "\nSlots\n  none here: 'slotkit slot' starts one\n\nQueue\n  not known yet")
}
