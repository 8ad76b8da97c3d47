package shellscript

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/cmdline"
)

const (
	installsGlobally = "installs globally"
	uninstalls       = "uninstalls from the machine"
	changesSettings  = "changes settings outside the worktree"
	changesServices  = "changes the machine's services"
	changesTracked   = "changes tracked files"
	changesGit       = "changes the repository's git state"
	writesOutside    = "writes outside the repository"
	publishes        = "publishes or deploys"
	runsDownload     = "runs a downloaded script"
)

// harmTables are tried in order, and the first row that matches gives the reason.
var harmTables = []struct {
	reason string
	rules  []rule
}{
	{uninstalls, uninstallRules},
	{installsGlobally, installRules},
	{"installs outside a virtualenv in the repository", pipRules},
	{"installs the project into ~/.m2", mavenRules},
	{changesSettings, settingsRules},
	{changesServices, serviceRules},
	{publishes, publishRules},
	{writesOutside, outsideRules},
	{changesTracked, dependencyRules},
	{changesTracked, formatterRules},
}

// harm returns why the call is harmful, or "".
func (c call) harm() string {
	if c.found != "" {
		return c.found
	}
	if c.has("--help --dry-run --dryrun") || len(c.args) > 0 && cmdline.OneOf(c.args[len(c.args)-1], "--version -h") {
		return ""
	}
	for _, table := range harmTables {
		if table.reason == changesTracked && c.inThrowawayFolder() {
			continue
		}
		if c.matchesOne(table.rules) {
			return table.reason
		}
	}
	return cmp.Or(c.gitHarm(), c.fileHarm(), c.taskHarm())
}

// folder returns where a package manager works.
func (c call) folder() string {
	return cmp.Or(append(c.flagValues("--prefix --cwd --dir --working-dir"), ".")...)
}

func (c call) inThrowawayFolder() bool { return c.isThrowaway(c.state, c.folder()) }

// taskHarm judges a task or a script by its name.
func (c call) taskHarm() string {
	switch {
	case c.task == "":
	case namesShipping(c.task), namesRelease(c.task) && !cmdline.OneOf(c.name, "make ninja cmake"): // there it is a kind of build
		return publishes
	case namesInstall(c.task) && cmdline.OneOf(c.name, "make ninja cmake rake just task mage") && !c.installsToScratch():
		return installsGlobally
	case c.isScript && (namesInstall(c.task) || namesPackageInstall(c.task) || matchesAny("get-pip.py rustup-init* dotnet-install.*", c.name)):
		return "is named as an installer, and cannot be checked"
	case !c.isScript && namesRewrite(c.task) && !c.hasArg("--check"):
		return changesTracked
	}
	return ""
}

var knownPrograms = sync.OnceValue(func() map[string]bool {
	tables := [][]rule{testCommands}
	for _, table := range harmTables {
		tables = append(tables, table.rules)
	}
	known := map[string]bool{}
	for _, r := range slices.Concat(tables...) {
		programs, _, _ := strings.Cut(r.command, " ")
		for name := range strings.SplitSeq(programs, "|") {
			known[name] = true
		}
	}
	return known
})

// isKnownProgram reports whether the tables describe a program, so that a file of that name need not be read.
func isKnownProgram(name string) bool {
	return knownPrograms()[name] || cmdline.OneOf(name, "git rm cp mv ln mkdir tee sed chmod tar curl make rake coverage tsc python sh bash")
}
