package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// With a remote, the mirror and the remote-tracking refs are copies: a damaged one is deleted and fetched again. It is
// listed in a file meanwhile, so that no reader takes its absence for the remote's word.

func (s *Shared) awaitedFile() state.File[[]string] {
	return state.File[[]string]{Path: s.Repo.stateDir().Path("refetch.json"), Version: 1}
}

func (s *Shared) isRefetching() bool { return s.Remote != "" && exists(s.awaitedFile().Path) }

// finishRefetch makes the fetch that a heal is waiting for, if there is one.
func (s *Shared) finishRefetch(ctx context.Context) error {
	if !s.isRefetching() {
		return nil
	}
	if err := s.fetch(ctx, nil); err != nil {
		return fmt.Errorf("this clone's copy of the remote's refs was damaged, and must be fetched again: %w", err)
	}
	return nil
}

// refetch heals the copies, of which suspects could not be read.
func (s *Shared) refetch(ctx context.Context, suspects []string) error {
	if err := s.locked(ctx, func() error { return s.dropDamagedCopies(ctx, suspects) }); err != nil {
		return err
	}
	return s.finishRefetch(ctx)
}

// fetchHealing runs a fetch, and first deletes the damaged copies if they make it fail. The caller holds the lock.
func (s *Shared) fetchHealing(ctx context.Context, args []string) error {
	err := s.fetchWithAwaited(ctx, args)
	if err == nil || !namesCorruptObject(err) && !containsAny(err.Error(), "bad object refs/", "broken ref", "reference broken") {
		return err
	}
	if err := s.dropDamagedCopies(ctx, nil); err != nil {
		return err
	}
	err = s.fetchWithAwaited(ctx, args)
	if err != nil && strings.Contains(err.Error(), "bad object refs/") {
		return fmt.Errorf("a ref of this clone is damaged, and `%s doctor` names the fix: %w", invoked.Name(), err)
	}
	return err
}

func (s *Shared) fetchWithAwaited(ctx context.Context, args []string) error {
	if !s.isRefetching() {
		_, err := s.Repo.Run(ctx, args...)
		return err
	}
	awaited, err := s.awaitedFile().Read()
	if err != nil {
		return err
	}
	for _, ref := range awaited {
		if branch, ok := strings.CutPrefix(ref, s.Local("refs/heads/")); ok {
			args = append(slices.Clip(args), "+refs/heads/"+branch+"*:"+ref+"*") // a pattern, since the branch may be gone
		}
	}
	if _, err := s.Repo.Run(ctx, args...); err != nil {
		return err
	}
	if slices.Contains(awaited, s.Local("refs/heads/HEAD")) {
		_, err := s.Repo.Run(ctx, "remote", "set-head", s.Remote, "--auto")
		logging.Dropped(err, "learn the remote's default branch")
	}
	if len(awaited) > 0 {
		s.Repo.tellHealed(0, fmt.Sprintf("damaged refs were fetched again from %s, and nothing was lost: %s", s.Remote, strings.Join(awaited, ", ")))
	}
	return os.Remove(s.awaitedFile().Path)
}

// dropDamagedCopies deletes the copies that are damaged. Of the suspects in the mirror, it checks the files too.
func (s *Shared) dropDamagedCopies(ctx context.Context, suspects []string) error {
	if err := s.Repo.discardCorruptObjects(); err != nil {
		return err
	}
	damaged, err := s.Repo.Damaged(ctx, mirror, s.Local("refs/heads/"))
	if err != nil {
		return err
	}
	for _, ref := range suspects {
		id, _ := s.Repo.filesOf(ref).value()
		if id == "" || !strings.HasPrefix(ref, mirror) {
			continue
		}
		if whole, err := s.Repo.isWhole(ctx, id); err != nil {
			return err
		} else if !whole {
			damaged = append(damaged, ref)
		}
	}
	if len(damaged) == 0 {
		return nil
	}
	err = s.awaitedFile().Update(func(awaited *[]string) error {
		*awaited = distinct(append(*awaited, damaged...))
		return nil
	})
	if err != nil {
		return err
	}
	for _, ref := range damaged {
		lock, err := s.Repo.filesOf(ref).lock(ctx)
		if err != nil {
			return err
		}
		if err := s.Repo.deleteDamaged(ctx, lock); err != nil {
			return err
		}
	}
	return nil
}
