package detect

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/workflow"
)

// The systems on which a gate runs, spelled as in runner.os.
const (
	linux = "Linux"
	macOS = "macOS"
)

// machine is what a matrix's combination should fit.
type machine struct {
	system  string
	arch    string                       // x64 or arm64
	version func(language string) string // the installed one, or ""; may be nil
}

func thisMachine(ctx context.Context) machine {
	m := machine{system: workflow.RunnerOS(), arch: strings.Replace(runtime.GOARCH, "amd64", "x64", 1)}
	asked := map[string]string{}
	m.version = func(language string) string {
		if _, done := asked[language]; !done {
			asked[language] = installedVersion(ctx, language)
		}
		return asked[language]
	}
	return m
}

// typical leaves out what differs among teammates on one system, for the decisions on which they must agree.
func (m machine) typical() machine { return machine{system: m.system, arch: "x64"} }

var versionNumber = lazyRegexp(`\d+(\.\d+)*`)

// installedVersion asks a language's program. It does so outside the repository, where no file makes a version manager
// fetch a toolchain.
func installedVersion(ctx context.Context, language string) string {
	command := strings.Fields(map[string]string{
		"python": "python3 --version", "node": "node --version", "go": "go version", "ruby": "ruby --version",
		"java": "java -version", "php": "php --version", "dotnet": "dotnet --version",
	}[language])
	if len(command) == 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = os.TempDir()
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		logging.Dropped(err, "ask for a toolchain's version", "program", command[0])
		return ""
	}
	return versionNumber().FindString(string(out))
}
