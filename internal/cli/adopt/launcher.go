package adopt

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
)

// The launcher's places. Mage reads magefiles/ only when the root has no magefile.
const (
	launcherInFolder = "magefiles/slotkit.go"
	launcherInRoot   = "slotkit_magefile.go"
)

func isLauncher(path string) bool { return path == launcherInFolder || path == launcherInRoot }

// declared is a name in a magefile's package, or a word that Mage takes for a target.
type declared struct {
	name   string
	target bool
	where  token.Position
}

func (d declared) clashes(other declared) bool {
	return d.name == other.name || d.target && other.target && strings.EqualFold(d.name, other.name)
}

// launcher adds the targets to the repository's magefiles. Where one of its own has the same name, slotkit's gets a
// prefix, unless sessions or the editor call it by name.
func (p *Plan) launcher() error {
	place := launcherInRoot
	theirs, found, err := p.magefilesIn(".")
	if err == nil && !found {
		place = launcherInFolder
		theirs, _, err = p.magefilesIn("magefiles")
	}
	if err != nil {
		return err
	}
	content := p.source["magefile.go"]
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, place, content, 0)
	if err != nil {
		return err
	}
	ours := declarations(files, file)
	for _, spec := range file.Imports {
		name := path.Base(strings.Trim(spec.Path.Value, `"`))
		if spec.Name != nil {
			name = spec.Name.Name
		}
		ours = append(ours, declared{name: name})
	}
	var clashes []string
	for _, our := range ours {
		i := slices.IndexFunc(theirs, our.clashes)
		if i < 0 {
			continue
		}
		their := fmt.Sprintf("%s in %s:%d", theirs[i].name, theirs[i].where.Filename, theirs[i].where.Line)
		if !our.target || calledByName(our.name) {
			clashes = append(clashes, their)
			continue
		}
		content = strings.NewReplacer("func "+our.name+"(", "func Slotkit"+our.name+"(", "// "+our.name+" ", "// Slotkit"+our.name+" ").Replace(content)
		p.note("%s clashes with a target of slotkit's, which is therefore `%s slotkit%s` here.", their, p.Mage, our.name)
	}
	if len(clashes) > 0 {
		return fmt.Errorf("nothing was written, because names in your magefiles clash with ones that slotkit must have: rename %s, and run init again",
			strings.Join(clashes, " and "))
	}
	return p.place(place, content)
}

// calledByName leaves out delegate, which a session can do without. The guard keeps it from the repository's own target.
func calledByName(target string) bool {
	if target == "Delegate" {
		return false
	}
	return slices.ContainsFunc(append(driver.AgentCommands(), "slot"), func(command string) bool {
		return strings.EqualFold(strings.ReplaceAll(strings.Fields(command)[0], "-", ""), target)
	})
}

// magefilesIn lists what the repository's own magefiles in a folder declare.
func (p *Plan) magefilesIn(dir string) (names []declared, found bool, err error) {
	paths, _ := fs.Glob(p.root.FS(), path.Join(dir, "*.go"))
	for _, name := range paths {
		if isLauncher(name) || strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, _ := p.root.ReadFile(name) // Mage cannot read it either
		if dir == "." && !onlyForMage(string(content)) {
			continue
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, name, content, 0)
		if err != nil {
			return nil, false, fmt.Errorf("the launcher cannot join a magefile that does not compile; fix it and run init again: %w", err)
		}
		names, found = append(names, declarations(files, file)...), true
	}
	return names, found, nil
}

// onlyForMage reports whether a file's build constraint needs the mage tag.
func onlyForMage(content string) bool {
	header, _, _ := strings.Cut("\n"+strings.TrimPrefix(content, bom), "\npackage ")
	for line := range strings.Lines(header) {
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			for _, others := range []bool{false, true} {
				with := func(mage bool) bool {
					return expr.Eval(func(tag string) bool { return tag == "mage" && mage || tag != "mage" && others })
				}
				if with(true) && !with(false) {
					return true
				}
			}
		}
	}
	return false
}

func declarations(files *token.FileSet, file *ast.File) (names []declared) {
	add := func(name string, target bool, at token.Pos) {
		if name != "init" && name != "_" {
			names = append(names, declared{name, target, files.Position(at)})
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				add(node.Name.Name, node.Name.IsExported(), node.Pos())
			}
			return false
		case *ast.TypeSpec:
			add(node.Name.Name, false, node.Pos())
			return false
		case *ast.ValueSpec:
			for _, name := range node.Names {
				add(name.Name, false, name.Pos())
			}
			return node.Names[0].Name == "Aliases"
		case *ast.KeyValueExpr:
			if alias, ok := node.Key.(*ast.BasicLit); ok {
				add(strings.ReplaceAll(strings.Trim(alias.Value, "\"`"), "-", ""), true, alias.Pos())
			}
		}
		return true
	})
	return names
}
