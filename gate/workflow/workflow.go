// Package workflow reads the run: steps of one job from a GitHub, Gitea or Forgejo Actions file. If it cannot run a
// step as CI would, it returns an error that names the step.
package workflow

import (
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/workflow"
)

// MaxSize is the limit on a workflow file, in bytes.
const MaxSize = workflow.MaxSize

type (
	// Job is the part of a job that runs here.
	Job = workflow.Job
	// Step is one step of the job.
	Step = workflow.Step
	// Runner carries the variables, PATH entries and outputs of a job's steps to later steps.
	Runner = workflow.Runner
	// Command is how to run a step.
	Command = workflow.Command
	// Left is what a step exported to later steps.
	Left = workflow.Left
)

// Read returns the job that settings name. It follows no action and no reusable workflow, since it has only one file.
func Read(source string, settings config.Gate) (Job, error) {
	return workflow.Read(nil, source, settings)
}

// NewRunner starts a job in the worktree root. It keeps its files in scratch.
func NewRunner(root, scratch string, steps []Step) (*Runner, error) {
	return workflow.NewRunner(root, scratch, steps)
}
