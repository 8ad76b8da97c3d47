package detect

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/gate/workflow"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// tree is the repository's files.
type tree struct{ fs.FS }

func (t tree) has(name string) bool {
	_, err := fs.Stat(t, name)
	return err == nil
}

// text returns "" for a file that is missing or is not text, which then gives no hint.
func (t tree) text(name string) string {
	file, err := t.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, err := text.Read(file, name, workflow.MaxSize)
	logging.Dropped(err, "read a file for hints", "path", name)
	return content
}

// toolchain is what one manifest says about checking the code.
type toolchain struct {
	name, file string
	steps      []Step
	setup      string
	unfit      string
}

// fromToolchains takes the setup from the manifests at the root, and the gate too unless CI gave one.
func (c *Choices) fromToolchains(files tree) {
	var found []toolchain
	for _, detect := range []func(tree) toolchain{golang, node, rust, python} {
		t := detect(files)
		if t.setup != "" {
			c.Setup = t.setup
		}
		if t.unfit != "" {
			c.Unfit = append(c.Unfit, t.unfit)
		}
		if len(t.steps) > 0 {
			found = append(found, t)
		}
	}
	if c.Workflow != "" {
		return
	}
	if t := makefile(files); len(found) == 0 && len(t.steps) > 0 {
		found = []toolchain{t}
	}
	var from []string
	for _, t := range found {
		from = append(from, t.file)
		for _, step := range t.steps {
			if len(found) > 1 {
				step.Name = t.name + "-" + step.Name
			}
			c.Steps = append(c.Steps, step)
		}
	}
	c.GateWhy = "from " + strings.Join(from, " and ")
	if len(found) == 0 {
		c.GateWhy = "no CI job, manifest or Makefile names a check"
	}
}

func golang(files tree) toolchain {
	t := toolchain{name: "go", file: "go.mod"}
	var packages []string
	if work, err := modfile.ParseWork("go.work", []byte(files.text("go.work")), nil); err == nil && len(work.Use) > 0 {
		t.file = "go.work"
		for _, use := range work.Use {
			if fs.ValidPath(path.Clean(use.Path)) { // a module outside the repository is not its code
				pattern, _ := syntax.Quote("./"+path.Join(use.Path, "..."), syntax.LangPOSIX)
				packages = append(packages, pattern)
			}
		}
	} else if files.has("go.mod") {
		packages = []string{"./..."}
	}
	if all := strings.Join(packages, " "); all != "" {
		t.steps = []Step{{"vet", "go vet " + all}, {"test", "go test " + all}}
	}
	return t
}

func node(files tree) toolchain {
	t := toolchain{name: "node", file: packageFile}
	if !files.has(t.file) {
		return t
	}
	manifest, err := readPackage(files)
	if err != nil {
		t.unfit = "package.json cannot be read: " + err.Error()
		return t
	}
	manager := packageManager(files, manifest)
	switch {
	case manager == "yarn" && files.has(".yarnrc.yml"):
		t.setup = "yarn install --immutable"
	case manager != "npm":
		t.setup = manager + " install --frozen-lockfile"
	case slices.ContainsFunc(npmLockFiles(), files.has):
		t.setup = "npm ci"
	case len(manifest.Dependencies)+len(manifest.DevDependencies)+len(manifest.Workspaces) > 0:
		t.setup = "npm install --no-package-lock" // a new lock file would be a change on every card
	}
	for _, name := range []string{"lint", "typecheck", "build", "test"} {
		script, found := manifest.Scripts[name]
		switch {
		case !found, strings.Contains(string(script), "no test specified"): // the script that npm init writes
		case name == "test" && manager != "bun": // bun test is its own runner, not the script
			t.steps = append(t.steps, Step{name, manager + " test"})
		default:
			t.steps = append(t.steps, Step{name, manager + " run " + name})
		}
	}
	return t
}

func rust(files tree) toolchain {
	t := toolchain{name: "rust", file: "Cargo.toml"}
	if files.has(t.file) {
		t.steps = []Step{{"test", "cargo test --workspace"}}
	}
	return t
}

func python(files tree) toolchain {
	t := toolchain{name: "python", file: "pyproject.toml"}
	if !files.has(t.file) {
		return t
	}
	runner := "python3 -m "
	if files.has("uv.lock") {
		runner = "uv run "
	} else if files.has("poetry.lock") {
		runner, t.setup = "poetry run ", "poetry install"
	}
	if strings.Contains(files.text(t.file), "[tool.ruff") {
		t.steps = []Step{{"lint", runner + "ruff check"}}
	}
	t.steps = append(t.steps, Step{"test", runner + "pytest"})
	return t
}

func makefile(files tree) (t toolchain) {
	for _, t.file = range makefileNames() {
		if !files.has(t.file) {
			continue
		}
		content := files.text(t.file)
		for _, target := range []string{"lint", "check", "test"} {
			if regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( +[\w.-]+)* *:([^=]|$)`).MatchString(content) {
				t.steps = append(t.steps, Step{target, "make " + target})
			}
		}
		if len(t.steps) == 0 {
			t.steps = []Step{{"build", "make"}}
		}
		break
	}
	return t
}
