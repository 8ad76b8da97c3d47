package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

const (
	gitValued = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"

	gitReaders = "annotate archive blame bugreport cat-file check-attr check-ignore check-mailmap check-ref-format cherry " +
		"count-objects describe diff diff-files diff-index diff-tree difftool for-each-ref fsck grep help " +
		"interpret-trailers log ls-files ls-remote ls-tree merge-base merge-tree column last-modified mailinfo " +
		"name-rev patch-id range-diff request-pull rev-list rev-parse shortlog show show-branch show-index show-ref " +
		"status stripspace var verify-commit verify-pack verify-tag version whatchanged"
	gitWriters = "add am apply bisect branch bundle checkout checkout-index cherry-pick clean clone commit commit-graph " +
		"commit-tree config fast-export fast-import fetch filter-branch filter-repo format-patch gc hash-object hook " +
		"http-push init lfs maintenance merge merge-file mergetool mktag mktree mv notes pack-refs prune pull push " +
		"read-tree rebase reflog remote repack replace rerere reset restore revert rm send-pack sparse-checkout stage " +
		"stash submodule subtree switch symbolic-ref tag update-index update-ref worktree write-tree"
	// gitHooked lists the subcommands that run hooks which can reject them.
	gitHooked = "am cherry-pick commit merge pull rebase revert"
)

// valuedFlags lists the flags of a git subcommand that take a value, so that the value is not mistaken for a flag or an
// operand.
func valuedFlags(sub string) string {
	switch sub {
	case "commit":
		return "-m -F -C -c -t -S? -u? --message --file --author --date --fixup --squash " +
			"--reuse-message --reedit-message --template --trailer --cleanup --pathspec-from-file"
	case "merge", "pull", "rebase", "cherry-pick", "revert":
		return "-s -X -S? --strategy --strategy-option " + onlyIf(sub == "merge", "-m -F --message --file") + onlyIf(sub == "rebase", "-x --exec --onto")
	case "push":
		return "-o --push-option --repo --receive-pack --exec"
	case "fetch":
		return "-j -o --depth --refmap --filter"
	case "checkout", "switch", "worktree":
		return "-b -B -c -C --create --force-create --orphan --reason"
	case "branch", "tag":
		return "-u --set-upstream-to --contains --no-contains --merged --no-merged --points-at --format --sort" + onlyIf(sub == "tag", " -m -F --message")
	case "config":
		return "-f --file --type --default"
	case "clone", "init":
		return "-b -c -o --branch --config --origin --depth --filter --reference --initial-branch --template"
	}
	return "-m --ref --output" + onlyIf(cmdline.OneOf(sub, "archive format-patch"), " -o")
}

func (w *walker) git(args []string, in invocation) {
	global := cmdline.ParseLeading(args, gitValued)
	sub := global.Operand(0)
	if sub == "" || global.Has("-h -v --help --version") {
		return
	}
	args = global.From(1)
	o := cmdline.Parse(args, valuedFlags(sub))
	reads := cmdline.OneOf(sub, gitReaders) || isReadOnly(sub, o)
	unknownFlag := func(f cmdline.Flag) bool { return !isKnown(f.Name) }
	switch {
	case !isKnown(sub), slices.ContainsFunc(global.Flags, unknownFlag), !reads && slices.ContainsFunc(o.Flags, unknownFlag):
		w.refuse("this git command's subcommand or flags are known only when it runs, so it cannot be checked: write them out")
		return
	case !cmdline.OneOf(sub, gitReaders) && !cmdline.OneOf(sub, gitWriters):
		w.refuse("`git %s` may be an alias for anything, so it cannot be checked: write out the git command that it stands for", sub)
		return
	case len(args) > 0 && cmdline.OneOf(args[0], "-h --help"):
		return
	}
	for _, dir := range global.Values("-C") {
		in.dir = resolve(absolute(dir, in.dir))
	}
	w.gitSettings(global, sub, in.shell)
	w.checkWrites(in.shell, o.Values("--output"+onlyIf(cmdline.OneOf(sub, "archive format-patch"), " -o"))...)
	if reads {
		return
	}
	if !w.inOtherRepo(global, in.shell) || cmdline.OneOf(sub, "push send-pack http-push subtree") { // any clone can push to the remote
		w.gitShared(sub, o)
	}
	w.gitHooks(sub, o, in.shell)
	w.gitStarts(sub, args, o, in)
	switch sub {
	case "fetch": // the same from any worktree
	case "clone":
		w.checkNewRepo(in.shell, lastOr(o.From(1), strings.TrimSuffix(path.Base(o.Operand(0)), ".git")))
	case "init":
		w.checkNewRepo(in.shell, lastOr(o.Operands, "."))
	default:
		w.checkWrites(in.shell, ".", in.vars["GIT_DIR"], in.vars["GIT_WORK_TREE"], in.vars["GIT_INDEX_FILE"])
		w.checkWrites(in.shell, global.Values("--git-dir --work-tree")...)
	}
	switch {
	case cmdline.OneOf(sub, "add stage") && o.Has("-f --force") && !o.Has("-n --dry-run"), sub == "update-index" && o.Has("--add"):
		w.checkForcedAdd(o, in.shell)
	case sub == "config":
		w.checkWrites(in.shell, o.Values("-f --file")...)
	case sub == "worktree" && o.Operand(0) == "add":
		w.checkWrites(in.shell, o.Operand(1))
		w.created = nil // the new worktree may be inside one of these folders
	case sub == "worktree":
		w.worktrees(o.From(1), in.shell)
	}
}

// isReadOnly reports whether a subcommand that can write only shows something with these options.
func isReadOnly(sub string, o cmdline.Options) bool {
	first := o.Operand(0)
	switch sub {
	case "stash":
		return cmdline.OneOf(first, "list show create")
	case "branch", "tag":
		return (len(o.Operands) == 0 || o.Has("-l --list")) && !o.Has("-d -D -m -M -c -C -u --delete --move --copy --set-upstream-to --unset-upstream")
	case "config":
		return cmdline.OneOf(first, "get list") || o.Has("-l --list --get --get-all --get-regexp") ||
			len(o.Operands) == 1 && first != "edit" && !o.Has("--unset --unset-all --remove-section")
	case "remote", "worktree", "submodule", "notes":
		return first == "" || cmdline.OneOf(first, "list show get-url status summary") || first == "prune" && o.Has("-n --dry-run")
	case "reflog":
		return !cmdline.OneOf(first, "expire delete drop")
	case "symbolic-ref":
		return len(o.Operands) == 1 && !o.Has("-d --delete")
	case "clean":
		return o.Has("-n --dry-run")
	case "apply":
		return o.Has("--check --stat") && !o.Has("--apply")
	case "format-patch":
		return o.Has("--stdout")
	}
	return false
}

// gitStarts checks the commands that git is told to run, as by `git rebase --exec`.
func (w *walker) gitStarts(sub string, args []string, o cmdline.Options, in invocation) {
	switch {
	case sub == "rebase":
		for _, script := range o.Values("-x --exec") {
			w.script(script, in.shell)
		}
	case sub == "bisect" && o.Operand(0) == "run":
		w.program(in.withArgs(args[1:]))
	case sub == "submodule" && o.Operand(0) == "foreach":
		w.script(strings.Join(cmdline.ParseLeading(args[slices.Index(args, "foreach")+1:], "").Operands, " "), in.cd("./"+computed))
	}
}

// worktrees checks `git worktree remove`, `move` and the like. They also accept the last element of a worktree's path.
func (w *walker) worktrees(names []string, s shell) {
	for _, name := range names {
		if startsUnknown(name) {
			w.refuse("this worktree is known only when the command runs, and may be another slot's: write out its path")
		}
		w.checkRemovals(s, name)
		if w.Slots != "" && strings.Trim(name, "0123456789") == "" {
			w.checkRemovals(s.cd(w.Slots), name)
		}
	}
}
