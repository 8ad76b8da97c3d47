package pr

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/feedback"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

// MaxReply is the limit on a reply's own words, in bytes.
const MaxReply = 32 << 10

// reviewHost is a forge on which people review pull requests.
type reviewHost interface {
	Self(ctx context.Context) (forge.Account, error)
	PutComment(ctx context.Context, number int, marker, body string) error
	RequestReview(ctx context.Context, pull int, reviewer string) error
}

// requestReviews asks each reviewer but the own account, which no forge lets review its pull request. It returns what went
// wrong, since the pull request is of use all the same.
func requestReviews(ctx context.Context, q *card.Queue, pull int, reviewers []string) (warnings []string) {
	host, ok := q.Forge.(reviewHost)
	if !ok || len(reviewers) == 0 {
		return nil
	}
	self, err := host.Self(ctx)
	logging.Dropped(err, "read the own account")
	for _, reviewer := range reviewers {
		reviewer = strings.TrimPrefix(strings.TrimSpace(reviewer), "@")
		if strings.EqualFold(reviewer, self.Login) {
			continue
		}
		if err := host.RequestReview(ctx, pull, reviewer); err != nil {
			logging.Dropped(err, "request a review", "pull", pull, "login", reviewer)
			warnings = append(warnings, text.Line(fmt.Sprintf("No review was requested from %s: %v", reviewer, err)))
		}
	}
	return warnings
}

// Reply is the answer that a hand-off gave to a review.
type Reply struct {
	Reviewers []string
	Awaited   []string // those of them for whom nothing was changed
	Warnings  []string
}

// reply answers the remarks that the holder was given, in one comment however often it runs. It returns nil if there are none.
func (e *evidence) reply(ctx context.Context, q *card.Queue, l card.Lease, words string) (*Reply, error) {
	host, ok := q.Forge.(reviewHost)
	ledger := e.claim.Feedback
	if !ok || len(ledger.Open) == 0 {
		return nil, nil
	}
	var fixed, commits []string
	var declined []feedback.Ref
	since := map[string][]string{} // by the commit that was reviewed
	for _, remark := range ledger.Open {
		reviewed := ledger.Heads[remark.ID]
		if _, known := since[reviewed]; !known {
			var err error
			if since[reviewed], err = e.changesSince(ctx, q.Repo, reviewed); err != nil {
				return nil, err
			}
			commits = text.DistinctLines(append(commits, since[reviewed]...))
		}
		if len(since[reviewed]) > 0 {
			fixed = append(fixed, remark.ID)
		} else {
			declined = append(declined, remark)
		}
	}
	status, err := q.Forge.Status(ctx, e.claim.PR)
	if err != nil {
		return nil, err
	}
	r := &Reply{Reviewers: feedback.Authors(ledger.Open), Awaited: feedback.Authors(declined)}
	marker := fmt.Sprintf("%s:reply %s -->", markPrefix, ledger.Open[0].ID)
	if err := host.PutComment(ctx, e.claim.PR, marker, marker+"\n\n"+replyBody(words, commits, r.Awaited)); err != nil {
		return nil, err
	}
	// On Gitea, a request takes back its reviewer's approval.
	undecided := slices.DeleteFunc(slices.Clone(r.Reviewers), func(login string) bool { return hasApproved(status.Reviews, login) })
	r.Warnings = requestReviews(ctx, q, e.claim.PR, undecided)
	_, err = q.RecordReply(ctx, l, fixed)
	return r, err
}

func hasApproved(reviews []forge.Review, login string) (approved bool) {
	for _, review := range reviews {
		if review.Author == login && review.Verdict != forge.Commented {
			approved = review.Verdict == forge.Approved
		}
	}
	return approved
}

// changesSince lists, with their subjects, the commits by which the card's own change differs from the one that was reviewed.
// Catching up with the base, by a merge or a rebase, is no change, even where it resolves a conflict.
func (e *evidence) changesSince(ctx context.Context, repo *git.Repo, reviewed string) ([]string, error) {
	if known, err := repo.Resolve(ctx, reviewed+"^{commit}"); known == "" { // another clone has rebased it, so nothing can be shown
		return nil, err
	}
	caughtUp, _, err := repo.Merge(ctx, e.fork, reviewed)
	if err != nil {
		return nil, err
	}
	if tree, err := repo.Resolve(ctx, e.head+"^{tree}"); err != nil || tree == caughtUp {
		return nil, err
	}
	list := func(commit string, options ...string) ([]string, error) {
		log := []string{"log", "-z", "--no-show-signature", "--reverse", "--format=%h %s%n%at", commit, "^" + e.base}
		return repo.Paths(ctx, slices.Concat(log, options, []string{"--"})...)
	}
	before, err := list(reviewed)
	if err != nil {
		return nil, err
	}
	// Where the base merges cleanly, the trees have shown a change, and a merge or an amended commit may hold it.
	options := []string{"^" + reviewed}
	if caughtUp == "" {
		options = append(options, "--no-merges")
	}
	after, err := list(e.head, options...)
	var commits []string
	for _, commit := range after {
		_, authored, _ := strings.Cut(commit, " ")
		isRebased := slices.ContainsFunc(before, func(old string) bool { return strings.HasSuffix(old, " "+authored) })
		if line, _, _ := strings.Cut(commit, "\n"); caughtUp != "" || !isRebased {
			commits = append(commits, line)
		}
	}
	return commits, err
}

func replyBody(words string, commits, awaited []string) string {
	body := withoutMarks(note.Inert(strings.TrimSpace(words)))
	if len(commits) > 0 {
		body += "\n\nChanged since the review:\n"
	}
	for _, commit := range commits[:min(len(commits), maxNamed)] {
		body += "\n- " + markdown.Defuse(markdown.Escape(text.Fit(commit, maxTitle)))
	}
	if len(commits) > maxNamed {
		body += fmt.Sprintf("\n- and %d more", len(commits)-maxNamed)
	}
	if len(awaited) > 0 {
		body += fmt.Sprintf("\n\nNo fix has followed the last remarks by %s, so this pull request waits for their approval, or a comment LGTM.",
			markdown.Escape(strings.Join(awaited, ", ")))
	}
	return strings.TrimSpace(body)
}
