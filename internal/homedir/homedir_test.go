package homedir_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/homedir"
	"github.com/slotkit/slotkit/internal/testrig"
)

// enter gives this process a sandbox's environment and no other, with only the sandbox's own programs on PATH.
func enter(t *testing.T, box *testrig.Sandbox, env ...string) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	for _, entry := range slices.Concat(box.Env, []string{"PATH=" + box.Path("bin")}, env) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func TestEveryTokenVariableThatAForgeReadsIsListed(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testrig.Source(), "forge", "connect", "*.go"))
	testrig.Must(t, err)
	var read []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		testrig.Must(t, err)
		read = append(read, regexp.MustCompile(`\b[A-Z_]+_TOKEN\b`).FindAllString(string(source), -1)...)
	}
	testrig.Contains(t, strings.Join(read, " "), "GH_TOKEN", "FORGEJO_TOKEN")
	testrig.Equal(t, slices.DeleteFunc(read, func(name string) bool { return slices.Contains(homedir.TokenVariables(), name) }), []string{})
}

func TestTokenFilesAreListedWhereVariablesHaveMovedThem(t *testing.T) {
	box := testrig.New(t)
	enter(t, box, "GH_CONFIG_DIR=/gh", "XDG_CONFIG_HOME=/xdg", "NETRC=/etc/netrc")
	testrig.Contains(t, strings.Join(homedir.TokenFiles(), " "), "/gh/hosts.yml", "/xdg/gh/hosts.yml", "/xdg/tea/config.yml", "/xdg/git/credentials",
		"/etc/netrc", box.Path("home", ".config", "gh", "hosts.yml"), box.Path("home", ".tea", "tea.yml"))
}

func TestCachesOfInstalledToolchainsAreMade(t *testing.T) {
	box := testrig.New(t)
	for _, program := range []string{"npm", "cargo", "uv"} {
		testrig.Must(t, os.WriteFile(box.Path("bin", program), nil, 0o700))
	}
	box.At(box.Dir).Write("go.env", "GOMODCACHE="+box.Path("modules")+"\n")
	enter(t, box, "GOENV="+box.Path("go.env"), "GOCACHE="+box.Path("built"), "CARGO_HOME="+box.Path("cargo"), "XDG_CACHE_HOME="+box.Path("xdg"),
		"CARGO_TARGET_DIR="+box.Dir, "GOLANGCI_LINT_CACHE=relative", "STATICCHECK_CACHE=/")
	var made []string
	for _, dir := range homedir.MakeCaches(t.Context()) {
		_, err := os.Stat(dir)
		testrig.Must(t, err)
		made = append(made, strings.TrimPrefix(dir, box.Dir+"/"))
	}
	testrig.Equal(t, made, []string{"built", "cargo/git", "cargo/registry", "home/.npm", "home/go/pkg/sumdb", "modules", "xdg/uv"})
}
