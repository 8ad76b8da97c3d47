package github

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// cacheShape must change with the types that replies are decoded into: a new field would stay empty behind a 304.
	// It is part of each file's name, so that releases that share the folder keep entries of their own. A higher
	// cacheVersion would not do: this release would still read older files, and an older one could cache nothing.
	cacheShape   = "2 "
	cacheVersion = 1
	cacheFiles   = 256
	cacheBytes   = 32 << 20
)

// cache holds one file per address. GitHub confirms an entry before each use, so a failure here costs only a request.
type cache struct{ dir state.Dir }

// cached returns what is stored for address, or the zero T, and a function that replaces it.
func cached[T any](c cache, address string) (T, func(T)) {
	file := state.File[T]{Path: c.dir.Path(fmt.Sprintf("%x.json", sha256.Sum256([]byte(cacheShape+address)))), Version: cacheVersion}
	var known T
	if c.dir == "" {
		return known, func(T) {}
	}
	known, err := file.Read()
	logging.Dropped(err, "read GitHub's cache")
	if err == nil {
		dropUnlessMissing(os.Chtimes(file.Path, time.Time{}, time.Now()), "mark an entry of GitHub's cache as used")
	}
	return known, func(value T) {
		if errors.Is(err, state.ErrNewer) {
			return
		}
		if err := file.Write(value); err != nil {
			logging.Dropped(err, "write GitHub's cache")
			return
		}
		c.prune()
	}
}

// dropUnlessMissing logs an error, except for an entry that was never written or that another process has pruned.
func dropUnlessMissing(err error, action string) {
	if !errors.Is(err, fs.ErrNotExist) {
		logging.Dropped(err, action)
	}
}

// prune removes the entries that were used longest ago.
func (c cache) prune() {
	entries, err := os.ReadDir(string(c.dir))
	dropUnlessMissing(err, "list GitHub's cache")
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, file := range files {
		size += file.Size()
		if i >= cacheFiles || size > cacheBytes {
			dropUnlessMissing(os.Remove(c.dir.Path(file.Name())), "prune GitHub's cache")
		}
	}
}
