package weakened

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// Limits on what Markdown shows.
const (
	maxFiles = 20
	maxTests = 5 // of one file
	maxSkips = 3 // of one file

	maxPathLength = 120 // in characters, as are the next two
	maxNameLength = 60
	maxSkipLength = 80
)

// Markdown returns a bullet for each file, or "" for an empty report. Nothing in it closes a card, mentions a person or
// opens HTML.
func (r Report) Markdown() string {
	sorted := slices.SortedStableFunc(slices.Values(r), func(a, b Finding) int { return cmp.Compare(a.rank(), b.rank()) })
	var bullets []string
	for _, item := range firstFew(sorted, maxFiles, Finding.describe) {
		bullets = append(bullets, "- "+item)
	}
	return markdown.Defuse(strings.Join(bullets, "\n"))
}

// rank puts first what the limit on files must not hide: a skip is one line among many, and easy to miss in a diff.
func (f Finding) rank() int {
	switch {
	case len(f.Skips) > 0:
		return 0
	case f.Kind == Deleted, f.Kind == NotATest:
		return 1
	}
	return 2
}

// describe starts with a word of its own, so that no path can start a heading or a list.
func (f Finding) describe() string {
	file := inert(f.Path, maxPathLength)
	subject := "Changed " + file
	if f.NewPath != "" {
		subject = "Renamed " + file + " to " + inert(f.NewPath, maxPathLength)
	}
	switch f.Kind {
	case Deleted:
		return "Deleted " + file
	case NotATest:
		return subject + ", which is no longer a test"
	case Uncompared:
		return subject + ": not compared, since it is binary, too large or a submodule"
	}
	var losses []string
	if f.Removed > 0 {
		losses = append(losses, f.describeRemoved())
	}
	if len(f.Skips) > 0 {
		losses = append(losses, text.Count(len(f.Skips), "skip")+" added: "+strings.Join(firstFew(f.Skips, maxSkips, Skip.describe), ", "))
	}
	return subject + ": " + strings.Join(losses, "; ")
}

func (f Finding) describeRemoved() string {
	removed := text.Count(f.Removed, "line") + " removed or changed"
	if len(f.Tests) == 0 {
		return removed
	}
	names := firstFew(f.Tests, maxTests, func(name string) string { return `"` + inert(name, maxNameLength) + `"` })
	return removed + ", in " + strings.Join(names, ", ")
}

func (s Skip) describe() string {
	return fmt.Sprintf(`"%s" (line %d)`, inert(s.Text, maxSkipLength), s.Line)
}

// firstFew describes up to limit items, and counts the rest.
func firstFew[T any](items []T, limit int, describe func(T) string) (shown []string) {
	for _, item := range items[:min(len(items), limit)] {
		shown = append(shown, describe(item))
	}
	if len(items) > limit {
		shown = append(shown, fmt.Sprintf("and %d more", len(items)-limit))
	}
	return shown
}

// inert cuts and escapes a user's text. An invisible word joiner keeps an annotation such as @Disabled from being a
// mention.
func inert(s string, limit int) string {
	if runes := []rune(text.Line(s)); len(runes) > limit {
		s = string(runes[:limit-1]) + "…"
	}
	return strings.ReplaceAll(markdown.Escape(s), "@", "@\u2060")
}
