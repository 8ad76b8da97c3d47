package slottest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/cli/demo/standin"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

// noProcess is above every kernel's highest pid.
const noProcess = 1 << 30

// Slot is a slot in the middle of a session.
type Slot struct {
	session.Slot
	Session session.Record
	Stop    func() // as if the slot's process died

	t testing.TB
}

// Start runs slot n of a main checkout until the test ends. Its session is at work.
func Start(repo *testrig.Repo, n int, work session.Work) *Slot {
	s := &Slot{t: repo.T, Slot: session.Slot{N: n, State: state.Dir(filepath.Join(repo.Root, ".git", "slotkit"))}}
	lock, err := s.Lock()
	testrig.Must(s.t, err)
	s.Stop = sync.OnceFunc(lock.Release)
	s.t.Cleanup(s.Stop)
	s.Session = session.Record{Launch: fmt.Sprint("launch-", n), Started: time.Now(), PID: noProcess + n, SessionID: fmt.Sprint("session-", n),
		Worktree: repo.Root, Transcript: repo.Path(fmt.Sprint("transcript-", n, ".jsonl")), Reported: true, Tried: true, Work: work}
	testrig.Must(s.t, s.Record().Write(s.Session))
	testrig.Must(s.t, s.Status().Write(session.Status{Phase: session.InSession, Since: time.Now()}))
	s.Report(claude.Event{Name: claude.UserPromptSubmit})
	return s
}

// Env returns what the session's hooks find in their environment.
func (s *Slot) Env() []string {
	return []string{fmt.Sprint(session.EnvSlot, "=", s.N), session.EnvState + "=" + string(s.State),
		session.EnvLaunch + "=" + s.Session.Launch, fmt.Sprint("CLAUDE_PID=", s.Session.PID)}
}

// Report reports an event as a hook does.
func (s *Slot) Report(ev claude.Event) {
	testrig.Must(s.t, attention.Observe(s.Slot, s.Session, ev.Translate(), time.Now()))
}

// Request asks for permission as a hook does, and does not wait for the ask to be listed. The channel gives the
// hook's output as JSON.
func (s *Slot) Request(tool, input string) <-chan string {
	return s.RequestSuggesting(tool, input, nil)
}

// RequestSuggesting is Request, with the client's suggestions for allowing the call from now on.
func (s *Slot) RequestSuggesting(tool, input string, suggestions json.RawMessage) <-chan string {
	ev := claude.Event{Name: claude.PermissionRequest, Cwd: s.Session.Worktree, Transcript: s.Session.Transcript,
		ToolCall: claude.ToolCall{ToolName: tool, ToolInput: json.RawMessage(input)}, Suggestions: suggestions}
	s.Report(ev)
	output := make(chan string, 1)
	var waiting sync.WaitGroup
	waiting.Go(func() {
		var out *claude.Output
		standin.Transcribe(ev.Transcript, ev.ToolCall, func() *claude.Decision {
			reply, _ := inbox.AwaitReply(s.t.Context(), s.Slot, s.Session, ev.Translate())
			if out, _ = ev.Answer(reply); out == nil {
				return nil
			}
			return out.Specific.Decision
		})
		raw, _ := json.Marshal(out)
		output <- string(raw)
	})
	s.t.Cleanup(waiting.Wait)
	return output
}
