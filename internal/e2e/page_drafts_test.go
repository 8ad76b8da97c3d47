//go:build e2e

package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestPageGivesBackWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 3)
	s.request(1, "AskUserQuestion", twoQuestions)
	s.request(2, "ExitPlanMode", `{"plan": "# Keep carts"}`)
	s.request(3, "Bash", `{"command": "npm publish"}`)
	asks := listedAsks(s.Repo, 3)
	link, _ := servePage(s.Repo, "0")
	line := newBadLine(t, link)
	b := openTab(t, s.Sandbox)
	b.asPhone()
	b.visit(line.link)

	// A form and a side question outlive a reload, and then their ask.
	b.write("Another answer", "Firefox too")
	b.press("Later")
	b.press("Ask about this")
	b.write("read-only copy", "Which are in use?")
	b.visit(line.link)
	b.shows("Needs your input · 3")
	testrig.Equal(t, b.value(`[...asks.querySelectorAll("input:checked, input[placeholder], textarea")].filter((f) => f.value && f.checkVisibility()).map((f) => f.value)`),
		"Firefox too,Later,Which are in use?")
	reply := line.stall("about")
	b.write("read-only copy", "\r")
	b.shows("Thinking…")
	s.Slotkit("answer", asks[0].ID, "deny")
	const form = "Which browsers? Firefox too\nWhen? Later\nSide question: Which are in use?"
	b.shows(form)
	reply(http.StatusOK, `{"tag": "p", "text": "Mostly Safari."}`)
	b.shows("Mostly Safari.")
	b.look("given-back")
	b.visit(line.link)
	b.shows(form)
	b.press("×")

	// An answer fails after its ask has closed.
	reply = line.stall("answer")
	b.write("Ask for changes", "Use a cookie\r")
	b.until(`asks.querySelector("[aria-busy]")`)
	s.Slotkit("answer", asks[1].ID, "allow")
	b.shows("Needs your input · 1")
	reply(http.StatusConflict, "the disk is full")
	b.shows("You had typed:\nUse a cookie")
	b.visit(line.link)
	b.press("×")

	// One that succeeds after its ask has closed leaves nothing to give back.
	s.request(2, "ExitPlanMode", `{"plan": "# Keep carts in a cookie"}`)
	b.write("Ask for changes", "Sign it\r")
	b.until(`asks.querySelector("[aria-busy]")`)
	s.Slotkit("answer", listedAsks(s.Repo, 2)[1].ID, "deny")
	b.shows("Needs your input · 1")
	reply(http.StatusOK, `"changes asked for"`)
	b.until(`notices.textContent.includes("Sent to slot 2")`)
	testrig.Lacks(t, b.text(), "You had typed")

	// A permission that has timed out takes no text.
	b.write("Deny, with a reason", "Not before Monday")
	testrig.Must(t, inbox.TimeOut(s.slots[2].Slot, time.Nanosecond, nil))
	b.shows("closed before you sent:\nNot before Monday")
	testrig.Lacks(t, b.text(), "Firefox", "cookie")
}

func TestPageSendsWhatWasTypedWithDecline(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 3)
	s.request(1, "AskUserQuestion", `{"questions": [{"question": "Which store?", "options": [{"label": "Postgres"}, {"label": "SQLite"}]}]}`)
	s.request(2, "AskUserQuestion", twoQuestions)
	s.request(3, "AskUserQuestion", `{"questions": [{"question": "Where?", "options": [{"label": "Staging"}]}, {"question": "Who?", "options": [{"label": "Ops"}]}]}`)
	link, _ := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.visit(link)
	b.write("Another answer", "Ask the DBA")
	b.press("Decline")
	testrig.Contains(t, <-s.outputs[0], `"deny"`, "Ask the DBA")
	b.shows("Needs your input · 2")
	b.write("Another answer", "None of them")
	b.press("Decline")
	testrig.Contains(t, <-s.outputs[1], `"deny"`, "Which browsers? None of them")
	b.shows("Needs your input · 1")

	// Picking an option keeps the text beside it.
	b.write("Another answer", "in Europe")
	b.press("Staging")
	b.press("Ops")
	b.press("Send answers")
	testrig.Contains(t, <-s.outputs[2], `"Where?":"Staging, in Europe"`)
	b.until(`notices.textContent.includes("Europe") && !asks.firstChild`)
	testrig.Equal(t, b.value(`notices.querySelectorAll(".kept").length`), "0")
}

func TestPageOutlivesANewTokenAndAnOldLink(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 1)
	s.request(1, "Bash", `{"command": "npm publish"}`)
	oldLink, server := servePage(s.Repo, "0")
	b := openTab(t, s.Sandbox)
	b.visit(oldLink)
	b.write("Deny, with a reason", "Not before Monday")

	server.Signal(syscall.SIGINT)
	server.Wait()
	server = s.Start("slotkit", "inbox", "--new-token", "--listen", strings.TrimPrefix(originOf(oldLink), "http://"))
	server.WaitFor("Ctrl-C")
	newLink := regexp.MustCompile(`http://\S+`).FindString(server.Output())
	b.shows("it has been replaced")
	testrig.Lacks(t, b.text(), "closed", "npm publish", "Needs your input")
	b.write("Link or token", newLink+"\r")
	b.shows("npm publish")
	testrig.Equal(t, b.value(`asks.querySelector("textarea").value`), "Not before Monday")

	b.visit(oldLink)
	b.shows("That link is out of date")
	testrig.Contains(t, newLink, "token="+b.value(`localStorage.getItem("slotkit-token")`))
	b.press("Deny")
	testrig.Contains(t, <-s.outputs[0], "Not before Monday")
}
