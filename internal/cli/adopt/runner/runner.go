// Package runner finds the runner that a repository's CI uses, so that slotkit's workflows can ask for the same.
package runner

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slotkit/slotkit/internal/text"
)

const (
	maxWorkflow = 1 << 20 // bytes
	maxNesting  = 4       // of reusable workflows
)

// CI is what a folder of workflows shows.
type CI struct {
	Exists bool   // a workflow runs on pushes or pull requests
	RunsOn string // as YAML, with its key; "" if those workflows name no runner on which slotkit works
}

type workflow struct {
	On   any
	Jobs map[string]job
}

type job struct {
	RunsOn   any `yaml:"runs-on"`
	Strategy struct{ Matrix any }
	Uses     string
	With     map[string]any
}

// Find reads the workflows in dir, but for slotkit's own. It takes the runner of the gate's job, or else the one that
// most jobs use. macOS is the last choice, and Windows is none.
func Find(files fs.FS, dir, gateFile, gateJob string) (ci CI) {
	f := finder{files: files, workflows: map[string]workflow{}}
	gateJob, _, _ = strings.Cut(gateJob, "/") // a called job is named after its caller
	var all, ofGate []string
	names, _ := fs.Glob(files, dir+"/*.y*ml") // the pattern is valid
	for _, name := range names {
		w := f.read(name)
		if strings.HasPrefix(path.Base(name), "slotkit-") || !w.isCI() {
			continue
		}
		ci.Exists = ci.Exists || len(w.Jobs) > 0
		for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
			runners := f.runnersOf(w.Jobs[id], nil, 0)
			all = append(all, runners...)
			if name == path.Clean(gateFile) && (id == gateJob || gateJob == "") {
				ofGate = append(ofGate, runners...)
			}
		}
	}
	ci.RunsOn = choose(all, ofGate)
	return ci
}

func choose(all, ofGate []string) string {
	windows := regexp.MustCompile(`(?i)windows|\bwin(?:\d+)?\b`)
	mac := regexp.MustCompile(`(?i)macos|\b(?:mac|osx|darwin)\b`)
	uses := map[string]int{}
	for _, runner := range all {
		uses[runner]++
	}
	candidates := slices.DeleteFunc(slices.Clone(all), windows.MatchString)
	if others := slices.DeleteFunc(slices.Clone(candidates), mac.MatchString); len(others) > 0 {
		candidates = others
	}
	if gates := slices.DeleteFunc(slices.Clone(candidates), func(r string) bool { return !slices.Contains(ofGate, r) }); len(gates) > 0 {
		candidates = gates
	}
	if len(candidates) == 0 {
		return ""
	}
	return slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(uses[a], uses[b]) })
}

// finder reads each file once.
type finder struct {
	files     fs.FS
	workflows map[string]workflow
	calls     int
}

// read returns as much of a workflow as has the expected shape. Reporting a broken one is left to the forge.
func (f *finder) read(name string) workflow {
	w, isRead := f.workflows[name]
	if isRead {
		return w
	}
	if file, err := f.files.Open(name); err == nil {
		defer file.Close()
		source, _ := text.Read(file, name, maxWorkflow)
		_ = yaml.Unmarshal([]byte(source), &w)
	}
	f.workflows[name] = w
	return w
}

// runnersOf returns the runners that a job can be known to use, through its matrix and the local workflow that it calls.
func (f *finder) runnersOf(j job, inputs map[string]any, depth int) (runners []string) {
	const maxCalls = 1000 // workflows that call each other multiply
	for _, combination := range combinations(j.Strategy.Matrix) {
		known := contexts{"matrix": combination, "inputs": inputs}
		if runsOn, ok := known.resolve(j.RunsOn); ok {
			runners = append(runners, format(runsOn))
		}
		name, isLocal := strings.CutPrefix(j.Uses, "./")
		if !isLocal || depth == maxNesting || f.calls == maxCalls {
			continue
		}
		f.calls++
		called := f.read(name)
		given := called.inputDefaults()
		for key, value := range j.With {
			given[key], _ = known.resolve(value) // nil is unknown
		}
		for _, id := range slices.Sorted(maps.Keys(called.Jobs)) {
			runners = append(runners, f.runnersOf(called.Jobs[id], given, depth+1)...)
		}
	}
	return distinct(runners)
}

func distinct(all []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s string) bool {
		isRepeat := seen[s]
		seen[s] = true
		return isRepeat
	})
}

// isCI reports whether a workflow runs on pull requests or on pushes to a branch.
func (w workflow) isCI() bool {
	has := func(event string) bool {
		switch on := w.On.(type) {
		case []any:
			return slices.Contains(on, any(event))
		case map[string]any:
			_, found := on[event]
			return found
		}
		return w.On == event
	}
	onlyTags := lookup(w.On, "push", "tags") != nil && lookup(w.On, "push", "branches") == nil && lookup(w.On, "push", "branches-ignore") == nil
	return has("pull_request") || has("pull_request_target") || has("merge_group") || has("push") && !onlyTags
}

func (w workflow) inputDefaults() map[string]any {
	defaults := map[string]any{}
	inputs, _ := lookup(w.On, "workflow_call", "inputs").(map[string]any)
	for name, input := range inputs {
		defaults[name] = lookup(input, "default")
	}
	return defaults
}

// format writes lists on one line, as people do.
func format(runsOn any) string {
	var node yaml.Node
	_ = node.Encode(map[string]any{"runs-on": runsOn}) // resolve returns only strings, lists and maps
	inlineLists(&node)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(&node)
	return strings.TrimSpace(out.String())
}

func inlineLists(node *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		node.Style = yaml.FlowStyle
	}
	for _, child := range node.Content {
		inlineLists(child)
	}
}
