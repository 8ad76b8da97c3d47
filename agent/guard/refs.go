package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/slotkit/slotkit/internal/cmdline"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

// gitShared checks changes to refs and config that are shared between worktrees or between clones.
func (w *walker) gitShared(sub string, o cmdline.Options) {
	first := o.Operand(0)
	switch sub {
	case "push", "send-pack", "http-push":
		w.push(o)
	case "subtree":
		if first == "push" {
			w.push(cmdline.Options{})
		}
	case "stash":
		w.refuse("all worktrees share one stash, so another slot could pop your work: commit it instead (`git commit -m WIP`), and amend it later")
	case "filter-branch", "filter-repo", "fast-import":
		w.refuse("`git %s` can rewrite every ref of the clone: change your own commits with `git rebase`", sub)
	case "reflog", "gc", "prune":
		if sub == "prune" || sub == "reflog" && o.Has("--all") ||
			slices.ContainsFunc(o.Values("--prune"), func(age string) bool { return cmdline.OneOf(age, "now all") }) {
			w.refusePrune(sub)
		}
	case "update-ref", "symbolic-ref":
		if o.Has("--stdin") {
			w.refuse("refs that come from standard input cannot be checked: run `git update-ref` once for each")
		}
		w.checkRef(first)
		if sub == "symbolic-ref" {
			w.checkRef(o.Operand(1))
		}
	case "fetch", "pull":
		for _, refspec := range slices.Concat(o.From(1), o.Values("--refmap")) {
			if _, to, found := strings.Cut(refspec, ":"); found {
				w.checkRef(fullName(to))
			}
		}
	case "branch":
		switch {
		case o.Has("-r --remotes"), o.Has("-u --set-upstream-to --unset-upstream"):
		case o.Has("-d -D --delete"), o.Has("-m -M --move"):
			w.checkBranches(o.Operands...)
			if w.Branch != "" && (slices.Contains(o.Operands, w.Branch) || len(o.Operands) == 1 && o.Has("-m -M --move")) {
				w.refuse("slotkit finds the card's work by the branch %s: keep it, or give the card back with `%s card release`", w.Branch, invoked.Name())
			}
		case o.Has("-c -C --copy"):
			w.checkBranches(lastOr(o.Operands, ""))
		case o.Has("-f --force") || isKnown(first):
			w.checkBranches(first)
		}
	case "checkout", "switch", "worktree":
		if sub == "worktree" && first == "prune" {
			w.refusePrune("worktree prune")
		}
		w.checkBranches(o.Values("-B -C --force-create")...)
		if sub != "worktree" && len(o.Operands) == 1 && (o.Dashes == 1 || sub == "switch") && isKnown(first) && !strings.Contains(first, "*") &&
			!o.Has("-b -B -c -C -d -p --create --force-create --detach --orphan") && (first == w.Base || isCardBranch(first)) {
			w.checkBranches(first)
		}
	case "rebase":
		if isKnown(o.Operand(1)) {
			w.checkBranches(o.Operand(1))
		}
	case "remote":
		if cmdline.OneOf(first, "remove rm rename set-url set-head") && o.Operand(1) == w.Remote {
			w.refuseSharedConfig("the remote " + w.Remote)
		}
	case "config":
		w.gitConfig(o)
	}
}

func (w *walker) refusePrune(how string) {
	w.refuse("this `git %s` can delete the last trace of another slot's work: "+
		"let git clean up the clone, and remove a worktree of your own with `git worktree remove`", how)
}

// isCardBranch distinguishes a branch such as card/12-slug from a file in a folder named card.
func isCardBranch(name string) bool {
	rest, ok := strings.CutPrefix(name, git.CardBranches)
	return ok && rest != strings.TrimLeft(rest, "0123456789")
}

func (w *walker) push(o cmdline.Options) {
	refspecs := o.From(1)
	switch {
	case o.Has("-f --force --force-with-lease --force-if-includes --mirror") ||
		slices.ContainsFunc(refspecs, func(r string) bool { return strings.HasPrefix(r, "+") }):
		w.refuse("a force-push can destroy others' work: run `%s pr`, which pushes the card's branch safely, also after a rebase", invoked.Name())
	case slices.ContainsFunc(o.Operands, func(operand string) bool { return !isKnown(operand) }):
		w.refuse("the target of this push is known only when it runs: run `%s pr`, which pushes the card's branch", invoked.Name())
	case o.Has("-n --dry-run") && !o.Has("--no-dry-run"):
	case o.Has("-d --delete --all --branches --tags") || slices.ContainsFunc(refspecs, func(r string) bool {
		to := r[strings.LastIndex(r, ":")+1:]
		return to != "HEAD" && fullName(to) != fullName(w.Branch)
	}):
		w.refuse("a slot pushes nothing but its card's branch: run `%s pr`, and after `%[1]s pr handoff` the work lands on %s",
			invoked.Name(), cmp.Or(w.Base, "the base"))
	case w.MayPush == nil || w.Branch == "" || o.Has("--repo --follow-tags --prune") || o.Operand(0) != w.Remote || len(refspecs) != 1 ||
		!slices.Contains([]string{w.Branch, "HEAD:" + w.Branch, w.Branch + ":" + w.Branch}, strings.ReplaceAll(refspecs[0], "refs/heads/", "")):
		w.refuse("a push that does not name the remote and the card's branch bypasses the card's claim: "+
			"run `%s pr`, which pushes the branch with the claim", invoked.Name())
	case len(w.Copied) > 0:
		w.refuse("a plain push could publish a worktree.copy file: run `%s pr`, which checks the commits first", invoked.Name())
	case o.Has("--no-verify"):
		w.refuseHookSkip("git push --no-verify")
	default:
		if err := w.MayPush(); err != nil {
			w.refuse("%v", err)
		}
	}
}

func fullName(ref string) string {
	if ref == "" || mayStart(ref, "refs/") {
		return ref
	}
	return "refs/heads/" + strings.TrimPrefix(ref, "heads/")
}

func (w *walker) checkBranches(names ...string) {
	for _, name := range names {
		w.checkRef(fullName(name))
	}
}

// checkRef checks a change to a ref, which may be a pattern.
func (w *walker) checkRef(ref string) {
	const heads = "refs/heads/"
	is := func(name string) bool {
		return ref == name || (!isKnown(ref) || strings.Contains(ref, "*")) && mayStart(ref, name)
	}
	switch {
	case ref == "" || w.Branch != "" && ref == heads+w.Branch:
	case startsUnknown(ref):
		w.refuse("the ref that this changes is known only when the command runs, so it cannot be checked: write out its name")
	case w.Namespace != "" && mayStart(ref, w.Namespace+"/"), mayStart(ref, git.Private):
		w.refuse("%s is among slotkit's refs, which hold claims, cards and saved work: change them with `%s card`", ref, invoked.Name())
	case is("refs/stash"), strings.HasPrefix(ref, "main-worktree/"), strings.HasPrefix(ref, "worktrees/"):
		w.refuse("%s belongs to the other worktrees too: keep your work in commits on the card's branch", ref)
	case is(heads + w.Base):
		w.refuse("%s moves only when a pull request lands: stay on the card's branch, catch up with `git rebase %s`, and run `%s pr`",
			w.Base, strings.TrimPrefix(w.Remote+"/"+w.Base, "/"), invoked.Name())
	case mayStart(ref, heads+git.CardBranches):
		w.refuse("%s is not this card's branch: read it with `git show` or `git log`, and give a scratch branch a name outside %s", ref, git.CardBranches)
	}
}

// checkForcedAdd checks paths that are added although git ignores them.
func (w *walker) checkForcedAdd(o cmdline.Options, s shell) {
	paths := o.Operands
	if len(paths) == 0 {
		paths = []string{w.Worktree}
	}
	for _, path := range paths {
		dir, name := filepath.Split(absolute(path, s.dir))
		file := filepath.Join(resolve(dir), name)
		relative, _ := filepath.Rel(w.Worktree, file)
		info, err := os.Stat(file)
		vague := !isKnown(file) || strings.HasPrefix(path, ":") || err != nil && strings.ContainsAny(path, "*?[")
		for _, glob := range w.Copied {
			if vague || within(file, w.Worktree) && overlaps(filepath.Clean(glob), relative, err == nil && info.IsDir()) {
				w.refuse("this could commit %s, which worktree.copy lists and which may hold secrets: "+
					"add files without -f, or name each ignored file that you mean", glob)
			}
		}
	}
}

// overlaps reports whether path matches glob, is inside a match, or is a folder that can contain a match.
func overlaps(glob, path string, folder bool) bool {
	if path == "." || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path) {
		return true
	}
	for parent := filepath.Dir(glob); parent != "." && parent != "/"; parent = filepath.Dir(parent) {
		if (folder || !strings.Contains(parent, "*")) && doublestar.MatchUnvalidated(parent, path) {
			return true
		}
	}
	return false
}
