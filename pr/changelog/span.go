package changelog

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// skew allows for a committer's clock that runs ahead of the forge's.
const skew = 24 * time.Hour

// span is the commits of a release. They decide what is in it, and dates do not: a tag is often made well after its
// commit, when more has been merged.
type span struct {
	history
	since    string
	date     string
	end      string
	earliest time.Time // none of the commits was merged before
}

func spanOf(ctx context.Context, repo *git.Repo, tip, since, until string) (s span, err error) {
	end, before := tip, tip
	if until != "" {
		if end, err = resolve(ctx, repo, "--until", until); err != nil {
			return s, err
		}
		if s.date, err = dateOf(ctx, repo, until, end); err != nil {
			return s, err
		}
		before = end + "^"
	}
	s.since = since
	if since == "" {
		s.since, _ = repo.Run(ctx, "describe", "--tags", "--abbrev=0", before) // it fails when there is no tag
	}
	s.end = end
	revisions := []string{end}
	if s.since != "" {
		start, err := resolve(ctx, repo, "--since", s.since)
		if err != nil {
			return s, err
		}
		backwards, err := repo.Contains(ctx, start, end)
		logging.Dropped(err, "compare --since with --until")
		if backwards && start != end && until != "" {
			return s, exit.Usagef("%s comes after %s: swap --since and --until", s.since, until)
		}
		revisions = append(revisions, "^"+start)
	}
	if s.history, err = readHistory(ctx, repo, revisions); err != nil {
		return s, err
	}
	s.earliest = time.Now().Add(-skew)
	for _, c := range s.commits {
		if c.grafted {
			return s, errors.New("this clone is shallow and lacks part of the release: run `git fetch --unshallow --tags`, or check out with `fetch-depth: 0`")
		}
		if at := c.committed.Add(-skew); at.Before(s.earliest) {
			s.earliest = at
		}
	}
	return s, nil
}

// resolve prefers a tag to a branch of the same name, as git does.
func resolve(ctx context.Context, repo *git.Repo, flag, name string) (string, error) {
	commit, err := repo.Resolve(ctx, name+"^{commit}")
	if err != nil || commit != "" && !strings.HasPrefix(commit, "^") {
		return commit, err
	}
	tags, err := repo.Run(ctx, "tag", "--list")
	logging.Dropped(err, "list the tags")
	return "", exit.Usagef("%s names %q, which is no tag or commit here%s: `git fetch --tags` brings the remote's",
		flag, name, text.DidYouMean(name, strings.Fields(tags)))
}

// dateOf returns the day on which a tag was made, or else its commit.
func dateOf(ctx context.Context, repo *git.Repo, name, commit string) (string, error) {
	day, err := repo.Run(ctx, "for-each-ref", "--count=1", "--format=%(creatordate:short)", "refs/tags/"+name)
	logging.Dropped(err, "read a tag's date", "tag", name)
	if day != "" {
		return day, nil
	}
	day, err = repo.Run(ctx, "log", "-1", "--format=%cs", commit, "--")
	if err != nil {
		return "", fmt.Errorf("read the date of %s: %w", name, err)
	}
	return day, nil
}
