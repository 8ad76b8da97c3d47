package planning

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// A person is shown the spec itself, after slotkit's remarks if it has any. No line of a remark can equal the separator,
// since each is quoted, indented or marked as a diff's.
const (
	remarksHeading = "**Before you approve**\n\n"
	separator      = "\n\n* * *\n\n"
)

// Show returns the text that a person is asked to approve. referral is why an agent did not approve it, or "".
func Show(ctx context.Context, q *card.Queue, c card.Claim, s spec.Spec, referral string) string {
	var remarks []string
	if referral != "" {
		remarks = append(remarks, "> "+strings.ReplaceAll(text.Safe(referral), "\n", "\n> "))
	}
	if s.Untestable != "" {
		remarks = append(remarks, "This spec has no testable rule, so no test will check the change.")
	}
	if c.Approval != nil {
		remarks = append(remarks, sinceApproval(ctx, q, c, s)...)
	}
	if len(remarks) == 0 && !strings.HasPrefix(s.Text, remarksHeading) {
		return s.Text
	}
	return remarksHeading + strings.Join(remarks, "\n\n") + separator + s.Text
}

func sinceApproval(ctx context.Context, q *card.Queue, c card.Claim, s spec.Spec) []string {
	by := markdown.Escape(c.Approval.Approver())
	remarks := []string{"The spec is unchanged since it was approved by " + by + "."}
	if changes := Changes(*c.Approval, s); changes != "" {
		remarks = []string{"What changed since it was approved by " + by + ":", markdown.Fenced("diff", changes)}
	}
	if freshness, _ := plan.Check(ctx, q, c, s); len(freshness.Files) > 0 { // whatever is wrong with an approval, the new one replaces it
		freshness.SpecChanged = false
		remarks = append(remarks, markdown.Fenced("text", freshness.String()))
	}
	return remarks
}

// Changes returns the diff from an approved text to s, or "" if the approval covers s.
func Changes(approval spec.Approval, s spec.Spec) string {
	if approval.Covers(s) {
		return ""
	}
	withLineEnd := func(s string) []byte { return []byte(strings.TrimRight(text.LF(s), "\n") + "\n") }
	_, patch, _ := strings.Cut(string(diff.Diff("approved", withLineEnd(approval.Text), "now", withLineEnd(s.Text))), "\n")
	return strings.TrimSuffix(patch, "\n")
}

// SpecIn returns the spec's text in what Show gave.
func SpecIn(shown string) string {
	shown = text.LF(shown)
	if _, after, found := strings.Cut(shown, separator); found && strings.HasPrefix(shown, remarksHeading) {
		return after
	}
	return shown
}

// Digest names a spec's text.
func Digest(specText string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.TrimSpace(specText))))
}

// IsApproved reports whether the card has a fresh approval of s.
func IsApproved(ctx context.Context, q *card.Queue, s spec.Spec) bool {
	c, err := q.ClaimOf(ctx, s.Card)
	if err != nil {
		return false
	}
	freshness, _ := plan.Check(ctx, q, c, s) // whatever is wrong with an approval, a new one replaces it
	return freshness.Fresh
}
