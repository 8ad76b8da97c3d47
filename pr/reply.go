package pr

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/change"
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
	Changed   bool // otherwise the pull request waits for them
	Warnings  []string
}

// reply answers the remarks that the holder was given, in one comment however often it runs. It returns nil if there are none.
func (e *evidence) reply(ctx context.Context, q *card.Queue, l card.Lease, words string) (*Reply, error) {
	host, ok := q.Forge.(reviewHost)
	ledger := e.claim.Feedback
	if !ok || len(ledger.Open) == 0 {
		return nil, nil
	}
	commits, err := e.commitsSince(ctx, q.Repo, ledger.Head)
	if err != nil {
		return nil, err
	}
	status, err := q.Forge.Status(ctx, e.claim.PR)
	if err != nil {
		return nil, err
	}
	marker := fmt.Sprintf("%s:reply %s -->", markPrefix, ledger.Open[0].ID)
	r := &Reply{Reviewers: ledger.Reviewers(), Changed: len(commits) > 0}
	if err := host.PutComment(ctx, e.claim.PR, marker, marker+"\n\n"+replyBody(words, commits)); err != nil {
		return nil, err
	}
	// On Gitea, a request takes back its reviewer's approval.
	undecided := slices.DeleteFunc(ledger.Reviewers(), func(login string) bool { return hasApproved(status.Reviews, login) })
	r.Warnings = requestReviews(ctx, q, e.claim.PR, undecided)
	_, err = q.RecordReply(ctx, l, r.Changed)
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

// commitsSince lists the card's commits after the one that was reviewed, each with its subject. There are none if they leave
// its diff as it was, as a merge of the base does.
func (e *evidence) commitsSince(ctx context.Context, repo *git.Repo, reviewed string) ([]string, error) {
	known, err := repo.Resolve(ctx, reviewed+"^{commit}")
	if err != nil {
		return nil, err
	}
	args := []string{"log", "-z", "--no-show-signature", "--reverse", "--no-merges", "--format=%h %s", e.head, "^" + e.base}
	if known != "" { // after a rebase, another clone may lack it
		before, err := change.Of(ctx, repo, e.base, known)
		if err != nil || before.ID() == e.diff.ID() {
			return nil, err
		}
		args = append(args, "^"+known)
	}
	return repo.Paths(ctx, append(args, "--")...)
}

func replyBody(words string, commits []string) string {
	facts := "Nothing was changed, so this pull request waits for the reviewers to approve it, or to comment LGTM."
	if len(commits) > 0 {
		facts = "Changed since the review:\n"
	}
	for _, commit := range commits[:min(len(commits), maxNamed)] {
		facts += "\n- " + markdown.Defuse(markdown.Escape(text.Fit(commit, maxTitle)))
	}
	if len(commits) > maxNamed {
		facts += fmt.Sprintf("\n- and %d more", len(commits)-maxNamed)
	}
	return strings.TrimSpace(withoutMarks(note.Inert(strings.TrimSpace(words))) + "\n\n" + facts)
}
