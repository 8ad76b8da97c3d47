package issuetext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An own line is one as slotkit writes it: "Blocked by #1, #2". It has no words of the user's, so it is rewritten or
// removed. Anywhere else only the reference changes.

const ownPrefix = "Blocked by "

var ownLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[Bb]locked by:? #\d+(?:, #\d+)*\s*$`)
})

func ownLineOf(numbers []int) string {
	references := make([]string, len(numbers))
	for i, number := range numbers {
		references[i] = fmt.Sprint("#", number)
	}
	if len(references) == 0 {
		return ""
	}
	return ownPrefix + strings.Join(references, ", ")
}

// ownTail returns the offset from which a text has only own lines and blank ones.
func ownTail(text string) int {
	tail := len(text)
	for {
		before := strings.TrimRight(text[:tail], "\n")
		start := strings.LastIndexByte(before, '\n') + 1
		if last := strings.ReplaceAll(before[start:], "~~", ""); !strings.HasPrefix(last, ownPrefix) || !ownLine().MatchString(last) {
			return tail
		}
		tail = start
	}
}

// Edit returns the text with blockers added, and with blockers and tasks removed. Outside an own line, removing one
// strikes its reference through.
func (b Body) Edit(add, remove []int) string {
	if len(remove) > 0 {
		removed := numberSet(remove)
		b.Text = b.withoutOwn(removed)
		b.Text = b.rewrite(func(m mention, written string) string {
			if removed[m.number] && m.role != settled {
				return "~~" + written + "~~"
			}
			return written
		})
	}
	if len(add) == 0 {
		return b.Text
	}
	have := numberSet(b.Read().Blockers)
	add = slices.DeleteFunc(slices.Clone(add), func(number int) bool { return have[number] })
	if len(add) == 0 {
		return b.Text
	}
	return strings.TrimLeft(strings.TrimRight(b.Text, "\n")+"\n\n"+ownLineOf(add), "\n")
}

func numberSet(numbers []int) map[int]bool {
	set := make(map[int]bool, len(numbers))
	for _, number := range numbers {
		set[number] = true
	}
	return set
}

// WithoutOwn returns the text without these blockers in its own lines, for a caller that stores them elsewhere.
func (b Body) WithoutOwn(numbers []int) string { return b.withoutOwn(numberSet(numbers)) }

// withoutOwn changes nothing if other lines would then read differently, as a list does that an own line leads into.
func (b Body) withoutOwn(removed map[int]bool) string {
	mentions := b.parse().mentions
	isRead := map[int]bool{}
	for _, m := range mentions {
		isRead[m.start] = m.role == blocker
	}
	var edited strings.Builder
	left := len(mentions)
	offset := 0
	for text := range strings.Lines(b.Text) {
		start := offset
		offset += len(text)
		if first := strings.IndexByte(text, '#'); first < 0 || !isRead[start+first] || !ownLine().MatchString(text) {
			edited.WriteString(text)
			continue
		}
		var kept []int
		references := strings.Split(text, "#")[1:]
		for _, reference := range references {
			if number, _ := strconv.Atoi(reference[:leadingDigits(reference)]); !removed[number] {
				kept = append(kept, number)
			}
		}
		if len(kept) < len(references) {
			left -= len(references) - len(kept)
			text = ownLineOf(kept) + text[len(strings.TrimRight(text, "\r\n")):]
		}
		edited.WriteString(text)
	}
	after := b
	after.Text = edited.String()
	if len(after.parse().mentions) != left || b.Read().Unread == nil && after.Read().Unread != nil {
		return b.Text
	}
	return after.Text
}

// Renumber returns the text for another place, with each blocker and task as "#N" under its new number. One whose new
// number is 0 is struck through.
func (b Body) Renumber(newNumber func(old int) int) string {
	return b.rewrite(func(m mention, _ string) string {
		number := newNumber(m.number)
		reference := fmt.Sprint("#", number)
		switch {
		case number != 0:
		case m.struck:
			reference = fmt.Sprint("#", m.number)
		default:
			reference = fmt.Sprintf("~~#%d~~", m.number)
		}
		if m.title != "" {
			reference += " (" + m.title + ")"
		}
		return reference
	})
}

// Unnumbered returns what stays of the text however its blockers and tasks are renumbered, added or removed.
func (b Body) Unnumbered() string {
	const anyNumber = 1
	text := strings.ReplaceAll(b.Renumber(func(int) int { return anyNumber }), "~~#1~~", "#1")
	var kept strings.Builder
	for l := range strings.Lines(text) {
		if !strings.Contains(l, "locked by") || !ownLine().MatchString(l) {
			kept.WriteString(l)
		}
	}
	return strings.TrimSpace(kept.String())
}

func (b Body) rewrite(replace func(m mention, written string) string) string {
	var out strings.Builder
	done := 0
	for _, m := range b.parse().mentions {
		out.WriteString(b.Text[done:m.start])
		out.WriteString(replace(m, b.Text[m.start:m.end]))
		done = m.end
	}
	return out.String() + b.Text[done:]
}
