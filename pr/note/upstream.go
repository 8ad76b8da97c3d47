package note

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/markdown"
)

// span is the lines of a document from the index start up to end.
type span struct{ start, end int }

var (
	opensDetails = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^ {0,3}<details\b`) })
	codeOrTag    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)`[^`]*`|</?details\\b") })
	// botPhrase is how Dependabot, Renovate, Snyk and their like introduce an update or its notes.
	botPhrase = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(?:Bumps .* (?:from|to|with|and) |Updates (?:the requirements on |`.*` from )|" +
			`(?:Update|Upgrade)s .* (?:from|to) \W{0,2}v?\d|(?:<h\d>|#+ )?Snyk has created |` +
			`This (?:PR|MR) contains the following updates|(?:<p><em>|[*_])Sourced from )`)
	})
)

// collapsedBlocks returns the outermost <details> blocks. One that is never closed runs to the end, as on the page.
func collapsedBlocks(doc markdown.Document) (blocks []span) {
	depth := 0
	for i, line := range doc.Lines {
		if line.Code || depth == 0 && !opensDetails().MatchString(line.Text) {
			continue
		}
		if depth == 0 {
			blocks = append(blocks, span{i, len(doc.Lines)})
		}
		for _, mark := range codeOrTag().FindAllString(line.Text, -1) {
			switch {
			case strings.HasPrefix(mark, "</"):
				depth = max(depth-1, 0)
			case strings.HasPrefix(mark, "<"):
				depth++
			}
		}
		if depth == 0 {
			blocks[len(blocks)-1].end = i + 1
		}
	}
	return blocks
}

// withoutUpstream blanks the collapsed blocks in which a bot quotes another project's notes, with Renovate's heading
// above them. People collapse notes of their own too, and those stay.
func withoutUpstream(doc markdown.Document) markdown.Document {
	isByBot := slices.ContainsFunc(doc.Lines, func(l markdown.Line) bool { return botPhrase().MatchString(l.Text) })
	for _, block := range collapsedBlocks(doc) {
		above := block.start - 1
		for above >= 0 && isBlankOrQuoted(doc.Lines[above]) {
			above--
		}
		if above >= 0 && strings.TrimSpace(doc.Lines[above].Text) == "### Release Notes" {
			isByBot = true
			block.start = above
		}
		if isByBot {
			blank(doc.Lines[block.start:block.end])
		}
	}
	doc.Fences = slices.DeleteFunc(doc.Fences, func(f markdown.Fence) bool { return doc.Lines[f.Line-1].Hidden })
	return doc
}

func isBlankOrQuoted(line markdown.Line) bool {
	return line.Heading == 0 && (strings.TrimSpace(line.Text) == "" || strings.HasPrefix(line.Text, ">"))
}

// blank hides lines under a heading of their own, which ends any section before them.
func blank(lines []markdown.Line) {
	for i := range lines {
		lines[i] = markdown.Line{Number: lines[i].Number, Hidden: true}
	}
	lines[0].Heading = 1
	lines[0].Topic = "upstream"
}
