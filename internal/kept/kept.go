// Package kept names the places where a clone keeps work that was taken out of a worktree, and prunes them.
package kept

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// Refs is the prefix of the refs for work that is not restored automatically. An owner's name follows it.
	Refs = git.Private + "kept/"
	// SavedRefs is the prefix of the refs for a card's uncommitted files. Its number follows it.
	SavedRefs = git.Private + "saved/"
	// SubmoduleStore is the repository, in the state folder, that keeps work from submodules.
	SubmoduleStore = "submodules.git"

	cardPrefix = "card-"
	slotPrefix = "slot-"
)

// Folder holds, by owner, the files that no ref can hold. slots is the folder of the worktrees.
func Folder(slots string) string { return filepath.Join(slots, "kept") }

// CardOwner names a card in refs and folders.
func CardOwner(card int) string { return cardPrefix + strconv.Itoa(card) }

// Ref is where a commit of a card's is kept.
func Ref(card int, commit string) string { return Refs + CardOwner(card) + "/" + git.Short(commit) }

// SlotOwner names a worktree in refs and folders.
func SlotOwner(name string) string { return slotPrefix + name }

// item is one piece of work that can be pruned.
type item struct {
	name   string // changes with its content
	card   int    // 0 for a slot's
	remove func(context.Context) error
}

// items lists the work of the clone and of its submodules. It leaves out a slot's folders, which can hold whatever a
// person had in the worktree's place.
func (p Pruner) items(ctx context.Context) ([]item, error) {
	all, err := refItems(ctx, p.Repo, "")
	if err != nil {
		return nil, err
	}
	if store := Submodules(p.State); store != nil {
		more, err := refItems(ctx, store, SubmoduleStore+" ")
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	folders, err := fs.Glob(os.DirFS(Folder(p.Slots)), cardPrefix+"*/*")
	for _, name := range folders {
		path := filepath.Join(Folder(p.Slots), name)
		if card := numberAfter(cardPrefix, name); card != 0 {
			all = append(all, item{path, card, func(context.Context) error { return removeFolder(path) }})
		}
	}
	return all, err
}

// Submodules returns the repository that keeps work from submodules, or nil if the clone has none.
func Submodules(clone state.Dir) *git.Repo {
	dir := clone.Path(SubmoduleStore)
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err != nil {
		return nil
	}
	return (&git.Repo{Root: dir, GitDir: dir, Common: dir, Unattended: true}).With("GIT_DIR=" + dir)
}

func refItems(ctx context.Context, repo *git.Repo, where string) (items []item, err error) {
	deletions, err := repo.Deletions(ctx, Refs, SavedRefs)
	for _, deletion := range deletions {
		ref := deletion.Ref
		card := max(numberAfter(Refs+cardPrefix, ref), numberAfter(SavedRefs, ref))
		if card == 0 && !strings.HasPrefix(ref, Refs+slotPrefix) {
			continue
		}
		remove := func(ctx context.Context) error { return repo.UpdateRefs(ctx, deletion) }
		items = append(items, item{where + ref + " at " + deletion.Old, card, remove})
	}
	return items, err
}

// numberAfter returns the number that follows prefix in a path, or 0.
func numberAfter(prefix, path string) int {
	rest, found := strings.CutPrefix(path, prefix)
	digits, _, _ := strings.Cut(rest, "/")
	if number, err := strconv.Atoi(digits); found && err == nil && number > 0 {
		return number
	}
	return 0
}

func removeFolder(path string) error {
	err := os.RemoveAll(path)
	_ = os.Remove(filepath.Dir(path)) // its owner's, if that is now empty
	return err
}
