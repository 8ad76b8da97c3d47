package detect

import (
	"regexp"
	"strings"
)

func goCommands(dir folder, c *commands) {
	if !dir.hasAny("go.mod", "go.work") {
		return
	}
	c.open("go", "build", "test", "vet", "doc", "list", "fmt")
	c.open("", "gofmt")
	// Only a path may follow `go run`: given pkg@version, it fetches and runs remote code.
	c.exact("go", "run ./*.go", "run /*.go")
	if dir.hasAny(".golangci.*") {
		c.open("golangci-lint", "run", "fmt")
	}
	if dir.has("staticcheck.conf") {
		c.open("", "staticcheck")
	}
}

func rustCommands(dir folder, c *commands) {
	if !dir.has("Cargo.toml") {
		return
	}
	c.open("cargo", "build", "check", "test", "clippy", "fmt", "doc")
	if dir.has(".config/nextest.toml") {
		c.open("cargo", "nextest run")
	}
}

func pythonCommands(dir folder, c *commands) {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile", "requirements.txt", "requirements-dev.txt"}
	if !dir.hasAny(manifests...) {
		return
	}
	// A session tries the project's own launcher first, and the others where it has none.
	launchers := []string{"", "python -m", "python3 -m"}
	switch {
	case dir.inherits("uv.lock"):
		launchers = []string{"uv run", "uv run python -m"}
		c.open("uv", "build")
	case dir.inherits("poetry.lock"):
		launchers = []string{"poetry run", "poetry run python -m"}
		c.open("poetry", "build")
	case dir.has("Pipfile"):
		launchers = []string{"pipenv run", "pipenv run python -m"}
	}
	tools := []string{"pytest"}
	declared := dir.texts(manifests...)
	for _, command := range []string{"ruff check", "ruff format", "black", "isort", "flake8", "pylint", "mypy", "pyright", "mkdocs build"} {
		tool, _, _ := strings.Cut(command, " ")
		if mentions(declared, tool) || dir.hasAny(tool+".toml", "."+tool+".toml", tool+".ini", tool+".yml", "."+tool) {
			tools = append(tools, command)
		}
	}
	for _, launcher := range launchers {
		c.open(launcher, tools...)
		if strings.HasSuffix(launcher, " -m") {
			c.open(launcher, "unittest")
		}
	}
	if mentions(declared, "sphinx") {
		c.open(launchers[0], "sphinx-build")
	}
}

func rubyCommands(dir folder, c *commands) {
	if !dir.has("Gemfile") {
		return
	}
	gems := dir.texts("Gemfile", "Gemfile.lock")
	for _, tool := range []struct{ gem, command string }{{"rspec", "rspec"}, {"rubocop", "rubocop"}, {"standard", "standardrb"}, {"yard", "yard doc"}} {
		if mentions(gems, tool.gem) {
			c.open("bundle exec", tool.command)
		}
	}
	if dir.has("bin/rails") {
		c.open("bin/rails", "test")
	}
	if dir.has("Rakefile") {
		c.exact("bundle exec rake", "test", "spec") // an argument would be one more task, such as release
	}
}

// mavenCommands allows no arguments, since one could be a further goal, such as deploy.
func mavenCommands(dir folder, c *commands) {
	if !dir.has("pom.xml") {
		return
	}
	launcher := "mvn"
	if dir.inherits("mvnw") {
		launcher = "./mvnw"
	}
	goals := []string{"compile", "test", "package", "verify", "javadoc:javadoc"}
	pom := dir.text("pom.xml")
	if mentions(pom, "spotless") {
		goals = append(goals, "spotless:check", "spotless:apply")
	}
	if mentions(pom, "checkstyle") {
		goals = append(goals, "checkstyle:check")
	}
	c.exact(launcher, goals...)
	c.exact(launcher+" -q", goals...)
}

// gradleCommands allows no arguments, since one could be a further task, such as publish.
func gradleCommands(dir folder, c *commands) {
	if !dir.hasAny("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return
	}
	launcher := "gradle"
	if dir.inherits("gradlew") {
		launcher = "./gradlew"
	}
	c.exact(launcher, "assemble", "build", "test", "check", "javadoc")
	if mentions(dir.texts("build.gradle", "build.gradle.kts"), "spotless") {
		c.exact(launcher, "spotlessCheck", "spotlessApply")
	}
}

func dotnetCommands(dir folder, c *commands) {
	if dir.hasAny("*.sln", "*.slnx", "*.csproj", "*.fsproj", "*.vbproj") {
		c.exact("dotnet", "build") // with arguments, it is how MSBuild's other targets are run
		c.open("dotnet", "test", "format")
	}
}

func mentions(content, word string) bool {
	return regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(word) + `\b`).MatchString(content)
}
