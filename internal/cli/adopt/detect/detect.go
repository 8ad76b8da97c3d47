// Package detect works out a repository's forge, base, gate and toolchains from what is in it.
package detect

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/shellscript"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Choices is the settings that differ from one repository to the next, each with its reason.
type Choices struct {
	Forge       connect.Target `json:"forge"`
	ForgeWhy    string         `json:"forge_why"`
	ForgeStated bool           `json:"-"` // another machine might not detect it
	Remote      bool           `json:"remote"`

	Base        string `json:"base"`
	BaseWhy     string `json:"base_why"`
	BaseGuessed bool   `json:"-"`

	Workflow string   `json:"workflow,omitempty"`
	Job      string   `json:"job,omitempty"`
	Skip     []string `json:"skip,omitempty"`
	Steps    []Step   `json:"steps"`
	GateWhy  string   `json:"gate_why"`
	Unfit    []string `json:"unfit,omitempty"` // why the main CI job, a workflow or a manifest was passed over

	Matrix    map[string]string `json:"matrix,omitempty"`
	Env       map[string]string `json:"env,omitempty"` // local values for what CI takes from the forge
	System    string            `json:"-"`             // for which the job and its combination were chosen
	LeftOut   []LeftOut         `json:"left_out,omitempty"`
	RunnersUp []RunnerUp        `json:"runners_up,omitempty"`
	Notes     []string          `json:"gate_notes,omitempty"`
	HasTests  bool              `json:"has_tests"`

	Allow []Allowance `json:"allow,omitempty"`

	Setup      string `json:"setup,omitempty"`
	LandOnGate bool   `json:"land_on_gate,omitempty"`
	Method     string `json:"method,omitempty"` // land.method, where it is not the default
	Prove      bool   `json:"-"`                // plan.prove
}

// Step is one step of the gate.
type Step struct {
	Name string `json:"name"`
	Run  string `json:"run"`
}

// LeftOut is a step that the gate does not run.
type LeftOut struct {
	Name string `json:"name"`
	Why  string `json:"why"`
}

// Comment returns the reason as one short line.
func (l LeftOut) Comment() string { return text.Fit(text.Line(l.Why), 110) }

var bareKey = lazyRegexp(`^[\w-]+$`)

// IsBareKey reports whether TOML takes a key without quotes.
func (Choices) IsBareKey(key string) bool { return bareKey().MatchString(key) }

// RunnerUp is a job of CI that was not chosen.
type RunnerUp struct {
	Workflow string `json:"workflow"`
	Job      string `json:"job"`
	Why      string `json:"why"`
}

// Choose detects the settings. A forge that is not "" is taken as given. So is a system, "Linux" or "macOS": it is the
// one for which an earlier init chose the gate in ws.Config, so that teammates do not undo each other's choice.
func Choose(ctx context.Context, ws *workspace.Workspace, forge, system string) (Choices, error) {
	if forge != "" && forge != ws.Config.Forge.Kind {
		ws.Config.Forge.Kind, ws.Config.Forge.URL = forge, ""
	}
	c, err := forgeAndBase(ctx, ws)
	if err != nil {
		return c, err
	}
	if forge != "" {
		c.ForgeWhy = "from --forge"
	}
	c.ForgeStated = ws.Config.Forge.Kind != "" || c.Forge.Kind == connect.Gitea
	r, err := open(ctx, ws)
	if err != nil {
		return c, err
	}
	r.machine.system = cmp.Or(system, r.machine.system)
	hasCI := c.chooseGate(r)
	c.LandOnGate = !hasCI && c.Forge.Kind != connect.Local
	c.Allow = allowances(r.files)
	return c, nil
}

func open(ctx context.Context, ws *workspace.Workspace) (*repository, error) {
	paths, err := ws.Repo.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	tracked := map[string]bool{}
	for _, path := range paths {
		tracked[path] = true
	}
	return &repository{
		files:   tree{os.DirFS(ws.Repo.Root)},
		tracked: func(file string) bool { return tracked[file] },
		ignores: func(file string) bool {
			_, err := ws.Repo.Feed(ctx, file, "check-ignore", "--stdin")
			return !git.ExitedWith(err, 1) // where git cannot tell, there is nothing to advise
		},
		machine: thisMachine(ctx),
		earlier: ws.Config.Gate,
		judged:  map[string]step{},
	}, err
}

// Configured returns the settings of a repository that has its own config.
func Configured(ctx context.Context, ws *workspace.Workspace) (Choices, error) {
	c, err := forgeAndBase(ctx, ws)
	if err != nil {
		return c, err
	}
	r, err := open(ctx, ws)
	if err != nil {
		return c, err
	}
	def, err := gate.Define(ctx, ws, "")
	c.Notes = def.Notes
	for _, step := range def.Steps {
		if step.NotRun == "" {
			c.Steps = append(c.Steps, Step{step.Name, step.Run})
			around := shellscript.Context{Dir: step.Dir, Env: step.Env}
			if slices.ContainsFunc(ws.Config.Gate.Steps, func(own config.Step) bool { return own.Name == step.Name }) {
				around.Name = step.Name // as in doctor, the config's author vouches for the name
			}
			tests, _ := r.judge(around, step.Run)
			c.HasTests = c.HasTests || len(tests) > 0
		}
	}
	if err != nil { // an upgrade may be what fixes it
		c.Unfit = []string{err.Error()}
	}
	c.GateWhy = "from " + config.File
	c.Setup = ws.Config.Worktree.Setup
	return c, nil
}

func forgeAndBase(ctx context.Context, ws *workspace.Workspace) (c Choices, err error) {
	c.Steps = []Step{}
	if c.Forge, err = connect.Detect(ctx, ws); err != nil {
		return c, err
	}
	address, _ := ws.RemoteURL(ctx) // Detect has reported its error
	c.Remote = address != ""
	remote := ws.Config.Remote
	switch {
	case ws.Config.Forge.Kind != "":
		c.ForgeWhy = "from " + config.File
	case c.Forge.Kind != connect.Local:
		c.ForgeWhy = "from " + remote
	case c.Remote:
		c.ForgeWhy = "cards live in git refs on " + remote
		if strings.Contains(address, ":") { // not a path
			c.ForgeWhy += "; if that is a Gitea or GitHub Enterprise, give --forge"
		}
	default:
		c.ForgeWhy = "there is no remote, so cards live in this repository's git refs"
	}

	ws.Repo.Unattended = true // no prompt for a password
	bounded, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	c.Base, err = ws.Base(bounded)
	switch {
	case errors.Is(err, git.ErrUnreachable):
		c.Base, err = ws.Repo.Branch(ctx)
		c.Base = cmp.Or(c.Base, "main")
		c.BaseGuessed = true
		c.BaseWhy = "a guess, since " + remote + " did not answer; its default branch will be used"
	case ws.Config.Base != "":
		c.BaseWhy = "from " + config.File
	case c.Remote:
		c.BaseWhy = "the default branch"
	default:
		c.BaseWhy = "the branch that is checked out"
	}
	return c, err
}
