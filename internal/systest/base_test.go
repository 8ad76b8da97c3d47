package systest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func push(p slottest.Project, message string, files ...string) {
	p.T.Helper()
	p.Git("pull", "-q", "--ff-only")
	p.Commit(message, files...)
	p.Git("push", "-q")
}

// onlyAsk returns the one open ask, which is a trouble that says part.
func onlyAsk(p slottest.Project, part string) inbox.Ask {
	p.T.Helper()
	asks := p.Asks()
	if len(asks) != 1 || asks[0].Kind != inbox.Trouble {
		p.T.Fatalf("want one trouble, got %+v", asks)
	}
	testrig.Contains(p.T, asks[0].Detail, part)
	return asks[0]
}

func TestARedBaseIsOneAskAndCostsNoAttempt(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	origin := p.Publish()
	handOffAll(p, "waiting")
	push(p, "Break main", "door.txt", "BROKEN")
	testrig.Equal(t, p.Slotkit("land"), "#1 waits to land: main is red")
	ask := onlyAsk(p.Clone("other"), "door.txt:1:BROKEN")
	testrig.Contains(t, p.Run("slotkit", "doctor").Stdout, "The base main is red")

	p.Add("Plain")
	p.Slotkit("card", "edit", fmt.Sprint(p.Add("Urgent, and no fix")), "--priority", "0")
	said := p.Drain()
	testrig.Contains(t, said, "works on #3", "The base is red, which holds back 2 ready cards")
	testrig.Equal(t, strings.Count(said, "works on"), 1)
	testrig.Equal(t, onlyAsk(p, "main is red").ID, ask.ID)

	p.Slotkit("card", "edit", fmt.Sprint(p.Add("Fix main", "run echo sound > door.txt")), "--priority", "0")
	p.Drain()
	testrig.Equal(t, p.Slotkit("card", "list", "--json"), "[]")
	testrig.Equal(t, origin.Git("log", "--reverse", "--format=%s", "main~4..main~3"), "Fix main (#2)")
	testrig.Equal(t, len(p.Asks()), 0)
}

func TestASessionIsToldOfARedBaseWhichIsCheckedOnce(t *testing.T) {
	p := project(t, "cards.max_attempts = 1", "land.retries = 0", `gate.step = [{name = "check", run = "basename $PWD >> ../../runs; test ! -e ../../outage"}]`)
	p.Write("../outage", "")
	p.Add("Mend the roof", `run slotkit gate 2> "$TMPDIR/advice"; touch roof`)
	p.Add("Paint the door")
	testrig.Equal(t, strings.Count(p.Drain(), "works on"), 1)
	testrig.Contains(t, p.Read("../tmp/advice"), "The base main is red without your change", "slotkit card release")
	testrig.Equal(t, strings.Count(p.Read("../runs"), "base\n")+strings.Count(p.Read("../runs"), "land\n"), 1)

	p.OK("rm", "../outage")
	ask := onlyAsk(p, "answer recheck")
	p.Refused(2, "takes no text", "answer", ask.ID, "it is back")
	p.Slotkit("answer", ask.ID, "recheck")
	p.Drain()
	testrig.Equal(t, []string{p.Card(1).State, p.Card(2).State}, []string{"done", "done"})
}

func TestABaseThatMovesFasterThanTheGateIsAnAsk(t *testing.T) {
	p := project(t, atLanding("if [ ! -e $T/quiet ]; then cd $T/person; date +%N >> notes; git add notes; git commit -qm Note; git push -q; fi"))
	p.Publish()
	person := p.Clone("person")
	handOffAll(p, "a", "b")
	testrig.Contains(t, p.Slotkit("land", "--no-wait"), "#1 waits to land: main moves faster than it can be checked")
	testrig.Equal(t, landingRuns(p), 3)
	onlyAsk(person, "3 checks in a row")
	p.Write("../quiet", "")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed\n#2 landed")
	testrig.Equal(t, len(person.Asks()), 0)
}

func TestWhatAForcePushRemovedDoesNotComeBack(t *testing.T) {
	p := project(t)
	origin := p.Publish()
	push(p, "Leak a key", "secret", "not-a-real-key")
	handOffAll(p, "waiting")
	p.HandOff("Edits the secret", "secret", "another")
	working := byHand(p, "Is in flight", "flying", "")
	p.Git("reset", "-q", "--hard", "HEAD^")
	p.Git("push", "-qf")

	working.Slotkit("gate")
	working.Refused(1, "holds 1 commit that a force-push removed from the base", "pr", "--note", "NONE")
	// A fresh clone has never seen the old base.
	testrig.Contains(t, p.Clone("runner").Slotkit("land"), "#1 landed", "#2 returned: It holds 1 commit that a force-push removed")
	testrig.Contains(t, p.Card(2).Text, "git rebase --onto")
	testrig.Equal(t, origin.Git("log", "--format=%s", "main", "--", "secret", "waiting"), "waiting (#1)")
}

func TestLandedCardsThatAForcePushDropsAreAnAskAndCanBeRestored(t *testing.T) {
	p := project(t)
	origin := p.Publish()
	handOffAll(p, "reworded")
	p.Slotkit("land")
	push(p, "Leak a key", "secret", "not-a-real-key")
	handOffAll(p, "dropped")
	p.Slotkit("land")
	p.Git("reset", "-q", "--hard", "HEAD^")
	p.Git("commit", "-q", "--amend", "-m", "Other words")
	p.Git("push", "-qf")
	p.Slotkit("land")

	other := p.Clone("other")
	ask := onlyAsk(other, "took 1 landed card off main: #2\n")
	p.Git("clone", "-q", "--no-local", origin.Root, p.Path("lacking"))
	p.At(p.Path("lacking")).Refused(1, "this clone lacks the commit of card #2", "answer", ask.ID, "restore")
	p.Slotkit("answer", ask.ID, "restore")
	testrig.Equal(t, origin.Git("diff", "--name-only", "main", "card/2-dropped"), "dropped")
	other.Drain()
	testrig.Equal(t, origin.Git("show", "main:dropped"), "dropped")
	testrig.Equal(t, origin.Git("log", "--all", "--format=%s", "--", "secret"), "")
	testrig.Equal(t, len(p.Asks()), 0)

	p.Git("pull", "-q", "--ff-only")
	p.Slotkit("land")
	p.Git("push", "-qf", "origin", "HEAD^:main")
	p.Slotkit("land")
	p.Slotkit("answer", onlyAsk(p, "#2").ID, "dismiss")
	p.Clone("fresh").Slotkit("land")
	push(p.Clone("later"), "Move on", "later", "")
	p.Git("clone", "-q", "--depth=1", "file://"+origin.Root, p.Path("shallow"))
	p.At(p.Path("shallow")).Slotkit("land")
	testrig.Equal(t, len(p.Asks()), 0)
}

func TestARedBaseThatAForcePushMendsIsLeftBehindByItsCards(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	origin := p.Publish()
	push(p, "Break main", "door.txt", "BROKEN")
	p.Add("Mend the roof")
	p.Drain()
	p.Git("push", "-qf", "origin", "HEAD^:main")
	p.Drain()
	testrig.Contains(t, p.Read(".git/slotkit/slots/1/handouts/brief.md"), "git rebase --onto")
	testrig.Equal(t, origin.Git("log", "--format=%s", "main", "--", "door.txt", "cards"), "Mend the roof (#1)")
}

func TestAnOutageAfterALandingIsFoundOnTheBase(t *testing.T) {
	for name, c := range map[string]struct {
		setting string
		blamed  int
	}{
		"of setup":  {`worktree.setup = "test ! -e ../../outage # a b c d"`, 0},
		"of a step": {atLanding("test ! -e $T/outage"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t, c.setting)
			handOffAll(p, "a")
			p.Slotkit("land")
			handOffAll(p, "b", "c", "d")
			p.Write("../outage", "")
			said := p.Slotkit("land")
			testrig.Equal(t, []int{strings.Count(said, "returned"), strings.Count(said, "main is red")}, []int{c.blamed, 3 - c.blamed})
		})
	}
	t.Parallel()
}

func TestABaseWhoseConfigCannotBeReadIsOneAsk(t *testing.T) {
	p := project(t)
	p.Publish()
	handOffAll(p, "a", "b")
	other := p.Clone("other")
	push(other, "Break the config", "slotkit.toml", "[")
	testrig.Equal(t, p.Slotkit("land"), "#1 waits to land: main is red\n#2 waits to land: main is red")
	testrig.Lacks(t, onlyAsk(p, "slotkit.toml").Summary, "priority 0")
	other.Git("revert", "--no-edit", "HEAD")
	other.Git("push", "-q")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed\n#2 landed")
}
