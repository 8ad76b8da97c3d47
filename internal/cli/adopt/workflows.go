package adopt

import (
	"cmp"
	"go/version"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/cli/adopt/runner"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/pullevent"
)

const (
	noteWorkflow     = "slotkit-release-note.yml"
	headlessWorkflow = "slotkit-headless.yml"
	// defaultRunner is a label that GitHub hosts, and that Gitea's runner takes by default.
	defaultRunner = "runs-on: ubuntu-latest"
)

// workflowFields is what the workflows' templates are given.
type workflowFields struct {
	Kind, URL, Host string // of the forge
	RunsOn          string // the key and its value, indented for a job
	Go, Client      string // versions
	InstallMage     string
	Manifest        string
	CardPrefix      string
	BotConditions   []string
}

// workflows adds the forge's Actions files. The headless one spends money, so it comes on request.
func (p *Plan) workflows(cfg config.Config, headless bool) error {
	if p.Choices.Forge.Kind == connect.Local {
		if headless {
			return exit.Usagef("--headless needs a forge with runners, and this repository's is local: add a GitHub or Gitea remote first")
		}
		return nil
	}
	dir := p.workflowDir()
	ci := runner.Find(p.root.FS(), dir, cfg.Gate.Workflow, cfg.Gate.Job)
	fields, err := p.workflowFields(cmp.Or(ci.RunsOn, defaultRunner))
	if err != nil {
		return err
	}
	if err := p.addNoteWorkflow(dir, ci, fields); err != nil {
		return err
	}
	file := path.Join(dir, headlessWorkflow)
	if !headless && !p.exists(file) {
		return nil
	}
	if err := p.checkHeadlessAgents(cfg, file); err != nil {
		return err
	}
	if ci.RunsOn == "" && !p.hasHostedRunners() && !p.exists(file) {
		p.note("%s has `%s`, since no workflow in %s names a runner for it. Change that if your runners have another label.", file, defaultRunner, dir)
	}
	return p.placeWorkflow(file, fields, p.placeAgain)
}

// checkHeadlessAgents refuses to add a workflow whose slots could not start, and otherwise says what it lacks. The
// workflow installs only the default agent.
func (p *Plan) checkHeadlessAgents(cfg config.Config, file string) error {
	installed := drivers.Default().Profile()
	if cfg.Agent.Kind != installed.Kind && !p.exists(file) {
		return exit.Usagef("--headless writes a workflow that installs only %s, and agent.kind is %q: "+
			"run it with that key left out, and then change the workflow's install step and key", installed.Name, cfg.Agent.Kind)
	}
	workflow, _, err := p.read(file)
	for _, kind := range slices.Compact([]string{cfg.Agent.Kind, cfg.Review.Agent}) {
		if kind != "" && kind != installed.Kind && !strings.Contains(workflow, kind) {
			p.note("%s does not install %s, which %s names. Add a step for that, and its key.", file, drivers.Of(kind).Profile().Name, config.File)
		}
	}
	return err
}

// workflowDir returns the folder that the forge reads. Gitea reads only the first of several that exists, so a new
// folder could hide the repository's CI, and one that holds only the release-note workflow is given up.
func (p *Plan) workflowDir() string {
	if p.Choices.Forge.Kind != connect.Gitea {
		return ".github/workflows"
	}
	dirs := slices.DeleteFunc(detect.WorkflowDirs(), func(dir string) bool { return !p.exists(dir) })
	for _, dir := range dirs {
		entries, _ := fs.ReadDir(p.root.FS(), dir) // an unreadable folder holds no CI
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != noteWorkflow }) {
			return dir
		}
	}
	return append(dirs, ".gitea/workflows")[0]
}

func (p *Plan) workflowFields(runsOn string) (workflowFields, error) {
	own, err := modfile.ParseLax("go.mod", []byte(p.source["go.mod"]), nil)
	if err != nil {
		return workflowFields{}, err
	}
	forge := p.Choices.Forge
	_, host, _ := strings.Cut(forge.URL, "://")
	const indent = "    "
	return workflowFields{
		Kind: forge.Kind, URL: forge.URL, Host: host,
		RunsOn:        indent + strings.ReplaceAll(runsOn, "\n", "\n"+indent),
		Go:            strings.TrimPrefix(version.Lang("go"+own.Go.Version), "go"),
		Client:        drivers.Default().Profile().Tested,
		InstallMage:   InstallMage,
		Manifest:      ManifestPath,
		CardPrefix:    pullevent.CardPrefix,
		BotConditions: pullevent.BotConditions(),
	}, nil
}

func (p *Plan) hasHostedRunners() bool {
	site := p.Choices.Forge.URL
	return site == "https://github.com" || strings.HasSuffix(site, ".ghe.com")
}

// addNoteWorkflow writes the release-note workflow only where a runner will take it: its check would otherwise be pending
// on every pull request.
func (p *Plan) addNoteWorkflow(dir string, ci runner.CI, fields workflowFields) error {
	file := path.Join(dir, noteWorkflow)
	hasRunner := ci.RunsOn != "" || ci.Exists && p.hasHostedRunners()
	if !p.restore && p.keepNoteWorkflowDeleted(file) {
		if hasRunner {
			p.leftDeleted = append(p.leftDeleted, file)
		}
		return nil
	}
	// On GitHub, the base may require the check of a workflow that is there already.
	if hasRunner || fields.Kind == connect.GitHub && p.exists(file) {
		if err := p.placeWorkflow(file, fields, p.place); err != nil {
			return err
		}
		return p.pullTemplate(path.Dir(dir))
	}
	why := "no workflow in " + dir + " runs on pushes or pull requests"
	if ci.Exists {
		why = "the workflows in " + dir + " name no runner that it could use"
	}
	switch {
	case p.exists(file):
		p.note("%s may wait for a runner on every pull request, since %s. It is removed unless you have edited it.", file, why)
	case p.First:
		p.note("No release-note workflow is written, since %s. Once CI runs there, init adds it.", why)
	}
	return nil
}

// keepNoteWorkflowDeleted reports whether the workflow was written, to any folder, and has been deleted. The next
// manifest then says so too.
func (p *Plan) keepNoteWorkflowDeleted(file string) (deleted bool) {
	if p.exists(file) {
		return false
	}
	for _, dir := range detect.WorkflowDirs() {
		earlier := path.Join(dir, noteWorkflow)
		if entry, written := p.last.Files[earlier]; written && !p.exists(earlier) {
			p.next.Files[earlier] = entry
			deleted = true
		}
	}
	return deleted
}

func (p *Plan) placeWorkflow(file string, fields workflowFields, place func(path, content string) error) error {
	content, err := render(path.Base(file), fields)
	if err != nil {
		return err
	}
	return place(file, content)
}
