// Package driver is the contract between slotkit and a coding agent, in slotkit's own words. A driver starts its
// agent's client, turns the client's hook payloads into Events, and turns Replies into what the client expects.
// Nothing outside a driver knows an agent's tool names, error codes or formats. drivertest states what each must do.
package driver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/skill"
)

// Driver is what every agent must be able to do. The interfaces in optional.go are what only some can.
type Driver interface {
	Profile() Profile

	// Install gives a slot's sessions a copy of the slotkit binary, so that a new build cannot break a running slot.
	Install(s Setup, binary string) error
	// Files says where Install and Command put their files, for the slot whose folder is dir.
	Files(dir string) Files
	// Command writes one session's configuration and returns the client, not yet started. The user's own
	// configuration stays as it is, and the environment has no trace of a session that slotkit itself runs in.
	Command(Launch) (*exec.Cmd, error)

	// Decode reads a hook's input. An event that means nothing to slotkit has the kind Ignored.
	Decode(io.Reader) (Event, error)
	// Encode writes a hook's output for an event that Decode returned. The zero Reply writes nothing.
	Encode(io.Writer, Event, Reply) error
	// CauseOf sorts one of the agent's error codes.
	CauseOf(code string) Cause
	// ClientPID returns the client that this hook or command claims to run under, or 0. It proves nothing until it
	// has been compared with a process that slotkit started.
	ClientPID() int

	// Check examines the user's installation for `mage doctor`. It starts no session and calls no model.
	Check(context.Context, Setup) []Finding
}

// Profile is the fixed facts about an agent.
type Profile struct {
	Kind          string // its value of agent.kind
	Name          string // as people know it
	Tested        string // the version that slotkit is tested with
	MaxContext    int    // the most bytes of a Reply's text that reach the model whole
	AccountFix    string // what a person does about an AccountProblem
	ResetTerminal string // undoes the terminal modes that a killed client leaves on
	// SignalLeavesModes is set where the client leaves those modes on after any signal, and not only after SIGKILL.
	SignalLeavesModes bool

	ReportsDollars bool // otherwise it reports tokens, and no budget in dollars can be enforced
	HasReviewer    bool // its sessions can start slotkit's reviewer as a subagent
	// MessagesWait is set where a Messenger's message waits for the end of the model's turn, which may be the whole card.
	MessagesWait bool
	// StartsAtPrompt is set where a conversation's Started comes only with its first prompt.
	StartsAtPrompt bool
	// StartLimit is how long the client may take to report its start, where it would work on without its hooks. Zero is for ever.
	StartLimit time.Duration
	// Unasked tells the model what runs with no dialog, where that does not follow from agent.permission_mode.
	Unasked string
}

// Setup is how a repository has configured its agent.
type Setup struct {
	Dir      string       // the slot's folder, in which the driver may keep files
	Checkout string       // the main checkout
	Config   config.Agent // its paths are absolute, and its Command is this agent's
	// CommandKey is the key of slotkit.toml that sets that command. Empty is agent.command.
	CommandKey string
}

// CommandSetting names where a person changes the agent's command.
func (s Setup) CommandSetting() string {
	return cmp.Or(s.CommandKey, "agent.command") + " in slotkit.toml"
}

// Program returns the client's executable.
func Program(d Driver, s Setup) (string, error) {
	path, err := exec.LookPath(s.Config.Command[0])
	if err != nil {
		return "", fmt.Errorf("cannot start %s: install it, or set %s (%w)", d.Profile().Name, s.CommandSetting(), err)
	}
	return path, nil
}

// Files is what a driver keeps for a slot.
type Files struct {
	Binary string // the copy of slotkit
	Skill  string // the steps by which a session works on a card
}

// Task is what a session is started for.
type Task int

// The tasks.
const (
	// Chat gives the session no prompt: a person uses it.
	Chat Task = iota
	// Work starts on the skill, in a new conversation unless the launch names one. Its first Prompted event has StartsWork.
	Work
	// Resume continues an interrupted conversation.
	Resume
)

// Launch is one start of the client. slotkit learns a new conversation's id from its Started event, since not every
// client lets it be chosen.
type Launch struct {
	Setup
	Task      Task
	SessionID string // of the conversation to go on with, which may have begun in another worktree
	Title     string
	Worktree  string
	Headless  bool
	MaxCost   float64  // in US dollars; 0 for no limit
	Readable  []string // folders outside the worktree that the model is asked to read
	Scratch   string   // a folder outside the worktree, in which the model may write what is no part of its work
	Commands  []string // the gate's, which need no permission
	Skill     skill.Variant
	Env       []string // NAME=value, for the client, its hooks and its commands
}

// The variables that tell a session's hooks and commands of its launch.
const (
	EnvScratch = "SLOTKIT_SCRATCH" // its Launch.Scratch
	EnvAgent   = "SLOTKIT_AGENT"   // its Profile.Kind
)

// Launchers are the ways in which a session may start one of slotkit's commands.
func Launchers() []string { return []string{invoked.Mage, invoked.GoToolMage, invoked.Binary} }

// AgentCommands are the slotkit commands that a session runs with no dialog.
func AgentCommands() []string {
	return []string{
		"gate", "pr", "plan new", "plan submit", "plan-check", "card add", "card list", "card log", "card show", "card note", "card park",
		"card release", "card split", "extend", "delegate", "ask", "tell", "status", "end-session",
	}
}
