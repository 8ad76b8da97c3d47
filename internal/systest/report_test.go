package systest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/report"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/timesheet"
)

func reportOf(repo *testrig.Repo, flags ...string) (r report.Report) {
	repo.T.Helper()
	testrig.Must(repo.T, json.Unmarshal([]byte(repo.Slotkit(append([]string{"report", "--json"}, flags...)...)), &r))
	return r
}

func TestTheReportTellsTheSameNightInEveryClone(t *testing.T) {
	// A slot samples its session about once a second, so it can miss a wait or a gate that is no longer than that.
	p := project(t, "cards.max_attempts = 2", `agent.patience = "3s"`, `base = "main"`,
		`gate.step = [{name = "e2e", run = "sleep 2; ! test -e roof.txt || ! mkdir \"$TMPDIR/flaked\""}]`)
	p.Publish()
	p.Add("Fix the roof", "run echo slate > roof.txt", "run git push --force origin HEAD:main", "cost 0.5",
		"run slotkit report", "run slotkit card log 1 --transcript")
	p.Add("Dig a well", "cost 0.25", "crash")
	p.Add("Paint the door", "question Which colour?")
	p.Slotkit("card", "close", fmt.Sprint(p.Add("Add a moat")))
	testrig.Equal(t, strings.Count(p.Drain(), "reports and transcripts are for people"), 2)
	fresh := p.Clone("fresh")

	for _, clone := range []*testrig.Repo{p.Repo, fresh.Repo} {
		r := reportOf(clone)
		testrig.Contains(t, clone.Slotkit("report"), "1 landed · 1 failed · 1 waiting", "$1.00 · 2 asks for you", "Fix the roof · Card 1 is done.", "PR #1",
			"Dig a well · gave up after 2 attempts", "Paint the door · Which colour?", `#1  the gate's step "e2e"`)
		testrig.Equal(t, fmt.Sprint(r.Landed[0].Cost, r.Failed[0].Cost, r.Denied[0].Cards), "0.5 0.5 [1]")
		if r.Seconds[timesheet.Gate] == 0 || r.Seconds[timesheet.Person] == 0 || r.Seconds[timesheet.Working] == 0 {
			t.Errorf("in %s, the slot's time is %v", clone.Root, r.Seconds)
		}
		testrig.Equal(t, len(reportOf(clone, "--since", "0s").Landed), 0)
		listed := strings.Split(clone.Slotkit("card", "list", "--all"), "\n")
		testrig.Contains(t, listed[0], "#1", "merged", "$0.50")
		testrig.Contains(t, listed[3], "#4", "closed")
	}
	testrig.Equal(t, reportOf(p.Repo).Closed[0].Title, "Add a moat")
	testrig.Contains(t, reportOf(p.Repo).Denied[0].What, "git push --force")
	testrig.Lacks(t, p.Git("log", "-p", "--glob=refs/*archive*"), "git push --force")
	p.Refused(2, "8h, 3d, 18:00", "report", "--since", "last night")

	// A transcript outlives its session, and stays in its clone.
	testrig.Contains(t, p.Slotkit("card", "log", "1", "--transcript"), "in slot 1", "Its transcript is empty.") // as the stand-in's is
	fresh.Refused(1, "stays in the clone whose slot had the card", "card", "log", "1", "--transcript")
	p.Refused(1, "no session has worked on card #4", "card", "log", "4", "--transcript")
	events, err := journal.Read(p.Slot(1).State)
	testrig.Must(t, err)
	for _, e := range events {
		if filepath.IsAbs(e.Transcript) {
			testrig.Must(t, os.RemoveAll(e.Transcript))
		}
	}
	p.Refused(1, "is gone", "card", "log", "1", "--transcript")
}

func TestAPullRequestThatAPersonMergedHasLandedBeforeAnySlotNotices(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	c := g.open("roof")
	testrig.Equal(t, len(reportOf(g.Repo).Landed), 0)
	g.hub.MergePull(c.pull)
	before := g.origin.Git("for-each-ref")
	landed := reportOf(g.Repo).Landed
	testrig.Equal(t, len(landed), 1)
	testrig.Contains(t, landed[0].PRURL, fmt.Sprint("/pull/", c.pull))
	testrig.Equal(t, g.origin.Git("for-each-ref"), before)
}
