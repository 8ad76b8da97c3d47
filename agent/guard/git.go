package guard

import (
	"path"
	"slices"
	"strings"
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
	return "-m --ref --output" + onlyIf(oneOf(sub, "archive format-patch"), " -o")
}

func (w *walker) git(args []string, in invocation) {
	global := getoptLeading(args, gitValued)
	sub := global.operand(0)
	if sub == "" || global.has("-h -v --help --version") {
		return
	}
	args = global.from(1)
	o := getopt(args, valuedFlags(sub))
	reads := oneOf(sub, gitReaders) || isReadOnly(sub, o)
	unknownFlag := func(f flag) bool { return !isKnown(f.name) }
	switch {
	case !isKnown(sub), slices.ContainsFunc(global.flags, unknownFlag), !reads && slices.ContainsFunc(o.flags, unknownFlag):
		w.refuse("this git command's subcommand or flags are known only when it runs, so it cannot be checked: write them out")
		return
	case !oneOf(sub, gitReaders) && !oneOf(sub, gitWriters):
		w.refuse("`git %s` may be an alias for anything, so it cannot be checked: write out the git command that it stands for", sub)
		return
	case len(args) > 0 && oneOf(args[0], "-h --help"):
		return
	}
	for _, dir := range global.values("-C") {
		in.dir = resolve(absolute(dir, in.dir))
	}
	w.gitSettings(global, sub, in.shell)
	w.checkWrites(in.shell, o.values("--output"+onlyIf(oneOf(sub, "archive format-patch"), " -o"))...)
	if reads {
		return
	}
	if !w.inOtherRepo(global, in.shell) || oneOf(sub, "push send-pack http-push subtree") { // any clone can push to the remote
		w.gitShared(sub, o)
	}
	w.gitHooks(sub, o, in.shell)
	w.gitStarts(sub, args, o, in)
	switch sub {
	case "fetch": // the same from any worktree
	case "clone":
		w.checkNewRepo(in.shell, lastOr(o.from(1), strings.TrimSuffix(path.Base(o.operand(0)), ".git")))
	case "init":
		w.checkNewRepo(in.shell, lastOr(o.operands, "."))
	default:
		w.checkWrites(in.shell, ".", in.vars["GIT_DIR"], in.vars["GIT_WORK_TREE"], in.vars["GIT_INDEX_FILE"])
		w.checkWrites(in.shell, global.values("--git-dir --work-tree")...)
	}
	switch {
	case oneOf(sub, "add stage") && o.has("-f --force") && !o.has("-n --dry-run"), sub == "update-index" && o.has("--add"):
		w.checkForcedAdd(o, in.shell)
	case sub == "config":
		w.checkWrites(in.shell, o.values("-f --file")...)
	case sub == "worktree" && o.operand(0) == "add":
		w.checkWrites(in.shell, o.operand(1))
		w.created = nil // the new worktree may be inside one of these folders
	case sub == "worktree":
		w.worktrees(o.from(1), in.shell)
	}
}

// isReadOnly reports whether a subcommand that can write only shows something with these options.
func isReadOnly(sub string, o options) bool {
	first := o.operand(0)
	switch sub {
	case "stash":
		return oneOf(first, "list show create")
	case "branch", "tag":
		return (len(o.operands) == 0 || o.has("-l --list")) && !o.has("-d -D -m -M -c -C -u --delete --move --copy --set-upstream-to --unset-upstream")
	case "config":
		return oneOf(first, "get list") || o.has("-l --list --get --get-all --get-regexp") ||
			len(o.operands) == 1 && first != "edit" && !o.has("--unset --unset-all --remove-section")
	case "remote", "worktree", "submodule", "notes":
		return first == "" || oneOf(first, "list show get-url status summary") || first == "prune" && o.has("-n --dry-run")
	case "reflog":
		return !oneOf(first, "expire delete drop")
	case "symbolic-ref":
		return len(o.operands) == 1 && !o.has("-d --delete")
	case "clean":
		return o.has("-n --dry-run")
	case "apply":
		return o.has("--check --stat") && !o.has("--apply")
	case "format-patch":
		return o.has("--stdout")
	}
	return false
}

// gitStarts checks the commands that git is told to run, as by `git rebase --exec`.
func (w *walker) gitStarts(sub string, args []string, o options, in invocation) {
	switch {
	case sub == "rebase":
		for _, script := range o.values("-x --exec") {
			w.script(script, in.shell)
		}
	case sub == "bisect" && o.operand(0) == "run":
		w.program(in.withArgs(args[1:]))
	case sub == "submodule" && o.operand(0) == "foreach":
		w.script(strings.Join(getoptLeading(args[slices.Index(args, "foreach")+1:], "").operands, " "), in.cd("./"+computed))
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
