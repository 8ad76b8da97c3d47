package codex

import "strings"

// The lines of a patch that name a file.
const (
	addFile    = "*** Add File:"
	deleteFile = "*** Delete File:"
	updateFile = "*** Update File:"
	moveTo     = "*** Move to:"
)

// pathsIn returns every file that a patch may change. The client trims the space around these lines, so an unchanged
// line of a file that looks like one is counted too.
func pathsIn(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, marker := range []string{addFile, deleteFile, updateFile, moveTo} {
			if path, found := strings.CutPrefix(strings.TrimSpace(line), marker); found {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}
