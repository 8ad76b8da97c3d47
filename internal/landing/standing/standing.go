// Package standing reads what stands between a pull request and the base: conflicts, checks and reviews.
package standing

import (
	"context"
	"fmt"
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
	Tree     string // the merge result
	Conflict string // in a sentence, or ""
	Requests Requests
	// Objections say whose agreement it waits for, though a session has nothing to do.
	Objections []string
	Checks     Tally
	Pending    Pending
}

// commitReader is a forge whose CI reports on any commit.
type commitReader interface {
	CommitChecks(ctx context.Context, commit string) ([]forge.Check, error)
}

// logReader is a forge that can show a failed check's log.
type logReader interface {
	CheckLog(ctx context.Context, c forge.Check) (string, error)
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
	if reader, ok := q.Forge.(conversationReader); ok {
		err = s.addRemarks(ctx, q, reader, c, status, base)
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

// Faults says what a session must fix, besides the Requests. It fetches the logs of failed checks.
func (s Standing) Faults(ctx context.Context, q *card.Queue) (faults []string) {
	if s.Conflict != "" {
		faults = append(faults, s.Conflict)
	}
	return append(faults, DescribeFailed(ctx, q, s.Checks.Failed)...)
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
