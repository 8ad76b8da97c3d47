package adopt

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// Release is the version of this source.
	Release = "v0.1.0"
	// Dir is the folder in which a repository keeps the toolkit.
	Dir = ".slotkit"
	// InstallMage is the command that installs the Mage that slotkit is tested with.
	InstallMage = "go install " + mageModule + "@v1.17.2"

	mageModule = "github.com/magefile/mage"
	module     = "github.com/slotkit/slotkit"
)

// Version names a source by its release and a digest, which is the same for a checkout and for every copy made of it.
func Version(source fs.FS) (string, error) {
	files, err := readSource(source)
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintln(sum, hash(files[name]), name)
	}
	return fmt.Sprintf("%s (source %.6x)", Release, sum.Sum(nil)), err
}

// Vendored reports whether a path lies in the toolkit's own folder.
func Vendored(path string) bool { return strings.HasPrefix(path, Dir+"/") }

// readSource returns the content of each file by its path. It leaves out the manifest, which only a copy has.
func readSource(source fs.FS) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == manifestName || isEditorFile(entry.Name()) {
			return err
		}
		content, err := fs.ReadFile(source, name)
		files[name] = string(content)
		return err
	})
	return files, err
}

// isEditorFile reports whether an editor or Finder left the file. A folder that is embedded whole brings these along.
func isEditorFile(name string) bool {
	return name == ".DS_Store" || strings.HasPrefix(name, "._") || strings.HasSuffix(name, "~") || path.Ext(name) == ".swp"
}
