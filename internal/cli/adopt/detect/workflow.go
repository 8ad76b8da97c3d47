package detect

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slotkit/slotkit/gate/workflow"
	"github.com/slotkit/slotkit/internal/config"
)

// WorkflowDirs lists the folders of Actions files, in the order in which Forgejo and Gitea look for them.
func WorkflowDirs() []string {
	return []string{".forgejo/workflows", ".gitea/workflows", ".github/workflows"}
}

// job is a job of CI that looks as if it builds and tests.
type job struct {
	file, source, id string
	rank             int // lower is better
}

// fromWorkflow takes the gate from CI's build job, and reports whether there is one.
func (c *Choices) fromWorkflow(files tree) (hasCI bool) {
	jobs := buildJobs(files)
	// The gate runs on people's own machines, and on every card.
	hasSideEffects := regexp.MustCompile(`\b(sudo|publish|deploy|(git|docker) push|` +
		`(apt|apt-get|apk|brew|dnf|yum) +(-\S+ +)*(install|add)|(install|i|add) +(-g|--global))\b`)
	for _, j := range jobs {
		read, err := workflow.Read(j.source, config.Gate{Job: j.id})
		if err != nil {
			c.Unfit = append(c.Unfit, fmt.Sprintf("%s cannot be the gate as it is: %v", j.file, err))
			continue
		}
		var steps []Step
		var skip []string
		for _, step := range read.Steps {
			if hasSideEffects.MatchString(step.Script) {
				skip = append(skip, step.Name)
			} else if step.NotRun == "" {
				steps = append(steps, Step{step.Name, step.Script})
			}
		}
		if len(steps) > 0 {
			c.Workflow = j.file
			c.Job = j.id
			c.Steps = steps
			c.Skip = skip
			c.Unfit = nil
			c.GateWhy = fmt.Sprintf("the job %s of %s", j.id, j.file)
			break
		}
	}
	return len(jobs) > 0
}

// buildJobs lists the jobs that check pushes or pull requests, the likeliest first.
func buildJobs(files tree) (jobs []job) {
	checks := regexp.MustCompile(`(?i)(^|[^a-z])(build|tests?|ci|checks?|verify|unit)([^a-z]|$)`)
	ships := regexp.MustCompile(`(?i)deploy|release|publish|pages|docker|image|docs|codeql|slotkit`)
	for _, dir := range WorkflowDirs() {
		paths, _ := fs.Glob(files, dir+"/*.y*ml")
		for _, file := range paths {
			var parsed struct {
				On   yaml.Node
				Jobs map[string]struct {
					Name        string
					Environment yaml.Node
					Steps       []struct{ Run string }
				}
			}
			source := files.text(file)
			if yaml.Unmarshal([]byte(source), &parsed) != nil || !hasEvent(parsed.On, "pull_request") && !hasEvent(parsed.On, "push") {
				continue
			}
			for _, id := range slices.Sorted(maps.Keys(parsed.Jobs)) {
				j := parsed.Jobs[id]
				own := id + " " + j.Name
				tests := slices.ContainsFunc(j.Steps, func(step struct{ Run string }) bool { return strings.Contains(step.Run, "test") })
				all := own + " " + path.Base(file)
				if ships.MatchString(all) || !j.Environment.IsZero() || !tests && !checks.MatchString(all) {
					continue
				}
				rank := 0
				for _, good := range []bool{tests, hasEvent(parsed.On, "pull_request"), checks.MatchString(own), id == "build" || id == "test"} {
					rank *= 2
					if !good {
						rank++
					}
				}
				jobs = append(jobs, job{file, source, id, rank})
			}
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.rank, b.rank) })
	return jobs
}

// hasEvent reports whether a workflow's `on`, in any of its three forms, has an event.
func hasEvent(on yaml.Node, event string) bool {
	return on.Value == event || slices.ContainsFunc(on.Content, func(node *yaml.Node) bool { return node.Value == event })
}
