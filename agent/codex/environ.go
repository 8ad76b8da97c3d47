package codex

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// The client sets these for each command, and not for hooks.
const (
	envThread = "CODEX_THREAD_ID"
	envCall   = "CODEX_TOOL_CALL_ID"
)

// envSession holds a session, as JSON.
const envSession = "SLOTKIT_CODEX"

// session is what the hooks and commands of a client must know of its launch.
type session struct {
	Files    string // the driver's folder, which the sandbox cannot write
	Worktree string
	// Queue starts the program that sends the client a message. A headless one takes none.
	Queue []string `json:",omitempty"`
	// Sealed is set where not even a person may let a command out of the sandbox.
	Sealed bool `json:",omitempty"`
	// Delegate is set for a client that does one task for the slot's session.
	Delegate bool `json:",omitempty"`
}

func (s session) entry() string {
	raw, _ := json.Marshal(s) // it holds only text
	return envSession + "=" + string(raw)
}

// currentSession returns the zero session outside one.
func currentSession() (s session) {
	_ = json.Unmarshal([]byte(os.Getenv(envSession)), &s)
	return s
}

// environ returns the environment for a new client. It drops what a surrounding session gave its children, and keeps
// the user's own configuration, such as CODEX_HOME.
func environ() []string {
	inherited := []string{
		envSession, envThread, envCall, "CODEX_SESSION_ID", "CODEX_PERMISSION_PROFILE", "CODEX_CI", "CODEX_VERSION", "CODEX_SANDBOX",
		"CODEX_SANDBOX_NETWORK_DISABLED",
	}
	return slices.DeleteFunc(git.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(inherited, name)
	})
}
