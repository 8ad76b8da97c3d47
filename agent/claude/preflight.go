package claude

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/slotkit/slotkit/internal/driver"
)

const (
	// leastVersion is the first client that tells its hooks its pid. Without that, no card is ever claimed.
	leastVersion = "2.1.214"
	// versionDeadline is how long a slot waits for the client to tell its version.
	versionDeadline = 10 * time.Second
)

func isOlder(version, than string) bool { return semver.Compare("v"+version, "v"+than) < 0 }

// checkVersion judges what the client says its version is.
func checkVersion(name, version string) driver.Finding {
	switch {
	case !semver.IsValid("v" + version):
		return driver.Warn(name, version+" is no version that slotkit knows how to compare with "+Tested, "")
	case isOlder(version, leastVersion):
		return driver.Fail(name, version+" is older than "+leastVersion+", the oldest in which a session can claim a card", "claude update")
	case isOlder(version, Tested):
		return driver.Warn(name, version+" is older than "+Tested+", which slotkit is tested with", "claude update")
	}
	return driver.Pass(name, version)
}

// requireClient returns why the client would not run a slot's session, or nil. A program that is missing, or does not
// answer as Claude Code, is left to its launch: this machine's settings need not even apply to it.
func (c claudeCode) requireClient(ctx context.Context, s driver.Setup) error {
	name := c.Profile().Name
	version := c.versionIfSafe(ctx, s)
	if version == "" {
		return nil
	}
	for _, found := range []driver.Finding{checkVersion(name, version), checkHooks(s)} {
		if found.Severity == driver.Fatal {
			return fmt.Errorf("%s cannot run a slot: %s. Fix: %s", name, found.Detail, found.Fix)
		}
	}
	return nil
}

func (c claudeCode) versionIfSafe(ctx context.Context, s driver.Setup) string {
	program, err := driver.Program(c, s)
	if err != nil || !onlyTellsVersion(program, s.Config.Command) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, versionDeadline)
	defer cancel()
	client := Install{Command: slices.Concat([]string{program}, s.Config.Command[1:]), Dir: s.Checkout}
	version, _ := client.Version(ctx) // a client that cannot start says why at its launch
	return version
}

// onlyTellsVersion reports whether a command can be run with --version and do nothing else. A script may do anything
// before it passes its arguments on, so it is asked only if it knows the flag. Older clients are Node scripts.
func onlyTellsVersion(program string, command []string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 64<<10)) // what was read decides
	interpreter, _, _ := bytes.Cut(start, []byte("\n"))
	if bytes.HasPrefix(interpreter, []byte("#!")) && !bytes.HasSuffix(interpreter, []byte("node")) {
		return bytes.Contains(start, []byte("--version"))
	}
	return slices.ContainsFunc(command, namesClient)
}

// namesClient recognises the client's program, its npm package and the folder of its native versions.
func namesClient(word string) bool {
	if strings.Contains(word, " ") && !filepath.IsAbs(word) { // a script for sh -c
		return false
	}
	return filepath.Base(word) == "claude" || strings.Contains(word, "@anthropic-ai/claude-code") || strings.Contains(word, "/claude/versions/")
}
