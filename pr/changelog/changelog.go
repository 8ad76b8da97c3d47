// Package changelog collects the release notes of merged pull requests.
package changelog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/pr/note"
)

// Release is what was merged between two points of the base's history.
type Release struct {
	Since   string  `json:"since"`   // "" is the start of history
	Until   string  `json:"until"`   // "" is the base's tip
	Version string  `json:"version"` // as given to Named, or ""
	Date    string  `json:"date"`    // of Until, or else the day given to Named
	Compare string  `json:"compare_url"`
	Entries []Entry `json:"entries"` // by kind, area and time of merge
	LeftOut []Gap   `json:"left_out"`
}

// Entry is one change that users see.
type Entry struct {
	Kind  string   `json:"kind"`
	Areas []string `json:"areas"`
	Text  string   `json:"text"`
	PR    int      `json:"pr"`
	URL   string   `json:"url"`
}

// Gap is a merged pull request that may belong in the release, and why it is not in it. For a revert that was pushed
// straight to the base, PR is 0 and Title is the commit's subject.
type Gap struct {
	PR     int    `json:"pr"`
	Title  string `json:"title"`
	Reason string `json:"reason"`
}

// Collect fetches the base and returns the release after the tag since, up to the tag until. Without until it ends at
// the base's tip, and without since it starts at the latest tag before its end. It leaves out a change that was reverted
// within the release, and the revert.
func Collect(ctx context.Context, ws *workspace.Workspace, f forge.Forge, since, until string) (Release, error) {
	tip, err := ws.FetchBase(ctx)
	if err != nil {
		return Release{}, err
	}
	base, err := ws.Base(ctx)
	if err != nil {
		return Release{}, err
	}
	s, err := spanOf(ctx, ws.Repo, tip, since, until)
	if err != nil {
		return Release{}, err
	}
	r := Release{Since: s.since, Until: until, Date: s.date, Entries: []Entry{}, LeftOut: []Gap{}}
	if home := f.Info().URL; home != "" && s.since != "" {
		r.Compare = home + "/compare/" + inURL(s.since) + "..." + inURL(cmp.Or(until, base))
	}
	if len(s.commits) == 0 {
		return r, nil
	}
	pulls, err := f.Merged(ctx, forge.MergedQuery{Base: base, Since: s.earliest})
	if err != nil {
		return Release{}, err
	}
	var inSpan []forge.Pull
	for _, p := range pulls {
		if s.byID[p.MergeCommit] != nil {
			inSpan = append(inSpan, p)
		}
	}
	landed, err := readLandings(ctx, ws.Repo, s, inSpan)
	if err != nil {
		return Release{}, err
	}
	reverts := findReverts(landed, f.Info().URL)
	omitted, err := omissions(ctx, ws.Repo, reverts)
	if err != nil {
		return Release{}, err
	}
	for _, p := range pulls {
		if reason, isOmitted := omitted[p.Number]; isOmitted {
			if reason != "" {
				r.LeftOut = append(r.LeftOut, Gap{p.Number, p.Title, reason})
			}
		} else if s.byID[p.MergeCommit] != nil {
			r.add(p)
		} else if known, err := ws.Repo.Contains(ctx, tip, p.MergeCommit); err != nil {
			return Release{}, err
		} else if !known || p.MergeCommit == "" {
			r.LeftOut = append(r.LeftOut, Gap{p.Number, p.Title, fmt.Sprintf("the history of %s does not hold its merge", base)})
		}
	}
	r.LeftOut = append(r.LeftOut, reverts.pushedGaps()...)
	kinds := note.Kinds()
	slices.SortStableFunc(r.Entries, func(a, b Entry) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), slices.Compare(a.Areas, b.Areas))
	})
	return r, nil
}

// Named returns the release under the name of a tag that need not exist yet. One that ends at the base's tip is dated
// today, and its compare link ends at that tag.
func (r Release) Named(version string, today time.Time) Release {
	r.Version = version
	if r.Until != "" {
		return r
	}
	r.Date = today.Format(time.DateOnly)
	if dots := strings.LastIndex(r.Compare, "..."); dots >= 0 {
		r.Compare = r.Compare[:dots] + "..." + inURL(version)
	}
	return r
}

func (r *Release) add(p forge.Pull) {
	n, err := note.Parse(p.Body)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ". ")
		r.LeftOut = append(r.LeftOut, Gap{p.Number, p.Title, reason})
		return
	}
	areas, labelled := []string{}, ""
	for _, label := range p.Labels {
		if lower := strings.ToLower(label); strings.HasPrefix(lower, "area:") {
			areas = append(areas, strings.TrimSpace(label[len("area:"):]))
		} else { // "bug", "kind/bug" or "type: bug"
			labelled = cmp.Or(labelled, note.KindOf(lower[strings.LastIndexAny(lower, "/: ")+1:]))
		}
	}
	slices.Sort(areas)
	for _, c := range n.Changes() {
		r.Entries = append(r.Entries, Entry{cmp.Or(c.Kind, labelled, note.Read(p.Title).Kind, "Changed"), areas, c.Text, p.Number, p.URL})
	}
}
