//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/flaky"
)

func TestGiteaThreeSlotsInTwoClonesLandTwelveCards(t *testing.T) {
	t.Parallel()
	for name, share := range map[string]float64{"direct": 0, "lossy": 0.05} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && share == 0 {
				t.Skip("the lossy run checks the same")
			}
			t.Parallel()
			g := newGiteaSite(t, testrig.New(t).Init("audit"), fmt.Sprintf("[agent]\ncommand = [%q, \"stand-in\"]\n", testrig.Binary(t)))
			proxy := flaky.Start(t, g.Gitea.URL, flaky.Seeded(1, share))
			a, b, desk := g.clone("a", proxy.URL), g.clone("b", proxy.URL), g.clone("desk", g.Gitea.URL)
			fileTwelveCards(desk)
			outsiders := g.fileAsOutsider()
			g.runCI(g.redOnBugs())

			var slots sync.WaitGroup
			for _, clone := range []*testrig.Repo{a, a, b} {
				slots.Go(func() {
					slot := clone.Run("timeout", "25m", testrig.Binary(t), "slot", "--drain")
					t.Log(slot.Stdout, slot.Stderr)
					if slot.Code != 0 {
						t.Errorf("a slot exited %d", slot.Code)
					}
				})
			}
			slots.Wait()

			g.landed(12)
			testrig.Equal(t, g.audit.Git("show", "origin/main:price", "origin/main:copy"), "fixed\nfixed")
			testrig.Equal(t, slices.Sorted(strings.FieldsSeq(g.audit.Git("show", "origin/main:shared"))), []string{"1", "2"})
			sessions, err := os.ReadFile(a.Path("tmp", "sessions"))
			testrig.Must(t, err)
			attempts, extra := 0, 0
			for number := 1; number <= 12; number++ {
				var card struct{ Attempts int }
				testrig.Must(t, json.Unmarshal([]byte(desk.Slotkit("card", "show", fmt.Sprint(number), "--json")), &card))
				attempts += card.Attempts
				// A second session is in order only for a card that came back, and so had left its first.
				began := strings.Count(string(sessions), fmt.Sprintf("card-%d\n", number))
				extra += began - 1
				if began < card.Attempts || number > 3 && began != 1 {
					t.Errorf("card #%d had %d sessions in %d attempts", number, began, card.Attempts)
				}
				state, labels, comments := g.issue(number)
				if state != "closed" || len(comments) != 1 || !strings.Contains(comments[0], "Done") || slices.Contains(labels, "agent:handed-off") {
					t.Errorf("card #%d is %s, with the labels %q and the comments %q", number, state, labels, comments)
				}
			}
			testrig.Equal(t, []int{attempts, extra}, []int{12 + 1, 2}) // the conflict costs none
			testrig.Equal(t, fmt.Sprint(g.issue(outsiders)), "open[agent:ready] []")
			testrig.Contains(t, desk.Slotkit("card", "list"), "its author outsider has no write access")
			for _, fault := range []flaky.Fault{flaky.Drop, flaky.RateLimit, flaky.BadGateway, flaky.LateError} {
				testrig.Equal(t, proxy.Count(fault) > 0, share > 0)
			}
		})
	}
}

// fileTwelveCards files two that conflict, one that turns red after its hand-off, one that needs that one's work, and
// eight plain ones. Each session notes its beginning.
func fileTwelveCards(clone *testrig.Repo) {
	for number := 1; number <= 12; number++ {
		script, flags := []string{fmt.Sprintf(`run echo card-%d >> "$TMPDIR/sessions"`, number)}, []string{"--priority", "0"}
		switch number {
		case 1, 2:
			script = append(script, fmt.Sprintf("once run echo %d > shared", number), "fix seq 2 > shared", "skip wait")
		case 3:
			script = append(script, "once run echo bug > price", "fix echo fixed > price", "skip wait")
		case 4:
			script, flags = append(script, "run cp price copy"), []string{"--blocked-by", "3"}
		default:
			script, flags = append(script, fmt.Sprintf("run echo %d > plain%[1]d", number)), nil
		}
		clone.Slotkit(append([]string{"card", "add", fmt.Sprint("Card ", number), "--body", "```stand-in\n" + strings.Join(script, "\n") + "\n```"}, flags...)...)
	}
}

// fileAsOutsider files a card that a maintainer then labels, without making it ready.
func (g *giteaSite) fileAsOutsider() int {
	ctx := g.t.Context()
	outsider, err := g.Gitea.AddUser(ctx, "outsider")
	testrig.Must(g.t, err)
	issue, _, err := g.Gitea.Client(ctx, outsider).CreateIssue(g.Owner, g.Name, sdk.CreateIssueOption{Title: "From outside"})
	testrig.Must(g.t, err)
	labels, _, err := g.admin.ListRepoLabels(g.Owner, g.Name, sdk.ListLabelsOptions{})
	testrig.Must(g.t, err)
	ready := labels[slices.IndexFunc(labels, func(l *sdk.Label) bool { return l.Name == "agent:ready" })]
	_, _, err = g.admin.AddIssueLabels(g.Owner, g.Name, issue.Index, sdk.IssueLabelsOption{Labels: []int64{ready.ID}})
	testrig.Must(g.t, err)
	return int(issue.Index)
}

// redOnBugs reports nothing until cards 1 and 2 are both pushed, so that they are sure to conflict.
func (g *giteaSite) redOnBugs() func(branch, commit string) forge.Check {
	seen := map[string]bool{}
	return func(branch, commit string) forge.Check {
		seen[branch] = true
		if !seen["card/1-card-1"] || !seen["card/2-card-2"] {
			return forge.Check{State: forge.CheckPending}
		}
		switch price, resp, _ := g.admin.GetFile(g.Owner, g.Name, commit, "price"); {
		case resp == nil:
			return forge.Check{State: forge.CheckPending}
		case string(price) == "bug\n":
			return forge.Check{Name: "ci", State: forge.CheckFailed, Summary: "The price is wrong."}
		}
		return forge.Check{Name: "ci", State: forge.CheckPassed}
	}
}

func TestGiteaOneCardWithRealClaudeCode(t *testing.T) {
	t.Parallel()
	audit := testrig.New(t).Init("audit")
	g := newGiteaSite(t, audit, fmt.Sprintf("[agent]\ncommand = [%q]\nremote_control = false\n[review]\nrequired = false\n", testrig.Tool(t, "claude")))
	clone := g.clone("shop", g.Gitea.URL)
	api := claudetest.Start(t, clone)
	g.runCI(func(string, string) forge.Check { return forge.Check{Name: "ci", State: forge.CheckPassed} })
	clone.Slotkit("card", "add", "List the teas", "--body", "Green ones first. <!-- hidden words -->")
	outsider, err := g.Gitea.AddUser(t.Context(), "outsider")
	testrig.Must(t, err)
	for words, client := range map[string]*sdk.Client{"A maintainer's wish.": g.admin, "An outsider's wish.": g.Gitea.Client(t.Context(), outsider)} {
		_, _, err := client.CreateIssueComment(g.Owner, g.Name, 1, sdk.CreateIssueCommentOption{Body: words})
		testrig.Must(t, err)
	}
	blocked := make(chan struct{})
	api.Script("List the teas", claudetest.Hold(blocked), claudetest.Write("teas.txt", "green\n"), claudetest.Bash("git add teas.txt"), claudetest.Bash(`git commit -m "List the teas"`),
		claudetest.Bash("slotkit gate"), claudetest.Bash(`slotkit pr --summary "One tea." --note "The menu lists the teas."`),
		claudetest.Bash("slotkit pr wait"), claudetest.Bash("slotkit pr handoff"), claudetest.Bash("slotkit end-session"), claudetest.Say("Done."))

	slot := clone.Terminal("slotkit", "slot", "--drain")
	brief := api.WaitFor("Green ones first.").FirstTurn()
	testrig.Contains(t, brief, "A maintainer's wish.")
	testrig.Lacks(t, brief, "hidden words", "An outsider's wish.")
	// With an open blocker, Gitea ignores "Closes #1" and refuses to close the issue.
	clone.Slotkit("card", "add", "Order the teas", "--draft")
	g.depend(1, 2)
	close(blocked)
	api.WaitFor("Pull request #3 is green")
	testrig.Equal(t, slot.Wait(), 0)
	g.landed(1)
	testrig.Equal(t, audit.Git("show", "origin/main:teas.txt"), "green")
	state, _, _ := g.issue(1)
	testrig.Equal(t, state, "open")
	clone.Refused(3, "card #1 is done", "card", "claim", "1")
}

// Not parallel: on two busy cores, the demo can pass its own time limit.
func TestGiteaDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("the twelve-card run lands on Gitea, and the demo runs on the local forge")
	}
	box := testrig.New(t)
	here := box.At(box.Dir)
	testrig.Must(t, os.Symlink(testrig.Tool(t, "gitea"), box.Path("bin", "gitea")))
	testrig.Contains(t, here.Slotkit("demo", "--forge", "gitea"), "a throwaway Gitea", "Offer a tea of the day (#")
}
