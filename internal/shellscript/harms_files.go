package shellscript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// dependencyRules are the commands that rewrite a manifest or a lock file.
var dependencyRules = []rule{
	{command: nodeManagers + " " + nodeAdd + "|" + nodeRemove + " *", unless: "--no-save --save=0", except: savesNothing},
	{command: "yarn workspace * add|remove"},
	{command: nodeManagers + " " + nodeUpdate + "|dedupe", unless: "--no-save --check", when: tracks("package-lock.json pnpm-lock.yaml yarn.lock bun.lock")},
	{command: "npm|pnpm|yarn|poetry|hatch|uv|lerna|changeset version *"},
	{command: "npm|pnpm pkg set|delete|fix"},
	{command: "npm|pnpm audit fix"},
	{command: "yarn set version|resolution"},
	{command: "corepack use|up"},
	{command: "cargo add|remove|rm|upgrade|set-version"},
	{command: "cargo update|generate-lockfile", unless: "--locked"},
	{command: "cargo hack", with: "--remove-dev-deps"},
	{command: "go get", unless: "-modfile", when: func(c call) bool { return c.has("-u") || strings.Trim(strings.Join(c.From(1), ""), "./") != "" }},
	{command: "go mod tidy|edit|init", unless: "-diff -json -print"},
	{command: "go mod vendor", when: tracks("vendor")},
	{command: "go work sync|use|edit", when: tracks("go.work")},
	{command: "uv|poetry|pdm|rye|bundle add|remove"},
	{command: "uv|poetry|pdm|pipenv lock|update", unless: "--check --locked --check-exists"},
	{command: "uv sync", with: "-U --upgrade --upgrade-package --resolution=lowest*", unless: "--frozen --locked", when: tracks("uv.lock")},
	{command: "bundle update|lock"},
	{command: "composer require|remove|bump"},
	{command: "composer config * *"},
	{command: "composer config *", with: "--unset"},
	{command: "composer update|upgrade|u", when: tracks("composer.lock")},
	{command: "mix deps.update|deps.unlock", unless: "--check-unused"},
	{command: "dotnet add|remove"},
	{command: "swift package update", when: tracks("Package.resolved")},
	{command: "mvn ... versions:set*|versions:use-*|versions:update-*"},
	{command: "pre-commit autoupdate"},
}

// savesNothing reports whether the only operands are expressions, which are flags more often than packages.
func savesNothing(c call) bool {
	isFlagLike := func(word string) bool {
		return strings.HasPrefix(word, unknownStart) && strings.HasSuffix(word, unknownEnd)
	}
	return c.vars["npm_config_save"] == "false" || slices.Contains(c.args, "--save=false") ||
		strings.HasPrefix(c.Operand(0), "i") && !slices.ContainsFunc(c.From(1), func(word string) bool { return !isFlagLike(word) && !cmdline.OneOf(word, "true false") })
}

// tracks returns a condition: the folder has one of the listed files under git, or its files are not known.
func tracks(files string) func(call) bool {
	return func(c call) bool {
		return c.files == nil || slices.ContainsFunc(strings.Fields(files), func(file string) bool { return c.holdsTracked(c.state, file) })
	}
}

func checksOnly(c call) bool { return c.hasArg("--check --check-only --diff --emit=stdout --dry") }

var formatterRules = []rule{
	{command: "go fmt|fix", unless: "-n -diff"},
	{command: "gofmt|gofumpt|goimports|golines|shfmt|buf", with: "-w --write", when: editsTracked},
	{command: "golangci-lint fmt", unless: "-d --diff"},
	{command: "cargo fmt|fix", except: checksOnly},
	{command: "cargo insta accept"},
	{command: "rustfmt|black|isort|pyupgrade|stylua *", unless: "-c", except: checksOnly, when: editsTracked},
	{command: "ruff|mix|deno|dprint|zig|terraform|tofu|taplo|gleam format|fmt", unless: "-check", except: checksOnly},
	{command: "hatch fmt", except: checksOnly},
	{command: "cargo|golangci-lint|ruff|eslint|stylelint|standard|xo|oxlint|tslint|markdownlint|markdownlint-cli2|standardrb|swiftlint|biome", with: "--fix --fix-only", unless: "--diff"},
	{command: "prettier|biome|oxfmt", with: "-w --write --apply", when: editsTracked},
	{command: "rubocop", with: "-a -A -x --autocorrect* --auto-correct* --auto-gen-config"},
	{command: "clang-format|autopep8|yapf|autoflake|yq|swift-format|docformatter", with: "-i --in-place --inplace", unless: "-n", when: editsTracked},
	{command: "codespell|typos", with: "-w --write-changes"},
	{command: "dotnet format", unless: "--verify-no-changes --check"},
	{command: "dart format", unless: "--output=none -o"},
	{command: "php-cs-fixer fix"},
	{command: "rector|phpcbf|pint", unless: "--test"},
	{command: "mvn|gradle ... spotless:apply|*potlessApply|ktlintFormat|fmt:format|formatter:format"},
	{command: "jest|vitest", with: "-u --update --updateSnapshot"},
	{command: "dos2unix|unix2dos *", when: editsTracked},
	{command: "patch", unless: "-o --output"},
}

// editsTracked reports whether a program that edits its operands, or else its folder, may reach a tracked file.
func editsTracked(c call) bool {
	return len(c.Operands) == 0 || slices.ContainsFunc(c.Operands, func(file string) bool { return c.mayBeTracked(c.state, file) })
}

// writing returns the harm in writing one file, or "".
func (r repository) writing(s state, file string) string {
	name, _ := s.inRepo(file)
	switch {
	case file == "" || file == "-":
	case s.isOutside(file):
		return writesOutside
	case name == ".git" || strings.HasPrefix(name, ".git/"):
		return changesGit
	case r.isTrackedFile(s, file):
		return changesTracked
	}
	return ""
}

// fileHarm judges the programs that work on files by the paths that they are given.
func (c call) fileHarm() string {
	for _, file := range c.writtenFiles() {
		if reason := c.writing(c.state, file); reason != "" {
			return reason
		}
	}
	for _, file := range c.removedFiles() {
		if reason := c.writing(c.state, file); reason != "" {
			return reason
		} else if c.holdsTracked(c.state, file) {
			return changesTracked
		}
	}
	for _, file := range c.editedFiles() {
		if c.isOutside(file) {
			return writesOutside
		} else if c.mayBeTracked(c.state, file) {
			return changesTracked
		}
	}
	return ""
}

func (c call) writtenFiles() []string {
	switch c.name {
	case "tee", "truncate", "sponge":
		return c.Operands
	case "cp", "mv", "ln", "install", "rsync":
		return c.destinations()
	case "mkdir", "touch", "mkfifo", "virtualenv", "venv":
		return c.onlyOutside(c.Operands...)
	case "chmod", "chown", "chgrp": // a script that CI makes executable usually is so already
		if len(c.Operands) > 1 {
			return c.onlyOutside(c.From(1)...)
		}
		return c.onlyOutside(c.Operands...)
	case "curl":
		if c.has("-O --remote-name") {
			return c.onlyOutside(cmp.Or(append(c.flagValues("--output-dir"), ".")...))
		}
		return c.flagValues("-o --output")
	case "wget":
		return []string{cmp.Or(append(c.flagValues("-O --output-document -P --directory-prefix"), ".")...)}
	case "unzip":
		return []string{cmp.Or(append(c.flagValues("-d"), ".")...)}
	case "tar":
		return c.tarOutput()
	case "dd":
		for _, operand := range c.Operands {
			if file, found := strings.CutPrefix(operand, "of="); found {
				return []string{file}
			}
		}
	case "go":
		return c.flagValues("-o")
	case "uv":
		if c.is("uv venv") {
			return c.onlyOutside(c.From(1)...)
		}
	case "ssh-keygen":
		if at := slices.Index(c.args, "-f"); at >= 0 {
			return c.args[at+1 : min(at+2, len(c.args))]
		}
		return []string{homeDir}
	}
	return nil
}

func (c call) onlyOutside(files ...string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !c.isOutside(file) })
}

// destinations returns where cp and its like write: the last operand, or the sources' names in it if it is a folder.
func (c call) destinations() []string {
	sources := c.Operands
	target := cmp.Or(c.flagValues("-t --target-directory")...)
	switch {
	case c.name == "install" && c.has("-d"):
		return c.onlyOutside(sources...)
	case target == "" && len(sources) < 2:
		target = "."
	case target == "":
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	files := []string{target}
	for _, source := range sources {
		files = append(files, path.Join(target, path.Base(source)))
	}
	return files
}

func (c call) tarOutput() []string {
	mode := c.Operand(0) // the old form has no dash
	if c.has("-x --extract") || len(c.args) > 0 && c.args[0] == mode && strings.Contains(mode, "x") {
		return []string{cmp.Or(append(c.flagValues("-C --directory"), ".")...)}
	}
	if c.has("-c --create") {
		return c.flagValues("-f --file")
	}
	if len(c.args) > 0 && c.args[0] == mode && strings.Contains(mode, "c") {
		return []string{c.Operand(1)}
	}
	return nil
}

func (c call) removedFiles() []string {
	switch {
	case cmdline.OneOf(c.name, "rm rmdir unlink shred rimraf del-cli"):
		return c.Operands
	case c.name == "mv" && len(c.Operands) > 1:
		return c.Operands[:len(c.Operands)-1]
	}
	return nil
}

// editedFiles returns the files that sed, perl and their like change in place.
func (c call) editedFiles() []string {
	if !cmdline.OneOf(c.name, "sed perl ruby awk") || !c.has("-i --in-place") {
		return nil
	}
	files := slices.DeleteFunc(slices.Clone(c.Operands), func(file string) bool { return file == "" }) // BSD sed's empty suffix
	if len(files) > 0 && !c.has("-e -f --expression --file") && (c.name == "sed" || !c.has("-E")) {
		return files[1:]
	}
	return files
}
