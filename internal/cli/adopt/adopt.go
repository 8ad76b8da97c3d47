// Package adopt puts the toolkit in a repository, and upgrades it there without undoing anybody's edits.
package adopt

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/spec"
)

// Options says how to adopt.
type Options struct {
	Source   fs.FS  // slotkit's module
	Pin      string // a version, or NoPin; default: as the repository has it
	Forge    string // default: detected
	Form     Form   // Archive or Source; default: as the repository has it, else Archive
	Headless bool   // add the workflow that runs slots on the forge's runners
	Restore  bool   // write again what was deleted
}

// Action is what happens to a file.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Remove Action = "remove"
	Keep   Action = "keep" // it differs from the default, and was not written by init

	unchanged Action = ""
	deleted   Action = "deleted" // init wrote it, and it is gone
)

// Change is one file that init changes, or would have changed but for an edit.
type Change struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
	Detail string `json:"detail,omitempty"`

	content string
}

// Plan is all that init is going to do.
type Plan struct {
	Version string         `json:"version"`
	Form    Form           `json:"form"`
	Pin     string         `json:"pin,omitempty"`
	First   bool           `json:"first"` // the repository has not had slotkit before
	Choices detect.Choices `json:"choices"`
	Changes []Change       `json:"changes"`
	Notes   []string       `json:"notes,omitempty"`
	Mage    string         `json:"mage"` // the command that runs Mage here

	root        *os.Root
	source      map[string]string
	last, next  manifest
	restore     bool
	leftDeleted []string // the manifest's keys
}

// Prepare works out the changes to the checkout that the command runs in, and makes none of them. It sets the
// workspace's config to the one that will then be in force.
func Prepare(ctx context.Context, ws *workspace.Workspace, o Options) (*Plan, error) {
	p := &Plan{Mage: invoked.Mage, Changes: []Change{}, restore: o.Restore}
	var err error
	if p.root, err = os.OpenRoot(ws.Repo.Root); err != nil {
		return nil, err
	}
	defer p.root.Close()
	for _, step := range []func() error{
		func() error { return p.readHost(ctx, ws.Repo) },
		func() error { return p.toolkit(o) },
		func() error { return p.protectArchive(ctx, ws.Repo) },
		p.launcher,
		func() error { return p.settings(ctx, ws, o.Forge) },
		func() error { return p.place(spec.Dir+"/README.md", spec.Readme) },
		func() error { return p.workflows(ws.Config, o.Headless) },
		p.tasks,
		p.editorSettings,
		func() error { return p.gitIgnores(ctx, ws.Repo) },
		p.nodeIgnores,
		func() error { return p.removeObsolete("slotkit no longer has it") },
		p.checkConversion,
		func() error { return p.replace(ManifestPath, p.next.encode()) }, // last, so that an interrupted run can be repeated
		func() error { return p.noteIgnored(ctx, ws.Repo) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.noteOtherAgent(ws)
	if len(p.leftDeleted) > 0 {
		p.note("What you deleted stays deleted: %s. `%s init --restore` writes it again.", strings.Join(p.leftDeleted, ", "), invoked.Name())
	}
	return p, nil
}

// noteOtherAgent leaves the choice to a person, since the whole team shares slotkit.toml.
func (p *Plan) noteOtherAgent(ws *workspace.Workspace) {
	isInstalled := func(d driver.Driver) bool {
		_, err := driver.Program(d, drivers.Setup(d, ws, ""))
		return err == nil
	}
	configured := drivers.Of(ws.Config.Agent.Kind)
	if i := slices.IndexFunc(drivers.All(), isInstalled); p.First && i >= 0 && !isInstalled(configured) {
		other := drivers.All()[i].Profile()
		p.note("Slots run %s, which is not installed here. To run %s, set kind = %q under [agent] in %s.",
			configured.Profile().Name, other.Name, other.Kind, config.File)
	}
}

// readHost reads what the repository already says about slotkit and Mage.
func (p *Plan) readHost(ctx context.Context, repo *git.Repo) error {
	content, _, err := p.read("go.mod")
	if err != nil {
		return err
	}
	if host, err := modfile.Parse("go.mod", []byte(content), nil); err == nil {
		if host.Module != nil && host.Module.Mod.Path == module {
			return errors.New("this is slotkit's own repository: run init in the one that is to use it")
		}
		if slices.ContainsFunc(host.Tool, func(tool *modfile.Tool) bool { return tool.Path == mageModule }) {
			p.Mage = invoked.GoToolMage
		}
	}
	content, found, err := p.read(ManifestPath)
	p.First = !found
	if found {
		p.last, err = parseManifest(content)
	}
	if err == nil && found && p.last.Added == nil {
		err = p.assumeAdditions(ctx, repo)
	}
	p.next = manifest{Release: Release, Files: map[string]string{}, Added: map[string]addition{}}
	maps.Copy(p.next.Added, p.last.Added)
	return err
}

// removeObsolete removes what an earlier init wrote and this one does not. An edited file stays, with why as its detail.
func (p *Plan) removeObsolete(why string) error {
	for _, path := range slices.Sorted(maps.Keys(p.last.Files)) {
		_, isCurrent := p.next.Files[path]
		if isCurrent || isTask(path) || !filepath.IsLocal(path) {
			continue
		}
		switch have, found, err := p.read(path); {
		case err != nil:
			return err
		case !found:
		case slices.Contains(p.last.defaults(path), hash(have)), path == archivePath:
			p.Changes = append(p.Changes, Change{Action: Remove, Path: path})
		default:
			p.next.Files[path] = p.last.Files[path]
			p.Changes = append(p.Changes, Change{Action: Keep, Path: path, Detail: why})
		}
	}
	return nil
}
