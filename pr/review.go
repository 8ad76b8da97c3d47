package pr

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/spec"
)

// diffOf is what head adds to the base. The flags overrule the user's settings, so that machines agree on it.
func diffOf(ctx context.Context, repo *git.Repo, base, head string) (string, error) {
	return repo.Run(ctx, "diff", "--no-ext-diff", "--no-textconv", "--no-relative", "--full-index", "--find-renames",
		"--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--submodule=short", "--ignore-submodules=none",
		"--src-prefix=a/", "--dst-prefix=b/", base+"..."+head, "--")
}

// fingerprint leaves out line numbers and the ids of text files, so that a review still holds after the base has been
// merged in with changes elsewhere.
func fingerprint(diff string) string {
	sum, index := sha256.New(), ""
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "index "):
			index = line
			continue
		case strings.HasPrefix(line, "Binary files "):
			line += index
		case strings.HasPrefix(line, "@@ "):
			line = "@@\n"
		}
		sum.Write([]byte(line))
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// Packet returns all that a reviewer is shown of the worktree's HEAD, and the name under which its verdict counts.
func Packet(ctx context.Context, q *card.Queue, number int) (packet, id string, err error) {
	if err := clean(ctx, q.Repo); err != nil {
		return "", "", err
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return "", "", err
	}
	diff, err := diffOf(ctx, q.Repo, base, "HEAD")
	if err != nil {
		return "", "", err
	}
	if diff == "" {
		return "", "", errors.New("there is nothing to review: commit your work first")
	}
	s, err := spec.Find(ctx, q.Repo, "HEAD", number)
	if errors.Is(err, spec.ErrNone) {
		s.Text, err = cardAsSpec(ctx, q, number)
	}
	return "# The spec\n\n" + markdown.Fenced("markdown", s.Text) + "\n\n# The diff\n\n" + markdown.Fenced("diff", diff) + "\n", fingerprint(diff), err
}

// cardReader gives a card's text as an agent may see it.
type cardReader interface {
	Get(ctx context.Context, number int) (card.Entry, error)
	Quotable(ctx context.Context, e card.Entry) forge.Card
}

func cardAsSpec(ctx context.Context, q cardReader, number int) (string, error) {
	e, err := q.Get(ctx, number)
	if err != nil {
		return "", err
	}
	c := q.Quotable(ctx, e)
	return c.Title + "\n\n" + c.Body, nil
}

// Verdict reads a reviewer's last message. Only its last line counts, since a finding may quote the other verdict.
func Verdict(message string) (passed, given bool) {
	message = strings.TrimSpace(message)
	line := strings.ToUpper(strings.Join(strings.FieldsFunc(message[strings.LastIndex(message, "\n")+1:], func(r rune) bool {
		return strings.ContainsRune(" \t*_`#.:", r)
	}), " "))
	return line == "VERDICT PASS", line == "VERDICT PASS" || line == "VERDICT FAIL"
}
