package shellscript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// testRunners run tests with no subcommand.
const testRunners = `pytest unittest nose2 nosetests trial stestr behave jest vitest mocha _mocha ava tap tape uvu jasmine karma qunit borp lab
	nodeunit bats shellspec prove busted rspec cucumber minitest phpunit simple-phpunit paratest pest behat phpspec codecept gotestsum ginkgo
	gotest ctest web-test-runner wtr vstest.console ts-mocha elm-test twisted.trial parallel_rspec parallel_test turbo_tests sus tester`

const listsOnly = "--collect-only --co --listTests --list-tests --list --no-run --dry-run --show-only --init --showconfig"

var testCommands = []rule{
	{command: strings.Join(strings.Fields(testRunners), "|")},
	{command: "go|richgo|tinygo test", unless: "-c -list -run=^$ -run=NONE -run=xxx -run=- -run=^#"},
	{command: "cargo test|t|tarpaulin|test-all-features|mutants"},
	{command: "cargo|cargo-nextest ... nextest run|r"},
	{command: "cargo hack|miri|careful|insta|minimal-versions|llvm-cov|all-features|ndk|wasi|pgrx|valgrind ... test|nextest"},
	{command: "cargo llvm-cov"},
	{command: "node|tsx", with: "--test"},
	{command: "tox", when: selectsTests, unless: "--notest -l -a --listenvs"},
	{command: "nox", when: selectsTests, unless: "-l --list-sessions --install-only"},
	{command: "mvn ... test|verify|package|install|deploy|integration-test|surefire:test", unless: "-DskipTests -Dmaven.test.skip -D=skipTests"},
	{command: "gradle", when: gradleTests, unless: "-m"},
	{command: "sbt|mill|lein|ant", when: func(c call) bool { return slices.ContainsFunc(c.Operands, namesTests) }},
	{command: "dotnet test|vstest", unless: "-t"},
	{command: "mix test|test.*|coveralls|coveralls.*"},
	{command: "mix do ... test"},
	{command: "rebar3 ... eunit|ct"},
	{command: "swift|deno|bun|dart|flutter|hatch|meson|bazel|buck2|stack|cabal|gleam|wasm-pack|rye|forge|nimble|dub test|coverage|v2-test"},
	{command: "pdm|vp|xmake|pants|luarocks|v test"},
	{command: "stack build", with: "--test"},
	{command: "rails ... test|test:*|spec"},
	{command: "R CMD check"},
	{command: "R|Rscript|julia|clojure|clj", when: func(c call) bool { return testCode().MatchString(strings.Join(c.args, " ")) }},
	{command: "dotnet run|cake", when: func(c call) bool { return slices.ContainsFunc(c.args, namesTests) }},
	{command: "playwright|ng|ember|react-scripts|craco|hardhat|artisan|manage.py|setup.py|django-admin|django|spin test|test:*|spec"},
	{command: "zig|xcodebuild ... test|test-without-building"},
	{command: "cypress|testem|wdio run|ci"},
	{command: "dune runtest|test"},
	{command: "crystal spec"},
	{command: "cmake", with: "--workflow"},
	{command: "ruby", when: func(c call) bool { return c.hasArg("-Itest -Ilib:test") }},
}

var testCode = lazyRegexp(`testthat::test_|devtools::(test|check)\(|rcmdcheck\(|Pkg\.test\(|-[MX]\S*:test\b`)

// otherSubcommands are the uses of a test runner that run no tests.
var otherSubcommands = []rule{
	{command: "vitest|karma|jasmine|ginkgo|codecept|gotestsum|simple-phpunit bench|list|init|typecheck|build|bootstrap|generate|version|install|tool"},
	{command: "cargo llvm-cov report|clean|show-env|run"},
	{command: "tox list|l|config|c|devenv|depends|quickstart|exec"},
	{command: "ctest", with: "-N"},
}

// selectsTests reports whether tox or nox runs its default environments, or one that is named for tests or for a Python.
func selectsTests(c call) bool {
	selected := c.flagValues("-e --env -f -m -s --session --sessions -t --tags")
	if len(selected) == 0 {
		selected = []string{c.vars["TOXENV"] + c.vars["NOXSESSION"]}
	} else if c.name == "nox" {
		selected = append(selected, c.Operands[:c.Dashes]...)
	}
	return slices.ContainsFunc(strings.Split(strings.Join(selected, ","), ","), func(name string) bool {
		isPython := len(wordsOf(name)) == 0 || hasWord(name, "py pypy python cpython t")
		return !namesOtherWork(name) && (isPython || namesTests(name) || hasWord(name, "all ci cov cover coverage default min minimal oldest latest django"))
	})
}

func gradleTests(c call) bool {
	excluded := c.flagValues("-x --exclude-task")
	return slices.ContainsFunc(c.Operands, func(task string) bool {
		task = task[strings.LastIndex(task, ":")+1:]
		if task == "build" || task == "check" {
			return !slices.Contains(excluded, "test") && !slices.Contains(excluded, "check")
		}
		return namesTests(task) && !hasWord(task, "classes assemble")
	})
}

// containerTests looks for a test command after the image or service, wherever the flags of docker end.
func (c call) containerTests() bool {
	for i := 2; i < len(c.args); i++ {
		inner := strings.Join(c.args[i:], " ")
		if name := programName(strings.Fields(inner + " .")[0]); name != "docker" && isKnownProgram(name) && !strings.Contains(inner, "docker") {
			return len(Tests(inner)) > 0
		}
	}
	return c.inTests
}

// notTests lists programs that run no tests, even in a task that is named test.
const notTests = `echo printf exit return true false : set unset test [ cat ls rm mkdir cp mv ln touch chmod grep sed awk tee tr cut sort head tail wc find
	rg man whereis sleep wait kill which type hash pwd date uname dirname basename mktemp git curl wget tar rimraf del-cli getopts umask ulimit shopt
	eslint prettier standard xo tsc tsd biome oxlint ruff flake8 mypy pyright black isort pylint rubocop golangci-lint staticcheck gofmt
	shellcheck phpmd phpstan psalm phpcs php-cs-fixer rollup webpack esbuild babel cc gcc clang c++ g++ npm pnpm yarn pip uv bundle composer cargo go coverage`

func (c call) runsTests() bool {
	switch {
	case c.found != "", c.has("--help --version"), c.has(listsOnly), c.matchesOne(otherSubcommands):
		return false
	case c.matchesOne(testCommands):
		return true
	case c.is("docker|docker-compose ... run|exec"):
		return c.containerTests()
	case c.task == "" && slices.ContainsFunc(testCommands, func(r rule) bool { return c.is(r.command) }):
		return false
	case c.name == unknown && c.task == "":
		return c.inTests || c.Operand(0) == "test" || hasWord(strings.NewReplacer(unknownStart, "", unknownEnd, "").Replace(c.program), "test")
	case c.task != "":
		return c.taskTests()
	}
	return c.inTests && !cmdline.OneOf(c.name, notTests)
}

// hasTestTarget reports whether a build script is told to test, as in build.sh --target Test.
func (c call) hasTestTarget() bool {
	targets := cmdline.Parse(c.args, "--target").Values("--target")
	return strings.EqualFold(cmp.Or(append(targets, c.args...)...), "test")
}

// taskTests judges a task or a script by its name, or a script by its first argument.
func (c call) taskTests() bool {
	switch {
	case namesTests(c.task), namesWholeCheck(c.task), c.isScript && c.hasTestTarget():
		return true
	case namesOtherWork(c.task):
		return false
	case cmdline.OneOf(c.name, "make ninja cmake") && cmdline.OneOf(c.task, "check distcheck check-all"): // the GNU convention
		return true
	case c.name == "rake" && c.task == "default":
		return true
	}
	return c.inTests || !c.isScript && startsWith(c.task, "cov cover coverage")
}
