package claude

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
)

// Launch is one start of the client.
type Launch struct {
	Command       []string
	Plugin        string // the folder
	Settings      string // the file
	SessionID     string
	Resume        bool
	Name          string
	Mode          string
	RemoteControl bool
	Headless      bool
	MaxCost       float64 // of a headless session, which has no statusline to report its cost as it goes
	Prompt        string
}

// Args returns the whole command line.
func (l Launch) Args() []string {
	session := "--session-id"
	if l.Resume {
		session = "--resume"
	}
	args := slices.Concat(l.Command, []string{
		"--plugin-dir", l.Plugin, "--settings", l.Settings, session, l.SessionID, "--name", l.Name, "--permission-mode", l.Mode,
	})
	switch {
	case l.Headless:
		args = append(args, "-p", "--output-format", "json")
		if l.MaxCost > 0 {
			args = append(args, "--max-budget-usd", fmt.Sprint(l.MaxCost))
		}
	case l.RemoteControl:
		args = append(args, "--remote-control")
	}
	if l.Prompt != "" {
		args = append(args, "--", l.Prompt) // several flags take any number of values, and would swallow it
	}
	return args
}

// NewSessionID returns a random UUID. The client refuses one that it has seen.
func NewSessionID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Result is what a headless client prints as it exits.
type Result struct {
	Text string  `json:"result"`
	Cost float64 `json:"total_cost_usd"`
}

// ReadResult decodes a headless client's output. One that was killed has printed none.
func ReadResult(output []byte) (r Result) {
	_ = json.Unmarshal(output, &r)
	return r
}

// ResetTerminal undoes what a killed client leaves on: the alternate screen, mouse and focus reports, bracketed paste,
// the extended keyboard modes, colours and the hidden cursor.
const ResetTerminal = "\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[<u\x1b[>4;0m\x1b[0m\x1b[?25h"
