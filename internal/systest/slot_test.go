package systest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const question = "Resume (Enter), release or quit?"

func project(t *testing.T, settings ...string) slottest.Project {
	t.Helper()
	t.Parallel()
	return slottest.New(t, settings...)
}

// hanging starts slot 1 on a card whose first session leaves an uncommitted file and then works for ever.
func hanging(p slottest.Project) *testrig.Terminal {
	p.Add("Mend the roof", "once run echo one > committed.txt && git add . && git commit -qm One && echo two > loose.txt", "once hang")
	term := p.Terminal("slotkit", "slot", "1")
	term.WaitFor("stand-in hangs")
	return term
}

func workLanded(p slottest.Project) {
	p.T.Helper()
	p.Await(1, "done")
	testrig.Equal(p.T, p.Read("committed.txt")+p.Read("loose.txt"), "one\ntwo\n")
}

func TestDemoLandsEveryCard(t *testing.T) {
	t.Parallel()
	box := testrig.New(t)
	out := box.At(box.Dir).With("SLOTKIT_COMMAND=mage").Slotkit("demo", "--dir", "a shop")
	testrig.Contains(t, out, "stand-in plays the agent", "blocked by #1", "fixes #3", "$ mage status", "$ git log")
	shop := box.At(box.Path("a shop"))
	testrig.Equal(t, shop.Read("today.txt")+shop.Read("cakes.txt"), "green 3\nlemon 4\n")
	testrig.Equal(t, shop.Slotkit("card", "list", "--json"), "[]")
	shop.Refused(2, "not empty", "demo", "--dir", ".")
}

func TestDemoFailsWhenACardDoesNotLand(t *testing.T) {
	t.Parallel()
	box := testrig.New(t)
	// With this grep, the demo's gate is always red.
	testrig.Must(t, os.WriteFile(box.Path("bin", "grep"), []byte("#!/bin/sh\nexit 0\n"), 0o700))
	box.At(box.Dir).Refused(1, "did not land", "demo")
}

func TestIdleSlotStartsNoSessionAndOpensAPlainOneOnEnter(t *testing.T) {
	p := project(t)
	term := p.Terminal("slotkit", "slot")
	term.WaitFor("Waiting for a card.")
	testrig.Equal(t, p.Record(1).Launch, "")
	p.Refused(1, "slot 1 is already running", "slot", "1", "--drain")
	second := p.Terminal("slotkit", "slot")
	second.WaitFor("slotkit slot 2")
	second.WaitFor("Waiting for a card.")
	second.Type("\x03")
	testrig.Equal(t, second.Wait(), 0)

	term.Type("\r")
	term.WaitFor("stand-in has no card")
	p.Worktree(1).Refused(1, "this is a worktree", "slot", "--drain")
	p.Add("Mend the roof")
	p.Worktree(1).Write("sketch.txt", "a person's idea")
	term.Type(claude.LoopPrompt + "\r")
	testrig.Eventually(t, "the prompt hook", func() bool { return p.Record(1).Tried })
	testrig.Equal(t, p.Card(1).Attempts, 0)
	term.Type("/exit\r")
	p.Await(1, "done")
	testrig.Equal(t, p.Read("sketch.txt"), "")
	testrig.Contains(t, p.Git("log", "--all", "-p"), "a person's idea")
	testrig.Contains(t, term.Output(), "as refs/slotkit-local/kept/slot-1/")
}

func TestSessionGetsItsFlagsSettingsAndEnvironment(t *testing.T) {
	p := project(t)
	wrapper := fmt.Sprintf("#!/bin/sh\nprintf '%%s\\n' \"$@\" > %s\nenv > %s\n%s stand-in \"$@\"\n", p.Path("args"), p.Path("env"), testrig.Binary(t))
	testrig.Must(t, os.WriteFile(p.Path("bin", "wrapper"), []byte(wrapper), 0o700))
	for _, teams := range []bool{true, false} {
		p.Configure(`agent.command = ["wrapper"]`, fmt.Sprint("agent.agent_teams = ", teams), fmt.Sprint("agent.remote_control = ", teams),
			`agent.allow = ["Bash(make *)"]`, `gate.step = [{name = "a", run = "ls -l && rm -f *.o"}]`)
		card := p.Add("Mend the roof")
		slottest.Project{Repo: p.With("CLAUDE_PID=1", "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=outer", "CLAUDE_CODE_USE_BEDROCK=1")}.Drain("3")
		testrig.Equal(t, p.Card(card).State, "done")

		args, env := strings.ReplaceAll(p.Read("../args"), "\n", " "), p.Read("../env")
		testrig.Contains(t, args, "--plugin-dir ", "--settings ", "--session-id ", "--name slot 3 ", "--permission-mode acceptEdits ", " -- /slotkit:work-queue")
		testrig.Equal(t, strings.Contains(args, "--remote-control"), teams)
		testrig.Contains(t, env, "CLAUDE_CODE_USE_BEDROCK=1", "SLOTKIT_SLOT=3", "SLOTKIT_PORT=20200\n", "SLOTKIT_PORT_LAST=20299\n")
		testrig.Lacks(t, env, "CLAUDE_PID", "CLAUDECODE", "outer")
		var settings struct {
			Env         map[string]string
			Permissions struct{ Allow []string }
		}
		testrig.Must(t, json.Unmarshal([]byte(p.Read(".git/slotkit/slots/3/settings.json")), &settings))
		testrig.Equal(t, settings.Env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"], map[bool]string{true: "1", false: "0"}[teams])
		rules := strings.Join(settings.Permissions.Allow, " ")
		testrig.Contains(t, rules, "Bash(mage gate *)", "Bash(ls -l *)", "Bash(make *)")
		testrig.Lacks(t, rules, "*.o", "git push", "answer", "approve")
	}
}

func TestRepositoryOverridesTheSkill(t *testing.T) {
	p := project(t, `agent.skill = "skill"`, `agent.instructions = "AGENT.md"`)
	p.Refused(2, "agent.skill", "slot", "--drain")
	p.Commit("Add them", "skill/references/mend.md", "Our own way: `mage gate`.", "AGENT.md", "\ufeffUse tabs.\r\n")
	p.Drain()
	dir := ".git/slotkit/slots/1/plugin/skills/work-queue/"
	testrig.Equal(t, p.Read(dir+"references/mend.md"), "Our own way: `mage gate`.")
	testrig.Contains(t, p.Read(dir+"SKILL.md"), "You have one card", "\n\nUse tabs.\n")
}

func TestPersonWhoExitsIsAskedAndMayResume(t *testing.T) {
	p := project(t)
	term := hanging(p)
	term.Type("/exit\r")
	term.WaitFor(question)
	testrig.Contains(t, p.Slotkit("status", "--json"), `"attention":"needs-you"`)
	testrig.Equal(t, p.Card(1).State, "working")
	term.Type("\r")
	workLanded(p)
	testrig.Contains(t, term.Output(), "(resume)")
	testrig.Equal(t, p.Card(1).Attempts, 1)
}

func TestPersonReleasesTheCardToAnotherSlot(t *testing.T) {
	p := project(t)
	term := hanging(p)
	term.Type("/exit\r")
	term.WaitFor(question)
	term.Type("release\r")
	term.WaitFor("leaves #1, which you released")
	testrig.Equal(t, p.Card(1).State, "ready")
	p.Drain("2")
	workLanded(p)
	testrig.Equal(t, p.Card(1).Attempts, 1)
}

// quitKeepingACard leaves slot 1 stopped, with card 1 unfinished and still its own.
func quitKeepingACard(p slottest.Project) {
	p.T.Helper()
	term := hanging(p)
	term.Type("/exit\r")
	term.WaitFor(question)
	term.Type("q\r")
	testrig.Equal(p.T, term.Wait(), 0)
}

func TestPersonQuitsAndTheSlotKeepsItsCard(t *testing.T) {
	p := project(t)
	quitKeepingACard(p)
	p.Drain("2")
	testrig.Equal(t, p.Card(1).State, "working")
	testrig.Contains(t, p.Drain("1"), "(resume)")
	workLanded(p)
	testrig.Equal(t, p.Card(1).Attempts, 1)
}

func TestSignalSavesTheWorkAndReleasesTheCard(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			p := project(t)
			term := hanging(p)
			term.Signal(signal)
			testrig.Equal(t, term.Wait(), 0)
			card := p.Card(1)
			testrig.Equal(t, fmt.Sprint(card.State, card.Attempts), "ready0")
			p.Drain("2")
			workLanded(p)
		})
	}
	t.Parallel()
}

func TestOnceTakesOneCardAndLandsIt(t *testing.T) {
	p := project(t)
	p.Add("First")
	p.Add("Second")
	p.Slotkit("slot", "--once")
	testrig.Equal(t, p.Card(1).State+" "+p.Card(2).State, "done ready")
}

func TestOnlyOneOfSeveralSlotsStartsASessionForOneCard(t *testing.T) {
	p := project(t)
	var terms []*testrig.Terminal
	for n := range 3 {
		terms = append(terms, p.Terminal("slotkit", "slot", fmt.Sprint(n+1)))
		terms[n].WaitFor("Waiting for a card.")
	}
	p.Await(p.Add("Mend the roof"), "done")
	launched := 0
	for n := range terms {
		if p.Record(n+1).Launch != "" {
			launched++
		}
	}
	testrig.Equal(t, launched, 1)
}

func TestCardCheckedOutByAPersonIsLeftAlone(t *testing.T) {
	p := project(t, `base = "main"`)
	p.Add("Mend the roof")
	p.Add("Paint the door")
	p.Git("switch", "-c", "card/1-mend-the-roof")
	testrig.Contains(t, p.Drain(), "#1 is ready, but still checked out in "+p.Root)
	testrig.Equal(t, p.Card(1).State+" "+p.Card(2).State, "ready done")
}
