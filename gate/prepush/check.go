package prepush

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// update is a ref that a push creates or moves.
type update struct{ ref, object string }

// parseUpdates reads git's lines of "LOCAL-REF OBJECT REMOTE-REF OBJECT". It skips deletions, notes and slotkit's own
// refs under namespace, which have no code to check.
func parseUpdates(refs, namespace string) (pushed []update) {
	for line := range strings.Lines(refs) {
		// The local ref is what the user typed, which may hold spaces.
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		u := update{fields[len(fields)-2], fields[len(fields)-3]}
		deleted := strings.Trim(u.object, "0") == ""
		if !deleted && !strings.HasPrefix(u.ref, namespace+"/") && !strings.HasPrefix(u.ref, "refs/notes/") {
			pushed = append(pushed, u)
		}
	}
	return pushed
}

// Check runs the gate on the tip of each ref that git lists for a pre-push hook, and fails at the first red one.
func Check(ctx context.Context, ws *workspace.Workspace, refs string, progress io.Writer) error {
	if os.Getenv(git.EnvOwnPush) != "" { // `mage pr` has asked for a receipt already, and unfinished work need not be green
		return nil
	}
	if err := useInstalledCommand(ws); err != nil {
		return err
	}
	for _, u := range parseUpdates(refs, ws.Config.Forge.Refs) {
		commit, err := ws.Repo.Resolve(ctx, u.object+"^{commit}")
		if err != nil {
			return err
		}
		if commit == "" { // a tag of a blob
			continue
		}
		def, err := gate.Define(ctx, ws, commit)
		if err != nil {
			return err
		}
		if receipt, passed, err := gate.Receipt(ctx, ws.Repo, ws.State, def, commit); err != nil {
			return err
		} else if passed && receipt.Absent == 0 {
			fmt.Fprintf(progress, "%s (%s) has passed the gate.\n", text.Line(u.ref), git.Short(commit))
			continue
		}
		fmt.Fprintf(progress, "Running the gate on %s (%s).\n", text.Line(u.ref), git.Short(commit))
		result, err := run(ctx, ws, commit, gate.Options{Repo: ws.Repo, State: ws.State, Definition: def, Progress: progress})
		if err != nil {
			return err
		}
		if !result.Passed {
			return fmt.Errorf("%s was not pushed; fix it and commit, or skip the gate with `git push --no-verify`.\n%s", u.ref, result.Failure())
		}
		fmt.Fprintln(progress, result.Summary())
	}
	return nil
}

// run checks a commit in the user's worktree if its files match the commit, which reuses ignored build output.
// Otherwise, or if files changed during the run, it uses a scratch worktree.
func run(ctx context.Context, ws *workspace.Workspace, commit string, options gate.Options) (gate.Result, error) {
	if same, err := gate.MatchesCommit(ctx, ws.Repo, commit); err != nil {
		return gate.Result{}, err
	} else if same {
		if result, err := gate.Run(ctx, options); err != nil || !result.Passed {
			return result, err
		} else if _, passed, err := gate.Receipt(ctx, ws.Repo, ws.State, options.Definition, commit); err != nil || passed {
			return result, err
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return gate.Result{}, err
	}
	lock, err := state.Await(ctx, ws.State.Path("gate", "push.lock"))
	if err != nil {
		return gate.Result{}, err
	}
	defer lock.Release()
	// The folder is the same each time, so that the next push removes what a killed one left. It is not under .git,
	// since many test runners skip files there.
	dir := filepath.Join(cache, "slotkit", "push", fmt.Sprintf("%.8x", sha256.Sum256([]byte(ws.Repo.Common))))
	remove := func() {
		logging.Dropped(os.RemoveAll(dir), "remove the pre-push worktree")
		_, _ = ws.Repo.Run(context.WithoutCancel(ctx), "worktree", "remove", "--force", "--force", dir) // fails if there is none
	}
	remove()
	defer remove()
	if options.Repo, err = ws.Repo.AddWhole(ctx, dir, commit); err != nil {
		return gate.Result{}, err
	}
	if result, err := prepare(ctx, ws, options); err != nil || !result.Passed {
		return result, err
	}
	return gate.Run(ctx, options)
}

// prepare checks out the scratch worktree's submodules, and applies worktree.copy and worktree.setup.
func prepare(ctx context.Context, ws *workspace.Workspace, options gate.Options) (gate.Result, error) {
	if _, err := os.Stat(filepath.Join(options.Repo.Root, ".gitmodules")); err == nil {
		if _, err := options.Repo.Run(ctx, "submodule", "update", "--quiet", "--init", "--recursive"); err != nil {
			return gate.Result{}, err
		}
	}
	for _, pattern := range ws.Config.Worktree.Copy {
		for _, glob := range []string{filepath.Clean(pattern), filepath.Join(pattern, "**")} {
			files, err := doublestar.Glob(os.DirFS(ws.Main), glob, doublestar.WithFilesOnly())
			if err != nil {
				return gate.Result{}, fmt.Errorf("worktree.copy holds %q: %w", pattern, err)
			}
			for _, file := range files {
				if err := copyIfMissing(filepath.Join(ws.Main, file), filepath.Join(options.Repo.Root, file)); err != nil {
					return gate.Result{}, err
				}
			}
		}
	}
	if ws.Config.Worktree.Setup == "" {
		return gate.Result{Passed: true}, nil
	}
	setup := gate.Step{Name: "worktree.setup", Run: ws.Config.Worktree.Setup, Timeout: ws.Config.Gate.Timeout.Duration}
	options.Definition = gate.Definition{Steps: []gate.Step{setup}}
	options.NoCache = true
	options.Only = []string{setup.Name}
	return gate.Run(ctx, options)
}

func copyIfMissing(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return state.WriteFile(to, content, info.Mode())
}
