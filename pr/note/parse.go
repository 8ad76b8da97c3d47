package note

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// place is somewhere in a body that is meant for the note.
type place struct {
	line int
	text string
}

func (p place) isFilled() bool {
	_, err := classify(markdown.Unseal(p.text))
	return err == nil
}

// ErrNoPlace is in Parse's error for a body that has no place for a note, filled or not.
var ErrNoPlace = errors.New(`the body has no Changelog heading, "Release notes:" label or release-note fence outside quotes, comments and code`)

// Parse reads the note of a pull request's body: a release-note fence, or what stands under a Changelog heading or
// after a "Release notes:" label. It takes nothing from the notes of another project that a bot has quoted.
func Parse(body string) (Note, error) {
	if len(body) > MaxBody {
		return Note{}, fmt.Errorf("the body is over the limit of %d KiB: shorten it", MaxBody>>10)
	}
	doc := withoutUpstream(markdown.Parse(text.LF(strings.TrimPrefix(body, "\uFEFF"))))
	all := places(doc)
	// A label can also start a sentence of the summary, so it counts only where no other place is filled.
	if !slices.ContainsFunc(all, place.isFilled) {
		all = append(all, labelled(doc)...)
	}
	n, err := pick(all)
	if err != nil {
		return n, fmt.Errorf("%w. Say what changes for users, or write None, like this:\n\n## Changelog\n\n%s", err, example)
	}
	return n, nil
}

// pick passes over the places that a template left unfilled.
func pick(all []place) (Note, error) {
	var found Note
	var foundAt int
	var unfilled error
	for _, p := range all {
		n, err := classify(markdown.Unseal(p.text))
		switch {
		case err != nil:
			unfilled = cmp.Or(unfilled, fmt.Errorf("line %d: %w", p.line, err))
		case foundAt == 0:
			found, foundAt = n, p.line
		case n != found:
			return Note{}, fmt.Errorf("lines %d and %d start different release notes: keep one", min(foundAt, p.line), max(foundAt, p.line))
		}
	}
	if foundAt == 0 {
		return Note{}, cmp.Or(unfilled, ErrNoPlace)
	}
	return found, nil
}

func isFence(info []string) bool {
	return len(info) > 0 && slices.Contains([]string{"release-note", "release-notes", "release_note", "releasenote"}, info[0])
}

func places(doc markdown.Document) []place {
	var fences []place
	for _, fence := range doc.Fences {
		if isFence(fence.Info) {
			fences = append(fences, place{fence.Line, fence.Text})
		}
	}
	sections := func(wanted func(topic string) bool) (found []place) {
		ends := map[int]int{} // by level: a heading inside a section of its own level ends where that does
		for i, heading := range doc.Lines {
			if !wanted(heading.Topic) {
				continue
			}
			start := sectionStart(doc, i)
			if ends[heading.Heading] < start {
				ends[heading.Heading] = sectionEnd(doc, start, heading.Heading)
			}
			end := ends[heading.Heading]
			// Around a fence, the section holds only the template's instructions.
			next, _ := slices.BinarySearchFunc(fences, heading.Number+1, func(f place, line int) int { return f.line - line })
			if start == end || next == len(fences) || fences[next].line > end {
				found = append(found, place{heading.Number, prose(doc.Lines[start:end])})
			}
		}
		return found
	}
	// Review bots append "Release notes" of their own, so that heading counts only where there is no other.
	if all := append(sections(markdown.IsChangelog), fences...); len(all) > 0 {
		return all
	}
	return sections(markdown.IsReleaseNotes)
}

// labelled returns what follows each "Release notes:" label outside of collapsed blocks.
func labelled(doc markdown.Document) (found []place) {
	// Beside a fence, a label holds only the template's instructions.
	if slices.ContainsFunc(doc.Fences, func(f markdown.Fence) bool { return isFence(f.Info) }) {
		return nil
	}
	collapsed := make([]bool, len(doc.Lines))
	for _, block := range collapsedBlocks(doc) {
		for i := block.start; i < block.end; i++ {
			collapsed[i] = true
		}
	}
	for _, label := range doc.NoteLabels() {
		number := label[0].Number
		said := prose(label)
		if !collapsed[number-1] && !onlyLink().MatchString(said) {
			found = append(found, place{number, said})
		}
	}
	return found
}

// sectionStart returns the index of the first line under a heading.
func sectionStart(doc markdown.Document, heading int) int {
	if strings.HasPrefix(strings.TrimSpace(doc.Lines[heading].Text), "#") {
		return heading + 1
	}
	return min(heading+2, len(doc.Lines)) // past the underline
}

// sectionEnd returns the index of the next heading that is not a kind of change below level, such as "### Fixed".
func sectionEnd(doc markdown.Document, start, level int) int {
	for i := start; i < len(doc.Lines); i++ {
		line := doc.Lines[i]
		if line.Topic != "" && (line.Heading <= level || KindOf(line.Topic) == "") && !ruledOff(doc.Lines[i:]) {
			return i
		}
	}
	return len(doc.Lines)
}

// ruledOff reports whether a heading is really a note's last lines, with a rule and a footer right below.
func ruledOff(lines []markdown.Line) bool {
	at := slices.IndexFunc(lines, func(l markdown.Line) bool {
		isNextHeading := l.Topic != "" && l.Number > lines[0].Number
		return l.Heading != 2 || isNextHeading || strings.HasPrefix(l.Text, "#") || rule().MatchString(l.Text)
	})
	if at < 1 || lines[at].Heading != 2 || !rule().MatchString(lines[at].Text) {
		return false
	}
	for _, line := range lines[at+1:] {
		if strings.TrimSpace(line.Text) != "" {
			return footer().MatchString(line.Text) || trailer().MatchString(line.Text)
		}
	}
	return true
}

var (
	rule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}(?:[-*_] *){3,}$`) })
	// After a label, a link alone points to the notes of a dependency.
	onlyLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\s*-]*(?:<?https?://\S+|\[[^\[\]]*\]\(https?://\S+\)\.?)\s*$`)
	})
	footer = sync.OnceValue(func() *regexp.Regexp {
		const made = `(?:generated|made|created) (?:with|by|using) `
		return regexp.MustCompile(`(?i)^(?:[\s*_>]|<\w+>)*(?:(?:🤖|:robot:)[\s*_]*` + made + `|` + made +
			`(?:\[|claude|cursor|codex|(?:github )?copilot)|https://claude\.ai/code/\S+$)|^Generated with \S+(?: \S+){0,2}$`)
	})
	// Only known keys are trailers: "Fixed: a crash" is a note.
	trailer = sync.OnceValue(func() *regexp.Regexp {
		const refs = `(?:[\s,]+(?:and )?(?:(?:[\w.-]+/[\w.-]+)?#\d+|https?://\S+))+\.?`
		return regexp.MustCompile(`(?i)^(?:(?:` + markdown.CreditKey + `|change-id|claude-session|cc): .*|` +
			`(?:(?:` + markdown.Keywords + `|refs?|part of|related(?: to)?):?` + refs + `[\s,]*)+|</details>)\s*$`)
	})
)

// prose returns a section's text without comments, trailers and whatever follows a rule or a footer.
func prose(lines []markdown.Line) string {
	var kept []string
	for _, line := range lines {
		if !line.Code && (rule().MatchString(line.Text) || footer().MatchString(line.Text)) {
			break
		}
		if line.Code || !line.Hidden && !trailer().MatchString(line.Text) {
			kept = append(kept, line.Text)
		}
	}
	return strings.Join(kept, "\n")
}
