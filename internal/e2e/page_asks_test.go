//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestPageApprovesPlansInARow(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 3)
	s.request(1, "ExitPlanMode", `{"plan": "# Retry uploads"}`)
	s.request(2, "ExitPlanMode", `{"plan": "# Keep carts"}`)
	s.request(3, "ExitPlanMode", fmt.Sprintf(`{"plan": %q}`, "# Export orders\n"+strings.Repeat("\n- One more step", 60)))
	asks := listedAsks(s.Repo, 3)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.asPhone()
	b.visit(link)
	b.shows("Export orders")
	b.stopGuardClock()
	b.countAnswers()

	b.press("Approve")
	testrig.Contains(t, <-s.outputs[0], `"allow"`)
	b.awaitFocus(asks[1])
	at := run(b, chromedp.Evaluate[[]float64](`(({ x, y }) => [x + 20, y + 20])(document.querySelector(".current .primary").getBoundingClientRect())`))
	b.value(`window.earlier = [...guardTimers]`)
	run(b, chromedp.TapXY(at[0], at[1]))
	b.keys("1")
	// Each try starts the wait again.
	b.until(`[...guardTimers].some((timer) => !earlier.includes(timer))`)
	testrig.Equal(t, b.value("answersSent"), "1")

	b.passGuardTime()
	b.keys("1")
	testrig.Contains(t, <-s.outputs[1], `"allow"`)
	b.awaitFocus(asks[2])
	testrig.Equal(t, b.value(`document.activeElement.getBoundingClientRect().top >= 0`), "true")
	b.passGuardTime()
	b.press("Approve")
	testrig.Contains(t, <-s.outputs[2], `"allow"`)
	b.shows("Nothing needs you.")
}

func TestPageKeysAnswerOnlyWhatWasSeen(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 2)
	s.request(1, "Bash", `{"command": "npm test"}`)
	s.request(2, "Bash", fmt.Sprintf(`{"command": %q}`, strings.Repeat("make\n", 90)))
	asks := listedAsks(s.Repo, 2)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.asDesktop()
	b.visit(link)
	b.shows("Needs your input · 2")
	b.stopGuardClock()
	b.countAnswers()
	ignored := func(when string) {
		t.Helper()
		b.nextFrame()
		b.keys("1")
		if b.value("answersSent") != "0" {
			t.Fatal("a key answered " + when)
		}
		b.passGuardTime()
	}

	b.keys("j")
	b.awaitFocus(asks[0])
	ignored("just after j")

	b.value(`asks.before(Object.assign(document.createElement("p"), { textContent: "News" }))`)
	ignored("just after the list was pushed down")

	b.value(`scrollTo(0, document.body.scrollHeight)`)
	ignored("an ask that is off the screen")

	b.value(`(window.sheet = document.body.appendChild(document.createElement("dialog"))).showModal()`)
	b.keys("j")
	b.value(`new Promise((closed) => (sheet.onclose = closed, sheet.close()))`)
	b.awaitFocus(asks[0])
	ignored("just after a dialog closed")
	b.value(`(sheet.show(), asks.firstChild.focus())`)
	ignored("behind a dialog")
	b.value(`sheet.remove()`)

	b.press("Report")
	b.keys("j")
	ignored("in another view")
	b.press("Now")
	b.value(`asks.firstChild.focus()`)
	ignored("just after the asks came into view")
	testrig.Equal(t, b.value(`document.querySelector(".current").id`), asks[0].ID)

	b.keys("1")
	testrig.Contains(t, <-s.outputs[0], `"allow"`)
}

func TestPageAllowsAlways(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 2)
	output := s.slots[0].RequestSuggesting("Bash", `{"command": "cargo test upload"}`,
		json.RawMessage(`[{"type": "addRules", "behavior": "allow", "rules": [{"toolName": "Bash", "ruleContent": "cargo test *"}]}]`))
	listedAsks(s.Repo, 1)
	s.request(2, "Bash", `{"command": "(cd web && make)"}`)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.asPhone()
	b.visit(link)
	b.shows("Needs your input · 2")
	testrig.Contains(t, b.text(), "Allowing always keeps:\nBash(cargo test *)")
	testrig.Equal(t, strings.Count(b.text(), "Allow always"), 1)
	b.look("always")
	b.press("Allow always")
	testrig.Contains(t, <-output, `"behavior":"allow"`, "cargo test *")
	b.confirms("Allowed from now on: Bash(cargo test *)")
	b.shows("Needs your input · 1")
	testrig.Contains(t, s.Slotkit("asks", "--rules"), "Bash(cargo test *)")
}

func TestPageNamesAndLinksEachAsk(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 0)
	ws, err := workspace.Open(t.Context(), s.Root)
	testrig.Must(t, err)
	q, err := card.OpenClaims(t.Context(), ws)
	testrig.Must(t, err)
	const site = "http://127.0.0.1:1/acme/shop"
	for i, address := range []string{site + "/issues/1", "javascript:alert(1)"} {
		s.Slotkit("card", "add", []string{"Retry uploads that time out on a slow connection", "Keep carts"}[i])
		s.Slotkit("card", "park", fmt.Sprint(i+1), "--reason", "Parked")
		_, err = q.Change(t.Context(), i+1, func(c *card.Claim) error { //nolint:staticcheck // the local forge gives no addresses
			c.URL = address
			if i == 0 {
				c.PR = 8
				c.Reason = `The check "unit" failed. See ` + site + "/runs/5"
			}
			return nil
		})
		testrig.Must(t, err)
	}
	_, err = q.UpdateBaseHealth(t.Context(), "Break the base", func(h *basehealth.Record) {
		h.Red = &basehealth.Red{Since: time.Now(), Branch: "main", Commit: s.Git("rev-parse", "HEAD"), Host: "laptop", Failure: "unit failed"}
		h.Dropped = &basehealth.Dropped{Since: time.Now(), Branch: "main", Cards: []basehealth.DroppedCard{{Card: 9, PR: 10, Commit: "0123abc"}}}
	})
	testrig.Must(t, err)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.asPhone()
	b.visit(link)
	b.shows("Needs your input · 4")

	testrig.Equal(t, b.value(`[...asks.querySelectorAll("a.title, .origin a")].map((a) => [a.innerText, a.getAttribute("href"), a.target].join(" ").trim()).join("\n")`),
		"#1 Retry uploads that time out on a slow connection #card-1\nIssue "+site+"/issues/1 _blank\nFailing check "+site+"/runs/5 _blank\n#2 Keep carts #card-2")
	testrig.Contains(t, b.text(), "PR #8", "The base is red", "The base has lost landed cards", "Restore the cards", "Leave them closed")
	testrig.Equal(t, b.value(`[...asks.querySelectorAll("a, button, textarea")]
		.filter((c) => c.checkVisibility() && Math.min(c.offsetWidth, c.offsetHeight) < 44).map((c) => c.outerHTML)`), "")
	b.look("base")
	b.press("Check again")
	b.until(`notices.textContent.includes("recheck") && !asks.querySelector("[aria-busy]")`)
	testrig.Contains(t, b.text(), "Needs your input · 4", "The base main is red")
	b.value(`asks.lastChild.scrollIntoView()`)
	b.look("links")
}

func TestPageShowsWhatIsApprovedAsItWasWritten(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 3)
	typed := []string{"Edit pkg/__init__.py and __main__.py", "rm *test* a*b*c", `Match ^\d+\.go$ in C:\dir\_a`, "7. Last", "+ added"}
	s.request(1, "ExitPlanMode", fmt.Sprintf(`{"plan": %q}`, "# Plan\n\n"+strings.Join(typed, "\n\n")+"\n\n| Run | Why |\n|---|---|\n| ls \\| wc | to count |"))
	s.request(2, "AskUserQuestion", `{"questions": [{"question": "Which\u200b one?", "options": [{"label": "allow"}, {"label": "a  b\u202e", "description": "c\u2060"}]}]}`)
	s.request(3, "Write", `{"file_path": "/nowhere/a\u200b.txt", "content": "x\u00a0y"}`)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.asPhone()
	b.visit(link)
	b.shows("Needs your input · 3")
	testrig.Contains(t, strings.Join(strings.Fields(b.text()), " "), typed...)
	testrig.Equal(t, b.value(`[...asks.querySelectorAll("td")].map((cell) => cell.innerText)`), "Run,Why,ls | wc,to count")
	testrig.Equal(t, b.value(`[...asks.querySelectorAll(".options button > span")].map((label) => label.innerText)`), "allow,a  b‹U+202E›\nc‹U+2060›")
	testrig.Contains(t, b.text(), "Which‹U+200B› one?", "Write: /nowhere/a‹U+200B›.txt", "x‹U+00A0›y")
	b.look("faithful")
}

func TestPageRecoversFromABadLine(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 2)
	s.request(1, "Bash", `{"command": "npm test"}`)
	s.request(2, "ExitPlanMode", `{"plan": "# Keep carts"}`)
	link, _ := servePage(s.Repo, "0")
	line := newBadLine(t, link)
	b := openTab(t, s.Sandbox)
	b.visit(line.link)
	b.shows("Needs your input · 2")
	const failures = `notices.querySelectorAll(".failed").length`
	const isIdle = `!asks.querySelector("[aria-busy], [readonly]")`

	line.fail("answer", http.StatusConflict, "the disk is full")
	line.fail("about", http.StatusConflict, "the copy did not start")
	b.press("Ask about this")
	b.write("read-only copy", "Why?\r")
	b.shows("the copy did not start")
	b.keys("\r")
	for _, choice := range []string{"Approve", "Allow", "Allow"} {
		b.press(choice)
		b.until(isIdle + " && " + failures)
	}
	testrig.Equal(t, b.value("["+failures+`, asks.querySelectorAll(".error").length, asks.querySelector(".about textarea").value]`), "1,1,Why?")

	// The test, and not the clock, says when a request has taken too long.
	line.stall("answer")
	b.value(`(window.deadlines = [], AbortSignal.timeout = () => (deadlines.push(new AbortController()), deadlines.at(-1).signal))`)
	b.press("Allow")
	b.until("!(" + isIdle + ")")
	b.value(`deadlines.forEach((deadline) => deadline.abort(new DOMException("signal timed out", "TimeoutError")))`)
	b.shows("may not have been sent")

	line.mend("answer")
	b.press("Allow")
	testrig.Contains(t, <-s.outputs[0], `"allow"`)
	b.until(failures + " === 0")
}
