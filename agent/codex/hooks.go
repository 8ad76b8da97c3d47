package codex

import (
	"context"
	"fmt"
	"maps"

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

// addHooks adds hooks that run binary to the settings, and trusts each by its hash. It has the client confirm that,
// since a headless one skips an untrusted hook in silence. It returns what the client has said of the user's configuration.
func (c client) addHooks(ctx context.Context, s settings, binary string, wanted handlers) (survey, error) {
	command := "exec " + text.ShellQuoted(binary) + " hook" // so that the client is the hook's parent
	for event, options := range wanted {
		handler := table{"type": "command", "command": command}
		maps.Copy(handler, options)
		s["hooks."+event] = []table{{"hooks": []table{handler}}}
	}
	isOwn := func(h listedHook) bool { return h.Source == "sessionFlags" && h.Command == command }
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
		return found, fmt.Errorf("%s would run %d of slotkit's %d hooks, and without them nothing is guarded: "+
			"see that neither its config.toml nor a managed policy turns hooks off, and that it is %s or newer", name, running, len(wanted), tested)
	}
	return found, nil
}

// trust returns hooks.state. Another's hook that the user has not trusted is turned off for this run. It gets its hash
// too, since one that is only turned off still raises the client's dialog.
func trust(listed []listedHook, isOwn func(listedHook) bool) table {
	state := table{}
	for _, h := range listed {
		if isOwn(h) || !h.isTrusted() {
			state[h.Key] = table{"trusted_hash": h.CurrentHash, "enabled": isOwn(h)}
		}
	}
	return state
}
