package weakened

import (
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/testfile"
)

// shelvedExtensions are given to a file to keep it without running it.
var shelvedExtensions = []string{"", ".bak", ".disabled", ".off", ".old", ".orig", ".skip", ".txt"}

// staysATest reports whether a file's tests still run under its new path. The patterns for test files are too wide to
// tell alone: they also match a_test.go.bak, and any file in a folder of tests.
func staysATest(oldPath, newPath string, globs []string) bool {
	if !testfile.Is(oldPath, globs) {
		return path.Ext(newPath) == path.Ext(oldPath)
	}
	if !testfile.Is(newPath, globs) {
		return false
	}
	lostTestName := testfile.Is(path.Base(oldPath), nil) && !testfile.Is(path.Base(newPath), nil)
	// Cargo and Jest take every file of their test folders, whatever its name.
	runsByFolder := testfile.MayHold(newPath) || strings.Contains(newPath, "__tests__/")
	if lostTestName && !runsByFolder {
		return false
	}
	return !isShelved(oldPath, newPath) && (isIgnoredByGo(oldPath) || !isIgnoredByGo(newPath))
}

func isShelved(oldPath, newPath string) bool {
	oldExtension, newExtension := path.Ext(oldPath), path.Ext(newPath)
	if oldExtension == newExtension {
		return false
	}
	gainedSuffix := oldExtension != "" && strings.Contains(path.Base(newPath), oldExtension)
	return slices.Contains(shelvedExtensions, newExtension) || gainedSuffix && newExtension != oldExtension+"x" // .ts to .tsx
}

// isIgnoredByGo reports whether `go test ./...` passes over a Go file because of its path.
func isIgnoredByGo(file string) bool {
	return path.Ext(file) == ".go" && slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return name == "testdata" || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
	})
}
