//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/workspace"
)

// listedAsks waits until there are so many asks.
func listedAsks(repo *testrig.Repo, count int) (asks []inbox.Ask) {
	repo.T.Helper()
	testrig.Eventually(repo.T, fmt.Sprint(count, " asks"), func() bool {
		asks = nil
		testrig.Must(repo.T, json.Unmarshal([]byte(repo.Slotkit("asks", "--json")), &asks))
		return len(asks) == count
	})
	return asks
}

// The slot, Claude Code and Chromium are real. The model is a script.
func TestPageUnblocksARealSession(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("shop")
	api := claudetest.Start(t, repo)
	repo.Commit("Configure", "slotkit.toml", fmt.Sprintf("[agent]\ncommand = [%q]\nnudges = 0\n[plan]\napproval = 'off'\n", api.Command))
	repo.Slotkit("card", "add", "Retry uploads")
	const command = `sh -c 'echo "<img src=x onerror=alert(1)>" | tr a-z A-Z'`
	api.Script("Retry uploads",
		claudetest.Read("README.md"), claudetest.Bash(command),
		claudetest.Tool("AskUserQuestion", claudetest.Input{"questions": []claudetest.Input{{"question": "Which store?", "header": "Store", "multiSelect": false,
			"options": []claudetest.Input{{"label": "Postgres", "description": "Shared"}, {"label": "SQLite", "description": "One file"}}}}}),
		claudetest.Bash("sh -c 'echo second'"),
		claudetest.Say("I am out of ideas."), claudetest.Say("Going on."))
	api.Aside("Is it safe?", claudetest.Say("It **only** prints."))
	term := repo.Terminal("slotkit", "slot", "1")
	link, _ := servePage(repo, "0")
	b := openTab(t, repo.Sandbox)

	b.asPhone()
	b.visit(link)
	b.shows(command)
	testrig.Equal(t, b.value("[document.title, document.images.length]"), "● (1) shop · slotkit,0")
	b.press("Go to source")
	b.shows("# Test")
	b.press("Ask about this")
	b.write("read-only copy", "Is it safe?\r")
	b.shows("It only prints.")
	b.look("real-phone")
	b.press("Allow")
	b.until(`notices.textContent.includes("Sent to slot 1 #1: allow")`)
	api.WaitFor("<IMG SRC=X")

	b.asDesktop()
	b.shows("One file")
	b.look("real-desktop")
	b.press("SQLite")
	b.shows("echo second")
	testrig.Contains(t, api.WaitFor("Which store?").LastResult().Text, "SQLite")

	b.keys("jtNot that one")
	b.settle()
	b.keys(kb.Escape + "2")
	api.WaitFor("Not that one")
	b.shows("I am out of ideas.")
	term.WaitFor("slot 1 · #1 Retry uploads") // the statusline
	testrig.Contains(t, repo.Slotkit("status"), "● slot 1  needs you", "$0.0")
	b.press("Continue")
	term.WaitFor("Going on.")
	term.Signal(syscall.SIGTERM)
	term.Wait()
	b.shows("Nothing needs you.")
}

// shop is three slots that wait for a command, a question and a plan, and one at work.
type shop struct {
	*testrig.Repo
	slots   []*slottest.Slot
	outputs []<-chan string
}

func newShop(t *testing.T) *shop {
	s := &shop{Repo: testrig.New(t).Init("shop")}
	for i, title := range []string{"Retry uploads that time out", "Keep carts between visits", "Export orders as CSV", "Add a dark theme"} {
		s.Slotkit("card", "add", title)
		s.Slotkit("card", "claim")
		s.slots = append(s.slots, slottest.Start(s.Repo, i+1, session.Work{Card: i + 1, Title: title,
			Stage: []string{"build", "build", "plan", "review"}[i], Cost: []float64{1.24, 0.62, 0.31, 2.87}[i]}))
	}
	s.Slotkit("card", "add", "Show delivery dates")
	s.request(1, "Bash", `{"command": "npm install p-retry@6 && npm test -- upload"}`)
	s.request(2, "AskUserQuestion", `{"questions": [{"question": "Where should a guest's cart be kept?", "options": [
		{"label": "In the database", "description": "Follows the guest after sign-in"}, {"label": "In a cookie", "description": "No schema change, but at most 4 KB"}]}]}`)
	s.request(3, "ExitPlanMode", `{"plan": "# Export orders as CSV\n\n1. Add **Export** to the list of orders.\n2. Stream the rows, so that memory stays flat.\n\n`+
		`| Rule | Behaviour |\n|---|---|\n| R1 | Amounts have two decimals |\n| R2 | A cell that starts with `+"`=`"+` is quoted |\n\nTry it at http://localhost:20200/orders."}`)
	return s
}

func (s *shop) request(slot int, tool, input string) {
	before := strings.Count(s.Slotkit("asks", "--json"), `"id":`)
	s.outputs = append(s.outputs, s.slots[slot-1].Request(tool, input))
	listedAsks(s.Repo, before+1)
}

func (s *shop) handOff(number, pr int) {
	ws, err := workspace.Open(s.T.Context(), s.Root)
	testrig.Must(s.T, err)
	q, err := card.OpenClaims(s.T.Context(), ws)
	testrig.Must(s.T, err)
	_, err = q.Change(s.T.Context(), number, func(c *card.Claim) error { //nolint:staticcheck // the test needs a claim that no transition makes
		c.State = card.HandedOff
		c.PR = pr
		return nil
	})
	testrig.Must(s.T, err)
}

// Chromium and `slotkit inbox` are real. The slots are files, so that many asks can wait at once.
func TestPageWithSeveralAsks(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	link, server := servePage(s.Repo, "0")
	asks := listedAsks(s.Repo, 3)
	b := openTab(t, s.Sandbox)
	b.asPhone()
	focused := func(ask inbox.Ask) {
		t.Helper()
		b.until(fmt.Sprintf("document.activeElement.id === %q", ask.ID))
	}

	// An ask's link holds no token, and leads to the ask once there is one.
	b.visit(asks[1].Link)
	b.write("Link or token", "wrong\r")
	b.shows("That token is not this page's")
	testrig.Lacks(t, b.text(), "p-retry", "shop")
	b.look("sign-in")
	b.write("Link or token", link+"\r")
	focused(asks[1])
	b.visit(link)
	b.shows("Needs your input · 3")
	testrig.Equal(t, b.value("[location.hash, badge.innerText, document.querySelectorAll('.prose td').length]"), ",3,6")
	b.look("phone")
	for _, ask := range append(asks, asks[0]) {
		b.press("Needs your input")
		focused(ask)
	}

	// What is being typed outlasts the page's changes, and even its ask. An ask that moves takes no tap at first.
	b.asDesktop()
	b.look("desktop")
	b.write("Ask for changes", "Add a header row")
	b.value(`new MutationObserver(() => window.taps ??= getComputedStyle(document.querySelector(".answers")).pointerEvents).observe(asks, {childList: true})`)
	s.Slotkit("answer", asks[0].ID, "allow")
	b.shows("Needs your input · 2")
	testrig.Equal(t, b.value("[document.activeElement.value, taps]"), "Add a header row,none")
	s.Slotkit("answer", asks[2].ID, "deny")
	b.shows("closed before you sent:\nAdd a header row")
	b.press("×")
	b.keys("j")
	b.settle()
	b.keys("2")
	testrig.Contains(t, <-s.outputs[1], "In a cookie")
	b.visit(asks[0].Link)
	b.shows("is no longer open")
	b.press("×")

	// The board has all that `mage status` has.
	s.Commit("Configure", "slotkit.toml", "[[gate.step]]\nname = 'browser'\nrun = 'sleep 300'\npool = 'e2e'\n")
	gate := s.Start("slotkit", "gate")
	s.handOff(4, 17)
	s.Write(".git/slotkit/slots/9/session.json", `{"version": 99}`)
	for _, words := range []string{"Pool e2e · 1 of 2", "PR #17", "upgrade slotkit", "Nothing needs you."} {
		b.shows(words)
	}
	b.look("board")
	gate.Signal(syscall.SIGINT)
	gate.Wait()
	testrig.Must(t, os.RemoveAll(s.Root+"/.git/slotkit/slots/9"))

	// Markup stays text wherever it comes from, and nothing widens a phone's page.
	b.asPhone()
	markup := "<img src=x onerror=alert(1)>" + strings.Repeat("w", 80)
	s.Write("notes.html", "same\nold\n")
	s.request(1, "Write", fmt.Sprintf(`{"file_path": %q, "content": "same\n%s\n"}`, s.Root+"/notes.html", markup))
	s.request(2, "AskUserQuestion", fmt.Sprintf(`{"questions": [{"question": %q, "multiSelect": true, "options": [{"label": "Chrome"}, {"label": "Safari"}, {"label": %[1]q}]},
		{"question": "When?", "options": [{"label": "Now"}, {"label": "Later"}]}]}`, markup))
	s.request(3, "ExitPlanMode", fmt.Sprintf(`{"plan": "# %s\n\n[run](javascript:alert(1))"}`, markup))
	s.Slotkit("card", "park", "5", "--reason", markup)
	b.shows("Needs your input · 4")
	testrig.Equal(t, strings.Count(b.text(), markup), 5)
	testrig.Equal(t, b.value(`[document.images.length, document.querySelectorAll("a:not([href^='#'])").length]`), "0,0")
	testrig.Contains(t, b.value(`(async () => { document.body.innerHTML = "x" })().catch(String)`), "TrustedHTML")
	b.look("markup")
	b.press("Chrome")
	b.press("Safari")
	b.press("Later")
	b.look("questions")
	b.press("Send answers")
	testrig.Contains(t, <-s.outputs[4], "Chrome, Safari", `"When?":"Later"`)
	b.shows("Needs your input · 3")
	b.write("with a note", "Try again\r")
	b.shows("1 ready")

	// An answer that did not arrive is never shown as sent, and the page finds the server again.
	server.Signal(syscall.SIGINT)
	testrig.Equal(t, server.Wait(), 0)
	b.shows("Not connected")
	b.press("Allow")
	b.shows("may not have been sent")
	b.look("offline")
	servePage(s.Repo, strings.TrimPrefix(originOf(link), "http://"))
	b.until("offline.hidden")

	// A page from another port of this host gets nothing, even with the token.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "another origin") }))
	defer other.Close()
	b.visit(other.URL)
	_, token, _ := strings.Cut(link, "token=")
	testrig.Contains(t, b.value(fmt.Sprintf(`fetch("%s/api/asks/%s/answer", {method: "POST", headers: {Authorization: "Bearer %s"}, body: '{"choice": "allow"}'}).catch(String)`,
		originOf(link), listedAsks(s.Repo, 2)[0].ID, token)), "Failed to fetch")
	listedAsks(s.Repo, 2)
}

func TestPageFollowsAPermissionThatTimesOut(t *testing.T) {
	t.Parallel()
	s := &shop{Repo: testrig.New(t).Init("shop")}
	s.slots = append(s.slots, slottest.Start(s.Repo, 1, session.Work{Card: 1}))
	s.request(1, "Bash", `{"command": "npm install p-retry"}`)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.visit(link)
	b.shows("npm install p-retry")
	testrig.Must(t, inbox.TimeOut(s.slots[0].Slot, time.Nanosecond, nil))
	b.shows("Denied Bash")
	b.press("Dismiss")
	b.shows("Nothing needs you.")
}
