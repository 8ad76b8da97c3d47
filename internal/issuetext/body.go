// Package issuetext finds the issues that an issue's text says it waits for, and rewrites those references.
//
// The text is masked (mask.go), cut into lines (line.go) and tokens (token.go), and read as phrases, sections and
// tasks. Every step keeps byte offsets, so that an edit touches only the reference, and takes time in line with the text.
package issuetext

import (
	"slices"
	"strings"
)

// Body is the text of an issue.
type Body struct {
	Text string
	// URL is the page. It tells a link into this repository from one into another; without it, all are foreign.
	URL string
	// Number is the issue's own, or 0.
	Number int
}

// Waits is what a text says that its issue waits for. Numbers are sorted, and name issues of the same repository.
type Waits struct {
	Blockers []int
	Tasks    []int // the unticked items of a task list that are issues
	// Settled are the references in those places that are struck through or otherwise do not count.
	Settled []int
	// Unread is the first line that looks like a blocker or a task and names no issue of this repository, or nil.
	Unread *Line
}

// Line is a line of the text, as it was written.
type Line struct {
	Number int
	Text   string
}

// role is what a reference means.
type role int

const (
	blocker role = iota
	task
	settled
)

// mention is a reference that was read.
type mention struct {
	token
	role role
}

// Read returns what the text waits for.
func (b Body) Read() Waits {
	r := b.parse()
	var w Waits
	lists := [...]*[]int{blocker: &w.Blockers, task: &w.Tasks, settled: &w.Settled}
	for _, m := range r.mentions {
		*lists[m.role] = append(*lists[m.role], m.number)
	}
	for _, list := range lists {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	if l := r.unread; l != nil {
		w.Unread = &Line{Number: l.number, Text: strings.TrimSpace(b.Text[l.start:l.end])}
	}
	return w
}

// reader collects the mentions of one text.
type reader struct {
	own      int // the number
	mentions []mention
	unread   *line

	underHeading, underLabel *section
	column                   int // of the current table's blockers, counted from 1; 0 if it has none
	topic                    topic
	parents                  map[int]bool
	likelyTasks              []likelyTask
	blockedStatus            *line // "Status: blocked"
}

// parse returns a reader whose mentions are in the order of the text.
func (b Body) parse() *reader {
	r := &reader{own: b.Number}
	if !mayWait(b.Text) {
		return r
	}
	r.parents = map[int]bool{}
	lines := splitLines(newLexer(b))
	for i := range lines {
		l := &lines[i]
		joinLists(l.tokens)
		strikeWaived(l.tokens)
		r.noteContext(l)
		if !r.readInSection(l) {
			r.readTask(l)
		}
		r.readColumn(l)
		r.readPhrases(l)
	}
	r.closeSection(&r.underLabel)
	r.closeSection(&r.underHeading)
	r.readLikelyTasks()
	if r.blockedStatus != nil && len(r.mentions) == 0 { // otherwise it would outlast the blockers that explain it
		r.markUnread(r.blockedStatus)
	}
	for i, m := range r.mentions {
		if m.role == task && (m.number == r.own || r.parents[m.number]) { // waiting for either would never end
			r.mentions[i].role = settled
		}
	}
	slices.SortFunc(r.mentions, func(a, b mention) int {
		if a.start == b.start {
			return int(a.role - b.role)
		}
		return a.start - b.start
	})
	r.mentions = slices.CompactFunc(r.mentions, func(a, b mention) bool { return a.start == b.start })
	return r
}

// mayWait spares the parser a text with no reference and no word that holds a card without one. Each poll reads every
// ready card.
func mayWait(text string) bool {
	lower := strings.ToLower(text)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) })
	}
	if has("blocke", "blocking", "blocks this", "depend", "deps", "prereq", "pre-req", "waiting", "waits", "needs:", "requires:", "issue ") {
		return true
	}
	for i := 1; i < len(lower); i++ {
		if isDigit(lower[i]) && strings.IndexByte("#!-/", lower[i-1]) >= 0 {
			return true
		}
	}
	return false
}

// add records a reference. One that slotkit cannot follow makes its line unread, unless it is marked as done.
func (r *reader) add(l *line, t token, as role) {
	switch {
	case t.kind == local && t.struck:
		r.mentions = append(r.mentions, mention{t, settled})
	case t.kind == local:
		r.mentions = append(r.mentions, mention{t, as})
	case !t.struck:
		r.markUnread(l)
	}
}

func (r *reader) markUnread(l *line) {
	if l.box != ticked && (r.unread == nil || l.number < r.unread.number) {
		r.unread = l
	}
}
