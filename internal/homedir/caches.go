package homedir

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/logging"
)

// toolchain is the folders that some programs write to as they build.
type toolchain struct {
	programs []string // any one of them on PATH means that the toolchain is installed
	caches   []string
}

// MakeCaches returns the caches of the toolchains that are installed, and makes those that are missing: a sandbox
// can only open a folder that exists. No folder of programs, settings or logins is among them.
func MakeCaches(ctx context.Context) []string {
	return makeCaches(goCaches(ctx), toolchains())
}

// MakeCommitCaches is MakeCaches for the runners of git hooks, which keep their hooks' programs there too.
func MakeCommitCaches() []string {
	home, _ := os.UserHomeDir()
	xdg := place("XDG_CACHE_HOME", home, ".cache")
	return makeCaches(nil, []toolchain{
		{[]string{"pre-commit", "python3"}, []string{place("PRE_COMMIT_HOME", xdg, "pre-commit")}}, // often it is only in a virtualenv
		{[]string{"prek"}, []string{place("PREK_HOME", xdg, "prek")}},
	})
}

func makeCaches(caches []string, known []toolchain) []string {
	for _, tools := range known {
		if slices.ContainsFunc(tools.programs, installed) {
			caches = append(caches, tools.caches...)
		}
	}
	var made []string
	for _, dir := range absoluteOnce(caches) {
		if holdsHome(dir) {
			continue
		}
		err := os.MkdirAll(dir, 0o755)
		logging.Dropped(err, "make a cache", "dir", dir)
		if err == nil {
			made = append(made, dir)
		}
	}
	return made
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// holdsHome reports whether opening dir would open the home folder, as a careless variable can ask for.
func holdsHome(dir string) bool {
	home, _ := os.UserHomeDir()
	return strings.HasPrefix(home+"/", strings.TrimSuffix(filepath.Clean(dir), "/")+"/")
}

// goCaches asks the go command, since `go env -w` moves them without a variable.
func goCaches(ctx context.Context) []string {
	if !installed("go") {
		return nil
	}
	cmd := exec.CommandContext(ctx, "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOTMPDIR")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local") // a go.mod must not start a download
	var env map[string]string
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	logging.Dropped(err, "ask go for its caches")
	firstPath, _, _ := strings.Cut(env["GOPATH"], string(filepath.ListSeparator))
	return []string{env["GOCACHE"], env["GOMODCACHE"], env["GOTMPDIR"], filepath.Join(firstPath, "pkg", "sumdb")}
}

func toolchains() []toolchain {
	home, _ := os.UserHomeDir()
	native, _ := os.UserCacheDir()
	xdg := place("XDG_CACHE_HOME", home, ".cache") // uv uses it on macOS too
	data := place("XDG_DATA_HOME", home, ".local", "share")
	cargo := place("CARGO_HOME", home, ".cargo")
	gradle := place("GRADLE_USER_HOME", home, ".gradle")
	return []toolchain{
		{[]string{"go"}, []string{place("GOLANGCI_LINT_CACHE", native, "golangci-lint"), place("STATICCHECK_CACHE", native, "staticcheck")}},
		{[]string{"npm"}, []string{cmp.Or(os.Getenv("npm_config_cache"), place("NPM_CONFIG_CACHE", home, ".npm"))}},
		{[]string{"yarn"}, []string{place("YARN_CACHE_FOLDER", native, "yarn"), filepath.Join(home, ".yarn", "berry", "cache")}},
		{[]string{"pnpm"}, []string{filepath.Join(place("PNPM_HOME", data, "pnpm"), "store"), filepath.Join(native, "pnpm")}},
		{[]string{"bun"}, []string{place("BUN_INSTALL_CACHE_DIR", home, ".bun", "install", "cache")}},
		{[]string{"deno"}, []string{place("DENO_DIR", native, "deno")}},
		{[]string{"cargo"}, []string{filepath.Join(cargo, "registry"), filepath.Join(cargo, "git"), os.Getenv("CARGO_TARGET_DIR")}},
		{[]string{"pip", "pip3", "python3"}, []string{place("PIP_CACHE_DIR", native, "pip")}},
		{[]string{"uv"}, []string{place("UV_CACHE_DIR", xdg, "uv")}},
		{[]string{"poetry"}, []string{place("POETRY_CACHE_DIR", native, "pypoetry")}},
		{[]string{"ccache"}, []string{place("CCACHE_DIR", native, "ccache")}},
		{[]string{"java"}, []string{
			filepath.Join(home, ".m2", "repository"),
			filepath.Join(gradle, "caches"), filepath.Join(gradle, "daemon"), filepath.Join(gradle, "native"), filepath.Join(gradle, "wrapper"),
		}},
	}
}

// place returns the folder that a variable names, or else the usual one.
func place(variable string, usual ...string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(usual...))
}
