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

// Overlap reports whether a file could match a path of each list. Of two globs it compares only the folders before
// their first wildcards, and their extensions.
func Overlap(some, others []string) bool {
	return slices.ContainsFunc(some, func(a string) bool {
		return slices.ContainsFunc(others, func(b string) bool { return overlap(path.Clean(a), path.Clean(b)) })
	})
}

func overlap(a, b string) bool {
	if Match(a, b) || Match(b, a) {
		return true
	}
	extA, extB := path.Ext(a), path.Ext(b)
	if extA != "" && extB != "" && extA != extB && !IsGlob(extA+extB) {
		return false
	}
	return reachesInto(a, b) || reachesInto(b, a)
}

// reachesInto reports whether a glob may match files under other, a folder or another glob.
func reachesInto(glob, other string) bool {
	if !IsGlob(glob) || !IsGlob(other) && path.Ext(other) != "" {
		return false
	}
	folder, rest := doublestar.SplitPattern(glob)
	otherFolder := other
	if IsGlob(other) {
		otherFolder, _ = doublestar.SplitPattern(other)
	}
	return folder == otherFolder || strings.Contains(rest, "/") && Match(folder, otherFolder)
}
