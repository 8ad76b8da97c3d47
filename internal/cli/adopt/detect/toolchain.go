package detect

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/shellscript"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workflow"
)

// tree is the repository's files.
type tree struct{ fs.FS }

func (t tree) has(name string) bool {
	_, err := fs.Stat(t, name)
	return err == nil
}

// read is a workflow.Files. As in the gate, a file that git would not commit as a regular file is missing.
func (r *repository) read(name string) (string, error) {
	if info, err := fs.Lstat(r.files.FS, name); err != nil || !info.Mode().IsRegular() || r.tracked != nil && !r.tracked(name) {
		return "", fs.ErrNotExist
	}
	return r.files.text(name), nil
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
	programs   string // the words by which a script shows that it uses this toolchain
	optional   bool   // the manifest is often there for a side matter, so its setup needs more evidence
}

// toolchains reads the manifests at the root.
func (c *Choices) toolchains(files tree) (found []toolchain) {
	for _, detect := range []func(tree) toolchain{golang, node, rust, python, ruby, php, maven, gradle, dotnet, elixir, swift} {
		t := detect(files)
		if t.unfit != "" {
			c.Unfit = append(c.Unfit, t.unfit)
		}
		if len(t.steps) > 0 || t.setup != "" {
			found = append(found, t)
		}
	}
	return found
}

func (t toolchain) isUsedBy(script string) bool { return wordsOf(script).has(t.programs) }

func (t toolchain) hasTestStep() bool {
	return slices.ContainsFunc(t.steps, func(s Step) bool { return oneOf(s.Name, "test check") })
}

// ownGate makes a gate of the toolchains' own commands. Where CI's main job shows which toolchains it tests, the others
// are left out. A build system for C comes in only where no language has tests.
func (r *repository) ownGate(found []toolchain, main *job) (own ownSteps) {
	plain := main.plainTest()
	found = slices.Clone(found)
	for i, t := range found {
		if t.name == plain.toolchain && plain.command != "" && !t.hasTestStep() { // a Gemfile does not tell how to test
			found[i].steps = []Step{{"test", plain.command}}
		}
	}
	found = slices.DeleteFunc(found, func(t toolchain) bool { return len(t.steps) == 0 })
	if main != nil {
		step, _ := main.trial.mainTests()
		command := strings.Join(step.tests, " ") + " " + main.Calls
		used := slices.DeleteFunc(slices.Clone(found), func(t toolchain) bool { return !t.isUsedBy(command) && t.name != plain.toolchain })
		if slices.ContainsFunc(used, toolchain.hasTestStep) {
			found = used
		}
	}
	if !slices.ContainsFunc(found, toolchain.hasTestStep) {
		builders := []toolchain{makefile(r.files), cmake(r.files, plain.toolchain == "cmake"), meson(r.files), autotools(r.files)}
		if i := slices.IndexFunc(builders, toolchain.hasTestStep); i >= 0 {
			found = append(found, builders[i])
		} else if len(found) == 0 && len(builders[0].steps) > 0 {
			found = builders[:1]
		}
	}
	var from []string
	for _, t := range found {
		from = append(from, t.file)
		for _, step := range t.steps {
			if len(found) > 1 {
				step.Name = t.name + "-" + step.Name
			}
			own.add(r, step)
		}
	}
	if script := r.otherTestScript(); !own.hasTests && script.Run != "" {
		own.add(r, script)
		from = slices.Compact(append(from, packageFile))
	}
	own.why = "from " + strings.Join(from, " and ")
	if len(from) == 0 {
		own.why = "no CI job, manifest or Makefile names a check that can run here"
	}
	return own
}

// otherTestScript returns the plainest harmless script of package.json that runs tests, for a package whose test script is
// missing or harmful.
func (r *repository) otherTestScript() Step {
	manifest, _ := readPackage(r.files) // node has reported its error
	names := manifest.tasks().checks()
	slices.SortStableFunc(names, func(a, b string) int {
		return len(wordsOf(a).without(testWords)) - len(wordsOf(b).without(testWords))
	})
	for _, name := range names {
		command := packageManager(r.files, manifest) + " run " + name
		tests, harm := r.judge(shellscript.Context{}, command)
		if len(tests) > 0 && harm == "" && commandDemerits(command).total() < minor {
			return Step{name, command}
		}
	}
	return Step{}
}

// setupFor joins the commands that install the dependencies of a gate's toolchains.
func setupFor(found []toolchain, steps []Step) string {
	var commands []string
	for _, t := range found {
		isUsed := slices.ContainsFunc(steps, func(s Step) bool { return t.isUsedBy(s.Run) })
		isOnlyOne := t.hasTestStep() && !slices.ContainsFunc(found, func(other toolchain) bool { return other.name != t.name && other.hasTestStep() })
		if t.setup != "" && (isUsed || isOnlyOne || !t.optional) {
			commands = append(commands, t.setup)
		}
	}
	return strings.Join(commands, " && ")
}
