package landing

import (
	"context"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/text"
)

// FlatMessage returns the message of one commit that replaces several: all of theirs, and then their trailers, since git
// reads those only in the last paragraph.
func FlatMessage(ctx context.Context, repo *git.Repo, base, head string) (string, error) {
	messages, err := repo.Run(ctx, "log", "--no-show-signature", "--no-merges", "--reverse", "--format=%B", base+".."+head, "--")
	if err != nil {
		return "", err
	}
	trailers, err := SquashedTrailers(ctx, repo, base, head)
	if err != nil {
		return "", err
	}
	args := []string{"interpret-trailers", "--no-divider", "--where=end", "--if-exists=addIfDifferent", "--if-missing=add"}
	for _, trailer := range text.DistinctLines(trailers) {
		args = append(args, "--trailer="+trailer)
	}
	return repo.Feed(ctx, strings.TrimSpace(messages)+"\n", args...)
}

// SquashedTrailers returns the trailers of the commits that a squash replaces, oldest first, and credits their other authors.
func SquashedTrailers(ctx context.Context, repo *git.Repo, base, head string) (trailers []string, err error) {
	commits, err := repo.Paths(ctx, "log", "-z", "--reverse", "--no-merges", "--format=%aN <%aE>%n%(trailers:only,unfold)", base+".."+head, "--")
	var authors []string
	for _, commit := range commits {
		lines := strings.Split(commit, "\n")
		trailers = append(trailers, lines[1:]...)
		if !strings.HasSuffix(lines[0], "<"+git.OwnEmail+">") {
			authors = append(authors, lines[0])
		}
	}
	if authors = text.DistinctLines(authors); len(authors) > 1 {
		for _, author := range authors {
			trailers = append(trailers, "Co-authored-by: "+author)
		}
	}
	return trailers, err
}
