package guard

import (
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

func (w *walker) refuseHookSkip(how string) {
	w.refuse("%s skips the repository's git hooks: run the command without it, and fix what the hooks report", how)
}

func (w *walker) refuseSharedConfig(what string) {
	w.refuse("%s is set for every slot and for the main checkout: leave it as it is, or ask a person", what)
}

func (w *walker) gitHooks(sub string, o cmdline.Options, s shell) {
	if !cmdline.OneOf(sub, gitHooked) {
		return
	}
	if o.Has("--no-verify") || cmdline.OneOf(sub, "commit am") && o.Has("-n") {
		w.refuseHookSkip("--no-verify (-n)")
	}
	// The other subcommands take one revision, so a single unknown word must be that revision.
	if before := o.Operands[:o.Dashes]; slices.ContainsFunc(before, startsUnknown) && (sub == "commit" || sub == "merge" && len(before) > 1) {
		w.refuse("a word of this `git %s` is known only when it runs, and may be a flag: write out the flags, and put -- before the other words", sub)
	}
	for name := range strings.FieldsSeq("HUSKY LEFTHOOK") {
		if value := s.vars[name]; cmdline.OneOf(value, "0 false") || strings.Contains(value, computed) {
			w.refuseHookSkip(name + "=" + value)
		}
	}
	for name := range strings.FieldsSeq("SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS PREK_SKIP HK_SKIP_STEPS") {
		if value := s.vars[name]; value != "" && value != inherited {
			w.refuseHookSkip(name + "=" + value)
		}
	}
}

// gitSettings checks the config that a git command is given by flag or in its environment.
func (w *walker) gitSettings(global cmdline.Options, sub string, s shell) {
	settings := global.Values("-c --config-env")
	for name, value := range s.vars {
		if value != inherited && (strings.HasPrefix(name, "GIT_CONFIG_KEY_") || name == "GIT_CONFIG_PARAMETERS") {
			settings = append(settings, strings.Fields(strings.ReplaceAll(value, "'", ""))...)
		}
	}
	for _, setting := range settings {
		switch key, _, _ := strings.Cut(strings.ToLower(setting), "="); {
		case cmdline.OneOf(sub, gitReaders):
		case !isKnown(key), strings.HasPrefix(key, "alias."), strings.HasPrefix(key, "include"):
			w.refuse("the setting %s can make git do anything, so it cannot be checked: write out the plain git command", key)
		case key == "core.hookspath", strings.HasPrefix(key, "hook."):
			w.refuseHookSkip("setting " + key)
		case strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".fetch"):
			w.checkRef(fullName(setting[strings.LastIndex(setting, ":")+1:]))
		}
	}
}

// gitConfig checks a `git config` that writes.
func (w *walker) gitConfig(o cmdline.Options) {
	key := o.Operand(0)
	if cmdline.OneOf(key, "set unset rename-section remove-section") {
		key = o.Operand(1)
	}
	key = strings.ToLower(key)
	switch {
	case !isKnown(key):
		w.refuse("the key that this sets is known only when the command runs, so it cannot be checked: write it out")
	case key == "core.hookspath":
		w.refuseHookSkip("changing core.hooksPath")
	case cmdline.OneOf(key, "core core.bare core.worktree"), strings.HasPrefix(key, "alias."), strings.HasPrefix(key, "include"),
		strings.HasPrefix(key+".", "remote."+strings.ToLower(w.Remote)+"."):
		w.refuseSharedConfig(key)
	}
}
