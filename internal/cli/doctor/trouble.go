package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
)

// lowRoom is the free space, in bytes, that a night's checkouts, builds and logs can soon use up.
const lowRoom = 1 << 30

// troubles names what waits for a person to fix it, and a disk that is about to.
func (e exam) troubles(ctx context.Context) {
	if q, err := card.OpenClaims(ctx, e.Workspace); err == nil { // other checks report the error
		inbox.RecheckTroubles(ctx, q)
		ofBase, _ := inbox.ListOfBase(ctx, q) // the check of the shared refs reports the error
		for _, ask := range ofBase {
			e.warn("trouble", ask.Summary, "`"+invoked.Name()+" asks "+ask.ID+"` has the details")
		}
	}
	standing, err := trouble.List(e.State)
	e.failed("trouble", err)
	for _, t := range standing {
		detail := fmt.Sprintf("for %s: %s", text.Span(time.Since(t.Since)), t.Detail)
		if t.Cause.Checkable() && t.Evidence == trouble.Confirmed {
			e.fail("trouble", detail, "fix that; running slots go on by themselves within a minute")
		} else { // only a slot can tell whether it still stands
			e.warn("trouble", detail, "fix that; the ask goes once a slot gets past it")
		}
	}
	for _, folder := range []string{e.Repo.Common, worktree.Folder(e.Workspace)} {
		if room, known := trouble.Room(folder); known && room < lowRoom {
			e.warn("disk", fmt.Sprintf("the disk that holds %s is nearly full: %d MiB are left", folder, room>>20),
				"free some space: slots stop when it runs out")
			return
		}
	}
}
