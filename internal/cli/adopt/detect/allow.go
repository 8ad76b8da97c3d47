package detect

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Allowance is the permission rules for one toolchain's test, build, format, lint and doc commands.
type Allowance struct {
	Toolchain string   `json:"toolchain"`
	Commands  []string `json:"commands"` // a * stands for any text
}

// Rules returns the commands as entries of agent.allow.
func (a Allowance) Rules() []string {
	rules := make([]string, len(a.Commands))
	for i, command := range a.Commands {
		rules[i] = "Bash(" + command + ")"
	}
	return rules
}

// Allowances returns the rules for each toolchain of the checkout at root.
func Allowances(root string) []Allowance { return allowances(tree{os.DirFS(root)}) }

func allowances(files tree) (all []Allowance) {
	folders := projectFolders(folder{tree: files}, manifestDepth)
	for _, toolchain := range []struct {
		name string
		find func(folder, *commands)
	}{
		{"Go", goCommands}, {"Node", nodeCommands}, {"Python", pythonCommands}, {"Rust", rustCommands}, {"Ruby", rubyCommands},
		{"Maven", mavenCommands}, {"Gradle", gradleCommands}, {".NET", dotnetCommands}, {"Make", makeCommands},
	} {
		var found commands
		for _, dir := range folders {
			toolchain.find(dir, &found)
		}
		if allowed := found.list(); len(allowed) > 0 {
			all = append(all, Allowance{toolchain.name, allowed})
		}
	}
	return all
}

// commands collects one toolchain's commands from all folders. A rule holds in every folder, so a command that is unfit
// in one is allowed in none.
type commands struct{ allowed, refused []string }

// exact allows commands with no further arguments.
func (c *commands) exact(launcher string, commands ...string) {
	for _, command := range commands {
		if line := strings.TrimSpace(launcher + " " + command); !slices.Contains(c.allowed, line) {
			c.allowed = append(c.allowed, line)
		}
	}
}

// open allows commands with any arguments, or none.
func (c *commands) open(launcher string, commands ...string) {
	for _, command := range commands {
		c.exact(launcher, command+" *")
	}
}

func (c *commands) refuse(line string) { c.refused = append(c.refused, line) }

func (c *commands) list() []string {
	return slices.DeleteFunc(c.allowed, func(line string) bool { return slices.Contains(c.refused, line) })
}

// manifestDepth reaches the like of packages/web/package.json.
const manifestDepth = 2

// folder is a folder that may hold a project.
type folder struct {
	tree
	parent *folder
}

func (f folder) hasAny(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(f, pattern) // the patterns are constants
		return len(matches) > 0
	})
}

// inherits reports whether this folder or one above it has a file, as a workspace's root has its members' lock file.
func (f folder) inherits(names ...string) bool {
	return slices.ContainsFunc(names, f.has) || f.parent != nil && f.parent.inherits(names...)
}

// texts joins those of the files that exist.
func (f folder) texts(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		all.WriteString(f.text(name) + "\n")
	}
	return all.String()
}

// projectFolders lists a folder and those below it, without the ones that hold other people's code or build output.
func projectFolders(top folder, depth int) []folder {
	folders := []folder{top}
	if depth == 0 {
		return folders
	}
	foreign := strings.Fields("node_modules vendor third_party testdata fixtures examples venv target build dist")
	entries, _ := fs.ReadDir(top, ".") // a folder that cannot be read gives no hint
	for _, entry := range entries {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || slices.Contains(foreign, entry.Name()) {
			continue
		}
		if below, err := fs.Sub(top.FS, entry.Name()); err == nil {
			folders = append(folders, projectFolders(folder{tree{below}, &top}, depth-1)...)
		}
	}
	return folders
}
