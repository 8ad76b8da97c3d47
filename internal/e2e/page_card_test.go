//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// openCard follows a link within the page, and returns the text of the card's view.
func (b *tab) openCard(number int) string {
	b.t.Helper()
	b.value(fmt.Sprintf("location.hash = 'card-%d'", number))
	return b.cardView(number)
}

func (b *tab) cardView(number int) string {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector('#card[open][aria-busy=false] h3')?.innerText.split(' ')[0] === '#%d'", number))
	return b.value("card.innerText")
}

func (b *tab) closeCardView() {
	b.t.Helper()
	b.press("✕")
	b.until("!card.open && location.hash === ''")
}

// lookAtDialog is look, and also checks that the dialog on top does not scroll sideways and that a finger can hit its controls.
func (b *tab) lookAtDialog(name string) {
	b.t.Helper()
	b.look(name)
	testrig.Equal(b.t, b.value(`(() => {
		const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
		const wide = [dialog, ...dialog.querySelectorAll(".scroller")].filter((box) => box.scrollWidth > box.clientWidth);
		const small = [...dialog.querySelectorAll("button, nav a, summary, label, select")]
			.filter((control) => control.checkVisibility() && Math.min(control.offsetWidth, control.offsetHeight) < 44);
		return [...wide, ...small].map((element) => element.outerHTML.slice(0, 80));
	})()`), "")
}

// Chromium, the page and the slot are real. The agent is the stand-in.
func TestPageShowsACardInEveryState(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, `base = "main"`, `plan.approval = "agent"`)
	p.Publish()
	away := p.Clone("away")
	landed := p.Add("Export orders as CSV", "run echo 'id,total' > orders.txt", "cost 1.25")
	p.Drain()
	p.Git("pull", "-q")
	cost := fmt.Sprintf("$%.2f", p.Card(landed).Spent.Cost)
	testrig.Contains(t, cost, "$1.2")

	markup := "<img src=x onerror=alert(1)>" + strings.Repeat("w", 80)
	p.Slotkit("card", "add", "Retry uploads that time out", "--body", "Uploads over **2 MB** fail on a slow line.\n\n- Retry three times\n- Back off")
	p.Git("switch", "-q", "-c", p.Slotkit("card", "claim", "2"))
	p.Commit("Retry uploads", "upload.txt", "BROKEN "+markup+"\n", "huge.txt", strings.Repeat("row\n", 60_000))
	p.Refused(1, "failed", "gate")
	p.Slotkit("card", "add", markup, "--body", markup+"\n\n[run](javascript:alert(1))")
	p.Slotkit("card", "park", "3", "--reason", markup)
	p.Slotkit("card", "add", "Add a dark theme")
	p.Slotkit("card", "close", "4")
	p.Slotkit("card", "add", "Show delivery dates")
	p.Slotkit("card", "add", "Mail the dates", "--blocked-by", "5")

	link, _ := servePage(p.Repo, "0")
	b := openTab(t, p.Sandbox)
	b.asPhone()

	// A card's link holds no token, and leads to the card once there is one. Close then stays on the page.
	b.visit(fmt.Sprintf("%s/#card-%d", originOf(link), landed))
	b.write("Link or token", link+"\r")
	view := b.cardView(landed)
	testrig.Contains(t, view, "Export orders as CSV", "landed", cost, "Pull request #1", "docs/changes/1-card.md, approved by", "As it landed", "+id,total")
	for line := range strings.Lines(p.Slotkit("card", "log", "1")) {
		_, event, _ := strings.Cut(line[strings.LastIndex(line, "  "):], "  ")
		testrig.Contains(t, view, strings.TrimSpace(event))
	}
	testrig.Lacks(t, b.value(`[...card.querySelectorAll(".added, .removed")].map((run) => run.textContent)`), "+++ b/", "--- /dev/null")
	testrig.Lacks(t, view, "Close card", "P2")
	b.lookAtDialog("card-landed-phone")
	b.closeCardView()

	// Back leaves the view, and Forward returns to it.
	b.press("Board")
	b.value(`void new MutationObserver(() => (window.wasHeld ??= card.querySelector(".actions")?.inert)).observe(card, { childList: true, subtree: true })`)
	b.press("Retry uploads")
	testrig.Contains(t, b.cardView(2), "working", "Uploads over 2 MB fail", `The step "check" failed`, "upload.txt:1:BROKEN "+markup, "+BROKEN", "1 of 2 files: huge.txt")
	testrig.Equal(t, b.value("wasHeld"), "true") // the second tap of a double tap on the link does nothing
	b.lookAtDialog("card-working-phone")
	b.asDesktop()
	b.lookAtDialog("card-working-desktop")
	b.value("history.back()")
	b.until("!card.open")
	b.value("history.forward()")
	b.cardView(2)
	b.keys(kb.Escape)
	b.until("!card.open && location.hash === ''")

	b.asPhone()
	view = b.openCard(3)
	testrig.Equal(t, strings.Count(view, markup), 5) // its title, cut and whole, and its reason, text and history
	testrig.Equal(t, b.value(`card.querySelectorAll("img, a:not([href^='#'])").length`), "0")
	b.lookAtDialog("card-parked-phone")
	b.press("Go to its ask")
	b.until("!card.open && document.activeElement.matches('.ask')")

	testrig.Contains(t, b.openCard(4), "closed", "Reopen")
	testrig.Contains(t, b.openCard(6), "blocked")
	b.press("Blocker #5")
	testrig.Contains(t, b.cardView(5), "ready", "No cost yet", "It has no spec.", "No work on it is known.", "No failure is on record.")
	testrig.Contains(t, b.openCard(99), "Card #99 was not found")

	// Another clone shows what was shared, and says what it cannot know.
	link, _ = servePage(away.Repo, "0")
	b.visit(link)
	testrig.Contains(t, b.openCard(landed), cost, "approved by", "+id,total", "Only that clone knows each step")
	testrig.Contains(t, b.openCard(2), "working", "cannot be seen from this clone", "are only in that clone")
	b.lookAtDialog("card-elsewhere-phone")
}
