package excerpt

import "slices"

const (
	maxKeyLines   = 12
	linesBefore   = 10 // that are kept before a key line
	linesAfterKey = 40
)

// passage is the lines that belong together, such as those of one failure. However many it is given, it keeps only its
// start, its end and the surroundings of its first key lines.
type passage struct {
	title      string // the line that names the failure
	endMatters bool   // its last line counts as a key line

	length    int
	keyLines  int
	keepUntil int
	kept      []entry
	recent    []entry // the latest of those after kept
}

// entry is one line of a passage.
type entry struct {
	text  string
	index int
	isKey bool
}

func newPassage(title string) *passage {
	p := &passage{title: title}
	p.add(title)
	return p
}

func (p *passage) add(line string) { p.addLine(line, false) }

// addLine adds a line. A key line, such as an assertion's message, is the last to be cut from an excerpt.
func (p *passage) addLine(line string, isKey bool) {
	added := entry{text: line, index: p.length, isKey: p.length == 0 || isKey && p.keyLines < maxKeyLines}
	p.length++
	if added.isKey {
		p.keyLines++
		p.kept = append(p.kept, p.recent[max(0, len(p.recent)-linesBefore):]...)
		p.recent = p.recent[:0]
		p.keepUntil = max(maxLines, p.length+linesAfterKey)
	}
	if added.index < p.keepUntil {
		p.kept = append(p.kept, added)
		return
	}
	if len(p.recent) == 2*maxLines {
		p.recent = append(p.recent[:0], p.recent[maxLines:]...)
	}
	p.recent = append(p.recent, added)
}

// entries returns the lines that are kept, and the passage's length. Neither has the blank lines at its end.
func (p *passage) entries() (entries []entry, length int) {
	entries = slices.Concat(p.kept, p.recent)
	length = p.length
	for len(entries) > 0 && entries[len(entries)-1].text == "" {
		length = entries[len(entries)-1].index
		entries = entries[:len(entries)-1]
	}
	if p.endMatters && len(entries) > 0 {
		entries[len(entries)-1].isKey = true
	}
	return entries, length
}
