package shellscript

import (
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

var outsideRules = []rule{
	{command: "cmake", unless: "-B -E --build", when: func(c call) bool { return c.isOutside(".") }},
	{command: nodeManagers + "|composer " + nodeAdd + "|ci|require", when: func(c call) bool { return c.isOutside(c.folder()) }},
}

// dependencyRules are the commands that rewrite a manifest or a lock file.
var dependencyRules = []rule{
	{command: nodeManagers + " " + nodeAdd + "|" + nodeRemove + " *", unless: "--no-save --save=0", except: savesNothing},
	{command: "yarn workspace|workspaces * add|remove"},
	{command: "npm|pnpm init|shrinkwrap|import|patch-commit|approve-builds"},
	{command: "yarn unplug|patch-commit"},
	{command: "pipenv install|uninstall *"},
	{command: "cargo minimal-versions"},
	{command: "toml|dasel|xmlstarlet set|unset|put|delete|ed", when: editsTracked},
	{command: "replace-in-file * * *"},
	{command: "uv run", with: "--resolution=lowest*", unless: "--frozen --locked --isolated --no-sync", when: tracks("uv.lock")},
	{command: nodeManagers + " " + nodeUpdate + "|dedupe", unless: "--no-save --check"},
	{command: "npm|pnpm install|i", with: "--package-lock-only --lockfile-only --fix-lockfile", when: tracks("package-lock.json pnpm-lock.yaml")},
	{command: "npm|pnpm config set|delete", when: tracks(".npmrc")},
	{command: "yarn plugin|policies import|set-version"},
	{command: "pip-compile"},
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
	{command: "uv|poetry|pdm|rye|pixi|bundle add|remove"},
	{command: "uv|poetry|pdm|pipenv lock|update", unless: "--check --locked --check-exists"},
	{command: "uv sync", with: "-U --upgrade --upgrade-package --resolution=lowest*", unless: "--frozen --locked", when: tracks("uv.lock")},
	{command: "bundle update|lock"},
	{command: "composer req*|remove|bump|normalize"},
	{command: "composer config * *"},
	{command: "composer config *", with: "--unset"},
	{command: "composer update|upgrade|u", when: tracks("composer.lock")},
	{command: "mix deps.update|deps.unlock", unless: "--check-unused"},
	{command: "dotnet add|remove"},
	{command: "dotnet tool install|update|uninstall", unless: "--tool-path"},
	{command: "gradle", with: "--write-locks --update-locks --write-verification-metadata --gradle-version"},
	{command: "uv python pin", when: tracks(".python-version")},
	{command: "npm-check-updates|ncu", with: "-u --upgrade"},
	{command: "json", with: "-I --in-place"},
	{command: "sd * * *", unless: "-p --preview"},
	{command: "ed|ex *", when: editsTracked},
	{command: "swift package update", when: tracks("Package.resolved")},
	{command: "mvn ... versions:set*|versions:use-*|versions:update-*"},
	{command: "pre-commit autoupdate"},
	{command: "gh pr checkout"},
}

// savesNothing reports whether an install is told not to save, or names no package.
func savesNothing(c call) bool {
	if c.vars["npm_config_save"] == "false" || slices.Contains(c.args, "--save=false") || c.is("yarn install") {
		return true
	}
	return strings.HasPrefix(c.Operand(0), "i") && !c.has("-D -S --save*") && !slices.ContainsFunc(c.From(1), namesPackage)
}

// namesPackage reports whether a word is more than an expression, which is a flag more often than a package.
func namesPackage(word string) bool {
	return !cmdline.OneOf(word, "true false") && unknownText().ReplaceAllString(word, "") != ""
}

// tracks returns a condition: the folder has one of the listed files under git, or its files are not known.
func tracks(files string) func(call) bool {
	return func(c call) bool {
		return c.files == nil || slices.ContainsFunc(strings.Fields(files), func(file string) bool { return c.holdsTracked(c.state, file) })
	}
}

func checksOnly(c call) bool { return c.hasArg("--check --check-* --diff --emit=stdout --dry") }

var formatterRules = []rule{
	{command: "go fmt|fix", unless: "-n -diff"},
	{command: "gofmt|gofumpt|goimports|golines|shfmt|buf", with: "-w --write", when: editsTracked},
	{command: "golangci-lint fmt", unless: "-d --diff"},
	{command: "cargo fmt|fix", except: checksOnly},
	{command: "cargo insta accept"},
	{command: "rustfmt|black|isort|pyupgrade|stylua *", unless: "-c", except: checksOnly, when: editsTracked},
	{command: "ruff|mix|deno|dprint|zig|terraform|tofu|taplo|gleam format|fmt", unless: "-check", except: checksOnly},
	{command: "hatch fmt", except: checksOnly},
	{command: "cargo|golangci-lint|ruff|standardrb|swiftlint", with: "--fix --fix-only", unless: "--diff"},
	{command: "eslint|stylelint|standard|xo|oxlint|tslint|markdownlint|markdownlint-cli2|biome", with: "--fix"},
	{command: "prettier|biome|oxfmt", with: "-w --write --apply", when: editsTracked},
	{command: "rubocop", with: "-a -A -x --autocorrect* --auto-correct* --auto-gen-config"},
	{command: "clang-format|autopep8|yapf|autoflake|yq|swift-format|docformatter", with: "-i --in-place --inplace", unless: "-n", when: editsTracked},
	{command: "codespell|typos", with: "-w --write-changes"},
	{command: "dotnet format", unless: "--verify-no-changes --check"},
	{command: "dart format", unless: "--output=none -o"},
	{command: "php-cs-fixer fix"},
	{command: "rector|phpcbf|pint", unless: "--test -n"},
	{command: "mvn|gradle ... spotless:apply|*potlessApply|ktlintFormat|fmt:format|formatter:format"},
	{command: "jest|vitest", with: "-u --update --updateSnapshot"},
	{command: "dos2unix|unix2dos *", when: editsTracked},
	{command: "patch", unless: "-o --output"},
}

// editsTracked reports whether a program that edits its operands, or else its folder, may reach a tracked file.
func editsTracked(c call) bool {
	return len(c.Operands) == 0 || slices.ContainsFunc(c.Operands, func(file string) bool { return c.mayBeTracked(c.state, file) })
}
