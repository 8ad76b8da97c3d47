package spec

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/pathspec"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	maxRemembered = 100 // files that an approval names
	maxListed     = 20  // commits, and files, that a report shows
)

// Approval records that a spec was approved, given the content that its paths had on the base at that time.
type Approval struct {
	Version int       `json:"version"`
	Path    string    `json:"path"`
	Text    string    `json:"text"` // at most MaxSize
	By      string    `json:"by"`
	Source  Source    `json:"source,omitempty"`
	At      time.Time `json:"at"`
	// Digests has one digest for each touched path. Freshness depends only on these.
	Digests map[string]string `json:"digests"`
	// Base and Files only explain what went stale. Files is used when the Base commit is gone, and is nil for more than
	// maxRemembered files.
	Base  string            `json:"base"`
	Files map[string]string `json:"files"`
}

// Source is what kind of approver gave an approval.
type Source string

// The sources.
const (
	FromPerson  Source = ""
	FromAgent   Source = "agent"
	FromRenewal Source = "renewal" // an agent renewed the approval of the person that By names
)

// Approver says who approved, to follow "approved by".
func (a Approval) Approver() string {
	if a.Source == FromRenewal {
		return a.By + ", and renewed by an agent after the base had changed"
	}
	return a.By
}

// Approve records that by approved s while the base was at the given commit.
func Approve(ctx context.Context, repo *git.Repo, s Spec, base, by string) (Approval, error) {
	commit, err := repo.Run(ctx, "rev-parse", "--verify", "--end-of-options", base+"^{commit}")
	if err != nil {
		return Approval{}, err
	}
	a := Approval{Version: format, Path: s.Path, Text: s.Text, By: by, At: time.Now().UTC().Truncate(time.Second), Base: commit}
	a.Digests, a.Files, err = fingerprint(ctx, repo, commit, s.Paths, s.Card)
	if len(a.Files) > maxRemembered {
		a.Files = nil
	}
	return a, err
}

// fingerprint digests each touched path, and each file under them, leaving out the card's own spec.
func fingerprint(ctx context.Context, repo *git.Repo, commit string, paths []string, card int) (digests, files map[string]string, err error) {
	entries, err := repo.Paths(ctx, "ls-tree", "-r", "-z", "--end-of-options", commit)
	if err != nil {
		return nil, nil, err
	}
	digests, files = map[string]string{}, map[string]string{}
	for _, touched := range paths {
		sum := sha256.New()
		for _, entry := range entries {
			_, file, _ := strings.Cut(entry, "\t")
			if pathspec.Match(touched, file) && (!strings.HasPrefix(file, Dir+"/") || ofCard([]string{file}, card) == nil) {
				sum.Write([]byte(entry + "\x00"))
				files[file] = fmt.Sprintf("%.6x", sha256.Sum256([]byte(entry)))
			}
		}
		digests[touched] = fmt.Sprintf("%.16x", sum.Sum(nil))
	}
	return digests, files, nil
}

var tickedBox = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([ \t]*(?:[-*+]|\d+[.)])[ \t]+)\[[xX]\]`) })

// Covers reports whether s is the spec that was approved, ignoring line ends and ticked checkboxes.
func (a Approval) Covers(s Spec) bool {
	plain := func(spec string) string {
		return tickedBox().ReplaceAllString(strings.TrimRight(text.LF(spec), "\n"), "$1[ ]")
	}
	return a.Text != "" && plain(a.Text) == plain(s.Text)
}

// Freshness says whether an approval is still valid.
type Freshness struct {
	Fresh       bool     `json:"fresh"`
	SpecChanged bool     `json:"spec_changed"`
	Commits     []string `json:"commits"` // id and subject of the latest that changed Files, newest first
	Files       []string `json:"files"`   // or the touched paths, if the changed files can no longer be determined
}

// Check compares an approval with the spec as it is now and with the base's commit.
func Check(ctx context.Context, repo *git.Repo, s Spec, a Approval, base string) (Freshness, error) {
	if err := state.CheckVersion("the approval of "+s.Path, a.Version, format); err != nil {
		return Freshness{}, err
	}
	paths := slices.Collect(maps.Keys(a.Digests))
	digests, files, err := fingerprint(ctx, repo, base, paths, s.Card)
	if err != nil {
		return Freshness{}, err
	}
	f := Freshness{SpecChanged: !a.Covers(s), Commits: []string{}, Files: differing(a.Digests, digests)}
	if len(f.Files) == 0 {
		f.Fresh = !f.SpecChanged
		return f, nil
	}
	since, magic := "^"+a.Base, ":(literal)"
	if _, then, err := fingerprint(ctx, repo, a.Base, paths, s.Card); err == nil {
		f.Files = differing(then, files)
	} else {
		since = "--since=" + a.At.Format(time.RFC3339)
		if a.Files != nil {
			f.Files = differing(a.Files, files)
		} else {
			magic = ":(glob)"
		}
	}
	log := []string{"log", "-z", "--format=%h %s", fmt.Sprint("-", maxListed), since, base, "--"}
	for _, file := range f.Files[:min(len(f.Files), 1000)] { // within the limit on a command's length
		log = append(log, magic+file)
	}
	commits, err := repo.Paths(ctx, log...)
	f.Commits = append(f.Commits, commits...)
	return f, err
}

// differing returns the sorted keys that only one map has, or whose values differ.
func differing(then, now map[string]string) []string {
	keys := []string{}
	for _, side := range []map[string]string{then, now} {
		for key := range side {
			if then[key] != now[key] {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// String formats the result for a terminal.
func (f Freshness) String() string {
	if f.Fresh {
		return "fresh: the spec is unchanged, and so is all that it touches on the base"
	}
	var lines []string
	if f.SpecChanged {
		lines = append(lines, "stale: the spec has changed since it was approved")
	}
	list := func(title string, items []string) {
		if len(items) > 0 {
			lines = append(lines, title)
		}
		for _, item := range items[:min(len(items), maxListed)] {
			lines = append(lines, "  "+text.Line(item))
		}
		if len(items) > maxListed {
			lines = append(lines, fmt.Sprintf("  and %d more", len(items)-maxListed))
		}
	}
	list("stale: these have changed on the base since the approval:", f.Files)
	list("in these commits:", f.Commits)
	return strings.Join(lines, "\n")
}
