package changelog

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/git"
)

type commit struct {
	id        string
	parents   []string
	position  int    // in its history
	authored  string // by whom and when, which a rebase preserves
	committer string
	committed time.Time
	grafted   bool // a shallow clone lacks its parents
	message   string
}

func (c *commit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return subject
}

func (c *commit) isMerge() bool { return len(c.parents) > 1 }

// history is a set of commits. A parent that is not among them is treated as absent.
type history struct {
	commits []*commit // each before its parents
	byID    map[string]*commit
}

// readHistory reads the commits that revisions such as "a" and "^b" select. It skips those that the clone lacks.
func readHistory(ctx context.Context, repo *git.Repo, revisions []string) (history, error) {
	log, err := repo.Feed(ctx, strings.Join(revisions, "\n")+"\n", "log", "-z", "--date-order", "--encoding=UTF-8",
		"--format=%H%n%P%n%ae %at%n%ce%n%ct%n%D%n%B", "--decorate=short", "--decorate-refs=refs/none", "--ignore-missing", "--stdin", "--")
	if err != nil {
		return history{}, err
	}
	h := history{byID: map[string]*commit{}}
	for record := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == 0 }) {
		fields := strings.SplitN(record, "\n", 7)
		if len(fields) < 7 {
			return history{}, fmt.Errorf("git log printed %q, which is not a commit", record)
		}
		seconds, _ := strconv.ParseInt(fields[4], 10, 64)
		c := &commit{
			id:        fields[0],
			parents:   strings.Fields(fields[1]),
			position:  len(h.commits),
			authored:  fields[2],
			committer: fields[3],
			committed: time.Unix(seconds, 0),
			grafted:   strings.Contains(fields[5], "grafted"),
			message:   fields[6],
		}
		h.commits = append(h.commits, c)
		h.byID[c.id] = c
	}
	return h, nil
}

func (h history) firstParent(c *commit) *commit {
	if len(c.parents) == 0 {
		return nil
	}
	return h.byID[c.parents[0]]
}

// between returns the commits that tip holds and base does not, as base..tip does in git.
func (h history) between(base, tip string) []*commit {
	if h.byID[tip] == nil {
		return nil
	}
	start := h.byID[tip].position
	if c := h.byID[base]; c != nil {
		start = min(start, c.position)
	}
	pending := map[string]bool{tip: true}
	inBase := map[string]bool{base: true}
	var found []*commit
	for i := start; len(pending) > 0; i++ {
		c := h.commits[i]
		wanted := pending[c.id] && !inBase[c.id]
		delete(pending, c.id)
		if wanted {
			found = append(found, c)
		}
		for _, parent := range c.parents {
			if inBase[c.id] {
				inBase[parent] = true
			} else if wanted && h.byID[parent] != nil {
				pending[parent] = true
			}
		}
	}
	return found
}

func withoutMerges(commits []*commit) []*commit {
	return slices.DeleteFunc(slices.Clone(commits), (*commit).isMerge)
}
