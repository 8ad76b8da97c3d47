//go:build bench

package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// A night runs 120 times too fast: a card takes 10 seconds for 20 minutes, and an ask waits a quarter of a second for
// the 30 of an operator who is away. slotkit's own steps are not sped up, so they weigh 120 times too much.
const (
	nightCards    = 100
	nightSlots    = 4
	nightWork     = 10 * time.Second
	nightPatience = 250 * time.Millisecond
)

// A slot is idle unless a session of its own holds a card and waits for nobody.
func BenchmarkNight(b *testing.B) {
	p := slottest.New(b, fmt.Sprintf("agent.patience = %q", nightPatience), `plan.approval = "required"`)
	fileNight(p)
	began := time.Now()
	var running []*testrig.Process
	for n := range nightSlots {
		running = append(running, p.Start("slotkit", "slot", strconv.Itoa(n+1), "--drain"))
	}
	for _, slot := range running {
		for slot.Running() {
			time.Sleep(time.Second)
		}
		testrig.Equal(b, slot.Wait(), 0)
	}
	events, err := journal.Read(p.Slot(1).State)
	testrig.Must(b, err)
	counts := map[journal.Kind]int{}
	var lastClaim time.Time
	for _, e := range events {
		counts[e.Kind]++
		if e.Kind == journal.Claim {
			lastClaim = e.At
		}
	}
	testrig.Equal(b, counts[journal.Ask], nightCards/3)
	testrig.Equal(b, counts[journal.Landing]+counts[journal.Park], nightCards)

	// Every card is ready from the start, so one is ready until the last is claimed.
	total := lastClaim.Sub(began) * nightSlots
	holding, waiting := occupation(events, lastClaim)
	percent := func(d time.Duration) float64 { return 100 * d.Seconds() / total.Seconds() }
	idle := percent(total - holding + waiting)
	b.Logf("%d cards landed and %d wait; slots were idle %.1f%% of the time in which a card was ready (target: under 5%%), %.1f%% of it for asks",
		counts[journal.Landing], counts[journal.Park], idle, percent(waiting))
	if idle >= 5 {
		b.Fail()
	}
}

// fileNight files cards of which every third asks: for a plan, an answer in two ways, or a permission.
func fileNight(p slottest.Project) {
	var lines strings.Builder
	for n := 1; n <= nightCards; n++ {
		script := fmt.Sprintf("run sleep %g && mkdir -p cards && echo %d > cards/%[2]d.txt\n", nightWork.Seconds(), n)
		labels := `["plan:skip"]`
		switch n % 12 {
		case 3:
			labels = "[]"
		case 6:
			script += "question Is it dry?\n"
		case 9:
			script += "choose Which roof?\n"
		case 0:
			script += "ask true\n"
		}
		fmt.Fprintf(&lines, `{"title":"Card %d","labels":%s,"body":%q}`+"\n", n, labels, "```stand-in\n"+script+"```")
	}
	p.Write("../cards.jsonl", lines.String())
	p.Slotkit("card", "import", p.Path("cards.jsonl"))
}

// occupation sums the time up to end in which slots held cards, and the part of that in which they waited for an answer.
// The wait of a card that is set aside lasts until it is parked.
func occupation(events []journal.Event, end time.Time) (holding, waiting time.Duration) {
	until := func(i int, ends func(journal.Event) bool) time.Duration {
		stop := end
		at := slices.IndexFunc(events[i:], func(e journal.Event) bool { return e.Card == events[i].Card && ends(e) })
		if at >= 0 && events[i+at].At.Before(end) {
			stop = events[i+at].At
		}
		return max(0, stop.Sub(events[i].At))
	}
	for i, e := range events {
		switch {
		case e.Kind == journal.Claim:
			holding += until(i, func(e journal.Event) bool { return e.Kind == journal.HandOff || e.Kind == journal.Park })
		case e.Kind == journal.Ask && strings.HasPrefix(e.Text, "permission"):
			waiting += until(i, func(e journal.Event) bool { return e.Kind == journal.Answer })
		case e.Kind == journal.Ask:
			waiting += until(i, func(e journal.Event) bool { return e.Kind == journal.Park })
		}
	}
	return holding, waiting
}
