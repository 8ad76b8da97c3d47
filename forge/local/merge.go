package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

func refusef(format string, args ...any) *forge.Refusal {
	return &forge.Refusal{Reason: fmt.Sprintf(format, args...)}
}

// Merge moves the base from m.Onto to a new commit of m.Tree. It closes no card.
func (f *Forge) Merge(ctx context.Context, m forge.Merge) error {
	return f.MergeAll(ctx, []forge.Merge{m})
}

// MergeAll makes one commit for each merge, in order, and moves the base once, from the first one's Onto to the last
// commit. It lands all or none.
func (f *Forge) MergeAll(ctx context.Context, merges []forge.Merge) error {
	if err := f.syncPull(ctx, merges[0].Number); err != nil {
		return err
	}
	return git.Retry(ctx, func() error {
		s, err := f.load(ctx, pullShards.holding(merges[0].Number))
		if err != nil {
			return err
		}
		b, err := f.gather(ctx, s, merges)
		if err != nil || len(b) == 0 {
			return err
		}
		first := b[0]
		tree, err := f.shared.Repo.Resolve(ctx, first.Onto+"^{tree}")
		logging.Dropped(err, "read the base's tree")
		if len(b) == 1 && tree == first.Tree { // a person has merged it by hand
			s.markMerged(first.pull, merge{first.Onto, first.Head, time.Now().UTC()})
			return s.publish(ctx, "Merge "+b.String())
		}
		if f.shared.Remote != "" {
			return f.mergeOnRemote(ctx, s, b)
		}
		return f.mergeHere(ctx, s, b)
	})
}

// syncPull fetches a pull request, its branch and its base.
func (f *Forge) syncPull(ctx context.Context, number int) error {
	if f.shared.Remote == "" {
		return nil
	}
	status, err := f.Status(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		if err = f.shared.Sync(ctx); err == nil {
			status, err = f.Status(ctx, number)
		}
	}
	if err != nil || status.State == forge.PullMerged {
		return err
	}
	return f.shared.Sync(ctx, toFetch(status.Base, status.Branch)...)
}

func (f *Forge) checkMerge(ctx context.Context, p *pull, m forge.Merge) error {
	if m.Method != "squash" && m.Method != "merge" {
		return &forge.Refusal{NeedsPerson: true, Reason: fmt.Sprintf("the local forge cannot merge by %q: "+
			"set the merge method in slotkit.toml to \"squash\" or \"merge\"", m.Method)}
	}
	if m.Head == "" || m.Onto == "" || m.Tree == "" {
		return errors.New("a merge on the local forge needs the head, the base's commit and the tree that were checked")
	}
	for _, branch := range []struct{ name, checked string }{{p.Branch, m.Head}, {p.Base, m.Onto}} {
		if tip, err := f.shared.Tip(ctx, branch.name); err != nil {
			return err
		} else if tip != branch.checked {
			return refusef("%s has moved since %s was checked", branch.name, git.Short(branch.checked))
		}
	}
	return nil
}

func parents(m forge.Merge) []string {
	if m.Method == "merge" {
		return []string{m.Onto, m.Head}
	}
	return []string{m.Onto}
}

func (f *Forge) commit(ctx context.Context, p *pull, m forge.Merge) (merge, error) {
	repo, err := f.shared.Durable().AuthoredLike(ctx, m.Head)
	if err != nil {
		return merge{}, err
	}
	message := fmt.Sprintf("%s (#%d)\n\n%s", text.Line(p.Title), p.Number, text.Safe(p.Body))
	if m.Subject != "" {
		message = m.Subject + "\n\n" + m.Body
	}
	commit, err := repo.Commit(ctx, m.Tree, strings.TrimSpace(message), parents(m)...)
	return merge{commit, m.Head, time.Now().UTC()}, err
}

// mergeOnRemote moves the base and records the merges in one atomic push.
func (f *Forge) mergeOnRemote(ctx context.Context, s *store, b batch) error {
	if _, err := f.chain(ctx, b); err != nil {
		return err
	}
	for _, m := range b {
		s.markMerged(m.pull, m.made)
	}
	err := s.publish(ctx, "Merge "+b.String(), b.updates()...)
	if refusal, ok := errors.AsType[*git.Error](err); ok && strings.Contains(refusal.Stderr, "[remote rejected]") {
		return &forge.Refusal{NeedsPerson: true, Reason: fmt.Sprintf("%s refuses to move %s: %s", f.shared.Remote, b.base(), rejection(refusal.Stderr))}
	}
	return err
}

// rejection picks the remote's errors and git's verdicts out of a refused push.
func rejection(stderr string) string {
	var reasons []string
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "remote:") && len(reasons) < 2 || strings.Contains(line, "[remote rejected]") && !strings.Contains(line, "atomic push") {
			reasons = append(reasons, text.Line(line))
		}
	}
	return strings.Join(slices.DeleteFunc(reasons, func(r string) bool { return r == "remote:" }), "; ")
}

// mergeHere merges in a repository without a remote, where nothing moves two refs and a checkout at once. It records
// the commits before it moves the base, so that after a kill the base itself tells whether the merge happened.
func (f *Forge) mergeHere(ctx context.Context, s *store, b batch) error {
	triedBefore, err := f.chain(ctx, b)
	if err != nil {
		return err
	}
	started := ""
	if triedBefore {
		started = b.tip()
	}
	checkout, err := f.idleCheckout(ctx, b.base(), started)
	if err != nil {
		return err
	}
	if !triedBefore {
		if err := s.publish(ctx, "Start to merge "+b.String()); err != nil {
			return err
		}
	}
	if checkout == nil {
		err = f.shared.Swap(ctx, b.updates()...)
	} else {
		err = fastForward(ctx, checkout, b.base(), b.tip())
	}
	if err != nil {
		return err
	}
	return f.write(ctx, func(s *store) (string, error) {
		for _, m := range b {
			p, err := s.pull(ctx, m.Number)
			if err != nil {
				return "", err
			}
			if p.Merged == nil {
				return "", refusef("%s changed during the merge", p.Base)
			}
			p.Merged.At = time.Now().UTC() // the intention may have waited for the checkout while others were merged
		}
		return "Merge " + b.String(), nil
	})
}

// intendedBefore returns the commit that an earlier try made for the same request, or none.
func (f *Forge) intendedBefore(ctx context.Context, p *pull, m forge.Merge) (merge, error) {
	want := m.Tree + " " + strings.Join(parents(m), " ")
	for _, earlier := range p.Intended {
		got, err := f.shared.Repo.Run(ctx, "log", "--no-walk", "--ignore-missing", "--format=%T %P", earlier.Commit, "--")
		if err != nil || got == want && earlier.Head == m.Head {
			return earlier, err
		}
	}
	return merge{}, nil
}
