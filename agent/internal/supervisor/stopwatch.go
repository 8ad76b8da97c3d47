package supervisor

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
)

// stopwatch measures a session: its working time, its cost and its changed files.
type stopwatch struct {
	slot       *slot
	last       time.Time
	counted    time.Time // the changed files
	unrecorded time.Duration
}

func (w *stopwatch) tick(ctx context.Context, live *work.Session) {
	now := time.Now()
	if now.Sub(w.last) < time.Second {
		return
	}
	// An idle session waits for a person too, as after Esc.
	is := attention.Of(live.Slot).State
	if live.Holds() && is != attention.NeedsYou && is != attention.Idle {
		w.unrecorded += now.Sub(w.last)
	}
	if is == attention.NeedsYou || is == attention.Idle && live.Holds() || live.Plain {
		w.slot.spend(timesheet.Person, live.Card)
	} else {
		w.slot.spend(live.Busyness(), live.Card)
	}
	w.last = now
	changed := live.Changed
	if live.Holds() && !live.Headless && now.Sub(w.counted) > 5*time.Second {
		w.counted = now
		changed = changedFiles(ctx, live.Worktree, w.slot.queue().Shared.Local("refs/heads/"+live.Base))
	}
	w.flush(live, changed)
}

// flush records what has been measured. After a failure, the time is kept for the next call.
func (w *stopwatch) flush(live *work.Session, changed int) {
	before := live.Worked
	measured := live.Measure()
	measured.Worked = w.unrecorded
	measured.Changed = changed
	live.TryIfNeeded(measured)
	w.unrecorded -= live.Worked - before
}

// changedFiles counts for the statusline, where a count that failed or took too long may as well be low.
func changedFiles(ctx context.Context, worktree, base string) int {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	repo := &git.Repo{Root: worktree, Unattended: true}
	tracked, _ := repo.Paths(ctx, "diff-index", "--name-only", "-z", "--merge-base", base, "--")
	untracked, _ := repo.Paths(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return len(tracked) + len(untracked)
}
