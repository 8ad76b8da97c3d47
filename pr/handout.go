package pr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/pathspec"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/spec"
)

const (
	// maxReviewed is how many bytes of a diff a reviewer is handed. It must read them all, within its context.
	maxReviewed = 256 << 10
	// maxLine is in characters. A client's tool cuts longer lines, or cannot read them at all.
	maxLine = 1500
	// maxListed is how many files a list in a handout names.
	maxListed = 200
)

// handout is what a reviewer is given.
type handout struct {
	inspection
	request string    // the card
	spec    spec.Spec // zero for a card that has none
	earlier review.Rounds
	outside []string // the changed files that the spec's Paths lack
}

// Packet returns all that a reviewer is shown of the worktree's HEAD, and the name under which its verdict counts.
// It refuses a diff that has failed a review.
func Packet(ctx context.Context, q *card.Queue, number int) (packet, id string, err error) {
	if err := clean(ctx, q.Repo); err != nil {
		return "", "", err
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return "", "", err
	}
	e, err := q.Get(ctx, number)
	if err != nil {
		return "", "", err
	}
	h := handout{earlier: e.Claim.Reviews()}
	if h.inspection, err = inspect(ctx, q, e.Claim, base, "HEAD"); err != nil {
		return "", "", err
	}
	if len(h.diff) == 0 {
		return "", "", errors.New("there is nothing to review: commit your work first")
	}
	if err := mayReviewAgain(h.earlier.On(h.diff.ID())); err != nil {
		return "", "", err
	}
	if h.request, err = q.Request(ctx, e); err != nil {
		return "", "", err
	}
	if err := h.addSpec(ctx, q, number); err != nil {
		return "", "", err
	}
	return breakLongLines(h.String()), h.diff.ID(), nil
}

func (h *handout) addSpec(ctx context.Context, q *card.Queue, number int) (err error) {
	h.spec, err = spec.Find(ctx, q.Repo, "HEAD", number)
	if errors.Is(err, spec.ErrNone) {
		return nil
	} else if err != nil {
		return err
	}
	changed, err := change.Names(ctx, q.Repo, h.fork, "HEAD")
	h.outside = slices.DeleteFunc(changed, func(file string) bool { return file == h.spec.Path || pathspec.MatchAny(h.spec.Paths, file) })
	return err
}

func (h handout) String() string {
	var page strings.Builder
	section := func(title, content string) {
		if content != "" {
			fmt.Fprintf(&page, "# %s\n\n%s\n\n", title, content)
		}
	}
	section("The card", markdown.Fenced("markdown", h.request))
	if h.spec.Text != "" {
		section("The spec", markdown.Fenced("markdown", h.spec.Text))
	}
	if h.spec.Untestable != "" {
		section("No testable rule", "The spec says that no test could check this change. Code whose behaviour changes is then a finding.")
	}
	section("Findings of earlier reviews", earlierFindings(h.earlier))
	section("Files changed outside the spec's Paths", fileList(h.outside))
	section("Tests that were removed, changed or skipped", h.weakened.Markdown())
	section("Protected files, which a person must also allow: see that no check is weakened", fileList(h.protected.Paths()))
	shown, rest := h.diff.Fit(maxReviewed)
	section("Changed files that are too large for this handout, or no text: read them in the worktree", fileList(rest.Paths()))
	shown = slices.DeleteFunc(shown, func(file change.File) bool { return file.Path == h.spec.Path })
	section("The diff", markdown.Fenced("diff", strings.ToValidUTF8(shown.String(), "\uFFFD")))
	return page.String() + "End of the handout.\n"
}

func earlierFindings(rounds review.Rounds) string {
	var parts []string
	for i, round := range rounds {
		if round.Verdict == review.Fail && round.Findings != "" {
			parts = append(parts, fmt.Sprintf("Round %d, of an earlier diff:\n\n%s", i+1, markdown.Fenced("text", round.Findings)))
		}
	}
	return strings.Join(parts, "\n\n")
}

func fileList(files []string) string {
	var lines []string
	for _, file := range files[:min(len(files), maxListed)] {
		lines = append(lines, "- "+text.Line(file))
	}
	if len(files) > maxListed {
		lines = append(lines, fmt.Sprintf("- and %d more", len(files)-maxListed))
	}
	return strings.Join(lines, "\n")
}

func breakLongLines(page string) string {
	var broken strings.Builder
	for line := range strings.Lines(page) {
		separator := ""
		for part := range slices.Chunk([]rune(line), maxLine) {
			broken.WriteString(separator + string(part))
			separator = "\n[the same line goes on] "
		}
	}
	return broken.String()
}
