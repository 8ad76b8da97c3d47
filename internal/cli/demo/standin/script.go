package standin

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/markdown"
)

// script is the lines of a card's code block marked stand-in. With no run line, the work is to write
// cards/N.txt. A line that starts with "once" is played only the first time that any session reaches it.
//
//	run COMMAND    a Bash call, before the commit
//	fix COMMAND    a Bash call, after a red gate or check and when the card has come back
//	late COMMAND   a Bash call, between the hand-off and the end of the session
//	ask COMMAND    a Bash call that asks for permission
//	question TEXT  ask with `slotkit ask`, unless the brief has the answer, and write the answer to answers/N.txt
//	choose TEXT    the same, in a dialog
//	plan mode      present the plan in a dialog, and not with `slotkit plan submit`
//	skip STEP      leave out plan, gate, review or wait
//	reject         have the review fail
//	skim           have the reviewer pass the change without reading its handout
//	object         have the agent that checks the plan object
//	cost DOLLARS   report a cost
//	fail KIND      end the turn with an API error, such as rate_limit
//	stop           end the turn, and continue when prompted
//	stall          end every turn
//	doze           end every turn, with a shell in the background
//	hang           work until the session is ended
//	leave          exit, as a person does
//	crash          die by SIGKILL
type script struct {
	card  int
	lines []string
}

func scriptIn(brief string, card int) script {
	s := script{card: card}
	for _, fence := range markdown.Parse(brief).Fences {
		if slices.Contains(fence.Info, "stand-in") {
			s.lines = append(s.lines, strings.Split(strings.TrimSpace(fence.Text), "\n")...)
		}
	}
	if !slices.ContainsFunc(s.lines, func(line string) bool { return strings.HasPrefix(strings.TrimPrefix(line, "once "), "run ") }) {
		s.lines = slices.Insert(s.lines, 0, fmt.Sprintf("run mkdir -p cards && echo %d > cards/%[1]d.txt", card))
	}
	return s
}

// each plays the lines that have one of the verbs.
func (s script) each(verbs string, play func(verb, rest string) error) error {
	for i, line := range s.lines {
		plain, once := strings.CutPrefix(line, "once ")
		verb, rest, _ := strings.Cut(plain, " ")
		if !slices.Contains(strings.Fields(verbs), verb) {
			continue
		}
		if once && os.Mkdir(scratch(fmt.Sprintf("%d-%d-%.4x", s.card, i, sha256.Sum256([]byte(line)))), 0o700) != nil {
			continue
		}
		if err := play(verb, rest); err != nil {
			return err
		}
	}
	return nil
}

// plays reports whether a line with the verb is played now.
func (s script) plays(verb string) (played bool) {
	_ = s.each(verb, func(string, string) error {
		played = true
		return nil
	})
	return played
}

func (s script) has(line string) bool { return slices.Contains(s.lines, line) }

func (s script) skips(step string) bool { return s.has("skip " + step) }

// act plays one line.
func (c *client) act(verb, rest string) error {
	switch verb {
	case "ask":
		if !c.request(call("Bash", claude.Input{Command: rest})) {
			return c.endTurn("The request was denied.")
		}
		fallthrough
	case "run", "fix", "late":
		switch output, ok := c.bash(rest); {
		case toldToStop(output):
			return c.stall("Stopping.")
		case !ok:
			c.say("failed at `%s`: %s", rest, output)
		}
	case "cost":
		dollars, _ := strconv.ParseFloat(rest, 64)
		c.spend(dollars)
	case "fail":
		c.fire(claude.Event{Name: claude.StopFailure, Error: rest, LastMessage: "API Error: " + rest})
		return c.idle()
	case "stop":
		return c.endTurn("Shall I go on?")
	case "stall":
		return c.stall("I cannot decide.")
	case "doze":
		c.background = []claude.BackgroundTask{{ID: "server", Type: "shell"}}
		return c.stall("The server is up.")
	case "hang":
		c.say("hangs")
		for {
			if prompt := <-c.prompts; prompt == "/exit" {
				return c.leave()
			}
		}
	case "leave":
		return c.leave()
	case "crash":
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	return nil
}

func (c *client) stall(lastMessage string) error {
	for {
		if err := c.endTurn(lastMessage); err != nil {
			return err
		}
	}
}
