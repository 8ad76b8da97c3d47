package detect

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// allows matches as Claude Code does: a * is any text, and a final " *" may also be nothing.
func allows(all []Allowance, line string) bool {
	return slices.ContainsFunc(all, func(a Allowance) bool {
		return slices.ContainsFunc(a.Commands, func(command string) bool {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(command), `\*`, ".*")
			return line == strings.TrimSuffix(command, " *") || regexp.MustCompile("^"+pattern+"$").MatchString(line)
		})
	})
}

func TestAllowances(t *testing.T) {
	const scripts = `{"devDependencies": {"vitest": "3"}, "scripts": {"//": ["a comment"],
		"test": "vitest run", "test:unit": "vitest run unit", "test:watch": "vitest", "lint": "eslint .", "start": "node .",
		"typecheck": "turbo run types", "build": "tsc", "postbuild": "npm run ship", "ship": "npm publish",
		"docs": "run-s docs:*", "docs:html": "typedoc", "docs:deploy": "node up.js", "format": "npm i -g prettier && prettier -w .",
		"test:a) b": "true"}}`
	const makefile = `TOOL := docker
SEND = $(TOOL) \
  push shop
define ship
twine upload dist/*
endef
.PHONY: app test
app: main.c # before a release
	cargo rustc --release && cp target/release/app .
test lint: app
	./check
build: image
image:
	$(SEND)
docs:
ifdef CI
	$(call ship)
endif
check: check
fmt:
	go install example.test/fmt@latest
coverage := 80
verify:
	./scripts/release.sh
deploy:
	./up
`
	for name, c := range map[string]struct {
		files            []string
		allowed, refused string
	}{
		"nothing": {nil, "", "go test;make;pytest;npm test;cargo test"},
		"go": {[]string{"go.mod", "", ".golangci.yml", ""},
			"go test -run TestBytesRollover .;gofmt -l *.go;go vet .;go doc -all ./english;go run /tmp/scratch/main.go;go run ./gen.go;golangci-lint run",
			"go install ./...;go get x;go env -w A=b;go run example.test/x@v1;go run example.test/x@v1 ./a.go;go run ./cmd/deploy;staticcheck"},
		"npm": {[]string{"package.json", scripts},
			"npm test;npm test -- a;npm run test:unit;npm run lint -- --fix;npm run typecheck;npm run docs:html;npx vitest run a",
			"npm run build;npm run ship;npm run docs;npm run docs:deploy;npm run format;npm run test:watch;npm run start;npm run test:a) b;" +
				"npm run typecheck -- deploy;npx jest;npm publish;npm install -g x;pnpm test"},
		"pnpm workspace": {[]string{"package.json", "{}", "pnpm-lock.yaml", "", "packages/web/package.json", scripts},
			"pnpm test;pnpm lint;pnpm run lint;pnpm exec vitest", "npm test;pnpm publish;pnpm dlx x;pnpm exec x"},
		"own lock": {[]string{"yarn.lock", "", "web/package.json", scripts, "web/package-lock.json", ""}, "npm test", "yarn test"},
		"yarn":     {[]string{"package.json", scripts, "yarn.lock", ""}, "yarn test;yarn run lint;yarn vitest", "yarn build;yarn global add x"},
		"bun":      {[]string{"package.json", scripts, "bun.lock", ""}, "bun test;bun run lint;bunx vitest", "bun lint;bunx x"},
		"unfit in one folder": {[]string{"a/package.json", `{"scripts": {"build": "tsc", "lint": "eslint"}}`, "b/package.json", scripts},
			"npm run lint", "npm run build"},
		"bad JSON": {[]string{"package.json", "{"}, "", "npm test"},
		"pip": {[]string{"requirements.txt", "mypy==1\n", "ruff.toml", ""},
			"pytest -x;python3 -m pytest;python -m unittest;ruff check .;ruff format;mypy .", "black .;python3 x.py;python -m pip install x"},
		"uv":     {[]string{"pyproject.toml", "[tool.ruff]", "uv.lock", ""}, "uv run pytest a;uv run ruff check;uv build", "uv publish;uv run x;uv tool install x"},
		"poetry": {[]string{"pyproject.toml", "mkdocs", "poetry.lock", ""}, "poetry run pytest;poetry run mkdocs build", "poetry publish;poetry run mkdocs gh-deploy"},
		"rust":   {[]string{"Cargo.toml", ""}, "cargo test a;cargo clippy;cargo fmt;cargo doc", "cargo publish;cargo install x"},
		"ruby": {[]string{"Gemfile", "gem 'rspec'", "Rakefile", ""},
			"bundle exec rspec spec/a.rb;bundle exec rake test", "bundle exec rake test release;bundle exec rubocop"},
		"maven":  {[]string{"pom.xml", "", "mvnw", "", "core/pom.xml", "spotless"}, "./mvnw -q test;./mvnw spotless:apply", "./mvnw test deploy;./mvnw install;mvn test"},
		"gradle": {[]string{"build.gradle.kts", ""}, "gradle test", "gradle test publish"},
		".NET":   {[]string{"src/Shop/Shop.csproj", ""}, "dotnet test --filter A;dotnet build", "dotnet publish;dotnet build -t:Publish"},
		"make": {[]string{"Makefile", makefile}, "make;make test;make lint;make check",
			"make test deploy;make deploy;make build;make docs;make fmt;make verify;make coverage;make all"},
		"default goal ships":     {[]string{"Makefile", ".DEFAULT_GOAL := deploy\ntest:\ndeploy:\n"}, "make test", "make"},
		"default goal elsewhere": {[]string{"Makefile", "-include ci.mk\ntest:\n"}, "make test", "make"},
		"several": {[]string{"go.mod", "", "Makefile", "test:\n", "web/package.json", scripts,
			"vendor/x/Cargo.toml", "", ".cache/pom.xml", "", "a/b/c/setup.py", ""}, "go test;make test;npm test", "cargo test;mvn test;pytest"},
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{}
			for i := 0; i < len(c.files); i += 2 {
				files[c.files[i]] = &fstest.MapFile{Data: []byte(c.files[i+1])}
			}
			got := allowances(tree{files})
			for want, lines := range map[bool]string{true: c.allowed, false: c.refused} {
				for line := range strings.SplitSeq(lines, ";") {
					if line != "" && allows(got, line) != want {
						t.Errorf("%q is allowed: %v, by %v", line, !want, got)
					}
				}
			}
		})
	}
}
