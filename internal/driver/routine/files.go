package routine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// changesFiles recognises the commands that make, move and remove files, when all of them are in the writable folder.
func (p Place) changesFiles(args []string) bool {
	files := args[1:]
	switch args[0] {
	case "mkdir", "touch", "rm", "rmdir", "mv", "cp":
		if len(files) > 0 && slices.Contains([]string{"-p", "-f", "-r", "-rf"}, files[0]) {
			files = files[1:]
		}
	case "sed":
		if len(files) < 2 || files[0] != "-i" || !isSubstitution(files[1]) {
			return false
		}
		files = files[2:]
	default:
		return false
	}
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return isFlag(file) || !p.Holds(file) })
}

// isSubstitution recognises s/old/new/ and s/old/new/g. Other scripts can run commands, and write other files. A
// backslash or a bracket before a slash would move the end of a part.
func isSubstitution(script string) bool {
	parts := strings.Split(script, "/")
	return len(parts) == 4 && parts[0] == "s" && (parts[3] == "" || parts[3] == "g") && !strings.ContainsAny(script, "\\[\n")
}

// Holds reports whether a path lies inside the writable folder, with no link on the way and no hidden name: hidden
// files are the ones that configure a shell, an editor or the client itself.
func (p Place) Holds(path string) bool {
	if strings.Contains(path, `\`) || slices.Contains(strings.Split(path, "/"), "..") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	inside, ok := strings.CutPrefix(filepath.Clean(path), p.Writable+"/")
	if !ok || p.Writable == "" {
		return false
	}
	reached := p.Writable
	for name := range strings.SplitSeq(inside, "/") {
		reached = filepath.Join(reached, name)
		if strings.HasPrefix(name, ".") || mayBeLink(reached) {
			return false
		}
	}
	return true
}

func mayBeLink(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return info.Mode()&fs.ModeSymlink != 0
}
