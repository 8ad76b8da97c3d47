package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/kept"
	"github.com/slotkit/slotkit/internal/logging"
)

// savedRef returns the ref that holds a card's uncommitted files, as a commit on top of the HEAD that they were based
// on.
func savedRef(card int) string { return kept.SavedRefs + strconv.Itoa(card) }

func (v *operation) save(ctx context.Context) error {
	if err := v.saveAll(ctx); err != nil {
		return fmt.Errorf("cannot save the work in %s, so it stays there: %w", v.Dir, err)
	}
	return nil
}

func (v *operation) saveAll(ctx context.Context) error {
	if err := v.saveSubmodules(ctx, v.status); err != nil {
		return err
	}
	if card := v.card(); card != 0 && v.head != "" && !v.interrupted() {
		return v.saveForCard(ctx, card)
	}
	work, err := v.unsavedWork(ctx, v.status, "--branches")
	for _, w := range work {
		ref := kept.Refs + v.owner() + "/" + w.name
		if err := setRef(ctx, v.repo, ref, w.commit); err != nil {
			return err
		}
		fmt.Fprintf(v.log, "kept the work that was in %s as %s\n", v.Dir, ref)
	}
	return err
}

// saveForCard updates the card's saved ref to match the worktree. The ref's old commit is dropped only if this
// worktree's files derive from it. Otherwise it is kept.
func (v *operation) saveForCard(ctx context.Context, card int) error {
	if len(v.changed) == 0 && v.record.Saved == "" {
		return nil
	}
	now, err := v.snapshot(ctx, v.status)
	if err != nil {
		return err
	}
	old, err := v.repo.Resolve(ctx, savedRef(card))
	if err != nil {
		return err
	}
	if old != "" && old != v.record.Saved {
		if now.commit == "" {
			return nil
		}
		if err := setRef(ctx, v.repo, kept.Ref(card, old), old); err != nil {
			return err
		}
	} else if old != "" {
		if err := v.keepIfShrunk(ctx, old, cmp.Or(now.commit, v.head)); err != nil {
			return err
		}
	}
	if err := v.repo.UpdateRefs(ctx, git.Update{Ref: savedRef(card), Old: old, New: now.commit}); err != nil {
		return err
	}
	v.record.Saved = now.commit
	return v.writeRecord()
}

// keepIfShrunk keeps a superseded save that has files which the new state lacks, since a deliberate deletion looks the
// same as a stray `rm -rf *`. Most are deliberate, so the brief does not mention this ref.
func (v *operation) keepIfShrunk(ctx context.Context, old, now string) error {
	_, err := v.repo.Run(ctx, "diff-tree", "-r", "--quiet", "--no-renames", "--diff-filter=D", old, now)
	if git.ExitedWith(err, 1) {
		return setRef(ctx, v.repo, kept.Refs+kept.SlotOwner(v.name)+"/"+git.Short(old), old)
	}
	return err
}

// work is a commit to keep. Its name depends only on its content, so saving twice keeps one copy.
type work struct{ commit, name string }

// unsavedWork returns the work in s that no ref holds. safe lists further rev-list options that select refs.
func (v *operation) unsavedWork(ctx context.Context, s *status, safe ...string) (found []work, err error) {
	for _, file := range []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"} {
		if stash := git.ReadLine(s.repo.GitDir, file); stash != "" {
			found = append(found, work{stash, git.Short(stash)})
		}
	}
	files, err := v.snapshot(ctx, s)
	if err != nil {
		return nil, err
	}
	if files.commit != "" {
		return append(found, files), nil
	}
	if s.head == "" || s == v.status && (s.branch != "" || s.head == v.record.Given) {
		return found, nil
	}
	beyond, err := s.repo.Run(ctx, slices.Concat([]string{"rev-list", "-1", s.head, "--not", "--remotes", "--tags"}, safe, []string{"--"})...)
	if beyond != "" {
		found = append(found, work{s.head, git.Short(s.head)})
	}
	return found, err
}

// snapshot commits the changed files on top of head, without moving any ref. If nothing changed, the commit is "".
// Versions that exist only in the index become an extra parent, as does the other side of a merge.
func (v *operation) snapshot(ctx context.Context, s *status) (work, error) {
	private := v.privateFiles(ctx, s)
	if len(private) == len(s.changed) {
		return work{}, nil
	}
	scratch, discard, err := s.repo.Scratch(ctx)
	if err != nil {
		return work{}, err
	}
	defer discard()
	writeTree := func() (string, error) {
		if len(private) > 0 {
			if _, err := scratch.Feed(ctx, nulTerminated(private), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
				return "", err
			}
		}
		return scratch.Run(ctx, "write-tree")
	}
	parents := append([]string{s.head}, strings.Fields(git.ReadLine(s.repo.GitDir, "MERGE_HEAD"))...)
	content := slices.Clone(parents)
	if s.staged && !s.unmerged {
		tree, err := writeTree()
		if err != nil {
			return work{}, err
		}
		staged, err := s.repo.Internal().Commit(ctx, tree, "Staged files", s.head)
		if err != nil {
			return work{}, err
		}
		parents, content = append(parents, staged), append(content, tree)
	}
	add := []string{"add", "--all", "--sparse", "--", "."}
	for _, path := range slices.Concat(s.nested, s.placeholders) {
		add = append(add, ":(exclude,literal)"+path)
	}
	if _, err := scratch.Run(ctx, add...); err != nil {
		return work{}, err
	}
	tree, err := writeTree()
	if err != nil {
		return work{}, err
	}
	commit, err := s.repo.Internal().Commit(ctx, tree, "Uncommitted files in "+s.repo.Root, parents...)
	return work{commit, digest(append(content, tree)...)}, err
}

// privateFiles returns the changed files that worktree.copy names. They stay out of every ref, since `git push
// --mirror` publishes all refs.
func (v *operation) privateFiles(ctx context.Context, s *status) (files []string) {
	for _, path := range s.changed {
		if matchesAny(v.ws.Config.Worktree.Copy, v.relative(s, path)) && !s.isCommitted(ctx, path) {
			files = append(files, path)
		}
	}
	return files
}

// isCommitted reports whether HEAD has the file. Such a file is not a secret, even if a worktree.copy glob matches it.
func (s *status) isCommitted(ctx context.Context, path string) bool {
	id, err := s.repo.Resolve(ctx, "HEAD:"+path)
	logging.Dropped(err, "look up a file in HEAD", "path", path)
	return id != ""
}
