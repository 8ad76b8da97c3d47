package standing

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/feedback"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// maxContext is the limit on each earlier comment that is quoted from a thread, in columns.
const maxContext = 500

// ReplyAdvice follows the remarks that a session is given.
func ReplyAdvice() string {
	return "Deal with each remark. Then answer the reviewers as you hand off: `" + invoked.Agent() + " pr handoff --reply-file FILE`. " +
		"If you change nothing, the pull request waits for them. If you change something and one of them says not to merge yet, park the card instead."
}

// conversationReader is a forge on which people review pull requests.
type conversationReader interface {
	Comments(ctx context.Context, number int) ([]forge.Comment, error)
	Threads(ctx context.Context, pull int) ([]forge.Thread, error)
}

// Request is a trusted person's remark that no session has been given.
type Request struct {
	feedback.Ref
	Text string // in words for a session
}

// Requests are in the order in which they were written.
type Requests []Request

// Refs are what a claim keeps of the requests.
func (rs Requests) Refs() (refs []feedback.Ref) {
	for _, r := range rs {
		refs = append(refs, r.Ref)
	}
	return refs
}

// Texts are the requests in words.
func (rs Requests) Texts() (texts []string) {
	for _, r := range rs {
		texts = append(texts, r.Text)
	}
	return texts
}

// Within returns the first requests that have at most size bytes together.
func (rs Requests) Within(size int) Requests {
	for i, r := range rs {
		size -= len(r.Text)
		if size < 0 {
			return rs[:i]
		}
	}
	return rs
}

// readRemarks asks only for what the status shows to exist. slotkit's own comments are left out.
func readRemarks(ctx context.Context, reader conversationReader, status forge.Status) (_ []feedback.Remark, err error) {
	var threads []forge.Thread
	var comments []forge.Comment
	if len(status.Reviews) > 0 || status.HasComments { // Gitea counts a dismissed review as a comment
		if threads, err = reader.Threads(ctx, status.Number); err != nil {
			return nil, err
		}
	}
	if status.HasComments {
		if comments, err = reader.Comments(ctx, status.Number); err != nil {
			return nil, err
		}
	}
	remarks := feedback.Remarks(status.Reviews, threads, slices.DeleteFunc(comments, card.IsOwnComment))
	for i := range remarks {
		remarks[i].Body = card.Visible(remarks[i].Body)
	}
	return remarks, nil
}

// ledgerOf counts as answered the requests for changes that an older release has had a session fix.
func ledgerOf(c card.Claim, remarks []feedback.Remark) feedback.Ledger {
	ledger := c.Feedback
	if len(ledger.Heads)+len(ledger.Fixed)+len(ledger.Declined) > 0 || c.SeenAt == c.Head {
		return ledger
	}
	for _, r := range remarks {
		if slices.Contains(c.SeenReviews, r.Review()) {
			ledger.Fixed = append(ledger.Fixed, r.ID)
		}
	}
	return ledger
}

func (s *Standing) addRemarks(ctx context.Context, q *card.Queue, reader conversationReader, c card.Claim, status forge.Status, base string) error {
	remarks, err := readRemarks(ctx, reader, status)
	if err != nil {
		return err
	}
	fresh, held := feedback.Outstanding(remarks, ledgerOf(c, remarks), status.Head)
	trusted, err := s.vetAuthors(ctx, q, slices.Concat(fresh, held))
	if err != nil {
		return err
	}
	for _, r := range fresh {
		if trusted[r.Author] {
			s.Requests = append(s.Requests, Request{r.Ref, text.Safe(text.LF(describeRemark(ctx, q, r, status.Head, base)))})
		}
	}
	for _, r := range held {
		switch {
		case !trusted[r.Author]:
		case r.Request != 0:
			s.Objections = append(s.Objections, objection(r, "and has not approved since"))
		default:
			s.Objections = append(s.Objections, objection(r, "and was answered with no change: it lands once they approve, or comment LGTM"))
		}
	}
	return nil
}

// vetAuthors returns who is trusted. Where that cannot be told, the words must not reach a session, and must not be passed
// over either, so they are an objection.
func (s *Standing) vetAuthors(ctx context.Context, q *card.Queue, remarks []feedback.Remark) (map[string]bool, error) {
	trusted := map[string]bool{}
	for _, r := range remarks {
		if _, isVetted := trusted[r.Author]; isVetted {
			continue
		}
		var err error
		if trusted[r.Author], err = q.Trusts(ctx, r.Author); errors.Is(err, card.ErrTrustUnknown) {
			logging.Dropped(err, "tell whether a reviewer has write access", "login", r.Author)
			s.Objections = append(s.Objections, objection(r, "and may or may not have write access: it lands once they approve, or list them in forge.trusted"))
		} else if err != nil {
			return nil, err
		}
	}
	return trusted, nil
}

func objection(r feedback.Remark, rest string) string {
	if r.Request != 0 {
		return text.Line(r.Author) + " asked for changes, " + rest
	}
	return text.Line(r.Author) + " commented, " + rest
}

func describeRemark(ctx context.Context, q *card.Queue, r feedback.Remark, commits ...string) string {
	switch {
	case r.Request != 0:
		return strings.TrimSpace(fmt.Sprintf("%s asked for changes.\n\n%s", r.Author, r.Body))
	case r.Thread == nil:
		return fmt.Sprintf("%s commented on the pull request.\n\n%s", r.Author, r.Body)
	}
	earlier, own := r.Thread.Comments[:len(r.Thread.Comments)-1], r.Thread.Comments[len(r.Thread.Comments)-1]
	// Whoever began the thread chose its path, and Gitea takes any text for one.
	hasFile := func(commit string) bool {
		listed, _ := q.Repo.Run(ctx, "--literal-pathspecs", "ls-tree", "--full-tree", commit, "--", own.Path) // it fails for a path outside the tree
		return listed != "" && path.Clean(own.Path) == own.Path
	}
	place := "a file that the branch lacks"
	if slices.ContainsFunc(commits, hasFile) {
		place = fmt.Sprintf("%s:%d", text.Line(own.Path), own.Line)
	}
	if len(earlier) == 0 {
		return fmt.Sprintf("%s commented on %s: %s", r.Author, place, r.Body)
	}
	said := fmt.Sprintf("%s replied on %s: %s\n\nBefore that, in the thread:", r.Author, place, r.Body)
	trusted, err := q.TrustedComments(ctx, earlier)
	logging.Dropped(err, "vet a thread's comments") // they count as left out
	for _, comment := range trusted {
		said += "\n" + markdown.Fenced("", text.Fit(comment.Author+": "+comment.Body, maxContext))
	}
	if hidden := len(earlier) - len(trusted); hidden > 0 {
		said += fmt.Sprintf("\n(left out: %s by people who are not trusted)", text.Count(hidden, "comment"))
	}
	return said
}
