// Package teardown removes what slotkit has made outside a repository's files: worktrees, refs, labels and state. It
// refuses while any of that holds work that has not landed.
package teardown

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/gate/prepush"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/workspace"
)

// networkTimeout limits each look at the remote or the forge, so that slotkit can be taken out offline too.
const networkTimeout = 30 * time.Second

// Inventory is what would go.
type Inventory struct {
	Worktrees  []string `json:"worktrees,omitempty"`
	Refs       []string `json:"refs,omitempty"`        // this clone's
	RemoteRefs []string `json:"remote_refs,omitempty"` // which every clone shares
	Labels     []string `json:"labels,omitempty"`
	Hook       string   `json:"hook,omitempty"`
	State      string   `json:"state"`
	// Export is the file to which the local forge's cards are written first, if any of them is open.
	Export string `json:"export,omitempty"`
	// Left says what stays, and why.
	Left []string `json:"left,omitempty"`

	queue   *card.Queue
	shared  []git.Update // the deletions on the remote
	labeler labeler
}

// Survey lists what would go. It returns an error that names each piece of unlanded work, if there is any.
func Survey(ctx context.Context, ws *workspace.Workspace) (*Inventory, error) {
	ws.Repo.Unattended = true
	q, err := card.OpenClaims(ctx, ws)
	if err != nil {
		return nil, err
	}
	v := &Inventory{queue: q, State: string(ws.State)}
	if err := v.listRemoteRefs(ctx); err != nil {
		return nil, err
	}
	if err := q.TidyBranches(ctx); err != nil {
		return nil, err
	}
	if err := refuseUnlanded(ctx, q); err != nil {
		return nil, err
	}
	for _, tree := range ownWorktrees(ws) {
		if tree.link != foreign {
			v.Worktrees = append(v.Worktrees, tree.Dir)
		}
	}
	refs, err := ownRefs(ctx, q)
	for _, ref := range refs {
		v.Refs = append(v.Refs, ref.Ref)
	}
	if err != nil {
		return nil, err
	}
	if v.Hook, err = prepush.Find(ctx, ws.Repo); err != nil {
		return nil, err
	}
	return v, v.surveyForge(ctx)
}

// NeedsConfirmation is false where slotkit has left nothing but its state folder, which then holds only caches.
func (v *Inventory) NeedsConfirmation() bool {
	return len(v.Worktrees)+len(v.Refs)+len(v.RemoteRefs)+len(v.Labels) > 0 || v.Hook != ""
}

// Remove deletes it all. After an error it can be run again.
func (v *Inventory) Remove(ctx context.Context) error {
	for _, step := range []func(context.Context) error{v.removeWorktrees, v.exportCards, v.removeRefs, v.removeLabels} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if v.Hook != "" {
		if err := prepush.Uninstall(v.Hook); err != nil {
			return err
		}
	}
	logging.Off() // the log is in the state folder
	return os.RemoveAll(v.State)
}

func (v *Inventory) leave(format string, args ...any) {
	v.Left = append(v.Left, fmt.Sprintf(format, args...))
}

func (v *Inventory) listRemoteRefs(ctx context.Context) error {
	shared := v.queue.Shared
	if shared.Remote == "" {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	if err := shared.Sync(bounded); err != nil {
		v.leave("Any refs under %s on %s stay, since it could not be read: %v", shared.Namespace, shared.Remote, err)
		return ctx.Err()
	}
	refs, err := shared.List(ctx, "")
	for _, ref := range refs {
		if isOwnName(ref.Name) {
			v.RemoteRefs = append(v.RemoteRefs, shared.Name(ref.Name))
			v.shared = append(v.shared, git.Update{Ref: shared.Name(ref.Name), Old: ref.Commit})
		}
	}
	return err
}

// isOwnName reports whether slotkit writes a ref of this name in its namespace. That may be refs/heads/slotkit, where
// people have branches too.
func isOwnName(name string) bool {
	return slices.Contains([]string{"cards", "archive", "base", "pause"}, name) || strings.HasPrefix(name, "claims/") || strings.HasPrefix(name, "probe/")
}

// ownRefs returns the deletions of slotkit's refs in the clone.
func ownRefs(ctx context.Context, q *card.Queue) ([]git.Update, error) {
	namespace := q.Shared.Name("")
	refs, err := q.Repo.Deletions(ctx, git.Private, namespace)
	return slices.DeleteFunc(refs, func(ref git.Update) bool {
		name, isShared := strings.CutPrefix(ref.Ref, namespace)
		return isShared && !isOwnName(name)
	}), err
}

// removeRefs deletes the remote's refs only if none has moved since the survey, as a new claim would move one.
func (v *Inventory) removeRefs(ctx context.Context) error {
	if len(v.shared) > 0 {
		if err := v.queue.Shared.Swap(ctx, v.shared...); err != nil {
			return fmt.Errorf("delete slotkit's refs on %s; stop the slots of every clone, and try again: %w", v.queue.Shared.Remote, err)
		}
	}
	refs, err := ownRefs(ctx, v.queue)
	if err != nil {
		return err
	}
	return v.queue.Repo.UpdateRefs(ctx, refs...)
}
