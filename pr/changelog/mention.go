package changelog

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// mention is what a message says that it reverts: a commit or a pull request.
type mention struct {
	commit   string // an id, which may be abbreviated
	mainline string // for a merge, the parent whose side is kept; "" is the first
	pull     int
}

const (
	commitID   = `[0-9a-fA-F]{4,64}`
	pullName   = `(?:([\w.-]+/[\w.-]+)?#|(https?://\S+)/pulls?/)(\d+)`
	listJoiner = `(?:,?\s+and\s+|,\s*)`
	// What `git revert --reference` and `git log --format='%h ("%s")'` put after an id.
	commitLabel = `(?: \(.*, \d{4}-\d\d-\d\d\)| \(".*"\))?`
	// Any other continuation, such as "in part", makes the line prose.
	sentenceEnd = `(?:$|\.(?:\s|$)|,?\s+because\b|,\s+which\b)`
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	revertsCommits = lazyRegexp(`(?m)^This reverts commits?\s+(` + commitID + `(?:` + listJoiner + commitID + `)*)` + commitLabel +
		`(?:,\s+reversing\s+changes\s+made\s+to\s+(` + commitID + `)|` + sentenceEnd + `)`)
	revertsPulls = lazyRegexp(`(?m)^Reverts (` + pullName + `(?:` + listJoiner + pullName + `)*)` + sentenceEnd)
	oneCommit    = lazyRegexp(commitID)
	onePull      = lazyRegexp(pullName)
	giteaSubject = lazyRegexp(`^revert ([0-9a-f]{7,64})(?: \(#\d+\))?$`)
	gitSubject   = lazyRegexp(`^(?:Revert|Reapply) ".*"(?: \(#\d+\))?$`)
)

// isRevertSubject reports whether a subject or title is one that git or a forge gives to a revert.
func isRevertSubject(subject string) bool {
	return gitSubject().MatchString(subject) || giteaSubject().MatchString(subject)
}

// mentionsIn returns what a message says that it reverts in the repository whose web page is home.
func mentionsIn(message, home string) []mention {
	if !strings.Contains(message, "evert") { // spares most messages the parser
		return nil
	}
	message = text.LF(message)
	var mentions []mention
	subject, body, _ := strings.Cut(message, "\n")
	if match := giteaSubject().FindStringSubmatch(subject); match != nil {
		mentions = append(mentions, mention{commit: match[1]})
		// Gitea goes on to copy the reverted commit's message, which may name reverts of its own.
		message, _, _ = strings.Cut("\n"+body, "\nrevert ")
	}
	if strings.Contains(message, "Squashed commit of the following:\n") { // `git merge --squash` indents each message
		message = strings.ReplaceAll(message, "\n    ", "\n")
	}
	for _, paragraph := range ownParagraphs(message) {
		for _, match := range revertsCommits().FindAllStringSubmatch(paragraph, -1) {
			for _, id := range oneCommit().FindAllString(strings.ToLower(match[1]), -1) {
				mentions = append(mentions, mention{commit: id, mainline: strings.ToLower(match[2])})
			}
		}
		for _, match := range revertsPulls().FindAllStringSubmatch(paragraph, -1) {
			mentions = append(mentions, pullsIn(match[1], home)...)
		}
	}
	return mentions
}

func pullsIn(list, home string) []mention {
	home = strings.ToLower(home)
	var mentions []mention
	for _, match := range onePull().FindAllStringSubmatch(strings.ToLower(list), -1) {
		repository, page := match[1], match[2]
		if repository != "" && !strings.HasSuffix(home, "/"+repository) || page != "" && page != home {
			continue
		}
		if number, err := strconv.Atoi(match[3]); err == nil {
			mentions = append(mentions, mention{pull: number})
		}
	}
	return mentions
}

// ownParagraphs returns what the author of a message says, without quotations, code and comments.
func ownParagraphs(message string) []string {
	var shown strings.Builder
	for _, line := range markdown.Parse(message).Lines {
		shown.WriteString(line.Text + "\n")
	}
	source := []byte(shown.String())
	var paragraphs []string
	openQuotes := 0 // bots quote other projects' commits in HTML
	markdown.Each(markdown.Tree(shown.String()), func(node ast.Node) {
		switch node.Kind() {
		case ast.KindHTMLBlock:
			html := strings.ToLower(string(node.Lines().Value(source)))
			openQuotes += strings.Count(html, "<blockquote") - strings.Count(html, "</blockquote")
		case ast.KindParagraph, ast.KindTextBlock:
			if openQuotes <= 0 && !isQuoted(node) {
				paragraphs = append(paragraphs, trimLines(string(node.Lines().Value(source))))
			}
		}
	})
	return paragraphs
}

func isQuoted(node ast.Node) bool {
	return node != nil && (node.Kind() == ast.KindBlockquote || isQuoted(node.Parent()))
}

func trimLines(paragraph string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(paragraph) {
		trimmed.WriteString(strings.TrimSpace(line) + "\n")
	}
	return trimmed.String()
}
