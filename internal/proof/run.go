package proof

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/testfile"
	"github.com/slotkit/slotkit/internal/text"
)

// maxTestFile bounds, in bytes, a file that is searched for the names of tests. A larger one is data.
const maxTestFile = 1 << 20

// runWithControl runs the gate on the base plus the card's tests. A failure counts only if the plain base passes.
func (p *Prover) runWithControl(ctx context.Context, t trial) (finding, error) {
	if p.scratch.Occupy != nil {
		defer p.scratch.Occupy()()
	}
	commit, err := t.Repo.Internal().Commit(ctx, t.tree, "The base with only the card's test files", t.Base)
	if err != nil {
		return finding{}, err
	}
	fmt.Fprintln(p.progress, "Running the card's tests without its change, where they should fail:")
	found, log, err := p.runGate(ctx, commit, t.gate)
	if err != nil || found.Outcome != failed {
		return found, err
	}
	output, err := os.ReadFile(log)
	logging.Dropped(err, "read the log of a failed step", "step", found.Step)
	found = attribute(found, t.rules, readFailures(string(output), p.declaredTests(t)))

	control, err := p.cached(t.controlKey(), func() (finding, error) {
		fmt.Fprintln(p.progress, "Running the plain base, which should pass:")
		control, _, err := p.runGate(ctx, t.Base, t.gate)
		return control, err
	})
	switch control.Outcome {
	case passed:
		fmt.Fprintln(p.progress, "Good: they fail without the change, and the plain base passes.")
		return found, err
	case failed:
		control.Outcome = redBase
	}
	return control, err
}

// runGate runs the steps on a commit in the scratch worktree. It also returns the path of a failed step's log.
func (p *Prover) runGate(ctx context.Context, commit string, definition gate.Definition) (found finding, log string, err error) {
	if err := p.scratch.Reset(ctx, commit, p.progress); err != nil {
		fmt.Fprintln(p.progress, "The scratch worktree cannot be prepared:", text.Safe(err.Error()))
		return finding{Outcome: unprepared}, "", nil
	}
	repo, err := p.ws.Repo.At(ctx, p.scratch.Dir)
	if err != nil {
		return finding{}, "", err
	}
	result, err := gate.Run(ctx, gate.Options{Repo: repo, State: p.state, Definition: definition, Progress: p.progress})
	if err != nil {
		return finding{}, "", err
	}
	found = finding{Outcome: noSteps}
	for i, ended := range result.Steps {
		if ended.Outcome == gate.Failed {
			fmt.Fprintln(p.progress, "Its log:", ended.Log)
			return finding{Outcome: classifyFailure(definition.Steps[i], ended), Step: ended.Name}, ended.Log, nil
		}
		if ended.Outcome != gate.Skipped {
			found.Outcome = passed
		}
	}
	return found, "", nil
}

// classifyFailure tells a step that reported a failure from one that was stopped.
func classifyFailure(step gate.Step, ended gate.StepResult) outcome {
	const shellReportsKill = "exit status 137" // 128 + SIGKILL, as when memory runs out
	switch {
	case ended.Took >= step.Timeout:
		return timedOut
	case ended.Reason == "signal: killed", ended.Reason == shellReportsKill:
		return killed
	}
	return failed
}

// declaredTests lists the tests in the files that the card writes or that cite its rules, as the scratch worktree has
// them. Each file is also listed once with no name.
func (p *Prover) declaredTests(t trial) (tests []test) {
	files := t.writtenFiles()
	for _, r := range t.rules {
		for _, cited := range r.tests {
			files = append(files, cited.File)
		}
	}
	seen := map[string]bool{}
	for _, file := range files {
		if seen[file] {
			continue
		}
		seen[file] = true
		tests = append(tests, test{File: file})
		content, err := text.ReadFile(filepath.Join(p.scratch.Dir, file), maxTestFile)
		if err != nil { // binary or large, or a submodule
			continue
		}
		for _, name := range testfile.Names(strings.Split(content, "\n")) {
			tests = append(tests, test{File: file, Name: name})
		}
	}
	return tests
}
