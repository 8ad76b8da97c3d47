package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig/release"
)

// source is found from the folder in which a test starts, since a build with -trimpath does not know its files' paths.
var source, _ = os.Getwd()

// Source returns the root of slotkit's own checkout.
func Source() string {
	dir := source
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// build builds the slotkit binary of a source folder into Go's cache. The tests of several packages take turns at it: Go
// writes the file in place, so a second build would make the first one's run fail with "text file busy".
func build(dir string) (string, error) {
	turn, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer turn.Close()
	if err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	var stderr strings.Builder
	cmd := exec.Command("go", "-C", dir, "tool", "-n", "slotkit")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("build slotkit in %s: %w\n%s", dir, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

var (
	buildCheckout = sync.OnceValues(func() (string, error) { return build(Source()) })
	buildRelease  = sync.OnceValues(func() (string, error) {
		dir, err := release.Source(Source())
		if err != nil {
			return "", err
		}
		return build(dir)
	})
)

// Binary returns the slotkit binary, built from this checkout into Go's cache. The test cache does not see that
// dependency, so run such tests with -count=1.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildCheckout()
	Must(t, err)
	return path
}

// ReleasedBinary returns the slotkit binary of the last release.
func ReleasedBinary(t testing.TB) string {
	t.Helper()
	path, err := buildRelease()
	Must(t, err)
	return path
}

// Go runs the go command in slotkit's checkout, with the machine's own settings, and returns its output.
func Go(t testing.TB, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"-C", Source()}, args...)...).Output()
	Must(t, err)
	return strings.TrimSpace(string(out))
}

// GoEnv returns the variables with which a sandbox builds from this machine's caches, and downloads nothing.
func GoEnv(t testing.TB) []string {
	t.Helper()
	values := strings.Split(Go(t, "env", "GOCACHE", "GOFLAGS", "GOMODCACHE"), "\n")
	return []string{"GOCACHE=" + values[0], "GOFLAGS=" + values[1], "GOMODCACHE=" + values[2], "GOPROXY=off"}
}

// NewWithGo makes a sandbox that has GoEnv, and the real Mage on its PATH.
func NewWithGo(t testing.TB) *Sandbox {
	t.Helper()
	s := New(t)
	s.Env = append(s.Env, GoEnv(t)...)
	Must(t, os.Symlink(Go(t, "tool", "-n", "mage"), s.Path("bin", "mage")))
	return s
}
