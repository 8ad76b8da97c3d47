package guard

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/cmdline"
	"github.com/slotkit/slotkit/internal/invoked"
)

const tools = "slotkit mage gh tea pre-commit lefthook husky"

func (w *walker) refuseMerge() {
	w.refuse("merging is the lander's job, which tests the result first: run `%s pr wait` and then `%[1]s pr handoff`", invoked.Name())
}

// tool checks calls to slotkit itself, to forge clients and to git hook managers.
func (w *walker) tool(name string, args []string, s shell) {
	switch name {
	case "slotkit", "mage":
		w.slotkit(name, args, s)
	case "claude":
		if cmdline.Parse(args, "").Has("-w --worktree") {
			w.refuse("claude --worktree makes a worktree in the main checkout, where no work is saved: work in %s", w.Worktree)
		}
	case "codex":
		if cmdline.Parse(args, "").Has("--worktree") {
			w.refuse("codex --worktree makes a worktree of its own, where no work is saved: work in %s", w.Worktree)
		}
	case "pre-commit", "lefthook", "husky":
		if slices.Contains(args, "uninstall") {
			w.refuseHookSkip(name + " uninstall")
		}
	case "gh", "tea":
		o := cmdline.ParseLeading(args, "-R --repo")
		sub := cmdline.ParseLeading(o.From(1), "-R -r -l --repo --login --remote").Operand(0)
		switch pulls := cmdline.OneOf(o.Operand(0), "pr pull pulls"); {
		case slices.Contains(args, "--help"):
		case !isKnown(o.Operand(0)), pulls && !isKnown(sub):
			w.refuse("the %s subcommand is known only when it runs, so it cannot be checked: write it out", name)
		case pulls && cmdline.OneOf(sub, "merge m"):
			w.refuseMerge()
		case o.Operand(0) == "api":
			w.request(args, "-f -F -d --field --raw-field --input --data")
		}
	case "curl", "wget":
		w.request(args, "-d -F -T --data --data-raw --data-binary --data-urlencode --json --form --post-data --post-file")
	case "http", "https", "xh":
		method := cmdline.ParseLeading(args, "-a -A").Operand(0)
		w.request(slices.Concat([]string{onlyIf(cmdline.OneOf(method, "PUT POST PATCH DELETE"), "-X"+method)}, args), "")
	}
}

// slotkit checks slotkit's own commands. `plan approve` would refuse a session itself, but only after a person had been
// asked to let it run.
func (w *walker) slotkit(launcher string, args []string, s shell) {
	o := cmdline.ParseLeading(args, "-d -w -t")
	switch sub := strings.ToLower(o.Operand(0)); {
	case sub == "delegate" && launcher == invoked.Mage && len(o.Flags) == 0 && lacksDelegateTarget(s.dir):
		w.refuse("in this repository `%s delegate` is not slotkit's target: for that, run `%s delegate`", launcher, invoked.Binary)
	case cmdline.OneOf(lastOr(args, ""), "-h --help") && !slices.Contains(args, "--"): // prints the help
	case cmdline.OneOf(sub, "hook statusline"):
		w.refuse("`%s %s` is for the agent's client to call, and a call by hand would record a false event: "+
			"see the current state with `%s status`", launcher, sub, invoked.Name())
	case sub == "plan" && o.Operand(1) == "approve" && within(resolve(s.dir), w.Worktree):
		w.refuse("only a person approves a plan: raise it with `%s plan submit`", invoked.Name())
	}
}

// lacksDelegateTarget reports whether a folder's launcher is from before that command, or has left the name to a target
// of the repository's own. That one would run unasked, and outside any sandbox.
func lacksDelegateTarget(dir string) bool {
	return slices.ContainsFunc([]string{"magefiles/slotkit.go", "slotkit_magefile.go"}, func(launcher string) bool {
		source, err := os.ReadFile(filepath.Join(dir, launcher))
		return err == nil && !strings.Contains(string(source), "\nfunc Delegate(")
	})
}

var (
	mergeCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|/)pulls/[^/\s]+/merge(?:-async)?/?(?:$|\?)|repos/\S+/merges$`)
	})
	refCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|/)repos/\S+/(?:git/refs|branches|contents)(?:$|/)`)
	})
	mutation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest|mergeBranch)\s*\(`)
	})
)

// request checks a call to a forge's API. Any flag listed in sends makes it a POST.
func (w *walker) request(args []string, sends string) {
	o := cmdline.Parse(args, "-X -H -o -u --method --request --header "+sends)
	method := lastOr(o.Values("-X --method --request"), onlyIf(o.Has(sends), "POST"))
	if method == "" || strings.EqualFold(method, "GET") {
		return
	}
	switch {
	case slices.ContainsFunc(args, mergeCall().MatchString), slices.ContainsFunc(args, mutation().MatchString):
		w.refuseMerge()
	case slices.ContainsFunc(o.Operands, refCall().MatchString):
		w.refuse("changing refs through the forge's API bypasses the card's claim: commit in your worktree and run `%s pr`", invoked.Name())
	}
}
