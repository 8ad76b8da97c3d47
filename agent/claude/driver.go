package claude

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/claude/socket"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/skill"
)

// NewDriver returns the driver for Claude Code.
func NewDriver() driver.Driver { return claudeCode{} }

type claudeCode struct{}

var _ interface {
	driver.Messenger
	driver.ActivityReader
	driver.TranscriptReader
	driver.Forker
	driver.Consultant
	driver.ExitCostReader
	driver.Statusliner
	driver.ResetReader
} = claudeCode{}

func (claudeCode) Profile() driver.Profile {
	return driver.Profile{
		Kind:           config.Claude,
		Name:           "Claude Code",
		Tested:         Tested,
		MaxContext:     MaxContext,
		AccountFix:     "run `claude` to log in, or to check its plan and model",
		ResetTerminal:  ResetTerminal,
		ReportsDollars: true,
		HasReviewer:    true,
	}
}

func pluginOf(s driver.Setup) Plugin {
	return Plugin{Dir: filepath.Join(s.Dir, "plugin"), Skill: s.Config.Skill, Instructions: s.Config.Instructions}
}

func (claudeCode) Install(s driver.Setup, binary string) error {
	plugin := pluginOf(s)
	plugin.Binary = binary
	return plugin.Write()
}

func (claudeCode) Files(dir string) driver.Files {
	plugin := pluginOf(driver.Setup{Dir: dir})
	return driver.Files{Binary: plugin.Command(), Skill: plugin.SkillFile()}
}

func (c claudeCode) Command(l driver.Launch) (*exec.Cmd, error) {
	program, err := driver.Program(c, l.Setup)
	if err != nil {
		return nil, err
	}
	plugin := pluginOf(l.Setup)
	plugin.variant = l.Skill
	settings := Settings{
		Binary:     plugin.Command(),
		Readable:   slices.Concat([]string{plugin.Dir}, l.Readable),
		Commands:   l.Commands,
		Allow:      l.Config.Allow,
		Env:        map[string]string{envMode: l.Config.PermissionMode},
		AgentTeams: l.Config.AgentTeams,
		Statusline: l.Config.Statusline,
	}
	launch := Launch{
		Command:       l.Config.Command,
		Plugin:        plugin.Dir,
		Settings:      filepath.Join(l.Dir, "settings.json"),
		SessionID:     NewSessionID(),
		Name:          l.Title,
		Mode:          l.Config.PermissionMode,
		RemoteControl: l.Config.RemoteControl,
		Headless:      l.Headless,
		MaxCost:       l.MaxCost,
	}
	if l.SessionID != "" {
		launch.SessionID = l.SessionID
		launch.Resume = true
	}
	switch l.Task {
	case driver.Work:
		launch.Prompt = LoopPrompt
	case driver.Resume:
		launch.Prompt = skill.ResumePrompt
	}
	file := settings.file()
	file.allowWrites(l)
	if err := file.confine(l); err != nil {
		return nil, err
	}
	if err := errors.Join(plugin.Write(), file.write(launch.Settings)); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, launch.Args()[1:]...)
	cmd.Dir = l.Worktree
	cmd.Env = slices.Concat(Environ(), l.Env)
	return cmd, nil
}

func (claudeCode) Decode(input io.Reader) (driver.Event, error) {
	payload, err := ReadEvent(input)
	payload.trackMode()
	return payload.Translate(), err
}

func (claudeCode) Encode(out io.Writer, ev driver.Event, reply driver.Reply) error {
	payload, ok := ev.Payload.(Event)
	if !ok && reply.Verb != driver.Silence {
		return errors.New("the event did not come from Claude Code")
	}
	output, err := payload.Answer(reply)
	if output == nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(output)
}

func (claudeCode) CauseOf(code string) driver.Cause { return causeOf(code) }

func (claudeCode) ClientPID() int { return PID() }

func (claudeCode) Send(address, message string) error { return socket.Send(address, message) }

func (claudeCode) Registry() string { return Registry() }

func (claudeCode) Activity(registry string, pid int, launched time.Time) driver.Activity {
	return ActivityOf(registry, pid, launched)
}

func (claudeCode) ReadTranscript(path string) (driver.Transcript, error) {
	read, err := ReadTranscript(path)
	transcript := driver.Transcript{Turns: read.Turns()}
	for _, use := range read.Uses() {
		transcript.Uses = append(transcript.Uses, driver.Use{
			Tool:       use.ToolName,
			Identity:   use.identity(),
			Gist:       use.gist(),
			Decided:    use.decided,
			Ran:        use.ran,
			Began:      use.Began,
			Ended:      use.Ended,
			Result:     use.Result,
			InTerminal: use.inTerminal,
			Answers:    use.Answers,
		})
	}
	return transcript, err
}

func (claudeCode) AskFork(ctx context.Context, s driver.Setup, worktree, sessionID, question string) (string, error) {
	return AskFork(ctx, s.Config.Command, worktree, sessionID, question)
}

func (claudeCode) ExitCost(output []byte) float64 { return ReadResult(output).Cost }

func (claudeCode) DecodeUsage(input io.Reader) (driver.Usage, error) {
	payload, err := ReadStatusline(input)
	return payload.Translate(), err
}

func (claudeCode) OwnStatusline(usage driver.Usage) string { return ownStatusline(usage.Project) }
