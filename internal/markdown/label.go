package markdown

import (
	"regexp"
	"strings"
	"sync"
)

var (
	noteLabel = sync.OnceValue(func() *regexp.Regexp {
		const words = `release[\pZ-]notes?(?: *\([^()]*\))?`
		const withColon = `[*_]*` + words + `[*_]*(?: *\([^()]*\))? *:(?:[*_]+(?:[\s\pZ]|$))?`
		const boldAlone = `(?:\*\*|__)` + words + `(?:\*\*|__)\s*$`
		return regexp.MustCompile(`(?i)^ {0,3}(?:[-*+] +)?(?:` + withColon + `|` + boldAlone + `)`)
	})
	// anyLabel starts a template's next field, as "Test plan:" or "**Risk**" does. A kind of change belongs to the note.
	anyLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[*_]*\p{Lu}[\pL-]*(?: [\pL-]+){0,2}[*_]*:[*_]*(?:\s|$)|(?:\*\*|__)[^*_]+(?:\*\*|__):?\s*$)`)
	})
	kindLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[*_]*(?:add|break|chang(?:ed|es)|deprecat|feat|fix|improv|new|none|remov|security)\pL*(?: changes?)?[*_:]`)
	})
	checkbox = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}[-*+] +\[[ xX]\]\s`) })
	listItem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}(?:[-*+]|\d+[.)])(?:\s|$)`) })
)

// CutNoteLabel returns what follows a plain or bold "Release notes:" at the start of a line.
func CutNoteLabel(line string) (rest string, found bool) {
	label := noteLabel().FindString(line)
	rest = line[len(label):]
	for _, bold := range []string{"**", "__"} {
		if strings.Count(label, bold) != 1 {
			continue
		}
		// The bold text ends right after the colon, or with the note.
		if after, endsAtColon := strings.CutPrefix(rest, bold); endsAtColon {
			return after, true
		}
		rest = strings.TrimSuffix(strings.TrimRight(rest, " "), bold)
	}
	return rest, label != ""
}

// NoteLabels returns the lines of each "Release notes:" label, without the label itself: the rest of its paragraph, or
// else the next paragraph or list. A heading, a checkbox or another label ends them.
func (d Document) NoteLabels() (labels [][]Line) {
	for i, line := range d.Lines {
		rest, found := CutNoteLabel(line.Text)
		if found && !line.Code && !IsNoteTopic(line.Topic) {
			isListed := listItem().MatchString(line.Text) && strings.TrimSpace(rest) != ""
			line.Text = rest
			labels = append(labels, withContinuation(line, d.Lines[i+1:], isListed))
		}
	}
	return labels
}

// withContinuation ends a label that is itself a list's item, and has its note beside it, at the next item.
func withContinuation(first Line, following []Line, isListed bool) []Line {
	lines := []Line{first}
	hasText := strings.TrimSpace(first.Text) != ""
	var inList, afterBlank bool
	for _, line := range following {
		isItem := listItem().MatchString(line.Text)
		continuesList := inList && (isItem || strings.HasPrefix(line.Text, "  "))
		switch {
		case line.Code || line.Hidden:
		case strings.TrimSpace(line.Text) == "":
			afterBlank = true
		case line.Topic != "" || startsField(line.Text) || isListed && isItem || hasText && afterBlank && !continuesList:
			return lines
		default:
			hasText = true
			afterBlank = false
			inList = inList || isItem
		}
		lines = append(lines, line)
	}
	return lines
}

func startsField(line string) bool {
	return noteLabel().MatchString(line) || checkbox().MatchString(line) || anyLabel().MatchString(line) && !kindLabel().MatchString(line)
}
