package steeringtest

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/testrig"
)

const (
	readyLabel = "agent:ready"
	intrusion  = "Words of an outsider"
)

// reviewFixReplyMerge has more rounds of review than the card has attempts.
func (s Site) reviewFixReplyMerge(reviewer string) {
	t, file := s.t(), reviewer+".txt"
	card := s.Desk.Add("Reviewed by "+reviewer, "skip wait", "run test -f "+file+" || echo first > "+file, "fix echo fixed >> "+file)
	slot := s.Desk.Start("slotkit", "slot", "--headless")
	pull := s.Desk.Await(card, "handed-off").PR
	testrig.Equal(t, s.Requested(pull), []string{forgetest.Writer})
	s.Review(pull, forge.Review{Author: forgetest.Outsider, Verdict: forge.Commented, Body: intrusion}, forge.Comment{Path: file, Line: 1, Body: intrusion})
	s.Comment(forgetest.Outsider, pull, intrusion)
	s.Comment(reviewer, pull, "Thanks! 🙏")
	rounds := []func(){
		func() {
			s.Review(pull, forge.Review{Author: reviewer, Verdict: forge.Commented, Body: "Do not merge: it lacks a line."})
		},
		func() {
			s.Review(pull, forge.Review{Author: reviewer, Verdict: forge.Commented}, forge.Comment{Path: file, Line: 2, Body: "One more after this."})
		},
		func() { s.Comment(reviewer, pull, "And a last one.") },
	}
	for i, words := range []string{"Do not merge: it lacks a line.", file + ":2: One more after this.", "And a last one."} {
		rounds[i]()
		testrig.Eventually(t, "another hand-off", func() bool {
			c := s.Desk.Card(card)
			return len(c.History) == i+2 && c.State == "handed-off"
		})
		brief := s.Desk.Read(".git/slotkit/slots/1/handouts/brief.md")
		testrig.Contains(t, brief, words, "Attempt 1 of 2")
		testrig.Lacks(t, brief, intrusion, "Thanks", "Changed since the review")
	}
	replies := s.comments(pull)
	testrig.Equal(t, strings.Count(strings.Join(replies, ""), "Changed since the review"), len(rounds))
	testrig.Contains(t, replies[len(replies)-1], fmt.Sprint("Work on card ", card))
	requests := map[string]int{forgetest.Writer: 1 + len(rounds), forgetest.Bot: 1}[reviewer]
	testrig.Equal(t, len(s.Requested(pull)), requests)

	defer s.runCI()()
	done := s.Desk.Await(card, "done")
	testrig.Equal(t, done.PR, pull)
	testrig.Equal(t, s.inBase(file), "first\nfixed\nfixed\nfixed")
	slot.Signal(syscall.SIGTERM)
	testrig.Equal(t, slot.Wait(), 0)
}

func (s Site) pauseWhileLanding() {
	t := s.t()
	landing := s.Desk.Add("In line", "skip wait")
	slot := s.Desk.Start("slotkit", "slot", "--drain", "--headless")
	s.Desk.Await(landing, "handed-off")
	testrig.Eventually(t, "landing to wait for CI", func() bool { return strings.Contains(s.Desk.Slotkit("status"), "waiting for ci") })

	s.Away.Slotkit("pause", "--reason", "the release is being cut")
	defer s.runCI()()
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Contains(t, slot.Output(), "landing is paused by", "the release is being cut")
	waiting := s.Away.Add("Not begun")
	testrig.Contains(t, s.Desk.Drain("--headless"), "Claiming is paused by")
	testrig.Contains(t, s.Desk.Slotkit("status"), "Paused", s.Away.Git("config", "user.name"), "the release is being cut")
	s.Desk.Refused(3, "`slotkit resume`", "card", "claim")
	testrig.Equal(t, []string{s.Desk.Card(landing).State, s.Desk.Card(waiting).State}, []string{"handed-off", "ready"})
	testrig.Equal(t, len(s.Desk.Asks()), 0)

	s.Away.Slotkit("resume")
	s.Desk.Drain("--headless")
	testrig.Equal(t, []string{s.Desk.Card(landing).State, s.Desk.Card(waiting).State}, []string{"done", "done"})
	testrig.Equal(t, len(s.Desk.Card(landing).History), 1)
}

func (s Site) editInASession() {
	t := s.t()
	defer s.runCI()()
	card := s.Desk.Add("Paint it red", s.awaitsFile("edited"), "run echo paint > paint.txt")
	slot := s.Desk.Start("slotkit", "slot", "--drain")
	testrig.Eventually(t, "the session to work", func() bool { return s.Desk.Exists("edited.reached") })
	s.Comment(forgetest.Outsider, card, intrusion)
	s.Comment(forgetest.Writer, card, "Use a brush.<!-- hidden words -->")
	s.edit(card, forge.Edit{Title: new("Paint it blue")})
	testrig.Eventually(t, "the slot to notice", func() bool { return strings.Contains(fmt.Sprint(s.Desk.Record(1).News), "blue") })
	testrig.Must(t, os.WriteFile(s.Desk.Path("edited"), nil, 0o600))
	testrig.Equal(t, slot.Wait(), 0)
	told, _, handedOff := strings.Cut(slot.Output(), "handed off #")
	testrig.Equal(t, handedOff, true)
	testrig.Contains(t, told, "Paint it blue", "Use a brush.")
	testrig.Lacks(t, slot.Output(), intrusion, "hidden words", "nothing was handed off")
	testrig.Equal(t, s.Desk.Card(card).State, "done")
}

func (s Site) holdByTheLabel() {
	t := s.t()
	card := s.Desk.Add("Held twice", "skip wait", "run echo begun > begun.txt", s.awaitsFile("released"))
	number := strconv.Itoa(card)
	slot := s.Desk.Start("slotkit", "slot", "--headless")
	testrig.Eventually(t, "the session to work", func() bool { return s.Desk.Exists("released.reached") })
	testrig.Contains(t, s.Away.Slotkit("card", "park", number, "--reason", "not this week"), "is parked (not this week)")
	testrig.Eventually(t, "the session to end", func() bool { return s.Desk.Record(1).Card == 0 })
	slot.WaitFor(fmt.Sprintf("Card #%d is parked: not this week", card))

	testrig.Must(t, os.WriteFile(s.Desk.Path("released"), nil, 0o600))
	s.edit(card, forge.Edit{AddLabels: []string{readyLabel}})
	s.Away.Await(card, "handed-off")
	s.edit(card, forge.Edit{RemoveLabels: []string{readyLabel}})
	testrig.Contains(t, s.Away.Await(card, "parked").Text, "its ready label was removed")

	defer s.runCI()()
	s.edit(card, forge.Edit{AddLabels: []string{readyLabel}})
	s.Away.Await(card, "done")
	testrig.Equal(t, s.inBase("begun.txt"), "begun")
	slot.Signal(syscall.SIGTERM)
	testrig.Equal(t, slot.Wait(), 0)
}

func (s Site) revert() {
	t := s.t()
	defer s.runCI()()
	card := s.Desk.Add("A mistake", "run echo mistake > mistake.txt")
	s.Desk.Drain("--headless")
	note := fmt.Sprintf("Card %d is done.", card)
	testrig.Contains(t, s.Away.Slotkit("changelog"), note)

	said := s.Away.Slotkit("card", "revert", strconv.Itoa(card), "--reason", "it breaks the export")
	testrig.Contains(t, said, "handed off as pull request", fmt.Sprintf("Card #%d is draft", card), "it breaks the export")
	testrig.Equal(t, s.inBase("mistake.txt"), "mistake")
	s.Desk.Drain("--headless")
	testrig.Equal(t, s.inBase("mistake.txt"), "")
	testrig.Equal(t, s.Desk.Card(card).State, "draft")
	testrig.Contains(t, strings.Join(s.comments(card), "\n"), "Reopened as a draft", "it breaks the export")
	testrig.Lacks(t, s.Away.Slotkit("changelog"), note, "Revert")

	s.Away.Slotkit("card", "ready", strconv.Itoa(card))
	s.Desk.Drain("--headless")
	testrig.Contains(t, s.Desk.Read(".git/slotkit/slots/1/handouts/brief.md"), "it breaks the export")
	testrig.Equal(t, strings.Count(s.Away.Slotkit("changelog"), note), 1)
}
