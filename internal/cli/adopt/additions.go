package adopt

import (
	"context"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/text"
)

// addition is what init has added to a file that belongs to the repository, kept so that it can be taken out again.
type addition struct {
	// Offered holds each run of lines, or each key, that init added. One that is no longer in the file was deleted.
	Offered []string `json:"offered,omitempty"`
	Undo    undo     `json:"undo,omitzero"`
}

// undo gives back a file's earlier text exactly, as long as nobody has changed the file since init did.
type undo struct {
	Hash    string `json:"hash"`
	Created bool   `json:"created,omitempty"`
	Start   int    `json:"start"` // the lines from Start up to End, counted from 0, stand in place of Was
	End     int    `json:"end"`
	Was     string `json:"was,omitempty"`
}

func newUndo(before, after string, created bool) undo {
	old := slices.Collect(strings.Lines(before))
	current := slices.Collect(strings.Lines(after))
	start := 0
	for start < min(len(old), len(current)) && old[start] == current[start] {
		start++
	}
	for start < min(len(old), len(current)) && old[len(old)-1] == current[len(current)-1] {
		old = old[:len(old)-1]
		current = current[:len(current)-1]
	}
	return undo{Hash: hash(after), Created: created, Start: start, End: len(current), Was: strings.Join(old[start:], "")}
}

func (u undo) apply(content string) (before string, applies bool) {
	lines := slices.Collect(strings.Lines(content))
	if hash(content) != u.Hash || u.Start < 0 || u.Start > u.End || u.End > len(lines) {
		return "", false
	}
	return strings.Join(slices.Replace(lines, u.Start, u.End, u.Was), ""), true
}

// withoutAdditions returns a file's text with all that init added and nobody edited taken out, and whether the file
// has a reason to exist then.
func (p *Plan) withoutAdditions(path, content string) (own string, needed bool, err error) {
	added := p.last.Added[path]
	if own, applies := added.Undo.apply(content); applies {
		return own, !added.Undo.Created, nil
	}
	switch path {
	case tasksPath:
		return p.withoutTasks(content)
	case settingsPath:
		return withoutSettings(content, added.Offered)
	}
	for _, lines := range added.Offered {
		content = strings.Replace("\n"+withFinalNewline(content), "\n"+lines, "\n", 1)[1:]
	}
	return content, strings.TrimSpace(content) != "", nil
}

// extend amends a file of the repository's, and records how to undo that.
func (p *Plan) extend(path string, edit editor) error {
	return p.amend(path, func(before string) (after, detail string, err error) {
		if after, detail, err = edit(before); err != nil || after == before {
			return after, detail, err
		}
		own, needed := before, p.exists(path)
		if _, extended := p.last.Added[path]; extended && needed {
			own, needed, err = p.withoutAdditions(path, before)
		}
		added := p.next.Added[path]
		added.Undo = newUndo(own, after, !needed)
		p.next.Added[path] = added
		return after, detail, err
	})
}

// offer records that something is about to be added to a file that lacks it. It returns false if init has added it
// before, since somebody has then deleted it.
func (p *Plan) offer(path, what string) bool {
	added := p.next.Added[path]
	if slices.Contains(added.Offered, what) {
		return p.restore
	}
	added.Offered = append(slices.Clip(added.Offered), what)
	p.next.Added[path] = added
	return true
}

// offerLines appends text to a file, once.
func (p *Plan) offerLines(path, lines string) error {
	lines = withFinalNewline(lines)
	return p.extend(path, func(before string) (after, detail string, err error) {
		if strings.Contains(withFinalNewline(before), lines) || !p.offer(path, lines) {
			return before, "", nil
		}
		return withFinalNewline(before) + lines, "", nil
	})
}

func withFinalNewline(content string) string {
	if content == "" || strings.HasSuffix(content, "\n") {
		return content
	}
	return content + "\n"
}

// assumeAdditions is for a manifest that does not record additions. What its release could add counts as init's if it
// is there now, and git does not show it from before the adoption.
func (p *Plan) assumeAdditions(ctx context.Context, repo *git.Repo) error {
	before := "HEAD"
	if adoption, _ := repo.Run(ctx, "log", "-1", "--format=%H", "--diff-filter=A", "--", ManifestPath); adoption != "" { // it fails with no commit
		before = adoption + "^"
	}
	earlier := func(path string) string {
		content, _ := repo.File(ctx, before, path) // the file, or that commit, may be missing
		return text.LF(string(content))
	}
	p.last.Added = map[string]addition{tasksPath: {}}
	if !strings.Contains(earlier(settingsPath), terminalSetting) {
		p.last.Added[settingsPath] = addition{Offered: []string{terminalSetting}}
	}
	for _, list := range append(linterLists(), ignoreList{".gitignore", []string{mageScratch}}) {
		raw, _, err := p.read(list.path)
		if err != nil {
			return err
		}
		theirs := strings.Fields(earlier(list.path))
		var added addition
		for _, line := range list.lines {
			if slices.Contains(strings.Fields(raw), line) && !slices.Contains(theirs, line) {
				added.Offered = append(added.Offered, line+"\n")
			}
		}
		if len(added.Offered) > 0 {
			p.last.Added[list.path] = added
		}
	}
	return nil
}
