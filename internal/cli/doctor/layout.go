package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/redirect"
	"github.com/slotkit/slotkit/internal/text"
)

// layout looks for what makes a slot's worktree differ from the main checkout. A plain clone gets no finding.
func (e exam) layout(ctx context.Context) {
	main, err := e.Repo.At(ctx, e.Main)
	if err != nil {
		e.fail("layout", "the main checkout is not at "+e.Main, "run `git worktree repair` and `"+invoked.Name()+" doctor` in the main checkout")
		return
	}
	for _, check := range []func(context.Context, *git.Repo){e.gitFolder, e.history, e.movedWorktrees, e.sparse, e.hooks, e.encryption} {
		check(ctx, main)
	}
}

func (e exam) gitFolder(ctx context.Context, main *git.Repo) {
	switch {
	case main.GitDir != main.Common:
		e.ok("layout", "%s has no files of its own, so slots start in %s and follow its %s", main.Common, e.Main, config.File)
	case filepath.Dir(main.Common) != e.Main:
		e.ok("layout", "the git folder of %s is %s", e.Main, main.Common)
	}
	remote := e.Config.Remote
	if mirror, _ := main.Run(ctx, "config", "--type=bool", "remote."+remote+".mirror"); mirror == "true" { // fails if it is not set
		e.fail("layout", "this clone mirrors "+remote+", so git pushes no single branch, and a fetch overwrites the cards' work",
			fmt.Sprintf("git config --unset remote.%s.mirror && git config remote.%[1]s.fetch '+refs/heads/*:refs/remotes/%[1]s/*'", remote))
	}
	if url, err := e.RemoteURL(ctx); err == nil && git.IsRelativePath(url) {
		if _, err := main.Run(ctx, "ls-remote", remote, "HEAD"); err != nil {
			e.fail("layout", fmt.Sprintf("%s is the relative path %s, which leads to no repository from %s", remote, url, e.Main),
				"git remote set-url "+remote+" ABSOLUTE-PATH")
		} else {
			e.ok("layout", "%s is a relative path, which the slots' worktrees follow from %s", remote, e.Main)
		}
	}
}

func (e exam) history(ctx context.Context, main *git.Repo) {
	if main.Shallow() {
		e.ok("layout", "the clone is shallow, and is deepened when a card's branch needs it; `git fetch --unshallow` gives sessions all history")
	}
	if promisors, _ := main.Run(ctx, "config", "--type=bool", "--get-regexp", `^remote\..*\.promisor$`); strings.Contains(promisors, " true") {
		e.ok("layout", "the clone is partial, so a slot's checkout fetches the files that it lacks")
	}
}

func (e exam) movedWorktrees(_ context.Context, main *git.Repo) {
	if main.GitDir != main.Common && git.BacklinkOf(main.GitDir) != e.Main {
		e.warn("layout", e.Main+" has moved, and git still looks for it at "+git.BacklinkOf(main.GitDir), "run `git worktree repair` there")
	}
	if stranded := worktree.Stranded(e.Workspace); len(stranded) > 0 {
		e.warn("layout", "this clone or its worktrees have moved, and git has lost "+strings.Join(stranded, ", "),
			"`"+invoked.Name()+" slot` reconnects each as it is needed, with its work; until then, do not run `git worktree prune`")
	}
}

func (e exam) sparse(ctx context.Context, main *git.Repo) {
	if absent, err := main.Absent(ctx); !e.failed("layout", err) && len(absent) > 0 {
		e.warn("layout", fmt.Sprintf("this checkout is sparse: `%s gate` here does not see %s, such as %s. Slots and landing check out the whole tree",
			invoked.Name(), text.Count(len(absent), "file"), absent[0]), "`git sparse-checkout disable` brings them here too")
	}
}

func (e exam) hooks(ctx context.Context, _ *git.Repo) {
	path, err := worktree.HooksPath(ctx, e.Workspace)
	if e.failed("hooks", err) || path == "" || filepath.IsAbs(path) {
		return
	}
	if _, err := os.Stat(filepath.Join(e.Main, path)); err != nil {
		e.warn("hooks", "core.hooksPath is "+path+", which this checkout lacks, so git runs no hook here, and slots get none from here",
			"install the hooks (for husky, `npm install`), or run `git config --unset core.hooksPath`")
		return
	}
	e.ok("hooks", "those in %s also run in the slots' worktrees", path)
}

func (e exam) encryption(ctx context.Context, main *git.Repo) {
	files, err := main.Encrypted(ctx)
	if e.failed("git-crypt", err) || len(files) == 0 {
		return
	}
	filters, _ := main.Run(ctx, "config", "--get-regexp", `^filter\.git-crypt.*\.smudge$`) // fails if there is none
	first, _, _ := strings.Cut(filters, "\n")
	_, command, _ := strings.Cut(first, " ")
	program := strings.Trim(strings.Split(command, " smudge")[0], `"`)
	hasKeys := func(gitDir string) bool {
		keys, _ := os.ReadDir(git.KeysIn(gitDir))
		return len(keys) > 0
	}
	switch {
	case filters == "":
		e.warn("git-crypt", fmt.Sprintf("the repository is locked, so sessions and the gate cannot read %s, such as %s", text.Count(len(files), "file"), files[0]),
			"run `git-crypt unlock` in "+e.Main)
	case !hasKeys(main.GitDir) && !hasKeys(main.Common):
		e.fail("git-crypt", "its filter is set, but "+git.KeysIn(main.GitDir)+" has no key, so no worktree can be checked out", "run `git-crypt unlock` in "+e.Main)
	case !e.hasProgram(ctx, gate.Step{}, program):
		e.fail("git-crypt", "git's filter runs "+program+", which was not found", "install git-crypt")
	default:
		e.ok("git-crypt", "the slots' worktrees use this checkout's keys")
	}
}

// environment looks for what would make a slot's gate test the main checkout's code.
func (e exam) environment(ctx context.Context, steps []gate.Step) {
	if names := redirect.Variables(ctx, e.Main, os.Environ()); len(names) > 0 {
		e.ok("environment", "in a slot, %s will point at its worktree and not at this checkout's code", strings.Join(names, ", "))
	}
	file := redirect.EditableInstall(ctx, e.Main)
	if file == "" {
		return
	}
	const ownEnvironment = "give each worktree a virtualenv of its own: `python3 -m venv .venv && .venv/bin/pip install -e .` as worktree.setup, " +
		"and .venv/bin/python in the gate"
	if at := slices.IndexFunc(steps, func(step gate.Step) bool { return step.NotRun == "" && redirect.Escapes(step.Run) }); at >= 0 {
		e.warn("environment", fmt.Sprintf("%s is an editable install of this checkout, and %q does not keep PYTHONPATH, so in a slot it may test the wrong code",
			file, steps[at].Name), "use no -I or -E, and add to the variable, as in PYTHONPATH=src:$PYTHONPATH; or "+ownEnvironment)
		return
	}
	e.warn("environment", file+" is an editable install of this checkout. Slots import their own worktree's code instead, which lacks what the install built",
		"if it builds extensions, or cards change dependencies, "+ownEnvironment)
}
