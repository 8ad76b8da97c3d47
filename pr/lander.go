package pr

import (
	"context"
	"io"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/state"
)

type (
	// Outcome is where landing left a pull request.
	Outcome = landing.Outcome
	// Item is one handed-off card in a Report.
	Item = landing.Item
	// Report is the clone's latest pass over the handed-off cards. Its slots share it, and so ask the forge once.
	Report = landing.Report
)

// The outcomes. The first three are final.
const (
	Landed   = landing.Landed
	Returned = landing.Returned // to the queue
	Stopped  = landing.Stopped  // closed or parked
	Pending  = landing.Pending  // it moves on by itself: checks run, or it waits its turn
	Held     = landing.Held     // something must be fixed first, as when the base is checked out with changes
	Person   = landing.Person   // it waits for a person, and holds up no other
)

// WaitTrouble is the Item.Wait of a card that waits for a person to fix a login, the token, the disk or the signing key.
const WaitTrouble = landing.WaitTrouble

// Lander lands handed-off pull requests in order, and in batches. A kernel lock picks one lander in a clone, and a lease
// one clone.
type Lander struct {
	Queue *card.Queue
	// Checkout returns a clean worktree at a commit, ready for the gate.
	Checkout func(ctx context.Context, commit string, log io.Writer) (*git.Repo, error)
	Env      []string   // for the gate
	Progress io.Writer  // for the gate; may be nil
	Tell     func(Item) // hears of each card whose standing changed
}

func (l Lander) queue() landing.Lander {
	checker := landing.Checker{Queue: l.Queue, Checkout: l.Checkout, Env: l.Env, Progress: l.Progress}
	return landing.Lander{Checker: checker, Tell: l.Tell, Message: mergeMessage}
}

// Pass takes each handed-off card as far as it can go without waiting.
func (l Lander) Pass(ctx context.Context) (Report, error) { return l.queue().Pass(ctx) }

// PassIfDue makes a slot's pass. It does nothing while another lands, or unless there is a new hand-off, someone has
// touched a pull request in line, or the last pass is old or from before the slot started.
// It returns when to call again at the latest, or zero.
func (l Lander) PassIfDue(ctx context.Context, started time.Time) (time.Time, error) {
	return l.queue().PassIfDue(ctx, started)
}

// Land makes passes for as long as anything moves on by itself, or just one, and returns where each card was left.
func (l Lander) Land(ctx context.Context, wait bool) ([]Item, error) {
	return l.queue().Land(ctx, wait)
}

// Busy reports whether a process of the clone is in the middle of a pass.
func Busy(dir state.Dir) bool { return landing.Busy(dir) }

// Line returns the handed-off cards as last fetched, in the order of their hand-off. Those that wait for their protected
// changes to be allowed are among them.
func Line(ctx context.Context, q *card.Queue) ([]card.Claim, error) { return landing.Line(ctx, q) }

// LastReport returns the clone's last report, which is empty when it cannot be read. It uses no network.
func LastReport(dir state.Dir) Report { return landing.LastReport(dir) }
