package systest

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func killSlot(term *testrig.Terminal) {
	term.Signal(syscall.SIGKILL)
	term.Wait()
}

func TestHopelessCardIsParkedAndAppearsAmongTheAsks(t *testing.T) {
	p := project(t)
	p.Add("Crashes", "crash")
	p.Add("Is exited", "leave")
	p.Add("Never passes", "run echo BROKEN > a.txt")
	p.Add("Is fine")
	testrig.Equal(t, strings.Count(p.Drain(), "works on #1"), 3)
	for number := 1; number <= 3; number++ {
		card := p.Card(number)
		testrig.Equal(t, card.State, "parked")
		testrig.Equal(t, card.Attempts, 3)
	}
	testrig.Equal(t, strings.Count(p.Slotkit("asks", "--json"), `"summary":"gave up after 3 attempts`), 3)
	testrig.Equal(t, p.Card(4).State, "done")
}

func TestKilledSessionLeavesNoProcessAndACookedTerminal(t *testing.T) {
	p := project(t)
	leftover := testrig.NewWitness(p.Sandbox)
	// It ignores SIGHUP, so the terminal's end cannot do the slot's work.
	p.Write("../leftover.sh", "trap '' HUP; "+leftover.Hold+"; exec sleep 600")
	p.Add("Fix the roof", "once run echo slate > roof.txt; stty raw < /dev/tty; sh "+p.Path("leftover.sh")+" > /dev/null 2>&1 &",
		"once run until test -e "+p.Path("seen")+"; do sleep 0.05; done", "once crash")
	term := p.Terminal("slotkit", "slot", "--drain")
	leftover.AwaitAlive()
	p.Write("../seen", "")
	testrig.Equal(t, term.Wait(), 0)
	if leftover.Alive() {
		t.Error("the session's background process has outlived the slot")
	}
	testrig.Equal(t, term.Cooked(), true)
	testrig.Equal(t, p.Card(1).Attempts, 2)
}

// witnessSessions has the project's sessions, with all that they start, hold the witness that it returns.
func witnessSessions(p slottest.Project) *testrig.Witness {
	witness := testrig.NewWitness(p.Sandbox)
	client := witness.Hold + `; exec "$SLOTKIT_BIN" stand-in "$@"`
	// A slot that dies hangs up its terminal. On Linux, the session must end even where that does not reach it.
	if runtime.GOOS == "linux" {
		client = witness.Hold + `; exec setsid "$SLOTKIT_BIN" stand-in "$@"`
	}
	p.Configure(fmt.Sprintf(`agent.command = ["sh", "-c", %q, "sh"]`, client))
	return witness
}

func TestRestartedSlotTakesItsCardBack(t *testing.T) {
	for name, damage := range map[string]func(slottest.Project){
		"as it was":       func(slottest.Project) {},
		"locked":          func(p slottest.Project) { p.Write(".git/worktrees/1/index.lock", "", ".git/worktrees/1/locked", "") },
		"damaged record":  func(p slottest.Project) { p.Write(".git/slotkit/slots/1/session.json", `{"vers`) },
		"no state at all": func(p slottest.Project) { testrig.Must(p.T, os.RemoveAll(p.Slot(1).Path())) },
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			session := witnessSessions(p)
			term := hanging(p)
			session.AwaitAlive()
			killSlot(term)
			session.AwaitGone()
			damage(p)
			out := p.Drain("1")
			testrig.Equal(t, strings.Contains(out, "(resume)"), name == "as it was" || name == "locked")
			workLanded(p)
		})
	}
	t.Parallel()
}

func TestDeletedWorktreeIsRebuiltFromWhatWasSaved(t *testing.T) {
	p := project(t)
	term := hanging(p)
	term.Type("/exit\r")
	term.WaitFor(question)
	testrig.Must(t, os.RemoveAll(p.Worktree(1).Root))
	term.Type("\r")
	workLanded(p)
}

func TestDeadSlotsCardIsRescuedByAnother(t *testing.T) {
	p := project(t, `cards.lease = "2s"`)
	killSlot(hanging(p))
	p.Drain("2")
	workLanded(p)
	testrig.Contains(t, p.Card(1).Text, "slot 1 was no longer running")
}

func TestLeaseIsRenewedUntilItsHolderSleepsAndThenTakenOver(t *testing.T) {
	p := project(t, `cards.lease = "6s"`, `forge.poll = "300ms"`)
	origin := p.Publish()
	other := p.Clone("other")
	p.Add("Fix the roof", "once run echo one > pushed.txt && git add . && git commit -qm One && slotkit gate && slotkit pr --note NONE", "once hang")
	term := p.Terminal("slotkit", "slot")
	term.WaitFor("stand-in hangs")
	claim := origin.Git("rev-parse", "refs/slotkit/claims/1")
	testrig.Eventually(t, "a renewal", func() bool { return origin.Git("rev-parse", "refs/slotkit/claims/1") != claim })

	term.Signal(syscall.SIGSTOP)
	other.Start("slotkit", "slot")
	other.Await(1, "done")
	testrig.Equal(t, origin.Git("show", "main:pushed.txt"), "one")
	term.Signal(syscall.SIGCONT)
	term.WaitFor("was told")
	testrig.Contains(t, term.Output(), "Stop now")
}

func TestNewerStateIsRefusedUntouched(t *testing.T) {
	p := project(t)
	const newer = `{"version": 2, "data": {}}`
	p.Write(".git/slotkit/slots/1/session.json", newer)
	p.Refused(1, "newer slotkit", "slot", "1")
	testrig.Equal(t, p.Read(".git/slotkit/slots/1/session.json"), newer)
}

func TestFailureThatIsNotTheCardsCostsNoAttempt(t *testing.T) {
	for kind, cause := range map[string]string{
		"rate_limit":            "usage limit",
		"server_error":          "Paused: API Error",
		"authentication_failed": "log in",
		"model_not_found":       "model",
	} {
		t.Run(kind, func(t *testing.T) {
			p := project(t, "cards.max_attempts = 1", `cards.backoff = "1s"`)
			p.Add("Fix the roof", "once run echo slate > roof.txt", "once fail "+kind)
			testrig.Contains(t, p.Drain(), cause)
			testrig.Equal(t, p.Read("roof.txt"), "slate\n")
		})
	}
	t.Parallel()
}

func TestUsageLimitPausesEveryCloneOnTheMachine(t *testing.T) {
	p := project(t, `cards.backoff = "10m"`)
	p.Add("Fix the roof", "fail rate_limit")
	p.Terminal("slotkit", "slot").WaitFor("Card #1 goes on at")
	other := slottest.Project{Repo: p.Init("other", "slotkit.toml", p.Read("slotkit.toml"))}
	other.Add("Paint the door")
	other.Terminal("slotkit", "slot").WaitFor("usage limit")
	testrig.Equal(t, other.Card(1).State, "ready")
}

func TestBrokenClientPausesTheSlotAndCostsNoAttempt(t *testing.T) {
	for command, cause := range map[string]string{"no-such-claude": "set agent.command", "false": "ended before it began"} {
		t.Run(command, func(t *testing.T) {
			p := project(t, fmt.Sprintf("agent.command = [%q]", command))
			p.Add("Fix the roof")
			p.Refused(1, cause, "slot", "--drain")
			term := p.Terminal("slotkit", "slot")
			term.WaitFor(cause)
			testrig.Eventually(t, "needs-you", func() bool { return strings.Contains(p.Slotkit("status", "--json"), `"needs-you"`) })
			testrig.Equal(t, p.Card(1).Attempts, 0)
			p.Configure()
			testrig.Equal(t, p.Await(1, "done").Attempts, 1)
		})
	}
	t.Parallel()
}

func TestSlotWaitsOutAnUnreachableRemote(t *testing.T) {
	p := project(t, `forge.poll = "200ms"`, `base = "main"`)
	origin := p.Publish()
	p.Add("Fix the roof")
	testrig.Must(t, os.Rename(origin.Root, origin.Root+".away"))
	slot := p.Start("slotkit", "slot", "--drain")
	slot.WaitFor("cannot reach the remote")
	testrig.Must(t, os.Rename(origin.Root+".away", origin.Root))
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Equal(t, p.Await(1, "done").Attempts, 1)
}

func TestCopiedAndSavedFilesAreNeverPushed(t *testing.T) {
	p := project(t, `worktree.copy = [".env"]`, "cards.max_attempts = 1")
	p.Commit("Ignore it", ".gitignore", ".env\n")
	origin := p.Publish()
	p.Write(".env", "the secret")
	p.Write("../leak.sh", "git add -f .env") // out of the guards' sight
	p.Add("Leaks", "run sh "+p.Path("leak.sh"))
	p.Add("Crashes", "run git commit -q --allow-empty -m Started && echo unfinished > loose.txt", "crash")
	p.Drain()
	testrig.Contains(t, p.Card(1).Text, "must never be published")
	published := origin.Git("log", "--all", "-p")
	testrig.Contains(t, published, "Started")
	testrig.Lacks(t, published, "+the secret", "+unfinished")
}

func TestOutageInASessionOrAtItsStopCostsNoAttempt(t *testing.T) {
	p := project(t, "cards.max_attempts = 1", "agent.nudges = 0", `base = "main"`)
	origin := p.Publish()
	away := fmt.Sprintf("mv %s %[1]s.away", origin.Root)
	back := func() { testrig.Must(t, os.Rename(origin.Root+".away", origin.Root)) }
	p.Add("Fix the roof", "run echo slate > roof.txt", "once run "+away, "once run slotkit card note Hello", "once stop", "once hang")
	slot := p.Start("slotkit", "slot")
	slot.WaitFor("Paused: cannot reach the remote")
	back()
	slot.WaitFor("stand-in hangs")
	p.OK("sh", "-c", away)
	slot.Signal(syscall.SIGTERM)
	testrig.Equal(t, slot.Wait(), 1)
	back()
	p.Drain()
	testrig.Equal(t, p.Card(1).State, "done")
}
