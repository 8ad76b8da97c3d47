package gate

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob is one entry of a step's paths.
type glob struct {
	pattern string
	exclude bool
	ending  string // the literal suffix of every match

	folder   string // caches the last file's folder, since a tree lists a folder's files together
	inFolder bool
}

func parseGlob(entry string) *glob {
	pattern, exclude := strings.CutPrefix(entry, "!")
	pattern = path.Clean(strings.TrimPrefix(pattern, "/"))
	return &glob{pattern: pattern, exclude: exclude, ending: pattern[strings.LastIndexAny(pattern, `*?]}\/`)+1:]}
}

func (g *glob) matches(name string) bool {
	return strings.HasSuffix(name, g.ending) && doublestar.MatchUnvalidated(g.pattern, name)
}

// covers reports whether the glob names the file or a folder above it.
func (g *glob) covers(file string) bool {
	if folder, _ := path.Split(file); folder != g.folder {
		g.folder, g.inFolder = folder, false
		for i := range len(folder) {
			g.inFolder = g.inFolder || folder[i] == '/' && g.matches(folder[:i])
		}
	}
	return g.inFolder || g.pattern == "." || g.matches(file)
}

func checkPaths(paths []string) error {
	for _, entry := range paths {
		if g := parseGlob(entry); !doublestar.ValidatePattern(g.pattern) || !filepath.IsLocal(g.pattern) {
			return fmt.Errorf(`paths holds %q: write a glob inside the repository, like "src/**" or "!docs"`, entry)
		}
	}
	return nil
}

// digestSelected hashes the entries of `git ls-tree -r` that paths select. The last glob that covers a file decides. It
// returns "" when they select no file.
func digestSelected(entries, paths []string) string {
	var globs []*glob
	for _, entry := range paths {
		globs = append(globs, parseGlob(entry))
	}
	sum, found := sha256.New(), false
	chosen := bufio.NewWriter(sum)
	for _, entry := range entries {
		_, file, _ := strings.Cut(entry, "\t")
		selected := globs[0].exclude
		// A glob may name files inside a submodule or behind a link, which the tree does not list.
		opaque := strings.HasPrefix(entry, "160000") || strings.HasPrefix(entry, "120000")
		for _, g := range globs {
			if g.covers(file) {
				selected, opaque = !g.exclude, false
			}
		}
		found = found || selected
		if selected || opaque {
			_, _ = chosen.WriteString(entry)
			_ = chosen.WriteByte(0)
		}
	}
	if !found {
		return ""
	}
	_ = chosen.Flush()
	return hex.EncodeToString(sum.Sum(nil))
}
