package shellscript

import (
	"cmp"
	"path"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

var gitFileRules = []rule{
	{command: "git checkout|switch|restore|reset|clean|apply|am|merge|rebase|cherry-pick|revert|pull|rm|mv|sparse-checkout|checkout-index", unless: "--check --stat"},
	{command: "git stash", except: func(c call) bool { return c.is("git stash list|show") }},
	{command: "git submodule add|deinit"},
	{command: "git submodule update", with: "--remote"},
}

var gitStateRules = []rule{
	{command: "git add|commit|update-index|update-ref|gc|prune|filter-branch|bisect"},
	{command: "git tag|branch *", unless: "-l --list --contains --points-at --merged -r -a -v --verify --sort --format"},
	{command: "git remote|worktree|notes add|remove|rm|rename|set-url|set-head|prune"},
	{command: "git symbolic-ref * *"},
	{command: "git fetch", with: "--depth --shallow-since"}, // makes a full clone shallow
}

// gitSubcommand returns a call of git without git's own flags.
func (c call) gitSubcommand() call {
	global := cmdline.ParseLeading(c.args, valuedFlags("git"))
	for _, dir := range global.Values("-C") {
		c.state = c.cd(dir)
	}
	c.Options = cmdline.Parse(global.Operands, "-b --branch --depth --file --type --origin --reference")
	return c
}

// newClone returns the folder that git clone or git init makes, or "".
func (c call) newClone() string {
	if c.is("git clone") {
		return cmp.Or(c.Operand(2), strings.TrimSuffix(path.Base(c.Operand(1)), ".git"))
	} else if c.is("git init") {
		return c.Operand(1)
	}
	return ""
}

func (c call) gitHarm() string {
	if c.name != "git" {
		return ""
	}
	c = c.gitSubcommand()
	writesConfig := c.is("git config") && c.writesGitConfig()
	switch {
	case c.is("git push"):
		return publishes
	case writesConfig && c.has("--global --system"), c.is("git lfs install") && !c.has("--local"), c.is("git maintenance start|register"):
		return changesSettings
	case writesConfig && c.has("-f --file"):
		return c.writing(c.state, cmp.Or(append(c.flagValues("--file"), c.Operand(1))...))
	case c.newClone() != "":
		return c.writing(c.state, c.newClone())
	case c.inThrowawayFolder(), c.is("git clean") && c.has("-n"):
	case writesConfig:
		return "changes the git settings that all worktrees share"
	case c.matchesOne(gitFileRules):
		return changesTracked
	case c.matchesOne(gitStateRules):
		return changesGit
	}
	return ""
}

func (c call) writesGitConfig() bool {
	if c.has("--get* -l --list") || c.is("git config get|list") {
		return false
	}
	values := len(c.Operands) - len(c.flagValues("-f"))
	return values > 2 || c.has("--unset* --remove-section")
}
