package codex

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
)

// queryLimit is how long the client may take to answer a question about itself.
const queryLimit = 30 * time.Second

// client is the user's Codex, as started in one folder.
type client struct {
	command []string // the program, by its path, and the user's own flags
	dir     string
}

func findClient(s driver.Setup, dir string) (client, error) {
	program, err := driver.Program(codex{}, s)
	c := client{command: slices.Concat([]string{program}, s.Config.Command[1:]), dir: dir}
	return c.withoutOverrides(), err
}

// cmd returns a run of the client that ends with ctx. SIGTERM, unlike SIGKILL, gets through npm's wrapper.
func (c client) cmd(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.command[0], slices.Concat(c.command[1:], args)...)
	cmd.Dir = c.dir
	cmd.Env = append(environ(), "NO_COLOR=1") // its errors are quoted
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// output runs a subcommand that calls no model.
func (c client) output(ctx context.Context, s settings, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := c.cmd(ctx, slices.Concat(s.flags(), args)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), c.failed(args[0], stderr.String(), cmp.Or(ctx.Err(), err))
	}
	return strings.TrimSpace(string(out)), nil
}

// failed words a subcommand's failure, in the client's own words where it has left any.
func (c client) failed(subcommand, said string, err error) error {
	return fmt.Errorf("`%s %s` failed: %s", filepath.Base(c.command[0]), subcommand, cmp.Or(text.Fit(text.Line(said), 400), err.Error()))
}

// version returns "" for a program that does not answer as Codex.
func (c client) version(ctx context.Context) (string, error) {
	out, err := c.output(ctx, nil, "--version")
	if version, found := strings.CutPrefix(out, "codex-cli "); found {
		return version, err
	}
	return "", err
}
