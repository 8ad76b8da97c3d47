//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// confirms waits for a notice, which stays in the page after it has faded.
func (b *tab) confirms(words string) {
	b.t.Helper()
	b.until(fmt.Sprintf("notices.textContent.includes(%q)", words))
}

func (b *tab) typedIn(field string) string {
	b.t.Helper()
	return b.value(fmt.Sprintf("document.querySelector('dialog.action [name=%s]').value", field))
}

// loseNextReply lets the next POST reach the server, and fails it as a dropped connection does.
func (b *tab) loseNextReply() {
	b.value(`(() => {
		const real = fetch;
		window.fetch = async (url, options) => {
			const response = await real(url, options);
			if (options.method !== "POST") return response;
			window.fetch = real;
			throw new TypeError("Failed to fetch");
		};
	})()`)
}

func TestPageSteersCards(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	link, _ := servePage(p.Repo, "0")
	b := openTab(t, p.Sandbox)
	b.asPhone()
	b.visit(link)

	// What was typed outlasts a refusal, Cancel, Back and a reload.
	const noForm = "!document.querySelector('dialog.action')"
	b.press("Add card")
	b.write("What should change", " ")
	b.write("Details", "Keep them for 30 days.")
	b.value("document.querySelector('dialog.action select').value = 1")
	b.press("Add this card")
	b.shows("A title must have 1 to 255 characters")
	b.write("What should change", "Keep carts")
	b.lookAtDialog("add-phone")
	b.press("Cancel")
	b.until(noForm)
	b.press("Add card")
	b.until("!(" + noForm + ")")
	b.value("history.back()")
	b.until(noForm)
	run(b, chromedp.Reload())
	b.press("Add card")
	testrig.Equal(t, []string{b.typedIn("title"), b.typedIn("body"), b.typedIn("priority")}, []string{" Keep carts", "Keep them for 30 days.", "1"})

	// Neither a lost reply nor a double tap adds a second card.
	b.loseNextReply()
	b.press("Add this card")
	b.shows("it is not known whether this was done")
	b.value("(form => { form.requestSubmit(); form.requestSubmit(); })(document.querySelector('dialog.action form'))")
	b.confirms("Card #1 is added.")
	testrig.Equal(t, p.Slotkit("card", "list"), "#1  ready  P1  Keep carts")
	testrig.Contains(t, p.Card(1).Text, "Keep them for 30 days.")

	b.press("Add card")
	testrig.Equal(t, b.typedIn("body"), "")
	b.write("What should change", "Mail receipts")
	b.press("as a draft")
	b.press("Add this card")
	b.confirms("Card #2 is added, as a draft.")
	b.openCard(2)
	b.press("Make ready")
	b.shows("Card #2 is ready.")
	b.press("P0")
	b.shows("Card #2 has priority 0.")
	b.until("card.querySelector('[aria-pressed=true]').innerText.includes('P0')")
	testrig.Contains(t, p.Slotkit("card", "list"), "#2  ready  P0")

	// The card is claimed while the form is open, so the form did not say what parking would stop.
	b.press("Park")
	b.write("Why it should wait", "Not this week")
	p.Slotkit("card", "claim", "2")
	b.press("Park this card")
	b.shows("Nothing was changed, since the card has moved on. Card #2 is working")
	b.press("Cancel")
	b.until("card.querySelector('.card-state').innerText === 'working'")
	b.press("Park")
	b.shows("Its session is stopped.")
	b.press("Park this card")
	b.shows("Card #2 is parked (Not this week")
	testrig.Equal(t, p.Card(2).State, "parked")
	b.press("Make ready")
	b.shows("Card #2 is ready")
	b.asDesktop()
	b.cardView(2)
	b.lookAtDialog("card-ready-desktop")

	// Closing asks first, and its button takes no tap at first.
	testrig.Equal(t, b.value(`(() => {
		[...card.querySelectorAll("button")].find((button) => button.innerText === "Close card").click();
		return document.querySelector("dialog.action .destructive").disabled;
	})()`), "true")
	b.press("Cancel")
	testrig.Equal(t, p.Card(2).State, "ready")
	b.press("Close card")
	b.lookAtDialog("close-desktop")
	b.press("Close this card")
	b.shows("Card #2 is closed.")
	testrig.Equal(t, p.Card(2).State, "done")
	b.press("Reopen")
	b.shows("Card #2 is ready")
	b.closeCardView()

	b.asPhone()
	b.press("Pause")
	b.write("Why, for everyone", "Cutting <b>2.0</b>")
	b.press("Pause everywhere")
	b.confirms("Claiming and landing are paused by")
	b.until("steering.innerText.includes('Cutting <b>2.0</b>')")
	p.Refused(3, "Cutting <b>2.0</b>", "card", "claim")
	b.look("paused-phone")
	b.press("Resume")
	b.press("Resume everywhere")
	b.confirms("Claiming and landing go on.")
	b.until("!steering.innerText.includes('Cutting')")
	testrig.Equal(t, strings.HasPrefix(p.Slotkit("card", "claim"), "card/2-"), true)
}

// The slot, Claude Code and Chromium are real. The model is a script.
func TestPageTellsARealSession(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("shop")
	api := claudetest.Start(t, repo)
	repo.Commit("Configure", "slotkit.toml", fmt.Sprintf("[agent]\ncommand = [%q]\nnudges = 0\n[plan]\napproval = 'off'\n", api.Command))
	repo.Slotkit("card", "add", "Retry uploads")
	api.Script("Retry uploads", claudetest.Say("Resting."), claudetest.Say("Awake."))
	term := repo.Terminal("slotkit", "slot", "1")
	link, _ := servePage(repo, "0")
	b := openTab(t, repo.Sandbox)
	b.asPhone()
	b.visit(link)
	term.WaitFor("Resting.")
	b.openCard(1)
	b.press("Tell")
	b.write("What the session should know", "The API changed")
	b.lookAtDialog("tell-phone")
	b.press("Send message")
	b.shows("The message to slot 1 was sent")
	testrig.Contains(t, api.WaitFor("The API changed").LastTurn(), "The operator says")
	term.WaitFor("Awake.")
}
