package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
)

var _ interface {
	driver.Consultant
	driver.Examiner
	driver.Forker
} = codex{}

// inquiry is a prompt about a folder, for a client that can change nothing.
type inquiry struct {
	dir    string
	prompt string
	schema []byte // of the answer, if it is to be JSON
	fork   string // the conversation that it is put to a copy of, if any
}

func (codex) Consult(ctx context.Context, s driver.Setup, dir, prompt string) (driver.Opinion, error) {
	return inquire(ctx, s, inquiry{dir: dir, prompt: prompt})
}

func (codex) Examine(ctx context.Context, s driver.Setup, dir, prompt string, schema []byte) (driver.Opinion, error) {
	return inquire(ctx, s, inquiry{dir: dir, prompt: prompt, schema: schema})
}

func (codex) AskFork(ctx context.Context, s driver.Setup, worktree, sessionID, question string) (string, error) {
	opinion, err := inquire(ctx, s, inquiry{dir: worktree, prompt: question, fork: sessionID})
	if err != nil {
		return "", fmt.Errorf("the copy of the session gave no reply: %w", err)
	}
	return strings.TrimSpace(opinion.Text), nil
}

func (codex) CanExamine(ctx context.Context, s driver.Setup) error {
	client, err := findReader(s)
	if err != nil {
		return err
	}
	if err := client.requireWorking(ctx, s); err != nil {
		return err
	}
	user, err := client.survey(ctx, distrust(s.Checkout))
	if err != nil {
		return err
	}
	return client.requireLogin(user, true)
}

// inquire gives the client an empty folder as its own, since it takes skills even from one that it does not trust. The
// user's config.toml still counts, because it may name the provider: what in it could write is turned off instead.
func inquire(ctx context.Context, setup driver.Setup, q inquiry) (driver.Opinion, error) {
	client, err := findReader(setup)
	if err != nil {
		return driver.Opinion{}, err
	}
	empty, err := os.MkdirTemp("", "slotkit-codex-")
	if err != nil {
		return driver.Opinion{}, err
	}
	defer os.RemoveAll(empty)
	s := readerSettings(setup.Checkout, empty)
	if err := client.disableMCP(ctx, s); err != nil {
		return driver.Opinion{}, err
	}
	// A rule that allows a command lets it out of the sandbox.
	args := []string{"--sandbox", "read-only", "--ignore-rules", "--cd", empty, "--skip-git-repo-check"}
	if q.schema != nil {
		path := filepath.Join(empty, "answer.schema.json")
		if err := os.WriteFile(path, q.schema, 0o600); err != nil {
			return driver.Opinion{}, err
		}
		args = append(args, "--output-schema", path)
	}
	if q.fork != "" {
		args = append(args, "fork", q.fork)
	}
	whereabouts := fmt.Sprintf("The worktree is %s, and not your own folder: give it as `workdir` to each command that reads it. "+
		"You can change nothing.\n\n", q.dir)
	return client.exec(ctx, oneShot{settings: s, args: args, prompt: whereabouts + q.prompt})
}

// distrust keeps the client from the .codex folder of each of dirs.
func distrust(dirs ...string) settings {
	projects := table{}
	for _, dir := range dirs {
		projects[dir] = table{"trust_level": untrusted}
	}
	return settings{"projects": projects}
}

// readerSettings turn off what acts outside the sandbox.
func readerSettings(checkout, dir string) settings {
	s := distrust(checkout, dir)
	s["project_root_markers"] = []string{} // else the temporary folder may count as part of a project around it
	s["approval_policy"] = "never"
	s["allow_login_shell"] = false
	s["notify"] = []string{}
	s["web_search"] = "disabled"
	for _, feature := range []string{"apps", "browser_use", "computer_use", "hooks", "image_generation", "memories", "plugins"} {
		s["features."+feature] = false
	}
	return s
}

// disableMCP turns off each of the user's MCP servers by name, since an empty table would only be merged into theirs.
// This list, unlike the app server's, has those of a profile.
func (c client) disableMCP(ctx context.Context, s settings) error {
	listed, err := c.output(ctx, s, "mcp", "list", "--json")
	if err != nil {
		return err
	}
	var servers []struct{ Name string }
	if err := json.Unmarshal([]byte(listed), &servers); err != nil {
		return fmt.Errorf("cannot read the list of %s's MCP servers: %w", name, err)
	}
	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	s["mcp_servers"] = turnedOff(names)
	return nil
}

// findReader returns a client for a run that is no slot's session.
func findReader(s driver.Setup) (client, error) {
	c, err := findClient(s, s.Checkout)
	return c.withModelFlags(), err
}
