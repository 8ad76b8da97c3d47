package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

func (e exam) remote(ctx context.Context) {
	tip, err := e.FetchBase(ctx)
	if e.failed("base", err) {
		return
	}
	shared, _ := e.Shared(ctx) // FetchBase has found both
	base, _ := e.Base(ctx)
	e.checkAdopted(ctx, shared, base, tip)

	where := cmp.Or(shared.Remote, "this repository")
	e.checkLFS(ctx, tip)
	e.checkSigning(ctx)
	e.checkHooks(ctx, shared)
	if err := e.probe(ctx, shared); errors.Is(err, git.ErrNotAtomic) {
		e.fail("claims", where+" "+git.ErrNotAtomic.Error(), git.FixNotAtomic)
		return
	} else if err != nil {
		e.fail("claims", where+" does not take refs under "+shared.Namespace+": "+err.Error(),
			`get the right to push there; if the server allows only branches, set refs = "refs/heads/slotkit" under [forge] in slotkit.toml`)
		return
	}
	e.ok("claims", "%s takes refs under %s", where, shared.Namespace)
}

// checkAdopted checks that the base has the files that init wrote, since a slot's worktree is checked out from it.
func (e exam) checkAdopted(ctx context.Context, shared *git.Shared, base, tip string) {
	if err := adopt.CheckArchive(e.Main); err != nil {
		e.fail("toolkit", err.Error(), "restore it with `git checkout HEAD -- "+adopt.Dir+"`, or write it anew with `"+invoked.Binary+" init`")
	}
	fix := "commit slotkit's files to " + base
	if shared.Remote != "" {
		fix += " and push it"
		base = shared.Remote + "/" + base
	}
	for _, path := range []string{adopt.ManifestPath, config.File} {
		here, err := os.ReadFile(filepath.Join(e.Main, path))
		if err != nil {
			continue
		}
		switch there, err := e.Repo.File(ctx, tip, path); {
		case err != nil:
			e.fail("base", base+" lacks "+path+", and slots work from there", fix)
			return
		case text.LF(string(there)) != text.LF(string(here)):
			e.warn("base", path+" here is not that of "+base+", whose gate and toolkit the slots use", fix+", or pull it")
			return
		}
	}
	e.ok("base", "%s at %s", base, git.Short(tip))
}

// probe treats a temporary ref as a slot treats a claim: it creates it, replaces it with an unrelated commit and
// deletes it.
func (e exam) probe(ctx context.Context, shared *git.Shared) error {
	empty, err := e.Repo.Run(ctx, "mktree")
	if err != nil {
		return err
	}
	update := git.Update{Ref: shared.Name("probe/" + rand.Text())}
	for range 2 {
		if update.New, err = e.Repo.Internal().Commit(ctx, empty, rand.Text()); err == nil {
			err = shared.Swap(ctx, update)
		}
		if err != nil {
			break
		}
		update.Old = update.New
	}
	update.New = ""
	if update.Old != "" {
		cleanupCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
		defer cancel()
		err = cmp.Or(err, shared.Swap(cleanupCtx, update))
	}
	return err
}
