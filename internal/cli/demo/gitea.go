package demo

import (
	"context"
	"fmt"
	"os/exec"
	"sync"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/cli/demo/throwaway"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

const giteaConfig = `
[forge]
kind = "gitea"
poll = "2s"
`

// site is the demo's repository on a throwaway Gitea.
type site struct {
	repo *throwaway.Repo
	bot  throwaway.User
	ci   sync.WaitGroup
	stop context.CancelFunc
}

func startGitea(ctx context.Context) (*site, error) {
	binary, err := exec.LookPath("gitea")
	if err != nil {
		return nil, exit.Errorf(exit.Failed, "gitea is not on PATH: install it, or run `%s demo`, which needs no server", invoked.Name())
	}
	server, err := throwaway.Start(ctx, binary)
	if err != nil {
		return nil, err
	}
	g := &site{stop: func() {}}
	if g.bot, err = server.AddUser(ctx, "slots"); err == nil {
		g.repo, err = server.AddRepo(ctx, "shop", g.bot)
	}
	if err != nil {
		server.Stop()
		return nil, err
	}
	return g, nil
}

func (g *site) close() {
	g.stop()
	g.ci.Wait()
	g.repo.Gitea.Stop()
}

// publish pushes the demo's repository, protects its main branch and starts its CI.
func (g *site) publish(ctx context.Context, s *sandbox) error {
	url := g.repo.Gitea.URL
	s.env = append(s.env, "GITEA_TOKEN="+g.bot.Token, "GITEA_INSTANCE_URL="+url, "no_proxy=127.0.0.1")
	addRemote := []string{"git", "remote", "add", "origin", g.repo.CloneURL(url, g.bot)}
	if err := s.prepare(ctx, addRemote, []string{"git", "push", "-qu", "origin", "main"}); err != nil {
		return err
	}
	if err := g.repo.AwaitPush(ctx); err != nil {
		return err
	}
	if err := g.repo.Protect(ctx, "main", throwaway.Protection{Checks: []string{"prices"}}); err != nil {
		return err
	}
	clone, err := git.Open(ctx, s.repo)
	if err != nil {
		return err
	}
	ctx, g.stop = context.WithCancel(ctx)
	g.ci.Go(func() {
		g.repo.RunCI(ctx, func(_, commit string) forge.Check {
			if _, err := clone.Run(ctx, "grep", "-q", "free", commit, "--", "*.txt"); git.ExitedWith(err, 1) {
				return forge.Check{Name: "prices", State: forge.CheckPassed}
			}
			return forge.Check{Name: "prices", State: forge.CheckFailed, Summary: "Something is free."}
		})
	})
	fmt.Fprintf(s.Out, "Until the demo ends, a throwaway Gitea has its issues and pull requests at %s/%s/%s\n", url, g.repo.Owner, g.repo.Name)
	return nil
}
