package cardview

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/excerpt"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/weblink"
)

// tailLines are shown of a log in which no failure is recognised.
const tailLines = 100

// failures returns what stands in the card's way, or else one part that says why there is nothing to show.
func (r reader) failures(ctx context.Context, events []journal.Event) (parts []Part) {
	if r.entry.IsMerged() {
		return []Part{{Note: "It has landed. The history has any failure on the way."}}
	}
	if r.pullErr != nil {
		parts = append(parts, unreadable("pull request", r.pullErr))
	}
	for _, fault := range standing.DescribeFailed(ctx, r.q, r.failedChecks()) {
		note := "On its pull request now:"
		if !strings.Contains(fault, "\n") {
			note = "On its pull request now, with no log that can be shown here:"
		}
		parts = append(parts, Part{Note: note, Content: fault, Format: inbox.Markdown})
	}
	// The heading has a short reason whole. A long one may hold the log that landing sent the card back with.
	awaitsOthers := r.claim.Ask != nil || len(r.claim.Children) > 0
	if reason := r.claim.Reason; reason != "" && !awaitsOthers && !strings.HasSuffix(r.entry.Why, reason) {
		parts = append(parts, Part{Note: "Why it was last sent back or parked:", Content: text.HideCredentials(reason), Format: inbox.Plain})
	}
	if run, found := lastGateRun(events); found && run.Log != "" {
		parts = append(parts, r.gateLog(run))
	}
	if holder := r.holderElsewhere(); holder != "" {
		parts = append(parts, Part{Note: "The logs of the gate as " + holder + " ran it are only in that clone."})
	}
	if len(parts) == 0 {
		return []Part{{Note: "No failure is on record."}}
	}
	return parts
}

func (r reader) failedChecks() (failed []forge.Check) {
	for _, check := range r.pull.Checks {
		isIgnored := r.q.Config.Land.Ignores(check.Name) && !check.Required
		if check.State == forge.CheckFailed && !isIgnored {
			failed = append(failed, check)
		}
	}
	return failed
}

func (r reader) checkURL() string {
	if r.entry.State == card.Done {
		return ""
	}
	for _, check := range r.failedChecks() {
		if check.URL != "" {
			return check.URL
		}
	}
	return weblink.FailedCheck(r.claim.Reason)
}

func lastGateRun(events []journal.Event) (run journal.Event, found bool) {
	for _, e := range slices.Backward(events) {
		if e.Kind == journal.Gate {
			return e, true
		}
	}
	return run, false
}

// gateLog reads only the gate's own logs, whichever file the journal names.
func (r reader) gateLog(run journal.Event) Part {
	note := "Its last run of the gate in this clone: " + text.Line(run.Text) + "."
	if !git.Within(git.RealPath(run.Log), git.RealPath(r.q.State.Path("gate", "logs"))) {
		return Part{Note: note + " The log is not in this clone."}
	}
	log, err := os.ReadFile(run.Log)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Part{Note: note + " The log is gone, since only those of the latest runs are kept."}
	case err != nil:
		return unreadable("gate's log", err)
	case len(log) == 0:
		return Part{Note: note + " It printed nothing."}
	}
	return Part{
		Note:    fmt.Sprintf("%s A long log is cut to its failures or its end. All of it is in %s.", note, text.Line(run.Log)),
		Content: text.HideCredentials(excerpt.Of(string(log), tailLines)),
		Format:  inbox.Plain,
	}
}
