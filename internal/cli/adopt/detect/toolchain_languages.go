package detect

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"mvdan.cc/sh/v3/syntax"
)

func golang(files tree) toolchain {
	t := toolchain{name: "go", file: "go.mod", programs: "go gotestsum richgo ginkgo"}
	var packages []string
	if work, err := modfile.ParseWork("go.work", []byte(files.text("go.work")), nil); err == nil && len(work.Use) > 0 {
		t.file = "go.work"
		for _, use := range work.Use {
			if fs.ValidPath(path.Clean(use.Path)) { // a module outside the repository is not its code
				pattern, _ := syntax.Quote("./"+path.Join(use.Path, "..."), syntax.LangPOSIX)
				packages = append(packages, pattern)
			}
		}
	} else if files.has("go.mod") {
		packages = []string{"./..."}
	}
	if all := strings.Join(packages, " "); all != "" {
		t.steps = []Step{{"vet", "go vet " + all}, {"test", "go test " + all}}
	}
	return t
}

func node(files tree) toolchain {
	t := toolchain{name: "node", file: packageFile, programs: "npm npx pnpm yarn bun node jest vitest mocha turbo nx"}
	if !files.has(t.file) {
		return t
	}
	manifest, err := readPackage(files)
	if err != nil {
		t.unfit = "package.json cannot be read: " + err.Error()
		return t
	}
	manager := packageManager(files, manifest)
	switch {
	case manager == "yarn" && files.has(".yarnrc.yml"):
		t.setup = "yarn install --immutable"
	case manager != "npm":
		t.setup = manager + " install --frozen-lockfile"
	case slices.ContainsFunc(npmLockFiles(), files.has):
		t.setup = "npm ci"
	case len(manifest.Dependencies)+len(manifest.DevDependencies)+len(manifest.Workspaces) > 0:
		t.setup = "npm install --no-package-lock" // a new lock file would be a change on every card
	}
	for _, name := range []string{"lint", "typecheck", "build", "test"} {
		script, found := manifest.Scripts[name]
		switch {
		case !found, strings.Contains(string(script), "no test specified"): // the script that npm init writes
		case name == "test" && manager != "bun": // bun test is its own runner, not the script
			t.steps = append(t.steps, Step{name, manager + " test"})
		default:
			t.steps = append(t.steps, Step{name, manager + " run " + name})
		}
	}
	return t
}

func rust(files tree) toolchain {
	t := toolchain{name: "rust", file: "Cargo.toml", programs: "cargo cross"}
	if files.has(t.file) {
		t.steps = []Step{{"test", "cargo test --workspace"}}
	}
	return t
}

// firstOf returns the first of the files that exists, or "".
func (t tree) firstOf(names ...string) string {
	if i := slices.IndexFunc(names, t.has); i >= 0 {
		return names[i]
	}
	return ""
}

func python(files tree) toolchain {
	t := toolchain{name: "python", programs: "python pytest tox nox uv uvx poetry pdm pipenv hatch coverage"}
	if t.file = files.firstOf("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "manage.py", "Pipfile"); t.file == "" {
		return t
	}
	declared := folder{tree: files}.texts("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt", "Pipfile")
	usesTox := strings.Contains(declared, "[testenv") || strings.Contains(declared, "[tool.tox") || files.has("tox.toml")
	runner := ""
	switch {
	case files.has("uv.lock"):
		runner = "uv run "
	case files.has("poetry.lock"):
		runner, t.setup = "poetry run ", "poetry install"
	case files.has("pdm.lock"):
		runner, t.setup = "pdm run ", "pdm sync"
	case files.has("Pipfile.lock"):
		runner, t.setup = "pipenv run ", "pipenv sync --dev"
	case usesTox: // it installs the dependencies itself
		t.steps = []Step{{"test", "tox -e py"}}
		return t
	}
	module := cmp.Or(runner, "python3 -m ")
	if strings.Contains(files.text("pyproject.toml"), "[tool.ruff") {
		t.steps = []Step{{"lint", module + "ruff check"}}
	}
	test := module + "pytest"
	if files.has("manage.py") && !files.has("pytest.ini") && !mentions(declared, "pytest") {
		test = runner + "python3 manage.py test"
	}
	t.steps = append(t.steps, Step{"test", test})
	return t
}

var rakeTestTask = lazyRegexp(`TestTask|task[ (]+[:"']?test\b`)

func ruby(files tree) toolchain {
	t := toolchain{name: "ruby", file: files.firstOf("Gemfile", "Rakefile"), programs: "bundle rake rspec ruby rails rubocop", optional: true}
	runner := ""
	if t.file == "Gemfile" {
		runner, t.setup = "bundle exec ", "bundle install"
	}
	usesRSpec := files.has(".rspec") || files.has("spec/spec_helper.rb") && !mentions(files.text("spec/spec_helper.rb"), "minitest")
	switch {
	case t.file == "":
	case usesRSpec:
		t.steps = []Step{{"test", runner + "rspec"}}
	case files.has("bin/rails") && files.has("test"):
		t.steps = []Step{{"test", "bin/rails test"}}
	case rakeTestTask().MatchString(files.text("Rakefile")):
		t.steps = []Step{{"test", runner + "rake test"}}
	case files.has("Rakefile") && files.firstOf("test", "spec") != "":
		t.steps = []Step{{"test", runner + "rake"}}
	}
	return t
}

func php(files tree) toolchain {
	t := toolchain{name: "php", file: "composer.json", programs: "composer php phpunit pest vendor", optional: true}
	if !files.has(t.file) {
		return t
	}
	t.setup = "composer install --no-interaction"
	var manifest struct{ Scripts map[string]json.RawMessage }
	content := files.text(t.file)
	switch err := json.Unmarshal([]byte(content), &manifest); {
	case err != nil:
		t.unfit = "composer.json cannot be read: " + err.Error()
	case manifest.Scripts["test"] != nil:
		t.steps = []Step{{"test", "composer test"}}
	case strings.Contains(content, `"pestphp/pest"`):
		t.steps = []Step{{"test", "vendor/bin/pest"}}
	case files.firstOf("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml") == "" && !strings.Contains(content, `"phpunit/phpunit"`):
	case files.has("phpunit"):
		t.steps = []Step{{"test", "php ./phpunit"}}
	case strings.Contains(content, `"symfony/phpunit-bridge"`) && !strings.Contains(content, `"phpunit/phpunit"`):
		t.steps = []Step{{"test", "vendor/bin/simple-phpunit"}}
	default:
		t.steps = []Step{{"test", "vendor/bin/phpunit"}}
	}
	return t
}

// wrapped returns a build tool's wrapper script, where the repository has one.
func wrapped(files tree, tool string) string {
	if files.has(tool + "w") {
		return "./" + tool + "w"
	}
	return tool
}

func maven(files tree) toolchain {
	t := toolchain{name: "maven", file: "pom.xml", programs: "mvn mvnw maven"}
	if files.has(t.file) && (files.has("mvnw") || !files.has("gradlew")) { // of two builds, the one with a wrapper is in use
		t.steps = []Step{{"test", wrapped(files, "mvn") + " -B test"}}
	}
	return t
}

func gradle(files tree) toolchain {
	t := toolchain{name: "gradle", programs: "gradle gradlew"}
	if t.file = files.firstOf("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"); t.file != "" {
		t.steps = []Step{{"test", wrapped(files, "gradle") + " test"}}
	}
	return t
}

// dotnet names the solution unless it is alone at the root, since `dotnet test` refuses to choose among several.
func dotnet(files tree) toolchain {
	t := toolchain{name: "dotnet", programs: "dotnet"}
	glob := func(patterns ...string) (found []string) {
		for _, pattern := range patterns {
			matches, _ := fs.Glob(files, pattern) // the patterns are constants
			found = append(found, matches...)
		}
		return found
	}
	atRoot := glob("*.sln", "*.slnx", "*.*proj")
	for _, found := range [][]string{glob("*.sln", "*.slnx"), glob("*.[cf]sproj", "*.vbproj"), glob("[sS]rc/*.sln", "[sS]rc/*.slnx", "[sS]ource/*.sln")} {
		if len(found) == 0 {
			continue
		}
		t.file = slices.MinFunc(found, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		command := "dotnet test"
		if len(atRoot) != 1 || atRoot[0] != t.file {
			quoted, _ := syntax.Quote(t.file, syntax.LangPOSIX)
			command += " " + quoted
		}
		t.steps = []Step{{"test", command}}
		break
	}
	return t
}

func elixir(files tree) toolchain {
	t := toolchain{name: "elixir", file: "mix.exs", programs: "mix", optional: true}
	if files.has(t.file) {
		t.setup = "mix deps.get"
		t.steps = []Step{{"test", "mix test"}}
	}
	return t
}

func swift(files tree) toolchain {
	t := toolchain{name: "swift", file: "Package.swift", programs: "swift"}
	if strings.Contains(files.text(t.file), ".testTarget") {
		t.steps = []Step{{"test", "swift test"}}
	}
	return t
}
