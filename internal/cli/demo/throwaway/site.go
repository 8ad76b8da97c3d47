package throwaway

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
)

// User is an account and one of its tokens.
type User struct{ Login, Token string }

// Client returns an API client that acts as u, for calls that this package does not wrap.
func (g *Gitea) Client(ctx context.Context, u User) *sdk.Client {
	return g.client(ctx, sdk.SetToken(u.Token))
}

func (g *Gitea) client(ctx context.Context, login sdk.ClientOption) *sdk.Client {
	client, _ := sdk.NewClient(g.URL, sdk.SetGiteaVersion(""), sdk.SetContext(ctx), login) // only the version check can fail
	return client
}

// AddUser makes an account. Its token has the scopes that slotkit needs, and no more.
func (g *Gitea) AddUser(ctx context.Context, login string) (User, error) {
	user := sdk.CreateUserOption{Username: login, Email: login + "@example.test", Password: g.password, MustChangePassword: new(false)}
	_, _, err := g.Client(ctx, g.Owner).AdminCreateUser(user)
	if err != nil {
		return User{}, fmt.Errorf("add the user %s: %w", login, err)
	}
	return g.Token(ctx, login, "write:repository", "write:issue", "read:user", "read:organization")
}

// Token makes another token for an account.
func (g *Gitea) Token(ctx context.Context, login string, scopes ...sdk.AccessTokenScope) (User, error) {
	token, _, err := g.client(ctx, sdk.SetBasicAuth(login, g.password)).CreateAccessToken(sdk.CreateAccessTokenOption{Name: rand.Text(), Scopes: scopes})
	if err != nil {
		return User{}, fmt.Errorf("make a token for %s: %w", login, err)
	}
	return User{login, token.Token}, nil
}

// Repo is a repository on a throwaway Gitea.
type Repo struct {
	Gitea       *Gitea
	Owner, Name string
}

// AddRepo makes an empty public repository of g.Owner's, to which the writers can push.
func (g *Gitea) AddRepo(ctx context.Context, name string, writers ...User) (*Repo, error) {
	if _, _, err := g.Client(ctx, g.Owner).CreateRepo(sdk.CreateRepoOption{Name: name}); err != nil {
		return nil, fmt.Errorf("add the repository %s: %w", name, err)
	}
	r := &Repo{g, g.Owner.Login, name}
	for _, writer := range writers {
		if err := r.Grant(ctx, writer, sdk.AccessModeWrite); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Repo) admin(ctx context.Context) *sdk.Client { return r.Gitea.Client(ctx, r.Gitea.Owner) }

// Grant makes u a collaborator.
func (r *Repo) Grant(ctx context.Context, u User, access sdk.AccessMode) error {
	_, err := r.admin(ctx).AddCollaborator(r.Owner, r.Name, u.Login, sdk.AddCollaboratorOption{Permission: &access})
	return err
}

// CloneURL returns the repository's address under site, which is Gitea.URL or a proxy's, with u's token in it.
func (r *Repo) CloneURL(site string, u User) string {
	return fmt.Sprintf("%s/%s/%s.git", strings.Replace(site, "://", "://"+u.Login+":"+u.Token+"@", 1), r.Owner, r.Name)
}

// AwaitPush waits until Gitea has noticed the first push. Until then it denies that the repository has pull requests.
func (r *Repo) AwaitPush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if repo, _, err := r.admin(ctx).GetRepo(r.Owner, r.Name); err != nil || !repo.Empty {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Protection is what a protected branch requires of a pull request.
type Protection struct {
	Checks    []string // names or glob patterns
	Approvals int
	UpToDate  bool // the head must contain the base
}

// Protect lets a branch change by pull requests only.
func (r *Repo) Protect(ctx context.Context, branch string, p Protection) error {
	_, _, err := r.admin(ctx).CreateBranchProtection(r.Owner, r.Name, sdk.CreateBranchProtectionOption{RuleName: branch,
		EnableStatusCheck: len(p.Checks) > 0, StatusCheckContexts: p.Checks, RequiredApprovals: int64(p.Approvals), BlockOnOutdatedBranch: p.UpToDate})
	return err
}

// Pulls lists the pull requests in a state, newest first.
func (r *Repo) Pulls(ctx context.Context, state sdk.StateType) (all []*sdk.PullRequest, err error) {
	for page := 1; page != 0; {
		options := sdk.ListPullRequestsOptions{ListOptions: sdk.ListOptions{Page: page, PageSize: 50}, State: state}
		pulls, resp, err := r.admin(ctx).ListRepoPullRequests(r.Owner, r.Name, options)
		if err != nil {
			return nil, err
		}
		all = append(all, pulls...)
		page = resp.NextPage
	}
	return all, nil
}

// PostCheck reports a commit status, as CI does.
func (r *Repo) PostCheck(ctx context.Context, commit string, c forge.Check) error {
	states := map[forge.CheckState]sdk.StatusState{
		forge.CheckPending: sdk.StatusPending,
		forge.CheckPassed:  sdk.StatusSuccess,
		forge.CheckFailed:  sdk.StatusFailure,
	}
	status := sdk.CreateStatusOption{State: states[c.State], Context: c.Name, Description: c.Summary, TargetURL: c.URL}
	_, _, err := r.admin(ctx).CreateStatus(r.Owner, r.Name, commit, status)
	return err
}
