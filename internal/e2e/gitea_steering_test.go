//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/forge/gitea"
	"github.com/slotkit/slotkit/internal/cli/demo/throwaway"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/testrig/steeringtest"
)

// giteaPeople are the accounts of forgetest on a giteaSite.
type giteaPeople struct {
	*giteaSite
	users map[string]throwaway.User
}

func (g giteaPeople) as(login string) *sdk.Client {
	return g.Gitea.Client(g.t.Context(), g.users[login])
}

func (g giteaPeople) Comment(login string, number int, body string) {
	_, _, err := g.as(login).CreateIssueComment(g.Owner, g.Name, int64(number), sdk.CreateIssueCommentOption{Body: body})
	testrig.Must(g.t, err)
}

func (g giteaPeople) Review(pull int, r forge.Review, inline ...forge.Comment) {
	options := sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Body: r.Body}
	for _, c := range inline {
		options.Comments = append(options.Comments, sdk.CreatePullReviewComment{Path: c.Path, Body: c.Body, NewLineNum: int64(c.Line)})
	}
	_, _, err := g.as(r.Author).CreatePullReview(g.Owner, g.Name, int64(pull), options)
	testrig.Must(g.t, err)
}

func (g giteaPeople) PostCheck(commit string, c forge.Check) {
	if err := g.Repo.PostCheck(g.t.Context(), commit, c); err != nil {
		g.t.Logf("post a check: %v", err) // the case then waits in vain, unless the commit is gone
	}
}

func (g giteaPeople) Requested(pull int) (logins []string) {
	req, err := http.NewRequestWithContext(g.t.Context(), http.MethodGet, fmt.Sprintf("%s/api/v1/repos/%s/%s/issues/%d/timeline", g.Gitea.URL, g.Owner, g.Name, pull), nil)
	testrig.Must(g.t, err)
	resp, err := http.DefaultClient.Do(req)
	testrig.Must(g.t, err)
	defer resp.Body.Close()
	var events []struct {
		Type     string
		Assignee struct{ Login string }
		Removed  bool `json:"removed_assignee"`
	}
	testrig.Must(g.t, json.NewDecoder(resp.Body).Decode(&events))
	for _, event := range events {
		if event.Type == "review_request" && !event.Removed {
			logins = append(logins, event.Assignee.Login)
		}
	}
	return logins
}

func TestGiteaSteering(t *testing.T) {
	t.Parallel()
	config := fmt.Sprintf("base = \"main\"\n%s[review]\nrequired = false\n[agent]\ncommand = [%q, \"stand-in\"]\n", steeringtest.Config, testrig.Binary(t))
	g := giteaPeople{giteaSite: newGiteaSite(t, testrig.New(t).Init("audit"), config)}
	g.users = map[string]throwaway.User{forgetest.Bot: g.bot}
	for _, login := range []string{forgetest.Writer, forgetest.Outsider} {
		var err error
		g.users[login], err = g.Gitea.AddUser(t.Context(), login)
		testrig.Must(t, err)
	}
	testrig.Must(t, g.Grant(t.Context(), g.users[forgetest.Writer], sdk.AccessModeWrite))
	writer, err := gitea.New(gitea.Options{URL: g.Gitea.URL, Owner: g.Owner, Repo: g.Name, Token: g.users[forgetest.Writer].Token})
	testrig.Must(t, err)
	site := steeringtest.Site{People: g, Forge: writer,
		Desk: slottest.Project{Repo: g.clone("desk", g.Gitea.URL)}, Away: slottest.Project{Repo: g.clone("away", g.Gitea.URL)}}
	cases := steeringtest.Cases()
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		if testing.Short() && !strings.Contains(name, "own account") { // the GitHub double plays them all
			continue
		}
		t.Log(name)
		cases[name](site)
	}
}
