// Package gate runs a repository's checks, caches the steps that passed, and writes a receipt for a tree that passed
// them all.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workflow"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Definition lists the gate's steps, in order. It has no absolute paths, so it is valid for any worktree.
type Definition struct {
	Steps []Step   `json:"steps"`
	Notes []string `json:"notes,omitempty"` // how the gate differs from the job in CI

	pools   map[string]int
	aliases map[string][]string // see workflow.Aliases
}

// Step is one step of the gate.
type Step struct {
	Name    string            `json:"name"`
	Run     string            `json:"run,omitempty"`
	NotRun  string            `json:"not_run,omitempty"` // why the gate leaves the step out
	Dir     string            `json:"dir,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Pool    string            `json:"pool,omitempty"`
	Timeout time.Duration     `json:"timeout_ns"`
	Paths   []string          `json:"paths,omitempty"`

	job *workflow.Step // nil for a step of the config
}

// identity hashes the step's whole definition. That includes the Go names in workflow.Step, so renaming its package
// or one of its fields or types invalidates stored passes and receipts.
func (s Step) identity() string {
	if s.job == nil {
		return digest(s)
	}
	// An empty list of actions is left out, so that passes stored without the field still count.
	return digest(s, strings.Replace(fmt.Sprintf("%#v", *s.job), ", actions:[]workflow.actionCall(nil)}", "}", 1))
}

// Key identifies a run of these steps on a tree, and so its receipt.
func (d Definition) Key(tree string) string {
	var steps []string
	for _, step := range d.Steps {
		steps = append(steps, step.identity())
	}
	return digest(tree, steps)
}

// Commands returns the script of each step that runs.
func (d Definition) Commands() (scripts []string) {
	for _, step := range d.Steps {
		if step.NotRun == "" {
			scripts = append(scripts, step.Run)
		}
	}
	return scripts
}

// Define reads the steps of the commit rev, or of the working tree when rev is "". A tree with no config file uses the
// main checkout's config.
func Define(ctx context.Context, ws *workspace.Workspace, rev string) (Definition, error) {
	settings, err := settingsAt(ctx, ws, rev)
	if err != nil {
		return Definition{}, err
	}
	def := Definition{Steps: []Step{}, pools: settings.Pools}
	if settings.Workflow != "" {
		job, err := readJob(ctx, ws.Repo, rev, settings)
		if err != nil {
			return Definition{}, err
		}
		def.Notes = job.Notes
		def.aliases = workflow.Aliases(job)
		for _, s := range job.Steps {
			timeout := cmp.Or(s.Timeout, settings.Timeout.Duration)
			def.Steps = append(def.Steps, Step{Name: s.Name, Run: s.Script, NotRun: s.NotRun, Dir: s.Dir, Timeout: timeout, job: &s})
		}
	} else if settings.Job != "" || len(settings.Skip) > 0 || len(settings.Matrix) > 0 {
		return Definition{}, exit.Usagef("%s: gate.job, gate.skip and gate.matrix need gate.workflow, such as \".github/workflows/ci.yml\"", config.File)
	}
	names := def.names()
	for _, name := range settings.Skip {
		if !slices.Contains(names, name) && def.aliases[name] == nil {
			return Definition{}, exit.Usagef("%s: gate.skip: %w", config.File, noSuchStep(name, names))
		}
	}
	for _, c := range settings.Steps {
		if err := def.add(c, settings); err != nil {
			return Definition{}, exit.Usagef("%s: gate.step %q: %w", config.File, c.Name, err)
		}
	}
	return def, nil
}

func (d Definition) names() (names []string) {
	for _, step := range d.Steps {
		names = append(names, step.Name)
	}
	return names
}

func noSuchStep(name string, names []string) error {
	return fmt.Errorf("the job has no step %q%s; its steps are %q", name, text.DidYouMean(name, names), names)
}

// add appends a step from the config. If the job has a step of that name which c adjusts or has replaced, add sets that
// step's pool, paths and timeout instead.
func (d *Definition) add(c config.Step, settings config.Gate) error {
	if err := checkPaths(c.Paths); err != nil {
		return err
	}
	i := slices.Index(d.names(), c.Name)
	switch adjusts := strings.TrimSpace(c.Run) == ""; {
	case adjusts && i < 0 && d.aliases[c.Name] == nil:
		return fmt.Errorf("it has no run, and %w", noSuchStep(c.Name, d.names()))
	case adjusts && c.Dir != "":
		return errors.New("dir needs run: a step of the job takes its folder from the workflow")
	case c.Dir != "" && !filepath.IsLocal(c.Dir):
		return fmt.Errorf("dir is %q: give a folder inside the repository, relative to its root", c.Dir)
	case adjusts, i >= 0 && d.Steps[i].job.Replaced:
		d.adjust(c)
	case i >= 0:
		return errors.New("the job has a step of that name: rename this one, drop run to adjust the job's, or add the name to gate.skip to replace it")
	default:
		d.Steps = append(d.Steps, Step{Name: c.Name, Run: c.Run, Dir: c.Dir, Env: settings.EnvOf(c.Name), Pool: c.Pool, Paths: c.Paths,
			Timeout: cmp.Or(c.Timeout, settings.Timeout).Duration})
	}
	return nil
}

// adjust sets the pool, paths and timeout of the job's step that c names, or of each step of that step's action.
func (d *Definition) adjust(c config.Step) {
	for i := range d.Steps {
		if step := &d.Steps[i]; step.Name == c.Name || slices.Contains(d.aliases[c.Name], step.Name) {
			step.Pool = cmp.Or(c.Pool, step.Pool)
			step.Timeout = cmp.Or(c.Timeout.Duration, step.Timeout)
			if step.Name == c.Name || len(step.Paths) == 0 {
				step.Paths = c.Paths
			}
		}
	}
}

func settingsAt(ctx context.Context, ws *workspace.Workspace, rev string) (config.Gate, error) {
	if rev == "" {
		if !ws.Linked() || !config.Exists(ws.Repo.Root) {
			return ws.Config.Gate, nil
		}
		c, err := config.Load(ws.Repo.Root)
		return c.Gate, err
	}
	raw, err := ws.Repo.File(ctx, rev, config.File)
	if errors.Is(err, fs.ErrNotExist) {
		_, err := treeOf(ctx, ws.Repo, rev)
		return ws.Config.Gate, err
	} else if err != nil {
		return config.Gate{}, err
	}
	c, err := config.Parse(git.Short(rev)+":"+config.File, raw)
	return c.Gate, err
}

// Terms describes how a step is run: its timeout, folder, pool and paths.
func (s Step) Terms() string {
	terms := []string{"timeout " + text.Exact(s.Timeout)}
	for _, term := range [][2]string{{"in ", s.Dir}, {"pool ", s.Pool}, {"paths ", strings.Join(s.Paths, " ")}} {
		if term[1] != "" {
			terms = append(terms, term[0]+term[1])
		}
	}
	return strings.Join(terms, ", ")
}
