// Package standing reads what stands between a pull request and the base: conflicts, checks and reviews.
package standing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/excerpt"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	maxLogs   = 3  // failing checks whose log is fetched
	tailLines = 40 // shown of a log in which no failure is recognised
)

// Standing is what stands between a pull request's head and the base.
type Standing struct {
	Tree      string   // the merge result
	Conflict  string   // in a sentence, or ""
	Requests  []string // for changes, in words for a session
	Reviews   []int64  // those that Requests quote
	Objectors []string // who asked for changes that a session has since dealt with, and has not approved yet
	Checks    Tally
	Pending   Pending
}

// commitReader is a forge whose CI reports on any commit.
type commitReader interface {
	CommitChecks(ctx context.Context, commit string) ([]forge.Check, error)
}

// logReader is a forge that can show a failed check's log.
type logReader interface {
	CheckLog(ctx context.Context, c forge.Check) (string, error)
}

// reviewReader is a forge on which people review pull requests.
type reviewReader interface {
	ReviewComments(ctx context.Context, pull int, review int64) ([]forge.Comment, error)
}

// trustPolicy tells whose text may reach an agent.
type trustPolicy interface {
	Trusts(ctx context.Context, login string) (bool, error)
	TrustedComments(ctx context.Context, comments []forge.Comment) ([]forge.Comment, error)
}

// LandsByGate reports whether pull requests land on the local gate, and not on the forge's checks.
func LandsByGate(q *card.Queue) bool {
	return !q.Forge.Info().HasChecks || q.Config.Land.Checks == "gate"
}

// Assess reads a pull request's standing against a commit of the base.
func Assess(ctx context.Context, q *card.Queue, c card.Claim, status forge.Status, base string) (s Standing, err error) {
	tree, conflicts, err := q.Repo.Merge(ctx, base, status.Head)
	if err != nil {
		return s, err
	}
	s.Tree = tree
	s.Conflict = DescribeConflict(status.Base, conflicts)
	s.Checks = Count(status.Checks, q.Config.Land)
	s.Pending = s.Checks.Pending(!LandsByGate(q))
	if reviews, ok := q.Forge.(reviewReader); ok {
		err = s.addReviews(ctx, q, reviews, c, status)
	}
	return s, err
}

// DescribeConflict names the files that conflict with a branch, or returns "" for none.
func DescribeConflict(branch string, files []string) string {
	if len(files) == 0 {
		return ""
	}
	return fmt.Sprintf("It conflicts with %s in %s.", branch, text.Line(strings.Join(files[:min(len(files), 20)], ", ")))
}

// IsFaulty reports whether a session must fix something.
func (s Standing) IsFaulty() bool {
	return s.Conflict != "" || len(s.Checks.Failed) > 0 || len(s.Requests) > 0
}

// Faults says what a session must fix. It fetches the logs of failed checks.
func (s Standing) Faults(ctx context.Context, q *card.Queue) (faults []string) {
	if s.Conflict != "" {
		faults = append(faults, s.Conflict)
	}
	return slices.Concat(faults, DescribeFailed(ctx, q, s.Checks.Failed), s.Requests)
}

// OfCommit counts the checks of any commit, such as the base's.
func OfCommit(ctx context.Context, q *card.Queue, commit string) (Tally, error) {
	reader, ok := q.Forge.(commitReader)
	if !ok {
		return Tally{}, nil
	}
	checks, err := reader.CommitChecks(ctx, commit)
	return Count(checks, config.Land{}), err
}

// logExcerpt returns the failures in a check's log as a paragraph to append, or "".
func logExcerpt(ctx context.Context, f forge.Forge, check forge.Check) string {
	reader, ok := f.(logReader)
	if !ok {
		return ""
	}
	log, err := reader.CheckLog(ctx, check)
	logging.Dropped(err, "read a check's log", "check", check.Name)
	if log == "" {
		return ""
	}
	return "\n\n" + markdown.Fenced("", excerpt.Of(log, tailLines))
}

// DescribeFailed says of each check that it failed, with the failures in the first few logs.
func DescribeFailed(ctx context.Context, q *card.Queue, failed []forge.Check) (faults []string) {
	for i, check := range failed {
		fault := text.Line(fmt.Sprintf("The check %q failed. %s %s", check.Name, check.Summary, check.URL))
		if q.Config.Land.Ignores(check.Name) {
			fault += " The base requires it, so land.ignore_checks does not apply."
		}
		if i < maxLogs {
			fault += logExcerpt(ctx, q.Forge, check)
		}
		faults = append(faults, fault)
	}
	return faults
}

func (s *Standing) addReviews(ctx context.Context, trust trustPolicy, reviews reviewReader, c card.Claim, status forge.Status) error {
	for i, review := range status.Reviews {
		approvedLater := slices.ContainsFunc(status.Reviews[i+1:], func(later forge.Review) bool {
			return later.Author == review.Author && later.Verdict == forge.Approved
		})
		if review.Verdict != forge.ChangesRequested || approvedLater {
			continue
		}
		// Where trust cannot be told, the words must not reach a session, and the objection must not be passed over.
		trusted, unknown := trust.Trusts(ctx, review.Author)
		if unknown != nil && !errors.Is(unknown, card.ErrTrustUnknown) {
			return unknown
		}
		logging.Dropped(unknown, "tell whether a reviewer has write access", "login", review.Author)
		if unknown != nil || trusted && slices.Contains(c.SeenReviews, review.ID) && c.SeenAt != c.Head {
			s.Objectors = append(s.Objectors, text.Line(review.Author))
			continue
		}
		if !trusted {
			continue
		}
		inline, err := reviews.ReviewComments(ctx, status.Number, review.ID)
		if err != nil {
			return err
		}
		if inline, err = trust.TrustedComments(ctx, inline); err != nil {
			return err
		}
		fault := strings.TrimSpace(fmt.Sprintf("%s asked for changes.\n\n%s", review.Author, card.Visible(review.Body)))
		for _, comment := range inline {
			fault += fmt.Sprintf("\n\n%s:%d: %s", comment.Path, comment.Line, comment.Body)
		}
		s.Requests = append(s.Requests, text.Safe(text.LF(fault)))
		s.Reviews = append(s.Reviews, review.ID)
	}
	return nil
}
