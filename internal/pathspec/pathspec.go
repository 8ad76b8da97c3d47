// Package pathspec matches a repository's files against the files, folders and globs that people list.
package pathspec

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether file is the listed path or is inside it. The path is tried literally before it is tried as a
// glob, since app/[id]/page.tsx can be a file's real name.
func Match(listed, file string) bool {
	if rest, ok := strings.CutPrefix(file, listed); listed == "." || ok && (rest == "" || rest[0] == '/') {
		return true
	}
	return IsGlob(listed) && (doublestar.MatchUnvalidated(listed, file) || doublestar.MatchUnvalidated(listed+"/**", file))
}

// MatchAny reports whether any of the listed paths matches file. They need not be clean.
func MatchAny(listed []string, file string) bool {
	return slices.ContainsFunc(listed, func(one string) bool { return Match(path.Clean(one), file) })
}

// IsGlob reports whether a listed path has a wildcard.
func IsGlob(listed string) bool { return strings.ContainsAny(listed, "*?[{") }
