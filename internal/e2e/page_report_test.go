//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/timesheet"
)

// bookEarlierHours gives slots a night that ended a moment ago, through the keeper that a slot uses.
func bookEarlierHours(clone state.Dir, slots int) {
	dice := rand.New(rand.NewPCG(1, 0))
	for slot := 1; slot <= slots; slot++ {
		keeper := timesheet.Keeper{Clone: clone, Slot: slot}
		at, end := time.Now().Add(-8*time.Hour), time.Now().Add(-time.Second)
		spend := func(activity timesheet.Activity, minutes int) {
			keeper.Spend(activity, 0, at)
			for until := at.Add(time.Duration(minutes) * time.Minute); at.Before(until) && at.Add(time.Minute).Before(end); {
				at = at.Add(time.Minute)
				keeper.ShowLife(at)
			}
		}
		for round := range 5 + slot {
			spend(timesheet.Working, 15+dice.IntN(30))
			if round == slot {
				spend(timesheet.Person, 10)
				spend(timesheet.Working, 10)
			}
			spend(timesheet.Gate, 3+dice.IntN(5))
			spend(timesheet.CI, 4+dice.IntN(8))
		}
		spend(timesheet.Idle, 8*60)
		keeper.Close(nil, at)
	}
}

// The slots and Chromium are real, and the agent is the stand-in.
func TestPageSaysWhatTheNightBrought(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, "cards.max_attempts = 2", `cards.lease = "9s"`)
	link, _ := servePage(p.Repo, "0")
	b := openTab(t, p.Sandbox)
	b.asPhone()
	b.visit(link)
	reads := func(selector string) string {
		return fmt.Sprintf(`document.querySelector(%q)?.innerText.replace(/\s+/g, " ")`, selector)
	}
	has := func(selector string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			b.until(fmt.Sprintf("%s?.includes(%q)", reads(selector), part))
		}
	}
	has("#summary", "0 landed", "$0.00 spent")
	b.press("Report")
	has("#timeline", "No slot ran.")

	bookEarlierHours(p.Slot(1).State, 3)
	p.Add("Retry uploads that time out", "cost 1.25")
	p.Add("Export <b>orders</b> as CSV", "cost 0.5")
	p.Add("Upgrade the payment library", "crash")
	p.Drain()
	killed := p.Add("Add a dark theme", "hang")
	slot := p.Start("slotkit", "slot", "2")
	testrig.Eventually(t, "the slot to have the card", func() bool {
		latest, _ := timesheet.Read(p.Slot(2).State, 2)
		return latest.Card == killed
	})
	slot.Signal(syscall.SIGKILL)
	slot.Wait()
	p.Slotkit("card", "add", "Show delivery dates", "--blocked-by", fmt.Sprint(killed))
	p.Slotkit("card", "add", "Rework the checkout", "--draft")

	has("#totals", "2 landed", "1 failed", "$1.75 spent")
	has("#lists", "Failed · 1 #3 Upgrade the payment library gave up after 2 attempts", "#2 Export <b>orders</b> as CSV", "$1.25")
	has("#timeline", "waiting for CI", "waiting for a person", "idle", "slot 2 dead: its process was killed or crashed while on #4")
	testrig.Equal(t, b.value("document.querySelectorAll('.track').length"), "3")
	b.look("report-phone")
	first := run(b, chromedp.Evaluate[[]float64](`(({x, y}) => [x + 3, y + 22])(document.querySelector(".track").getBoundingClientRect())`))
	run(b, chromedp.TapXY(first[0], first[1]))
	b.until(`/^(\w+ )?\d\d:\d\d–\d\d:\d\d · working \d+m$/.test(` + reads(".caption") + `)`)

	b.press("Now")
	has("#summary", "2 landed")
	has("#board", "slot 2 dead", "killed or crashed while on #4")
	// The next slot to start takes the dead one's card back.
	p.Slotkit("pause")
	p.Start("slotkit", "slot", "1")
	has("#board", "Came back #4 Add a dark theme", "slot 2 dead")
	b.look("now-phone")

	b.press("Board")
	has(".column.landed", "Landed · 2", "#1 Retry uploads that time out")
	has(".column.parked", "#3 Upgrade")
	has(".column.ready", "#4 Add a dark theme")
	has(".column.blocked", "#5 Show delivery dates")
	has(".column.draft", "#6 Rework the checkout")
	b.look("board-phone")
	b.asDesktop()
	b.look("board-desktop")
	b.press("Report")
	b.look("report-desktop")
	b.value(`(period.value = "7d", period.dispatchEvent(new Event("change")))`)
	run(b, chromedp.Reload())
	b.until(`period.value === "7d"`)
	has("#totals", "2 landed")
	testrig.Equal(t, b.value("totals.checkVisibility()"), "true")
}
