package detect_test

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func choose(t *testing.T, repo *testrig.Repo) detect.Choices {
	t.Helper()
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	c, err := detect.Choose(t.Context(), ws, "", "")
	testrig.Must(t, err)
	return c
}

func TestGateAndSetup(t *testing.T) {
	const scripts = `"scripts": {"test": "jest", "lint": "eslint", "start": "node ."}`
	const ci = ".github/workflows/ci.yml"
	job := func(id string, runs ...string) string {
		return "  " + id + ":\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: " +
			strings.Join(runs, "\n      - run: ") + "\n"
	}
	for name, c := range map[string]struct {
		files               []string
		steps, setup, unfit string
	}{
		"nothing": {},
		"go":      {files: []string{"go.mod", "module m\n", "Makefile", "test:\n"}, steps: "vet=go vet ./...;test=go test ./..."},
		"go.work": {files: []string{"go.work", "use (\n.\n\"./a b\"\n../out\n)\n"}, steps: "vet=go vet ./... './a b/...';test=go test ./... './a b/...'"},
		"npm": {files: []string{"package.json", "\uFEFF{" + scripts + "}\r\n", "package-lock.json", "{}"},
			steps: "lint=npm run lint;test=npm test", setup: "npm ci"},
		"no lock":  {files: []string{"package.json", `{"dependencies": {"a": "1"}}`}, setup: "npm install --no-package-lock"},
		"npm init": {files: []string{"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
		"pnpm": {files: []string{"package.json", `{"packageManager": "pnpm@9",` + scripts + "}"},
			steps: "lint=pnpm run lint;test=pnpm test", setup: "pnpm install --frozen-lockfile"},
		"bun": {files: []string{"package.json", "{" + scripts + "}", "bun.lock", ""},
			steps: "lint=bun run lint;test=bun run test", setup: "bun install --frozen-lockfile"},
		"bad JSON": {files: []string{"package.json", "{"}, unfit: "package.json cannot be read"},
		"two": {files: []string{"Cargo.toml", "", "pyproject.toml", "[tool.ruff]\n", "uv.lock", ""},
			steps: "rust-test=cargo test --workspace;python-lint=uv run ruff check;python-test=uv run pytest"},
		"make":      {files: []string{"Makefile", "lint := x\npretest:\nall test: a\n"}, steps: "test=make test"},
		"bare make": {files: []string{"Makefile", "app: app.c\n"}, steps: "build=make"},
		"CI first": {files: []string{"go.mod", "", ci, "on: [push, pull_request]\njobs:\n" + job("build", "make") + job("deploy", "make test ship") +
			job("unit", "sudo apt-get -y install jq", "make test", "npm publish")}, steps: "make test=make test"},
		"not on a pull request": {files: []string{ci, "on: workflow_dispatch\njobs:\n" + job("test", "make test"),
			".gitea/workflows/release.yml", "on: push\njobs:\n" + job("build", "make test")}},
		"unfit CI": {files: []string{"Cargo.toml", "", ci, "on:\n  push:\njobs:\n" + job("test", "make ${{ secrets.X }}")},
			steps: "test=cargo test --workspace", unfit: ci + " cannot be the gate as it is: job test"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := choose(t, testrig.New(t).Init("host", c.files...))
			var steps []string
			for _, step := range got.Steps {
				steps = append(steps, step.Name+"="+step.Run)
			}
			testrig.Equal(t, []string{strings.Join(steps, ";"), got.Setup}, []string{c.steps, c.setup})
			testrig.Equal(t, len(got.Unfit) > 0, c.unfit != "")
			testrig.Contains(t, strings.Join(got.Unfit, ""), c.unfit)
		})
	}
}

func TestBaseIsTheRemotesDefaultAndOtherwiseSaidToBeAGuess(t *testing.T) {
	repo := testrig.New(t).Init("host")
	repo.Publish()
	repo.Git("switch", "-qc", "adopt")
	c := choose(t, repo)
	testrig.Equal(t, []any{c.Base, c.BaseGuessed}, []any{"main", false})
	repo.Git("remote", "set-url", "origin", repo.Path("gone"))
	c = choose(t, repo)
	testrig.Equal(t, []any{c.Base, c.BaseGuessed}, []any{"adopt", true})
}
