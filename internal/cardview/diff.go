package cardview

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// maxDiff is how much of a diff is shown, in bytes.
	maxDiff = 200 << 10
	// maxNamed is how many of the files that are left out are named.
	maxNamed = 10
)

func (r reader) diff(ctx context.Context) Part {
	switch {
	case r.claim.Branch == "" && len(r.claim.History) == 0:
		return Part{Note: "No work on it is known."}
	case r.baseErr != nil:
		return unreadable("diff", r.baseErr)
	case r.claim.Branch == "":
		earlier := r.earlierDiff(ctx)
		earlier.Note = "Nobody has worked on it since it was reopened. " + earlier.Note
		return earlier
	case r.pull.State == forge.PullMerged:
		return r.landedDiff(ctx)
	case r.pullErr != nil && r.entry.State == card.Done:
		return unreadable("diff", r.pullErr)
	}
	return r.branchDiff(ctx)
}

// earlierDiff is for a card that was reopened. Its claim has kept only the history of its work.
func (r reader) earlierDiff(ctx context.Context) Part {
	last := r.claim.History[len(r.claim.History)-1]
	_, pull, err := r.q.ReadEnding(ctx, r.entry.Card, card.Claim{PR: last.PR})
	if err != nil {
		return unreadable("diff", err)
	}
	if pull.State == forge.PullMerged {
		r.pull = pull
		return r.landedDiff(ctx)
	}
	branch, err := r.findBranch(ctx)
	if err != nil {
		return unreadable("diff", err)
	}
	if branch == "" {
		return Part{Note: "No branch with its earlier work is in this clone or on the remote."}
	}
	r.claim.Branch = branch
	r.claim.Owner.Clone = last.Clone
	return r.branchDiff(ctx)
}

// findBranch returns the card's latest branch, or "". It goes by the number, since the title may have changed.
func (r reader) findBranch(ctx context.Context) (string, error) {
	own := fmt.Sprintf("refs/heads/%s%d-*", git.CardBranches, r.entry.Number)
	ref, err := r.q.Repo.Run(ctx, "for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(refname)", own, r.q.Shared.Local(own))
	_, name, found := strings.Cut(ref, "/"+git.CardBranches)
	if !found {
		return "", err
	}
	return git.CardBranches + name, nil
}

func (r reader) landedDiff(ctx context.Context) Part {
	merge := r.pull.MergeCommit
	before, err := landing.BaseBefore(ctx, r.q, r.pull.Pull, r.claim)
	switch {
	case err != nil:
		return unreadable("diff", err)
	case before == "":
		return Part{Note: fmt.Sprintf("This clone lacks the commits with which pull request #%d landed.", r.pull.Number)}
	}
	return r.between(ctx, before, merge, "As it landed, in "+git.Short(merge)+".")
}

func (r reader) branchDiff(ctx context.Context) Part {
	head, isPushed, err := r.head(ctx)
	if err != nil {
		return unreadable("diff", err)
	}
	branch := text.Line(r.claim.Branch)
	unseen := ""
	switch holder := r.holderElsewhere(); {
	case r.entry.State == card.Working && r.claim.Owner.Clone == r.q.Me.Clone:
		unseen = " What has not been committed is not shown."
	case holder != "" && r.entry.State != card.HandedOff:
		unseen = " What " + holder + " has not pushed cannot be seen from this clone."
	}
	switch {
	case head == "":
		return Part{Note: "There is no branch " + branch + " to show." + unseen}
	case isPushed:
		return r.between(ctx, r.base, head, fmt.Sprintf("The branch %s, at %s.%s", branch, git.Short(head), unseen))
	}
	return r.between(ctx, r.base, head, fmt.Sprintf("The branch %s, at %s, which is not pushed yet.%s", branch, git.Short(head), unseen))
}

// head returns the pushed branch, unless this clone held the card last and has gone further.
func (r reader) head(ctx context.Context) (commit string, isPushed bool, err error) {
	pushed, err := r.q.Shared.Tip(ctx, r.claim.Branch)
	if err != nil || r.claim.Owner.Clone != r.q.Me.Clone || r.entry.State == card.HandedOff {
		return pushed, true, err
	}
	own, err := r.q.Repo.Resolve(ctx, "refs/heads/"+r.claim.Branch)
	if err != nil || own == "" || pushed == "" {
		return cmp.Or(own, pushed), own == "", err
	}
	isBehind, err := r.q.Repo.Contains(ctx, pushed, own)
	if isBehind {
		return pushed, true, err
	}
	return own, false, err
}

func (r reader) between(ctx context.Context, base, head, note string) Part {
	whole, err := change.Of(ctx, r.q.Repo, base, head)
	switch {
	case err != nil:
		return unreadable("diff", err)
	case len(whole) == 0:
		return Part{Note: note + " It changes nothing."}
	}
	shown, rest := whole.Fit(maxDiff)
	if len(rest) > 0 {
		note += fmt.Sprintf(" Left out as too large or not text, %d of %s: %s. `git diff %s...%s` prints it all.",
			len(rest), text.Count(len(whole), "file"), named(rest.Paths()), git.Short(base), git.Short(head))
	}
	return Part{Note: note, Content: withoutBlobIDs(shown.String()), Format: inbox.Diff}
}

// withoutBlobIDs drops the lines that would fill four lines of a phone's screen for each file. No line of a hunk starts so.
func withoutBlobIDs(diff string) string {
	var kept strings.Builder
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, "index ") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func named(paths []string) string {
	names := text.Line(strings.Join(paths[:min(len(paths), maxNamed)], ", "))
	if len(paths) > maxNamed {
		return fmt.Sprintf("%s and %d more", names, len(paths)-maxNamed)
	}
	return names
}
