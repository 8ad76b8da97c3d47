package detect

import (
	"slices"
	"strings"
)

// plainTest is a toolchain's usual way to run all tests.
type plainTest struct {
	toolchain string
	programs  string // the words by which a command shows that it applies
	command   string // "" where only the manifest can tell
}

// plainTests has a launcher before the programs that it may start.
var plainTests = []plainTest{
	{"node", "npm npx pnpm yarn bun jest vitest mocha", ""},
	{"rust", "cargo rust", "cargo test --workspace"},
	{"maven", "mvn mvnw maven", "mvn -B test"},
	{"gradle", "gradle gradlew", "gradle test"},
	{"dotnet", "dotnet", "dotnet test"},
	{"python", "tox", "tox -e py"},
	{"python", "pytest nox", "python3 -m pytest"},
	{"ruby", "rspec", "bundle exec rspec"},
	{"ruby", "rails", "bin/rails test"},
	{"ruby", "rake", "bundle exec rake"},
	{"php", "phpunit", "vendor/bin/phpunit"},
	{"cmake", "ctest", ""},
	{"elixir", "mix", "mix test"},
	{"go", "go gotestsum richgo", "go test ./..."},
}

var shellVariable = lazyRegexp(`\$\{?\w+\}?`)

// plainTest tells the toolchain from how a job tests. It is empty where that does not show, and for a nil job.
func (j *job) plainTest() plainTest {
	if j == nil {
		return plainTest{}
	}
	main, found := j.trial.mainTests()
	commands := main.tests
	for _, s := range j.trial.steps {
		if !found && s.runs() { // the last script is the likeliest to test
			commands = []string{s.Script}
		}
	}
	valueOf := func(name string) string { return main.Env[strings.Trim(name, "${}")] }
	expanded := shellVariable().ReplaceAllStringFunc(strings.Join(commands, " "), valueOf)
	named := wordsOf(expanded + " " + j.Calls)
	if i := slices.IndexFunc(plainTests, func(p plainTest) bool { return named.has(p.programs) }); i >= 0 {
		return plainTests[i]
	}
	return plainTest{}
}

// sameToolchain reports whether two jobs may test the same code.
func sameToolchain(a, b *job) bool {
	one, other := a.plainTest().toolchain, b.plainTest().toolchain
	return one == other || one == "" || other == ""
}

// plainGate makes a gate of the usual test command of the toolchain that a job uses, where no manifest gives one.
func (r *repository) plainGate(j *job) (own ownSteps) {
	if command := j.plainTest().command; command != "" {
		own.why = "the usual command of the toolchain in " + j.String()
		own.add(r, Step{"test", r.inTestFolder(j, command)})
	}
	return own
}
