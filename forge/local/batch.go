package local

import (
	"context"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

// member is one pull request of a batch.
type member struct {
	forge.Merge
	pull *pull
	made merge
}

// batch is pull requests that move their base together.
type batch []member

func (b batch) base() string { return b[0].pull.Base }
func (b batch) tip() string  { return b[len(b)-1].made.Commit }

func (b batch) String() string {
	var numbers []int
	for _, m := range b {
		numbers = append(numbers, m.Number)
	}
	return "pull request " + forge.Numbers(numbers, ", ")
}

// gather reads and checks the pull requests. It returns none if all are merged already.
func (f *Forge) gather(ctx context.Context, s *store, merges []forge.Merge) (b batch, err error) {
	for _, m := range merges {
		p, err := s.pull(ctx, m.Number)
		if err != nil {
			return nil, err
		}
		if p.Merged != nil {
			continue
		}
		m.Onto = merges[0].Onto
		if err := f.checkMerge(ctx, p, m); err != nil {
			return nil, err
		}
		b = append(b, member{Merge: m, pull: p})
	}
	if len(b) != 0 && len(b) != len(merges) {
		return nil, refusef("a pull request of the batch was merged meanwhile")
	}
	return b, nil
}

// chain gives each member its commit, on top of the one before. It keeps those that an earlier try made for the same
// request, so that tries do not pile up, and reports whether all were kept.
func (f *Forge) chain(ctx context.Context, b batch) (kept bool, err error) {
	kept = true
	for i := range b {
		m := &b[i]
		if i > 0 {
			m.Onto = b[i-1].made.Commit
		}
		if m.made, err = f.intendedBefore(ctx, m.pull, m.Merge); err != nil {
			return false, err
		}
		if m.made.Commit != "" {
			continue
		}
		kept = false
		if m.made, err = f.commit(ctx, m.pull, m.Merge); err != nil {
			return false, err
		}
		m.pull.Intended = append(m.pull.Intended, m.made)
	}
	return kept, nil
}

// updates move the base, provided that each pull request's branch is still at the head that was checked.
func (b batch) updates() []git.Update {
	updates := []git.Update{{Ref: "refs/heads/" + b.base(), Old: b[0].Onto, New: b.tip()}}
	for _, m := range b {
		updates = append(updates, git.Update{Ref: "refs/heads/" + m.pull.Branch, Old: m.Head, New: m.Head})
	}
	return updates
}
