package adopt

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/slotkit/slotkit/internal/workspace"
)

// PrepareRemoval works out how to take out of the checkout what init wrote and nobody edited, and changes nothing.
func PrepareRemoval(ctx context.Context, ws *workspace.Workspace) (*Plan, error) {
	p := &Plan{Changes: []Change{}}
	var err error
	if p.root, err = os.OpenRoot(ws.Repo.Root); err != nil {
		return nil, err
	}
	defer p.root.Close()
	if err := p.readHost(ctx, ws.Repo); err != nil || p.First {
		return p, err
	}
	if p.last.Pin != "" {
		err = p.unpin()
	}
	for _, path := range slices.Sorted(maps.Keys(p.last.Added)) {
		err = errors.Join(err, p.removeAdditions(path))
	}
	err = errors.Join(err, p.removeObsolete("it was edited"))
	p.Changes = append(p.Changes, Change{Action: Remove, Path: ManifestPath}) // last, so that an interrupted run can be repeated
	return p, err
}

func (p *Plan) removeAdditions(path string) error {
	if !filepath.IsLocal(path) || !p.exists(path) {
		return nil
	}
	return p.amend(path, func(before string) (after, detail string, err error) {
		own, needed, err := p.withoutAdditions(path, before)
		if err == nil && !needed {
			p.Changes = append(p.Changes, Change{Action: Remove, Path: path})
			return before, "", nil
		}
		if path == tasksPath {
			p.listEditedTasks(own)
		}
		return own, "without what init added", err
	})
}
