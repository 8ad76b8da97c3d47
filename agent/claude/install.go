package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Tested is the version of the client that slotkit is tested with.
const Tested = "2.1.358"

// Install is the user's client, asked about itself. No question starts a session or calls a model.
type Install struct {
	Command []string
	Dir     string // where it runs
}

func (i Install) output(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, i.Command[0], slices.Concat(i.Command[1:], args)...)
	cmd.Dir = i.Dir
	cmd.Env = Environ()
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		err = fmt.Errorf("`%s %s` failed: %s", filepath.Base(i.Command[0]), strings.Join(cmd.Args[1:], " "), cmp.Or(said, err.Error()))
	}
	return out, err
}

// Version returns what the client says its version is, or "" when the program is not Claude Code.
func (i Install) Version(ctx context.Context) (string, error) {
	out, err := i.output(ctx, "--version")
	if version, found := strings.CutSuffix(strings.TrimSpace(string(out)), " (Claude Code)"); found {
		return version, err
	}
	return "", err
}

// LoggedIn reports whether the client has credentials. It does not try them.
func (i Install) LoggedIn(ctx context.Context) (bool, error) {
	out, err := i.output(ctx, "auth", "status", "--json") // it exits 1 when there are none
	var status struct{ LoggedIn bool }
	if bad := json.Unmarshal(out, &status); bad != nil {
		return false, cmp.Or(err, bad)
	}
	return status.LoggedIn, nil
}

// Validate returns what the client finds wrong with a plugin. A session would drop those parts in silence.
func (i Install) Validate(ctx context.Context, dir string) (problems []string, err error) {
	out, err := i.output(ctx, "plugin", "validate", "--strict", "--json", dir)
	type part struct {
		File             string
		Errors, Warnings []struct{ Message string }
	}
	var report struct {
		Manifest part
		Contents []part
	}
	if err == nil || json.Unmarshal(out, &report) != nil {
		return nil, err
	}
	for _, p := range append(report.Contents, report.Manifest) {
		for _, problem := range slices.Concat(p.Errors, p.Warnings) {
			problems = append(problems, filepath.Base(p.File)+": "+problem.Message)
		}
	}
	if len(problems) > 0 { // they explain the exit code
		return problems, nil
	}
	return nil, err
}

// Trusts reports whether the user has accepted the trust dialog for a repository. That covers its worktrees, wherever
// they lie; trust in a folder above it does not.
func Trusts(root string) (bool, error) {
	path := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var settings struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	if err := cmp.Or(err, json.Unmarshal(raw, &settings)); err != nil {
		return false, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return settings.Projects[root].HasTrustDialogAccepted, nil
}
