// Package drivertest is the contract that every driver must keep. A driver's test gives it real payloads of its agent.
package drivertest

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/skill"
	"github.com/slotkit/slotkit/internal/testrig"
)

// Samples are hook inputs, as the agent's client sends them.
type Samples struct {
	// Client is a program that answers what the driver asks of its client before a launch. With none, it asks nothing.
	Client string

	Started     []byte
	WorkPrompt  []byte // the first prompt of a driver.Work launch
	OtherPrompt []byte
	// One shell command: before it runs, as a request for permission, and after it has run.
	ShellWanted, ShellAsked, ShellDone []byte
	WriteWanted                        []byte
	TurnEnded                          []byte
	Unknown                            []byte // an event that the driver has never heard of
}

type suite struct {
	*testing.T
	driver.Driver
	Samples
}

// Run tests a driver.
func Run(t *testing.T, d driver.Driver, samples Samples) {
	for name, test := range map[string]func(suite){
		"events are translated":          suite.eventsAreTranslated,
		"bad input is an error":          suite.badInputIsAnError,
		"replies carry their text":       suite.repliesCarryTheirText,
		"a launch is for one session":    suite.launchIsForOneSession,
		"the skill fits its session":     suite.skillFitsItsSession,
		"a missing client names its fix": suite.missingClientNamesItsFix,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, d, samples}) })
	}
}

func (s suite) decode(payload []byte, want driver.Kind) driver.Event {
	s.Helper()
	ev, err := s.Decode(bytes.NewReader(payload))
	testrig.Must(s.T, err)
	if ev.Kind != want {
		s.Fatalf("got the kind %d, want %d, for %s", ev.Kind, want, payload)
	}
	return ev
}

func (s suite) encode(ev driver.Event, reply driver.Reply) string {
	s.Helper()
	var out strings.Builder
	testrig.Must(s.T, s.Encode(&out, ev, reply))
	return out.String()
}

func (s suite) eventsAreTranslated() {
	if started := s.decode(s.Started, driver.Started); started.Conversation.ID == "" || started.Origin != driver.Launched {
		s.Errorf("a start must name its new conversation: %+v", started)
	}
	if !s.decode(s.WorkPrompt, driver.Prompted).StartsWork || s.decode(s.OtherPrompt, driver.Prompted).StartsWork {
		s.Error("the prompt of a Work launch, and no other, must start work")
	}
	if shell := s.decode(s.ShellWanted, driver.ToolWanted); shell.Tool.Action != driver.RunShell || shell.Tool.Command == "" || shell.Dir == "" {
		s.Errorf("the guard needs a shell's command and folder: %+v", shell)
	}
	if write := s.decode(s.WriteWanted, driver.ToolWanted).Tool; write.Action != driver.WriteFiles || len(write.Paths) == 0 {
		s.Errorf("the guard needs the paths of an edit: %+v", write)
	}
	asked := s.decode(s.ShellAsked, driver.Asked)
	if done := s.decode(s.ShellDone, driver.ToolDone); asked.Tool.Key == "" || asked.Tool.Key != done.Tool.Key {
		s.Errorf("an ask must be matched with its tool's end: %q and %q", asked.Tool.Key, done.Tool.Key)
	}
	testrig.Equal(s.T, asked.Request.Subject, asked.Tool.Command)
	if ended := s.decode(s.TurnEnded, driver.TurnEnded); ended.Text == "" || !ended.FromMainAgent() {
		s.Errorf("the end of a turn must have the main agent's last words: %+v", ended)
	}
	s.decode(s.Unknown, driver.Ignored)
}

func (s suite) badInputIsAnError() {
	for _, input := range []string{"", "{", "[1]", string(s.Started[:len(s.Started)/2])} {
		if _, err := s.Decode(strings.NewReader(input)); err == nil {
			s.Errorf("%q was decoded", input)
		}
	}
}

func (s suite) repliesCarryTheirText() {
	const words = "Use <b> & go on"
	for _, c := range []struct {
		event driver.Event
		verbs []driver.Verb
	}{
		{s.decode(s.Started, driver.Started), []driver.Verb{driver.Inform}},
		{s.decode(s.WorkPrompt, driver.Prompted), []driver.Verb{driver.Inform, driver.Refuse}},
		{s.decode(s.ShellWanted, driver.ToolWanted), []driver.Verb{driver.Refuse}},
		{s.decode(s.ShellAsked, driver.Asked), []driver.Verb{driver.Refuse}},
		{s.decode(s.ShellDone, driver.ToolDone), []driver.Verb{driver.Inform}},
		{s.decode(s.TurnEnded, driver.TurnEnded), []driver.Verb{driver.Continue}},
	} {
		testrig.Equal(s.T, s.encode(c.event, driver.Reply{}), "")
		var outputs []string
		for _, verb := range c.verbs {
			output := s.encode(c.event, driver.Reply{Verb: verb, Text: words})
			testrig.Contains(s.T, output, words)
			if slices.Contains(outputs, output) {
				s.Errorf("two verbs give %s", output)
			}
			outputs = append(outputs, output)
		}
	}
	// The user's own permissions must still apply to a command that the guard lets through.
	testrig.Equal(s.T, s.encode(s.decode(s.ShellWanted, driver.ToolWanted), driver.Reply{Verb: driver.Proceed}), "")
	if s.encode(s.decode(s.ShellAsked, driver.Asked), driver.Reply{Verb: driver.Allow}) == "" {
		s.Error("an allowed request must have an output")
	}
}

// setup names a client that exists, and starts no session.
func (s suite) setup() driver.Setup {
	agent := config.Default().Agent
	agent.Command = []string{cmp.Or(s.Client, "true"), "--the-users-flag"}
	return driver.Setup{Dir: s.TempDir(), Checkout: testrig.New(s.T).Init("repo").Root, Config: agent}
}

// withNoToolchain keeps a driver from making build caches in the home folder.
func (s suite) withNoToolchain() {
	bin := s.TempDir()
	for _, name := range []string{"git", "true"} {
		program, err := exec.LookPath(name)
		testrig.Must(s.T, err)
		testrig.Must(s.T, os.Symlink(program, filepath.Join(bin, name)))
	}
	s.Setenv("PATH", bin)
}

func (s suite) launchIsForOneSession() {
	home := s.TempDir()
	s.Setenv("HOME", home)
	setup := s.setup()
	s.withNoToolchain()
	binary := filepath.Join(s.TempDir(), "slotkit")
	testrig.Must(s.T, os.WriteFile(binary, []byte("the binary"), 0o700))
	testrig.Must(s.T, s.Install(setup, binary))
	testrig.Must(s.T, os.Remove(binary))

	args := map[driver.Task]string{}
	for _, task := range []driver.Task{driver.Chat, driver.Work, driver.Resume} {
		launch := driver.Launch{Setup: setup, Task: task, Worktree: setup.Checkout, Env: []string{"SLOTKIT_SLOT=3"}}
		if task != driver.Chat {
			launch.SessionID = "the-old-id"
		}
		cmd, err := s.Command(launch)
		testrig.Must(s.T, err)
		testrig.Equal(s.T, cmd.Dir, setup.Checkout)
		testrig.Contains(s.T, strings.Join(cmd.Env, "\n"), "SLOTKIT_SLOT=3", "HOME="+home)
		args[task] = strings.Join(cmd.Args, " ")
		testrig.Contains(s.T, args[task], "--the-users-flag")
	}
	testrig.Contains(s.T, args[driver.Resume], "the-old-id")
	testrig.Contains(s.T, args[driver.Work], "the-old-id")
	testrig.Lacks(s.T, args[driver.Chat], "the-old-id")

	files := s.Files(setup.Dir)
	copied, err := os.ReadFile(files.Binary)
	testrig.Must(s.T, err)
	testrig.Equal(s.T, string(copied), "the binary")
	skill, err := os.ReadFile(files.Skill)
	testrig.Must(s.T, err)
	testrig.Contains(s.T, string(skill), invoked.Agent()+" pr handoff")
	inHome, err := os.ReadDir(home)
	testrig.Must(s.T, err)
	testrig.Equal(s.T, len(inHome), 0)
}

func (s suite) skillFitsItsSession() {
	setup := s.setup()
	setup.Config.Instructions = filepath.Join(s.TempDir(), "rules.md")
	testrig.Must(s.T, os.WriteFile(setup.Config.Instructions, []byte("\ufeffUse copper nails.\r\n"), 0o600))
	written := func(variant skill.Variant) string {
		_, err := s.Command(driver.Launch{Setup: setup, Task: driver.Work, Worktree: setup.Checkout, Skill: variant})
		testrig.Must(s.T, err)
		page, err := os.ReadFile(s.Files(setup.Dir).Skill)
		testrig.Must(s.T, err)
		return string(page)
	}
	review, delegate := invoked.Agent()+" pr review", invoked.Agent()+" delegate"
	testrig.Contains(s.T, written(skill.Variant{ReviewByCommand: true, Delegates: true}), review, delegate, "\nUse copper nails.\n")
	testrig.Lacks(s.T, written(skill.Variant{}), review, delegate)
}

func (s suite) missingClientNamesItsFix() {
	setup := s.setup()
	setup.Config.Command = []string{"no-such-client"}
	if _, err := s.Command(driver.Launch{Setup: setup}); err == nil || !strings.Contains(err.Error(), "agent.command") {
		s.Errorf("a launch gave %v", err)
	}
	findings := s.Check(s.Context(), setup)
	if len(findings) != 1 || findings[0].Severity != driver.Fatal || !strings.Contains(findings[0].Detail, "agent.command") {
		s.Errorf("the check gave %+v", findings)
	}
}
