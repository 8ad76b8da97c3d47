//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/cli/demo/throwaway"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

// giteaSite is a repository on a Gitea of its own. Its main branch takes only pull requests whose check "ci" passed.
// The protection does not ask for up-to-date branches: that is left to slotkit.
type giteaSite struct {
	*throwaway.Repo
	t      *testing.T
	bot    throwaway.User
	admin  *sdk.Client
	audit  *testrig.Repo // the owner's checkout, on a sound network
	passed sync.Map      // the commits that CI has passed
}

func newGiteaSite(t *testing.T, audit *testrig.Repo, config string) *giteaSite {
	t.Helper()
	server, err := throwaway.Start(t.Context(), testrig.Tool(t, "gitea"))
	testrig.Must(t, err)
	t.Cleanup(server.Stop)
	g := &giteaSite{t: t, admin: server.Client(t.Context(), server.Owner), audit: audit}
	g.bot, err = server.AddUser(t.Context(), "bot")
	testrig.Must(t, err)
	g.Repo, err = server.AddRepo(t.Context(), "shop", g.bot)
	testrig.Must(t, err)
	audit.Commit("Configure slotkit", "slotkit.toml", config+"\n[forge]\nkind = \"gitea\"\npoll = \"3s\"\n[plan]\napproval = \"off\"\n[[gate.step]]\nname = \"test\"\nrun = \"true\"\n")
	audit.Git("remote", "add", "origin", g.CloneURL(server.URL, server.Owner))
	audit.Git("push", "-q", "origin", "main")
	testrig.Must(t, g.AwaitPush(t.Context()))
	testrig.Must(t, g.Protect(t.Context(), "main", throwaway.Protection{Checks: []string{"ci"}}))
	return g
}

// clone returns a machine that reaches the server at site, as the bot.
func (g *giteaSite) clone(name, site string) *testrig.Repo {
	g.audit.Git("clone", "-q", g.CloneURL(g.Gitea.URL, g.bot), g.audit.Path(name))
	clone := g.audit.At(g.audit.Path(name)).With("GITEA_TOKEN=" + g.bot.Token)
	clone.Git("remote", "set-url", "origin", g.CloneURL(site, g.bot))
	return clone
}

func (g *giteaSite) runCI(judge func(branch, commit string) forge.Check) {
	ctx, stop := context.WithCancel(g.t.Context())
	var ci sync.WaitGroup
	ci.Go(func() {
		g.RunCI(ctx, func(branch, commit string) forge.Check {
			check := judge(branch, commit)
			if check.State == forge.CheckPassed {
				g.passed.Store(commit, true)
			}
			return check
		})
	})
	g.t.Cleanup(func() { stop(); ci.Wait() })
}

// depend links an issue to its blocker. The SDK leaves out the repository, without which Gitea answers 404.
func (g *giteaSite) depend(number, blocker int) {
	g.t.Helper()
	req, err := http.NewRequestWithContext(g.t.Context(), http.MethodPost, fmt.Sprintf("%s/api/v1/repos/%s/%s/issues/%d/dependencies", g.Gitea.URL, g.Owner, g.Name, number),
		strings.NewReader(fmt.Sprintf(`{"owner": %q, "repo": %q, "index": %d}`, g.Owner, g.Name, blocker)))
	testrig.Must(g.t, err)
	req.Header = http.Header{"Authorization": {"token " + g.bot.Token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	testrig.Must(g.t, err)
	defer resp.Body.Close()
	testrig.Equal(g.t, resp.StatusCode, http.StatusCreated)
}

func (g *giteaSite) issue(number int) (state string, labels, comments []string) {
	g.t.Helper()
	issue, _, err := g.admin.GetIssue(g.Owner, g.Name, int64(number))
	testrig.Must(g.t, err)
	for _, label := range issue.Labels {
		labels = append(labels, label.Name)
	}
	all, _, err := g.admin.ListIssueComments(g.Owner, g.Name, int64(number), sdk.ListIssueCommentOptions{})
	testrig.Must(g.t, err)
	for _, comment := range all {
		comments = append(comments, comment.Body)
	}
	return string(issue.State), labels, comments
}

// landed checks that each of the cards has landed, and that no pull request, branch or claim is left over.
func (g *giteaSite) landed(cards int) {
	t := g.t
	t.Helper()
	g.endsEachBatchOnATreeThatPassed(cards)
	pulls, err := g.Pulls(t.Context(), sdk.StateAll)
	testrig.Must(t, err)
	for _, p := range pulls {
		if isBatch := p.Head.Name == "card/batch"; p.State != sdk.StateClosed || p.HasMerged == isBatch {
			t.Errorf("#%d, for %s, is %s, and merged is %t", p.Index, p.Head.Name, p.State, p.HasMerged)
		}
	}
	testrig.Equal(t, strings.Fields(g.audit.Git("ls-remote", "origin", "refs/heads/card/*", "refs/slotkit/claims/*")), []string{})
}

// endsEachBatchOnATreeThatPassed checks that main gained one commit for each of the cards and no other, and that it was
// never further than one batch from a tree that CI passed.
func (g *giteaSite) endsEachBatchOnATreeThatPassed(cards int) {
	t := g.t
	t.Helper()
	g.audit.Git("fetch", "-q", "origin", "main", "+refs/pull/*:refs/pull/*")
	trees := strings.Fields(g.audit.Git("log", "--reverse", "--format=%T", "main..origin/main"))
	testrig.Equal(t, len(trees), cards)
	passed, unchecked := g.passedTrees(), 0
	for i, tree := range trees {
		unchecked++
		if passed[tree] {
			unchecked = 0
		}
		if unchecked == config.Default().Land.Batch || unchecked > 0 && i == cards-1 {
			t.Errorf("commit %d of main ends a batch, and CI has not passed its tree", i+1)
		}
	}
}

// passedTrees returns the trees of the commits that runCI has passed.
func (g *giteaSite) passedTrees() map[string]bool {
	trees := map[string]bool{}
	for commit := range g.passed.Range {
		tree := g.audit.Run("git", "rev-parse", "--verify", "--quiet", fmt.Sprint(commit, "^{tree}"))
		if tree.Code != 0 { // a batch's branch has moved on, and the server still has it
			g.audit.Git("fetch", "-q", "origin", fmt.Sprint(commit))
		}
		trees[g.audit.Git("rev-parse", fmt.Sprint(commit, "^{tree}"))] = true
	}
	return trees
}
