// Package demo takes a few cards through real slots in a scratch repository, with the stand-in as their agent.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
)

const timeout = 5 * time.Minute

// Options says where the demo runs.
type Options struct {
	Dir   string // where the repository is kept; "" removes it afterwards
	Forge string // local or gitea
	Out   io.Writer
}

// sandbox is the scratch repository, with an environment that keeps the user's own settings out of it.
type sandbox struct {
	Options
	binary, repo, scratch string
	env                   []string
	site                  *site // nil on the local forge
}

// Run runs the demo. It fails unless every card lands.
func Run(ctx context.Context, o Options) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s := &sandbox{Options: o}
	if s.binary, err = os.Executable(); err != nil {
		return err
	}
	if s.scratch, err = os.MkdirTemp("", "slotkit-demo"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	switch o.Forge {
	case "local":
	case "gitea":
		if s.site, err = startGitea(ctx); err != nil {
			return err
		}
		defer s.site.close()
	default:
		return exit.Usagef("the demo has no forge %q: give --forge local or --forge gitea", o.Forge)
	}
	if err := s.build(ctx); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "No account is used: a scripted stand-in plays the agent, by calling the real hooks and commands.\n\n")
	if err := s.show(ctx, invoked.Name()+" card list", s.binary, "card", "list"); err != nil {
		return err
	}
	failure := s.runSlots(ctx)
	if ctx.Err() != nil {
		return errors.Join(errors.New("the demo was cut short"), failure)
	}
	if s.site != nil {
		failure = errors.Join(failure, s.show(ctx, "git pull", "git", "pull", "--ff-only", "--quiet"))
	}
	err = errors.Join(failure,
		s.show(ctx, "git log --oneline", "git", "log", "--oneline"),
		s.show(ctx, invoked.Name()+" report", s.binary, "report"))
	if s.Dir != "" {
		fmt.Fprintln(s.Out, "The repository is kept in", s.repo)
	}
	return err
}

func (s *sandbox) build(ctx context.Context) (err error) {
	s.repo = filepath.Join(s.scratch, "shop")
	if s.Dir != "" {
		if entries, _ := os.ReadDir(s.Dir); len(entries) > 0 {
			return exit.Usagef("%s is not empty: give --dir a new folder", s.Dir)
		}
		if s.repo, err = filepath.Abs(s.Dir); err != nil {
			return err
		}
	}
	s.env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SLOTKIT_") || strings.HasPrefix(entry, "GIT_") ||
			strings.HasPrefix(entry, "XDG_") || strings.HasPrefix(entry, "CLAUDE")
	}), "HOME="+s.scratch, "TMPDIR="+s.scratch, "GIT_CONFIG_NOSYSTEM=1", invoked.Entry())
	if err := os.MkdirAll(s.repo, 0o777); err != nil {
		return err
	}
	for name, content := range files(s.binary) {
		if name == config.File && s.site != nil {
			content += giteaConfig
		}
		if err := os.WriteFile(filepath.Join(s.repo, name), []byte(content), 0o666); err != nil {
			return err
		}
	}
	steps := [][]string{
		{"git", "init", "-q", "-b", "main"},
		{"git", "config", "user.name", "Stand-in"},
		{"git", "config", "user.email", "stand-in@example.test"},
		{"git", "add", "."},
		{"git", "commit", "-qm", "Open the shop"},
	}
	if err := s.prepare(ctx, steps...); err != nil {
		return err
	}
	if s.site != nil {
		if err := s.site.publish(ctx, s); err != nil {
			return err
		}
	}
	for _, card := range cards() {
		if err := s.prepare(ctx, append([]string{s.binary, "card", "add"}, card...)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sandbox) prepare(ctx context.Context, steps ...[]string) error {
	for _, step := range steps {
		if out, err := s.command(ctx, step...).CombinedOutput(); err != nil {
			return fmt.Errorf("set up the demo's repository: %w: %s", err, out)
		}
	}
	return nil
}

func (s *sandbox) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = s.repo, s.env
	return cmd
}

// show runs a command, and prints its output under the command line that a person would type.
func (s *sandbox) show(ctx context.Context, typed string, args ...string) error {
	out, err := s.command(ctx, args...).CombinedOutput()
	fmt.Fprintf(s.Out, "$ %s\n%s\n", typed, out)
	return err
}
