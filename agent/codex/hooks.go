package codex

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// The hook events that slotkit listens to.
const (
	sessionStart      = "SessionStart"
	sessionEnd        = "SessionEnd"
	userPromptSubmit  = "UserPromptSubmit"
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
	postToolUse       = "PostToolUse"
	preModelRequest   = "PreModelRequest"
	stop              = "Stop"
	interrupt         = "Interrupt"
)

const hooksAdvice = "and without them nothing is guarded: see that hooks are not turned off by its config.toml, a profile, " +
	"a managed policy or the command that starts it"

// handlers are the options of slotkit's hooks, by event. Timeouts are in seconds.
type handlers map[string]table

// guardHandlers judge each tool call, and fail closed.
func guardHandlers() handlers {
	return handlers{preToolUse: {"timeout": 300, "onFailure": "block"}}
}

func sessionHandlers(headless bool) handlers {
	const day = 86400
	const whole = 0 // else added context is cut at about 2,500 tokens
	all := handlers{
		sessionStart:      {"timeout": 60, "additionalContextLimit": whole},
		userPromptSubmit:  {"timeout": 900, "additionalContextLimit": whole, "onFailure": "block"},
		permissionRequest: {"timeout": day, "statusMessage": "slotkit: if this waits, answer it from `" + invoked.Operator() + " asks`"},
		postToolUse:       {"timeout": 600, "additionalContextLimit": whole},
		preModelRequest:   {"timeout": 30},
		stop:              {"timeout": day}, // it waits for a gate that the model has left running
	}
	maps.Copy(all, guardHandlers())
	if !headless { // where an end that fires the hook is a person's
		all[interrupt] = table{"timeout": 3}
		all[sessionEnd] = table{"timeout": 3}
	}
	return all
}

// declare adds the handlers to the settings, each with the same command, and returns what tells them from other hooks.
func (all handlers) declare(s settings, command string) (isOwn func(listedHook) bool) {
	for event, options := range all {
		handler := table{"type": "command", "command": command}
		maps.Copy(handler, options)
		s["hooks."+event] = []table{{"hooks": []table{handler}}}
	}
	return func(h listedHook) bool { return h.Source == "sessionFlags" && h.Command == command }
}

// addHooks adds hooks that run binary to the settings, and trusts each by its hash. It has the client confirm that,
// since a headless one skips an untrusted hook in silence. It returns what the client has said of the user's configuration.
func (c client) addHooks(ctx context.Context, s settings, binary string, wanted handlers) (survey, error) {
	command := "exec " + text.ShellQuoted(binary) + " hook" // so that the client is the hook's parent
	isOwn := wanted.declare(s, command)
	found, err := c.survey(ctx, s)
	if err != nil {
		return found, err
	}
	s["hooks.state"] = trust(found.hooks, isOwn)
	if found, err = c.survey(ctx, s); err != nil {
		return found, err
	}
	running := 0
	for _, h := range found.hooks {
		if isOwn(h) && h.Enabled && h.isTrusted() {
			running++
		}
	}
	if running != len(wanted) {
		return found, fmt.Errorf("%s would run %d of slotkit's %d hooks, %s", name, running, len(wanted), hooksAdvice)
	}
	return found, nil
}

// requireFiringHooks has a hook fire in a real run, which unlike the survey reads a profile. The run's provider wants a
// key that nobody has, so it ends before any request. The user's own hooks are off in it, and it has any
// more settings that the real run will have.
func (c client) requireFiringHooks(ctx context.Context, more settings) error {
	const missingKey = "SLOTKIT_NO_SUCH_KEY"
	dir, err := os.MkdirTemp("", "slotkit-hook")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fired := filepath.Join(dir, "fired")
	s := settings{
		"model_provider":          "slotkit",
		"model_providers.slotkit": table{"name": "none", "base_url": "http://127.0.0.1:1", "env_key": missingKey},
	}
	isOwn := handlers{userPromptSubmit: nil}.declare(s, "touch "+text.ShellQuoted(fired))
	found, err := c.survey(ctx, s)
	if err != nil {
		return err
	}
	state := table{}
	for _, h := range found.hooks {
		state[h.Key] = h.state(isOwn(h))
	}
	s["hooks.state"] = state
	maps.Copy(s, more)
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	_, err = c.exec(ctx, oneShot{settings: s, args: []string{"--skip-git-repo-check"}, prompt: "This only tries a hook."})
	if _, missing := os.Stat(fired); missing == nil {
		return nil
	}
	if err != nil && !strings.Contains(err.Error(), missingKey) {
		return fmt.Errorf("%s did not get as far as its hooks: %w", name, err)
	}
	return fmt.Errorf("%s fired no hook in a trial run, %s", name, hooksAdvice)
}

// state is a hook's entry in hooks.state.
func (h listedHook) state(enabled bool) table {
	return table{"trusted_hash": h.CurrentHash, "enabled": enabled}
}

// trust returns hooks.state. Another's hook that the user has not trusted is turned off for this run. It gets its hash
// too, since one that is only turned off still raises the client's dialog.
func trust(listed []listedHook, isOwn func(listedHook) bool) table {
	state := table{}
	for _, h := range listed {
		if isOwn(h) || !h.isTrusted() {
			state[h.Key] = h.state(isOwn(h))
		}
	}
	return state
}
