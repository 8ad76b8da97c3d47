package pr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

// mergeMessage returns the subject and the body of the commit that lands a pull request. It is plain text, and closes no
// card but its own.
func mergeMessage(pull forge.Pull, card int, trailers []string) (subject, body string) {
	written, credits := writtenIn(pull.Body, card)
	if n, err := note.Parse(pull.Body); err == nil && !n.None {
		written += "\n\nRelease note: " + markdown.Plain(text.Safe(n.Text))
	}
	trailers = text.DistinctLines(slices.Concat(credits, trailers)) // git reads them only in the last paragraph
	body = fmt.Sprintf("%s\n\nCloses #%d\n\n%s", markdown.Defuse(written), card, markdown.Defuse(strings.Join(trailers, "\n")))
	return fmt.Sprintf("%s (#%d)", markdown.Defuse(text.Line(pull.Title)), pull.Number), strings.TrimSpace(body)
}

var credit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^` + markdown.CreditKey + `: .`) })

// writtenIn returns what people wrote in a body, whatever its template, apart from the release note: the summary as plain
// text, and lines such as Co-authored-by.
func writtenIn(body string, card int) (summary string, credits []string) {
	body = text.Safe(text.LF(body))
	body, _ = rulesBlock.replace(body, "")
	body, _ = checksBlock.replace(body, "")
	doc := markdown.Parse(body)
	inNote := noteLines(doc)
	var kept strings.Builder
	for _, line := range doc.Lines {
		switch {
		case !line.Code && credit().MatchString(line.Text):
			credits = append(credits, line.Text)
		case !line.Code && (strings.TrimSpace(line.Text) == fmt.Sprintf("Closes #%d", card) || line.Text == noSteps):
		case !line.Hidden && !inNote[line.Number]:
			kept.WriteString(line.Text + "\n")
		}
	}
	return markdown.Plain(kept.String()), credits
}

// noteLines returns the numbers of the lines that are meant for a release note.
func noteLines(doc markdown.Document) map[int]bool {
	lines := map[int]bool{}
	level := 0 // of the note's heading, while under it
	for _, line := range doc.Lines {
		if line.Topic != "" && (level == 0 || line.Heading <= level) {
			level = 0
			if markdown.IsNoteTopic(line.Topic) {
				level = line.Heading
			}
		}
		lines[line.Number] = level != 0
	}
	for _, label := range doc.NoteLabels() {
		for _, line := range label {
			lines[line.Number] = true
		}
	}
	for _, fence := range doc.Fences {
		if len(fence.Info) > 0 && markdown.IsNoteTopic(markdown.Topic(fence.Info[0])) {
			for offset := range strings.Count(fence.Text, "\n") + 2 {
				lines[fence.Line+offset] = true
			}
		}
	}
	return lines
}
