package landing

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
)

// maxRestarts leaves a person a few of the 50 that GitHub allows a run.
const maxRestarts = 45

// rerunner is a forge that can be asked to run checks again.
type rerunner interface {
	Rerun(ctx context.Context, pull int, checks []forge.Check) error
}

// AwaitsCI reports whether the card waits for checks that the forge did not start. That is one trouble for all such cards.
func (i Item) AwaitsCI() bool { return !i.Final() && i.Wait == wait{kind: forCI}.id() }

// clearCITrouble ends the trouble once no card waits on it, whether CI has run or the cards have gone.
func clearCITrouble(dir state.Dir, report Report) error {
	if slices.ContainsFunc(report.Items, Item.AwaitsCI) {
		return nil
	}
	return trouble.Clear(dir, trouble.CINotStarted)
}

// restartDue reports whether a restart fell due between two looks, given as the time since the wait began. The nth is due
// after n³ paces, so the gaps grow from seconds to a day, and no count has to be stored.
func restartDue(lastLook, now, pace time.Duration) bool {
	due := func(waited time.Duration) int { return int(math.Cbrt(float64(max(waited, 0)) / float64(pace))) }
	return due(lastLook) < min(due(now), maxRestarts)
}

// awaitCI leaves a card whose checks did not start to wait, with no time limit and at no cost. again asks for them anew.
func (t *turn) awaitCI(checks []forge.Check, again func() error) error {
	q := t.Queue
	t.awaitPerson(forCI, standing.NotStartedReason(checks))
	detail := fmt.Sprintf("%s. Pay the bill or raise the Actions budget under Billing in the settings of the account that owns %s. "+
		"Handed-off cards wait at no cost. slotkit asks for their jobs again, ever less often and up to %d times, if its token may write Actions. "+
		"To go on at once, re-run the failed jobs yourself: %s",
		t.Why, q.Forge.Info().URL, maxRestarts, text.Line(t.seen.status.URL))
	if err := trouble.Raise(q.State, trouble.CINotStarted, detail); err != nil {
		return err
	}
	if restartDue(t.before.Seen.Sub(t.Since), t.Seen.Sub(t.Since), q.Pace()) {
		logging.Dropped(again(), "ask again for checks that did not start", "card", t.Card)
	}
	return nil
}

func (t *turn) restart(ctx context.Context, checks []forge.Check) error {
	if f, ok := t.Queue.Forge.(rerunner); ok {
		return f.Rerun(ctx, t.PR, checks)
	}
	return nil
}
