package testrig

import (
	"bytes"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command prepares a program to run in the repository. The name "slotkit" is the binary under test.
func (r *Repo) Command(name string, args ...string) *exec.Cmd {
	if name == "slotkit" {
		name = r.Binary()
	}
	cmd := exec.Command(name, args...)
	cmd.Dir = r.Root
	cmd.Env = slices.Concat(r.Env, r.env)
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Result is a program that has ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a program to its end.
func (r *Repo) Run(name string, args ...string) Result {
	r.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := r.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		r.T.Errorf("%s: %v", name, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// OK runs a program that must succeed and returns its trimmed output.
func (r *Repo) OK(name string, args ...string) string {
	r.T.Helper()
	res := r.Run(name, args...)
	if res.Code != 0 {
		r.T.Fatalf("%s %q exited %d\n%s%s", name, args, res.Code, res.Stdout, res.Stderr)
	}
	return strings.TrimSpace(res.Stdout)
}

// Git runs git, which must succeed.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	return r.OK("git", args...)
}

// Slotkit runs slotkit, which must succeed.
func (r *Repo) Slotkit(args ...string) string {
	r.T.Helper()
	return r.OK("slotkit", args...)
}

// Refused runs slotkit, which must exit with code and say want.
func (r *Repo) Refused(code int, want string, args ...string) {
	r.T.Helper()
	if res := r.Run("slotkit", args...); res.Code != code || !strings.Contains(res.Stdout+res.Stderr, want) {
		r.T.Fatalf("slotkit %q exited %d, want %d and %q\n%s%s", args, res.Code, code, want, res.Stdout, res.Stderr)
	}
}
