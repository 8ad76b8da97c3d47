package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/kept"
)

// healsShownFor covers a long weekend.
const healsShownFor = 4 * 24 * time.Hour

func (e exam) stateFiles() {
	paths := slices.Concat(filesIn(string(e.State), "*.json"), filesIn(string(e.State), "slots/*/*.json"))
	if cache, err := os.UserCacheDir(); err == nil {
		paths = append(paths, filesIn(cache, "slotkit/*.json")...)
	}
	for _, path := range paths {
		if raw, err := os.ReadFile(path); err != nil || json.Valid(raw) {
			continue
		}
		fix := "none is needed: slotkit does without it, and writes it anew"
		if filepath.Base(path) == "session.json" {
			fix = fmt.Sprintf("`%s slot %s` sets it aside, saves the worktree's work and frees its card", invoked.Name(), filepath.Base(filepath.Dir(path)))
		}
		e.warn("state", path+" is damaged", fix)
	}
}

func filesIn(dir, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// sharedRefs reads all of the cards, the archive and the base's health, which heals what can be healed.
func (e exam) sharedRefs(ctx context.Context) {
	shared, err := e.Shared(ctx)
	if e.failed("state", err) {
		return
	}
	for _, name := range []string{"cards", "archive", basehealth.Ref} {
		_, err := shared.Load(ctx, name, func(string) bool { return true })
		e.failed("state", err)
	}
}

// workRefs checks the refs that hold work. They have no other copy to heal from, and a damaged one fails every fetch.
func (e exam) workRefs(ctx context.Context) {
	damaged, err := e.Repo.Damaged(ctx, kept.Refs, kept.SavedRefs, "refs/heads/"+git.CardBranches)
	e.failed("state", err)
	for _, ref := range damaged {
		e.fail("state", ref+", which held work, is damaged",
			fmt.Sprintf("delete the file %s and run `git update-ref -d %s`; `git fsck --lost-found` then lists the commits that are left",
				filepath.Join(e.Repo.Common, ref), ref))
	}
}

func (e exam) recentHeals() {
	events, err := journal.Read(e.State)
	e.failed("state", err)
	for _, event := range events {
		if event.Kind == journal.Heal && time.Since(event.At) < healsShownFor {
			e.warn("state", event.At.Local().Format(time.DateTime)+": "+event.Text, "if the machine did not crash or lose power then, check its disk")
		}
	}
}
