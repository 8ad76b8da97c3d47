// Package codex is the driver for the Codex CLI, and all that slotkit knows of it: its flags, its hooks, its sandbox and
// its transcripts. A session is configured by flags alone, so the user's configuration and login stay as they are.
package codex

import (
	"os"
	"path/filepath"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/skill"
)

const (
	name = "Codex"
	// tested is the version of the client that slotkit is tested with.
	tested = "0.177.3"

	// startLimit is how long the client may take to fire its first hook. It waits for the user's MCP servers first.
	startLimit = 45 * time.Second

	// resetTerminal undoes the alternate screen and its scrolling, mouse and focus reports, bracketed paste, the
	// extended keyboard modes, the scroll region, colours and the cursor's shape.
	resetTerminal = "\x1b[<u\x1b[?1007l\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[>4;0m" +
		"\x1b7\x1b[r\x1b8\x1b[0m\x1b[0 q\x1b[?25h"
)

// NewDriver returns the driver for Codex.
func NewDriver() driver.Driver { return codex{} }

type codex struct{}

var _ interface {
	driver.Follower
	driver.HistoryReader
	driver.Messenger
	driver.Preflighter
	driver.ResetReader
	driver.Sandboxer
	driver.TranscriptReader
	driver.Yielder
} = codex{}

func (codex) Profile() driver.Profile {
	return driver.Profile{
		Kind:              config.Codex,
		Name:              name,
		Tested:            tested,
		MaxContext:        32 << 10,
		AccountFix:        "run `codex login`, or check its plan and model",
		ResetTerminal:     resetTerminal,
		SignalLeavesModes: true,
		MessagesWait:      true,
		StartsAtPrompt:    true,
		StartLimit:        startLimit,
		Unasked: "Runs unasked: shell commands and patches, in a sandbox that can write only here, in the scratch folder and in build caches, " +
			"and the skill's `" + invoked.Agent() + "` commands outside it. Anything else outside it may wait for a person or be denied.",
	}
}

// filesIn is the driver's own folder in a slot's.
func filesIn(slot string) string { return filepath.Join(slot, "codex") }

func (codex) Files(dir string) driver.Files {
	return driver.Files{Binary: filepath.Join(filesIn(dir), "bin", invoked.Binary), Skill: skill.File(filesIn(dir))}
}

func (c codex) Install(s driver.Setup, binary string) error {
	if err := skillOf(s, skill.Variant{}).Write(filesIn(s.Dir)); err != nil { // so that a fault in agent.skill shows at the slot's start
		return err
	}
	return driver.CopyBinary(binary, c.Files(s.Dir).Binary)
}

// ClientPID goes by ancestry, since the client puts its pid in no variable. A hook is its own child, and a command
// descends from the process that gave it a thread's id.
func (codex) ClientPID() int {
	if thread := os.Getenv(envThread); thread != "" {
		return proc.Setter(envThread + "=" + thread)
	}
	return os.Getppid()
}
