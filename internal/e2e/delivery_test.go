//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
)

// The slot, Claude Code and Chromium are real in these tests. The model is a script.

// openPage shows the clone's page, and has noticesShown keep every notice that appears.
func openPage(repo *testrig.Repo) *tab {
	link, _ := servePage(repo, "0")
	b := openTab(repo.T.(*testing.T), repo.Sandbox)
	b.asDesktop()
	b.visit(link)
	b.settle()
	b.value(`(window.noticesShown = [], new MutationObserver((changes) => {
		noticesShown.push(...changes.flatMap(({ addedNodes }) => [...addedNodes].map(({ textContent }) => textContent)));
	}).observe(notices, { childList: true }))`)
	return b
}

func (b *tab) noticesShown() string { return b.value(`noticesShown.join("\n")`) }

func (b *tab) notices(words string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`noticesShown.some((notice) => notice.includes(%q))`, words))
}

// chooseFirst presses an ask's first choice. It adds the id to the label, to tell it from the other asks'.
func (b *tab) chooseFirst(ask inbox.Ask) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.getElementById(%q)`, ask.ID))
	b.value(fmt.Sprintf(`document.getElementById(%q).scrollIntoView()`, ask.ID))
	b.value(fmt.Sprintf(`document.getElementById(%q).querySelector(".primary").lastChild.append(" %[1]s")`, ask.ID))
	b.press(ask.ID)
}

// refuseWithWords answers the terminal's dialog with No and a reason, after which its hook keeps waiting.
func (s attended) refuseWithWords(words string) {
	s.T.Helper()
	no := regexp.MustCompile(`(\d)\. No`).FindStringSubmatch(s.term.Screen())[1]
	for option := '2'; string(option) <= no; option++ {
		s.term.Type("\x1b[B")
		s.term.WaitFor("❯ " + string(option))
	}
	s.term.Type("\t")
	s.term.WaitFor("No, ")
	s.term.Submit(words)
	testrig.Eventually(s.T, "the refusal in the transcript", func() bool { return strings.Contains(s.transcript(), words) })
}

func (s attended) transcript() string {
	raw, _ := os.ReadFile(s.Record(1).Transcript)
	return string(raw)
}

// freeze stops the client, which this test's slot has started, until thaw is called. Its hooks run on.
func (s attended) freeze() (thaw func()) {
	client := s.Record(1).PID
	testrig.Must(s.T, syscall.Kill(client, syscall.SIGSTOP))
	frozen := true
	thaw = func() {
		if frozen {
			testrig.Must(s.T, syscall.Kill(client, syscall.SIGCONT))
		}
		frozen = false
	}
	s.T.Cleanup(thaw)
	return thaw
}

// readsOutside reads from each of these lines of one file that no rule allows, in one message.
func readsOutside(t *testing.T, offsets ...int) claudetest.Step {
	path := t.TempDir() + "/notes.txt"
	testrig.Must(t, os.WriteFile(path, []byte("one\ntwo\nthree\n"), 0o644))
	var reads []claudetest.Step
	for _, offset := range offsets {
		reads = append(reads, claudetest.Tool("Read", claudetest.Input{"file_path": path, "offset": offset, "limit": 1}))
	}
	return claudetest.Together(reads[0], reads[1:]...)
}

func TestPageTellsTwoReadsOfOneFileApart(t *testing.T) {
	s := attend(t, readsOutside(t, 1, 3), claudetest.Say("Read."))
	b := openPage(s.Repo)
	asks := listedAsks(s.Repo, 2)
	s.dialog("notes.txt")
	shown := regexp.MustCompile(`lines (\d)-\d`).FindStringSubmatch(s.term.Screen())[1]
	refused := slices.IndexFunc(asks, func(ask inbox.Ask) bool { return strings.Contains(ask.Detail, `"offset": `+shown) })
	s.refuseWithWords("Not that line")

	b.chooseFirst(asks[refused])
	b.notices("too late for ask " + asks[refused].ID)
	testrig.Lacks(t, b.noticesShown(), "Sent")
	b.chooseFirst(asks[1-refused])
	b.notices("Sent to slot 1: allow")
	s.term.WaitFor("Read.")
	testrig.Eventually(t, "the refusal in the report", func() bool { return strings.Contains(s.Slotkit("report", "--json"), `"what":"Read: `) })
}

// Nothing tells which of the two asks is the refused call's, so the test answers both.
func TestPageConfirmsOneAnswerForTwoIdenticalReadsOfWhichOneWasRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("TestPageTellsTwoReadsOfOneFileApart covers the rest")
	}
	s := attend(t, readsOutside(t, 2, 2), claudetest.Say("Read."))
	b := openPage(s.Repo)
	asks := listedAsks(s.Repo, 2)
	s.dialog("notes.txt")
	s.refuseWithWords("Once is enough")

	b.chooseFirst(asks[0])
	b.until(`noticesShown.length > 0`)
	if strings.Contains(b.noticesShown(), "Sent to") {
		testrig.Contains(t, s.transcript(), `\ttwo`)
	}
	s.Run("slotkit", "answer", asks[1].ID, "allow")
	s.term.WaitFor("Read.")
	b.until(`/Sent to|Not sent: too late/.test(noticesShown.at(-1))`)
	confirmedFirst := strings.Contains(b.noticesShown(), "Sent to")
	confirmedSecond := strings.Contains(s.Run("slotkit", "asks", asks[1].ID).Stderr, "Answered slot 1: allow")
	testrig.Equal(t, confirmedFirst, !confirmedSecond)
}

func TestPageWaitsForASlowSessionToConfirm(t *testing.T) {
	const untilFinished = "; until test -e finish; do sleep 0.1; done"
	s := attend(t, needsPermission("echo slow"), needsPermission("echo escaped"), needsPermission("echo ran > stopped"+untilFinished))
	b := openPage(s.Repo)

	ask := s.dialog("echo slow")
	thaw := s.freeze()
	b.write("Deny, with a reason", "Looks good")
	b.chooseFirst(ask)
	b.notices("not confirmed")
	testrig.Lacks(t, b.noticesShown(), "Sent")
	s.Refused(exit.Failed, "not confirmed", "asks", ask.ID)
	thaw()
	b.notices("Sent to slot 1: allow: Looks good")
	testrig.Lacks(t, b.text(), "not confirmed")
	s.Refused(exit.Failed, "Answered slot 1: allow", "asks", ask.ID)

	s.Slotkit("answer", s.asked("echo escaped").ID, "deny")
	s.api.WaitFor("With it I wrote: Looks good")

	// Esc during a tool leaves the same words in the transcript as Esc in its dialog. The page is kept from looking until then.
	ask = s.dialog("echo ran")
	b.value(`noticesShown.length = 0`)
	thaw = s.freeze()
	b.chooseFirst(ask)
	b.notices("not confirmed")
	b.value(`(() => {
		const send = fetch, released = new Promise((release) => (window.release = release));
		window.fetch = async (address, options) => (address.endsWith("/delivery") && (await released), send(address, options));
	})()`)
	thaw()
	testrig.Eventually(t, "the command", func() bool { return s.Worktree(1).Read("stopped") != "" })
	s.term.Type("\x1b")
	testrig.Eventually(t, "the interruption", func() bool { return strings.Contains(s.transcript(), "Request interrupted") })
	b.value(`release()`)
	b.notices("Sent to slot 1: allow")
	testrig.Lacks(t, b.noticesShown(), "too late")
}

func TestAnswerSaysThatAFrozenSessionHasNotConfirmed(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits out the command's patience")
	}
	s := attend(t, needsPermission("echo slow"), claudetest.Say("Thawed."))
	ask := s.dialog("echo slow")
	thaw := s.freeze()
	testrig.Contains(t, s.Slotkit("answer", ask.ID, "allow"), "not confirmed")
	thaw()
	s.term.WaitFor("Thawed.")
	s.Refused(exit.Failed, "Answered slot 1: allow", "asks", ask.ID)
}
