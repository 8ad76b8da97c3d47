package adopt

import (
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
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
	hookDir    = "agent/quick/slotkit-hook" // the module's second program, which the first does not import
)

// Version names a source by its release and a digest, which is the same for a checkout and for every copy made of it.
func Version(source fs.FS) (string, error) {
	files, err := shipped(source)
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintln(sum, hash(files[name]), name)
	}
	return fmt.Sprintf("%s (source %.6x)", Release, sum.Sum(nil)), err
}

// shipped returns the files that the programs are built from. go:embed has no way to leave files out of a folder, so
// tests, and the packages that only tests import, are dropped here.
func shipped(source fs.FS) (map[string]string, error) {
	files := map[string]string{}
	imports := map[string][]string{} // by package folder
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir(), name == manifestName, litter(entry.Name()):
			return nil
		case strings.HasSuffix(name, "_test.go"):
			imports[path.Dir(name)] = append([]string{}, imports[path.Dir(name)]...) // a package, if only of tests
			return nil
		}
		content, err := fs.ReadFile(source, name)
		files[name] = string(content)
		if err == nil && path.Ext(name) == ".go" {
			var own []string
			own, err = ownImports(name, content)
			imports[path.Dir(name)] = append(own, imports[path.Dir(name)]...)
		}
		return err
	})
	needed := map[string]bool{".": true, hookDir: true}
	for queue := []string{".", hookDir}; len(queue) > 0; queue = queue[1:] {
		for _, dir := range imports[queue[0]] {
			if _, embedded := imports[dir]; !embedded && err == nil {
				err = fmt.Errorf("this build of slotkit lacks the source of its package %s: add that folder to go:embed in main.go", dir)
			}
			if !needed[dir] {
				needed[dir], queue = true, append(queue, dir)
			}
		}
	}
	maps.DeleteFunc(files, func(name, _ string) bool {
		dir := path.Dir(name)
		for _, isPackage := imports[dir]; !isPackage && dir != "."; _, isPackage = imports[dir] {
			dir = path.Dir(dir)
		}
		return !needed[dir]
	})
	return files, err
}

// litter is what editors and Finder leave in a folder.
func litter(name string) bool {
	return name == ".DS_Store" || strings.HasPrefix(name, "._") || strings.HasSuffix(name, "~") || path.Ext(name) == ".swp"
}

// ownImports returns the folders of the module's packages that a file imports.
func ownImports(name string, content []byte) (dirs []string, err error) {
	file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range file.Imports {
		if dir, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module+"/"); own {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}
