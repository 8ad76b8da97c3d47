//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/internal/pullevent"
	"github.com/slotkit/slotkit/internal/testrig"
)

const smallCI = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: 'true'\n"

func forgeConfig(kind, url string) string {
	return fmt.Sprintf("[forge]\nkind = %q\nurl = %q\nrepo = 'acme/shop'\n", kind, url)
}

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	for url, kind := range map[string]string{"https://github.com": "github", "https://github.example.test": "github", "https://gitea.example.test": "gitea"} {
		dir := "." + kind + "/workflows/"
		repo := testrig.New(t).Init("shop", "slotkit.toml", forgeConfig(kind, url), dir+"ci.yml", smallCI)
		repo.Slotkit("init", "--headless")
		repo.OK(testrig.Tool(t, "actionlint"), dir+"slotkit-release-note.yml", dir+"slotkit-headless.yml")
	}
}

// noteCheck is an adopted repository, in which the release-note workflow can be run.
type noteCheck struct {
	*testrig.Repo
	before, adopted string // commits
	flags           []string
}

func newNoteCheck(t *testing.T, kind string) noteCheck {
	box, stubs := newRunner(t)
	dir := "." + kind + "/workflows/"
	repo := box.Init("shop", "slotkit.toml", forgeConfig(kind, "https://"+kind+".example.test"), dir+"ci.yml", smallCI)
	before := repo.Git("rev-parse", "HEAD")
	repo.Slotkit("init")
	flags := append(stubs, "pull_request", "-W", dir+"slotkit-release-note.yml", "-e", repo.Path("event.json"))
	return noteCheck{repo, before, repo.Commit("Adopt slotkit"), flags}
}

// run returns the workflow's result, after it has checked that plain `pr check` agrees.
func (n noteCheck) run(pull pullevent.Pull) testrig.Result {
	n.T.Helper()
	type object = map[string]any
	event, err := json.Marshal(object{"pull_request": object{"body": pull.Body, "user": object{"login": pull.User.Login, "type": pull.User.Type},
		"head": object{"ref": pull.Head.Ref}, "base": object{"ref": "main", "sha": pull.Base.SHA}}})
	testrig.Must(n.T, err)
	n.At(n.Dir).Write("event.json", string(event))
	got := act(n.Repo, n.flags...)
	if plain := n.With("GITHUB_EVENT_PATH="+n.Path("event.json")).Run("slotkit", "pr", "check"); plain.Code != got.Code {
		n.T.Errorf("pr check exited %d, and act %d\n%s", plain.Code, got.Code, got.Stdout)
	}
	return got
}

func TestActRunsTheReleaseNoteWorkflow(t *testing.T) {
	t.Parallel()
	const setUp = "stub sets up Go 1."
	for _, kind := range []string{"github", "gitea"} {
		t.Run(kind, func(t *testing.T) {
			if testing.Short() && kind == "gitea" {
				t.Skip("the two workflows differ little")
			}
			t.Parallel()
			n := newNoteCheck(t, kind)
			n.Repo = n.With("SLOTKIT_BIN=" + testrig.Binary(t))
			person, app := pullevent.User{Login: "talbot", Type: "User"}, pullevent.User{Login: "Copilot", Type: "Bot"}
			template := n.Read("." + kind + "/pull_request_template.md")
			for name, c := range map[string]struct {
				user               pullevent.User
				branch, base, body string
				code               int
				says               string
				builds, inShort    bool
			}{
				"an unfilled template": {person, "topic", n.adopted, template, 1, "the release note is empty. Say what changes", true, true},
				"a filled template":    {person, "topic", n.adopted, template + "Opens on `$(Sundays)`.", 0, "Release note: Opens on `$(Sundays)`.", true, false},
				"the adoption":         {person, "topic", n.before, "", 0, "adopts slotkit", false, true},
				"an unknown base":      {person, "topic", "", "", 1, "no Changelog heading", true, false},
				"an app":               {app, "topic", n.adopted, "", 0, "", false, true},
				"a bot by its name":    {pullevent.User{Login: "Renovate"}, "topic", n.adopted, "", 0, "", false, false},
				"a bot by its suffix":  {pullevent.User{Login: "update-bot"}, "topic", n.adopted, "", 0, "", false, false},
				"Renovate as a person": {person, "topic", n.adopted, "<!--renovate-debug:e30=-->", 0, "", false, false},
				"an app's card":        {app, "card/1-tabs", n.before, "", 1, "no Changelog heading", true, false},
			} {
				if testing.Short() && !c.inShort {
					continue
				}
				got := n.run(pullevent.Pull{Body: c.body, User: c.user, Head: pullevent.Branch{Ref: c.branch}, Base: pullevent.Branch{SHA: c.base}})
				if got.Code != c.code || !strings.Contains(got.Stdout, c.says) || strings.Contains(got.Stdout, setUp) != c.builds {
					t.Errorf("%s: want the exit code %d and %q, and set-up to be %t; got %d\n%s", name, c.code, c.says, c.builds, got.Code, got.Stdout)
				}
			}

			// GitHub checks out a merge into a base that may be newer than the event's.
			n.Git("checkout", "-q", n.before)
			n.Git("merge", "-q", "--no-ff", "-m", "Merge", n.adopted)
			got := n.run(pullevent.Pull{User: person, Base: pullevent.Branch{SHA: strings.Repeat("1", 40)}})
			testrig.Equal(t, got.Code, 0)
			testrig.Lacks(t, got.Stdout, setUp)
		})
	}
}

func TestActBuildsSlotkitThroughMage(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles slotkit anew")
	}
	t.Parallel()
	n := newNoteCheck(t, "github")
	got := n.run(pullevent.Pull{Body: "**Release notes:** Opens on Sundays.", Base: pullevent.Branch{SHA: n.adopted}})
	testrig.Contains(t, got.Stdout, "slotkit: building", "Release note: Opens on Sundays.")
	testrig.Equal(t, got.Code, 0)
}

// newSiteWithoutCI returns a Gitea with Actions turned on and no runner, where the stand-in's cards land on the gate.
func newSiteWithoutCI(t *testing.T, box *testrig.Sandbox, moreConfig string) *giteaSite {
	config := fmt.Sprintf("[agent]\ncommand = [%q, 'stand-in']\n[land]\nchecks = 'gate'\ntimeout = '1m'\n", testrig.Binary(t))
	g := newGiteaSite(t, box.Init("audit"), config+moreConfig)
	_, err := g.admin.DeleteBranchProtection(g.Owner, g.Name, "main")
	testrig.Must(t, err)
	return g
}

func TestActLandsACardWithTheHeadlessWorkflow(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a Gitea of its own")
	}
	t.Parallel()
	box, stubs := newRunner(t)
	g := newSiteWithoutCI(t, box, "")
	desk := g.clone("desk", g.Gitea.URL)
	desk.Slotkit("init", "--headless")
	desk.Commit("Adopt slotkit")
	desk.Git("push", "-q")
	desk.Slotkit("card", "add", "Open on Sundays", "--body", "```stand-in\nrun mage card show 1 > hours.txt\n```")

	// A runner signals only the step's own process, so that must be the slot.
	spy := writeScript(box, "spy", fmt.Sprintf(`echo "started by $(ps -o comm= -p $PPID)"; exec %q "$@"`, testrig.Binary(t)))
	checkout := box.At(g.clone("checkout", g.Gitea.URL).Root).With("SLOTKIT_BIN=" + spy) // with no token of its own
	got := act(checkout, slices.Concat(stubs, []string{"workflow_dispatch", "-W", ".gitea/workflows/slotkit-headless.yml", "--matrix", "slot:2",
		"-s", "SLOTKIT_TOKEN=" + g.bot.Token, "-s", "ANTHROPIC_API_KEY=dummy"})...)
	testrig.Contains(t, got.Stdout, "stub npm install --global @anthropic-ai/claude-code@", "started by act", "#1 landed")
	testrig.Equal(t, got.Code, 0)
	desk.Git("fetch", "-q")
	testrig.Contains(t, desk.Git("show", "origin/main:hours.txt"), "Open on Sundays")
}

func TestGiteaWithNoRunnerNoCardWaitsForTheReleasedWorkflow(t *testing.T) {
	if testing.Short() {
		t.Skip("the tally's and init's own tests check the same")
	}
	t.Parallel()
	g := newSiteWithoutCI(t, testrig.New(t), "[review]\nrequired = false\n")
	desk := g.clone("desk", g.Gitea.URL)
	desk.WithBinary(testrig.ReleasedBinary(t)).Slotkit("init")
	desk.Commit("Adopt slotkit")
	desk.Git("push", "-q")
	desk.Git("switch", "-q", "-c", desk.Slotkit("card", "claim", desk.Slotkit("card", "add", "List the teas")), "origin/main")
	head := desk.Commit("List the teas", "teas.txt", "green\n")
	desk.Slotkit("gate")
	desk.Slotkit("pr", "--summary", "One tea.", "--note", "NONE")
	testrig.Eventually(t, "the check to wait for a runner", func() bool {
		status, _, err := g.admin.GetCombinedStatus(g.Owner, g.Name, head)
		return err == nil && len(status.Statuses) == 1 && status.State == sdk.StatusPending
	})
	desk.Slotkit("pr", "wait", "--timeout", "20s")
	desk.Slotkit("pr", "handoff")
	testrig.Equal(t, desk.Slotkit("land"), "#1 landed")

	const workflow = ".gitea/workflows/slotkit-release-note.yml"
	testrig.Contains(t, desk.Slotkit("init"), "remove  "+workflow)
	testrig.Equal(t, desk.Read(workflow), "")
}
