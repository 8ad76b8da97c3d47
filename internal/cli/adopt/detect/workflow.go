package detect

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slotkit/slotkit/internal/workflow"
)

// WorkflowDirs lists the folders of Actions files, in the order in which Forgejo and Gitea look for them.
func WorkflowDirs() []string {
	return []string{".forgejo/workflows", ".gitea/workflows", ".github/workflows"}
}

// job is a job of CI that checks pushes or pull requests.
type job struct {
	workflow.Outline
	file     string
	title    string // the workflow's name
	triggers triggers

	trial      trial // of its likeliest combination
	demerits   demerits
	isForeign  bool // it is for another system
	isUnproven bool // only its name says that it tests
}

func (j *job) String() string { return fmt.Sprintf("the job %s of %s", j.ID, j.file) }

// triggers is when a workflow runs.
type triggers struct {
	pullRequest, push bool
	paths             []string // it runs only for changes to these
}

type eventYAML struct {
	Types, Paths, Branches, Tags stringsYAML
	BranchesIgnore               stringsYAML `yaml:"branches-ignore"`
}

// stringsYAML is a list that may be written as its only item.
type stringsYAML []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *stringsYAML) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = []string{node.Value}
		return nil
	}
	return node.Decode((*[]string)(s))
}

// readTriggers reads a workflow's `on`, in any of its three forms.
func readTriggers(on yaml.Node) (t triggers) {
	events := map[string]eventYAML{}
	var names stringsYAML
	if on.Decode(&names) != nil {
		_ = on.Decode(&events) // the events that have another form, such as schedule, do not matter
	}
	for _, name := range names {
		events[name] = eventYAML{}
	}
	if push, found := events["push"]; found && (len(push.Tags) == 0 || len(push.Branches)+len(push.BranchesIgnore) > 0) {
		t.push = true
		t.paths = push.Paths
	}
	for _, name := range []string{"merge_group", "pull_request_target", "pull_request"} {
		event, found := events[name]
		onEachCommit := len(event.Types) == 0 || slices.ContainsFunc(event.Types, func(kind string) bool { return oneOf(kind, "synchronize opened checks_requested") })
		if found && onEachCommit {
			t.pullRequest = true
			t.paths = event.Paths
		}
	}
	return t
}

// ciJobs lists the jobs that check pushes or pull requests, and the workflows that cannot be read.
func (r *repository) ciJobs() (jobs []*job, unreadable []string) {
	files := r.files
	for _, dir := range WorkflowDirs() {
		paths, _ := fs.Glob(files, dir+"/*.y*ml") // the pattern is a constant
		for _, file := range paths {
			if strings.Contains(path.Base(file), "slotkit") {
				continue
			}
			source := files.text(file)
			outlines, err := workflow.Outlines(r.read, source)
			var head struct {
				Name string
				On   yaml.Node
			}
			if err = cmp.Or(err, yaml.Unmarshal([]byte(source), &head)); err != nil {
				unreadable = append(unreadable, fmt.Sprintf("%s cannot be read: %v", file, err))
				continue
			}
			for _, outline := range outlines {
				for i, variant := range outline.Variants {
					outline.Variants[i].System = cmp.Or(variant.System, systemByName(placeholder().ReplaceAllString(variant.Labels, "")+" "+outline.ID))
				}
				j := &job{Outline: outline, file: file, title: head.Name, triggers: readTriggers(head.On)}
				if (j.triggers.pullRequest || j.triggers.push) && !j.ships() {
					jobs = append(jobs, j)
				}
			}
		}
	}
	return jobs, unreadable
}

// ships reports whether a job is there to release or deploy. A workflow that does so may still test pull requests.
func (j *job) ships() bool {
	const shipWords = "deploy deployment release releases publish pages codeql"
	own := wordsOf(j.ID + " " + strings.Join(j.Names, " "))
	switch {
	case j.Deploys && !own.has(testWords):
		return true
	case own.has(shipWords) && !own.has(testWords):
		return true
	}
	inFile := wordsOf(j.fileName())
	return inFile.has(shipWords) && !j.triggers.pullRequest && !inFile.has(testWords+" ci")
}

func (j *job) fileName() string { return strings.TrimSuffix(path.Base(j.file), path.Ext(j.file)) }

// mayRunOn reports whether all the conditions can hold for an ordinary push to the base, or an ordinary pull request.
func mayRunOn(event string, conditions []string) bool {
	known := map[string]string{
		"github.event_name":                event,
		"github.ref_type":                  "branch",
		"github.event.pull_request.draft":  "false",
		"github.event.pull_request.merged": "false",
		"github.event.label.name":          "",
		"github.event.schedule":            "",
		"github.event.inputs.":             "",
	}
	if event == "pull_request" {
		known["github.ref"] = "refs/pull/1/merge"
	}
	return !slices.ContainsFunc(conditions, func(condition string) bool {
		if event == "push" && tagsOnly().MatchString(condition) {
			return true
		}
		return !workflow.MayHold(labelList().ReplaceAllString(condition, "''"), known)
	})
}

var (
	labelList = lazyRegexp(`github\.event\.pull_request\.labels\.\*\.name`)
	tagsOnly  = lazyRegexp(`^[^|!]*startsWith\(github\.ref, *'refs/tags[^|]*$`)
)
