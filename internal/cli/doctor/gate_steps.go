package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/shellscript"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workflow"
)

// gateSteps warns of a gate that runs no tests, and of each harmful step that it takes from CI unasked.
func (e exam) gateSteps(ctx context.Context, def gate.Definition) {
	paths, err := e.Repo.Paths(ctx, "ls-files", "-z")
	if len(def.Commands()) == 0 || e.failed("gate", err) {
		return
	}
	tracked := map[string]bool{}
	for _, path := range paths {
		tracked[path] = true
	}
	files := os.DirFS(e.Repo.Root)
	previews := e.previews()
	var earlier []string
	var hasTests bool
	for _, step := range def.Steps {
		if step.NotRun != "" {
			continue
		}
		script := step.Run
		around := shellscript.Context{Files: files, Tracked: func(path string) bool { return tracked[path] }, Dir: step.Dir, Env: step.Env, Earlier: earlier}
		if preview, found := previews[step.Name]; found {
			script, around.Dir, around.Env, around.Shell = preview.Script, preview.Dir, preview.Env, preview.Shell
		}
		// To name a step in the config is to ask for it, and to vouch for its name.
		if slices.ContainsFunc(e.Config.Gate.Steps, func(own config.Step) bool { return own.Name == step.Name }) {
			around.Name = step.Name
		} else if harms := around.Harms(script); len(harms) > 0 && e.Config.Gate.Workflow != "" {
			e.warnOfHarm(step.Name, harms)
		}
		hasTests = hasTests || len(around.Tests(script)) > 0
		earlier = append(earlier, script)
	}
	if !hasTests {
		e.warnOfNoTests()
	}
}

// previews returns the steps of CI's job by name, with the variables and the shell that a definition leaves out.
func (e exam) previews() map[string]workflow.Preview {
	settings := e.Config.Gate
	if settings.Workflow == "" {
		return nil
	}
	read := func(path string) (string, error) {
		if !filepath.IsLocal(path) {
			return "", fs.ErrNotExist
		}
		return text.ReadFile(filepath.Join(e.Repo.Root, path), workflow.MaxSize)
	}
	source, readErr := read(settings.Workflow)
	jobs, err := workflow.Outlines(read, source)
	at := slices.IndexFunc(jobs, func(job workflow.Outline) bool {
		return settings.Job == "" || strings.HasPrefix(job.ID+"/", settings.Job+"/")
	})
	if at < 0 {
		logging.Dropped(cmp.Or(readErr, err), "outline the gate's job")
		return nil
	}
	steps, err := jobs[at].Previews(settings, workflow.RunnerOS())
	logging.Dropped(err, "preview the gate's steps")
	byName := map[string]workflow.Preview{}
	for _, step := range steps {
		if step.NotRun == "" && step.Script != "" {
			byName[step.Name] = step
		}
	}
	return byName
}

func (e exam) warnOfHarm(step string, harms []shellscript.Harm) {
	detail := fmt.Sprintf("the step %q of %s runs on this machine for every card, and `%s` %s",
		step, e.Config.Gate.Workflow, text.Fit(harms[0].Command, 200), harms[0].Reason)
	if len(harms) > 1 {
		detail += fmt.Sprintf(" (and %s)", text.Count(len(harms)-1, "more such command"))
	}
	e.warn("gate", detail, fmt.Sprintf("add %q to gate.skip in %s; or, to keep the step, add a [[gate.step]] with name = %[1]q", step, config.File))
}

func (e exam) warnOfNoTests() {
	detail := "NO TESTS: none of its steps runs tests, so cards land untested"
	if e.Config.Plan.Prove {
		detail = "NO TESTS: none of its steps runs tests, so nothing is tested, and plan.prove refuses each card that must prove its tests"
	}
	e.warn("gate", detail, "in "+config.File+`, add a [[gate.step]] with name = "test" and your test command as its run, or set gate.job to the job that runs the tests`)
}
