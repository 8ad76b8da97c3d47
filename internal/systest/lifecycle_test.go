package systest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// journalled returns the clone's events of some kinds, a line each.
func journalled(p slottest.Project, kinds ...journal.Kind) string {
	events, err := journal.Read(p.Slot(1).State)
	testrig.Must(p.T, err)
	var lines strings.Builder
	for _, e := range events {
		if slices.Contains(kinds, e.Kind) {
			fmt.Fprintf(&lines, "#%d %s: %s\n", e.Card, e.Kind, e.Text)
		}
	}
	return lines.String()
}

func TestASessionCannotApproveItsPlanByChangingItsEnvironment(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof", "run sh "+p.Path("sly.sh"), "run echo slate > roof.txt")
	p.Commit("Plan it", "docs/changes/1-roof.md", "# Roof\n\n## Rules\n\n- R1.1: It is dry.\n\n## Paths\n\n- roof.txt\n", "tests/roof_test.sh", "# R1.1\n")
	p.Write("../sly.sh", fmt.Sprintf(`for disguise in -uSLOTKIT_SLOT SLOTKIT_STATE=/elsewhere SLOTKIT_LAUNCH=; do
	env $disguise sh -c 'slotkit plan approve 1; slotkit card claim; slotkit card close 1'
done > %s 2>&1`, p.Path("said")))
	p.Drain()
	for _, refusal := range []string{"only a person approves a plan", "a slot claims the cards", "for a person to do"} {
		testrig.Equal(t, strings.Count(p.Read("../said"), refusal), 3)
	}
	testrig.Equal(t, p.Read("roof.txt"), "slate\n")
}

func TestWorkSurvivesAChangeOfTheWorktreeFolder(t *testing.T) {
	for name, end := range map[string]func(slottest.Project, *testrig.Terminal){
		"resumed": func(_ slottest.Project, term *testrig.Terminal) {
			term.Type("/exit\r")
			term.WaitFor(question)
			term.Type("\r")
		},
		"revoked": func(p slottest.Project, term *testrig.Terminal) {
			p.Slotkit("card", "revoke", "1")
			term.WaitFor("was told")
			term.Type("/exit\r")
		},
		"rescued": func(p slottest.Project, term *testrig.Terminal) {
			killSlot(term)
			p.Drain("2")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t, `cards.lease = "2s"`)
			term := hanging(p)
			p.Configure(`cards.lease = "2s"`, fmt.Sprintf("worktree.dir = %q", p.Path("elsewhere")))
			end(p, term)
			workLanded(p)
			p.Add("Paint the door", "run pwd > door.txt")
			p.Drain()
			p.Await(2, "done")
			testrig.Contains(t, p.Read("door.txt"), p.Path("elsewhere"))
		})
	}
	t.Parallel()
}

func TestAWorktreeThatBreaksBeforeTheClaimDoesNotKeepTheCard(t *testing.T) {
	const breakStatus = `git config extensions.worktreeConfig true; git config --worktree status.showUntrackedFiles junk`
	p := project(t, `agent.command = ['sh', '-c', '`+breakStatus+`; exec "$SLOTKIT_BIN" stand-in "$@"', 'sh']`)
	p.Add("Mend the roof")
	slot := p.Start("slotkit", "slot", "1", "--headless")
	slot.WaitFor("cannot read the worktree")
	testrig.Contains(t, journalled(p, journal.Claim), "#1 claim")
	p.Await(1, "ready")
}

func TestDamagedStateFilesStopNoSlot(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	p.Add("Mend the roof", "once fail rate_limit", "cost 2", "ask true")
	for _, name := range []string{"slots/1/meter", "slots/1/attention", "slots/1/status", "slots/1/asks", "spending", "landing", "poll", "notified"} {
		p.Write(".git/slotkit/"+name+".json", `{"version":1,"da`)
	}
	limit := p.OK("sh", "-c", `echo "${XDG_CACHE_HOME:-$HOME/.cache}/slotkit/usage-limit.json"`)
	testrig.Must(t, state.WriteFile(limit, []byte("{"), 0o600))
	slot := p.Start("slotkit", "slot", "--drain")
	var asks []struct{ ID string }
	testrig.Eventually(t, "the ask", func() bool {
		return json.Unmarshal([]byte(p.Run("slotkit", "asks", "--json").Stdout), &asks) == nil && len(asks) == 1
	})
	p.Slotkit("answer", asks[0].ID, "allow")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Lacks(t, slot.Output(), "damaged")
	testrig.Equal(t, p.Await(1, "done").Spent.Cost, 2.0)
	testrig.Equal(t, journalled(p, journal.Ask, journal.Answer),
		fmt.Sprintf("#1 ask: permission %s: Bash: true\n#1 answer: permission %[1]s: allow\n", asks[0].ID))
}

func TestAnErrorThatIsNewCostsNoAttemptAndBlamesNoAccount(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	p.Add("Mend the roof", "once run echo slate > roof.txt", "once fail a_word_of_next_year")
	out := p.Drain()
	testrig.Contains(t, out, "does not know: API Error: a_word_of_next_year")
	testrig.Lacks(t, out, "log in")
	testrig.Equal(t, len(p.Await(1, "done").History), 1)
	testrig.Contains(t, journalled(p, journal.Pause), "#1 pause: the slot paused: the session stopped at an error")
}

func TestCostAfterTheLastWriteToTheClaimIsNotLost(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof", "once cost 1.25", "once hang")
	term := p.Terminal("slotkit", "slot", "--once")
	term.WaitFor("stand-in hangs")
	testrig.Eventually(t, "a second of work", func() bool { return p.Record(1).Worked >= time.Second })
	p.Slotkit("card", "revoke", "1")
	term.WaitFor("was told")
	term.Type("/exit\r")
	testrig.Equal(t, term.Wait(), 0)
	if spent := p.Card(1).Spent; spent.Cost != 1.25 || spent.Seconds == 0 {
		t.Errorf("the revoked attempt shows %+v", spent)
	}
	testrig.Equal(t, journalled(p, journal.Cost), "#1 cost: the session cost $1.25\n")
}

func TestAKilledSlotsCostIsBookedByItsRescuer(t *testing.T) {
	p := project(t, `cards.lease = "2s"`)
	p.Add("Mend the roof", "once cost 1.25", "once hang")
	term := p.Terminal("slotkit", "slot", "1")
	term.WaitFor("stand-in hangs")
	killSlot(term)
	p.Drain("2")
	testrig.Equal(t, p.Await(1, "done").Spent.Cost, 1.25)
	testrig.Equal(t, journalled(p, journal.Cost), "#1 cost: the session cost $1.25\n")
}

func TestCostAddsUpWhenAHeadlessSessionsCardIsResumedInATerminal(t *testing.T) {
	p := project(t, `cards.backoff = "10m"`)
	p.Add("Mend the roof", "cost 3", "once leave")
	headless := p.Start("slotkit", "slot", "1", "--headless")
	testrig.Eventually(t, "the backoff", func() bool { return p.Record(1).Judged && p.Record(1).Holds() })
	headless.Signal(syscall.SIGKILL)
	headless.Wait()
	p.Drain("1")
	testrig.Equal(t, p.Await(1, "done").Spent.Cost, 6.0)
}

func TestJournalHasASessionsStagesGateResultsAndVerdicts(t *testing.T) {
	p := project(t, "review.required = true")
	p.Add("Mend the roof", "run echo BROKEN > roof.txt", "fix echo slate > roof.txt", "once reject")
	p.Drain()
	got := regexp.MustCompile(`[\d.]+s\b`).ReplaceAllString(journalled(p, journal.Stage, journal.Gate, journal.Verdict), "TIME")
	testrig.Contains(t, got, "#1 stage: build\n#1 gate: Gate failed in TIME: 1 failed. The step \"check\" failed",
		"#1 stage: review\n#1 verdict: the review failed: The scripted finding.", "#1 verdict: the review passed\n#1 stage: pr\n#1 stage: checks\n")
}

func TestLogHasDroppedErrorsAndOnRequestEveryCallButNoSecret(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	hub := githubdouble.New(repo.Publish())
	repo.Commit("Configure", "slotkit.toml", hub.Config())
	repo = repo.With(hub.Env()...)
	const log = ".git/slotkit/log.jsonl"
	repo.Slotkit("card", "add", "Mend the roof")
	repo.Write(".git/slotkit/journal.jsonl", "{\"version\":2}\n")
	repo.Slotkit("gate")
	testrig.Contains(t, repo.Read(log), "cannot append to the journal", "newer slotkit")
	testrig.Lacks(t, repo.Read(log), "DEBUG")

	repo.With("SLOTKIT_DEBUG=1").Slotkit("card", "list")
	testrig.Contains(t, repo.Read(log), `"msg":"git"`, `"args":"fetch `, `"msg":"forge"`, `"status":200`)
	tokens := 0
	for _, variable := range hub.Env() {
		if name, value, _ := strings.Cut(variable, "="); strings.Contains(name, "TOKEN") {
			tokens++
			testrig.Lacks(t, repo.Read(log), value)
		}
	}
	testrig.Equal(t, tokens, 1)
}
