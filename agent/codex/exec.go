package codex

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// envRun marks the processes of one run, so that they can be ended with it.
	envRun = "SLOTKIT_CODEX_RUN"
	// maxEvent is the most that is kept of one line of the client's output.
	maxEvent = 1 << 20
	// maxComplaint is how much of the end of its stderr is kept.
	maxComplaint = 4 << 10
)

// errLongAnswer is the error of a run whose last message is past maxEvent.
var errLongAnswer = driver.FailedError{Failure: driver.Failure{Cause: driver.ConversationRefused, Message: "the answer is longer than 1 MiB"}}

// oneShot is a run of `codex exec` for one prompt, of which no session is saved.
type oneShot struct {
	settings settings
	args     []string // of exec, and then any subcommand of it
	env      []string // NAME=value, besides the environment of any client
	prompt   string
}

// exec returns the model's last message. The client reports tokens only at the end of a turn that did not fail, and
// they are then returned with any error. A failed turn is a driver.FailedError. So is the end of ctx, which the error
// wraps too. No process that the run has started outlives it.
func (c client) exec(ctx context.Context, run oneShot) (driver.Opinion, error) {
	s := settings{retriesForEver: false}
	maps.Copy(s, run.settings)
	mark := envRun + "=" + rand.Text()
	var events eventStream
	var stderr tailBuffer
	cmd := c.cmd(ctx, slices.Concat(s.flags(), []string{"exec", "--json", "--ephemeral"}, run.args, []string{"-"})...)
	cmd.Env = slices.Concat(cmd.Env, run.env, []string{mark})
	cmd.Stdin = strings.NewReader(run.prompt)
	cmd.Stdout = &events
	cmd.Stderr = &stderr
	cmd.SysProcAttr = proc.EndWithParent()
	runtime.LockOSThread() // the parent is the thread
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return driver.Opinion{}, err
	}
	processes := proc.Follow(cmd.Process.Pid, mark)
	exited := cmd.Wait()
	processes.End()

	spent := driver.Opinion{Tokens: events.tokens}
	switch {
	case events.completed && events.answerTooLong:
		return spent, errLongAnswer
	case events.completed:
		return driver.Opinion{Text: events.answer, Tokens: events.tokens}, nil
	case events.failure != "":
		return spent, driver.FailedError{Failure: failureFromMessage(events.failure)}
	case ctx.Err() != nil:
		return spent, stoppedError{cause: context.Cause(ctx), warning: events.warning}
	}
	return spent, c.failed("exec", stderr.lastLines(), cmp.Or(exited, errors.New("it finished no turn")))
}

// stoppedError is the error of a run whose context ended first. It counts as transient.
type stoppedError struct {
	cause   error
	warning string // the client's last, which may tell what it was waiting for
}

func (e stoppedError) Error() string {
	if e.warning == "" {
		return e.cause.Error()
	}
	return fmt.Sprintf("%v (%s)", e.cause, text.Fit(text.Line(e.warning), maxFailure))
}

func (e stoppedError) Unwrap() []error {
	return []error{e.cause, driver.FailedError{Failure: driver.Failure{Cause: driver.Unavailable, Code: "timeout", Message: e.Error()}}}
}

// eventStream reads the lines of `exec --json` as they are written, and holds at most maxEvent of one.
type eventStream struct {
	line []byte
	cut  bool // the line is past maxEvent

	answer        string
	answerTooLong bool
	tokens        int64
	completed     bool
	failure       string // why the turn failed
	warning       string
}

func (s *eventStream) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		room := maxEvent - len(s.line)
		s.cut = s.cut || len(piece) > room
		s.line = append(s.line, piece[:min(len(piece), room)]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			s.readLine()
			s.line = s.line[:0]
			s.cut = false
		}
	}
	return len(p), nil
}

func (s *eventStream) readLine() {
	if s.cut { // an item's type comes before its text, and quotes in text are escaped
		s.answerTooLong = s.answerTooLong || bytes.Contains(s.line, []byte(`"type":"agent_message"`))
		return
	}
	var event struct {
		Type    string
		Message string
		Item    struct{ Type, Text string }
		Usage   tokenUsage
		Error   struct{ Message string }
	}
	if json.Unmarshal(s.line, &event) != nil {
		return // a wrapper's own output
	}
	switch {
	case event.Type == "item.completed" && event.Item.Type == "agent_message":
		s.answer = event.Item.Text
		s.answerTooLong = false
	case event.Type == "turn.completed":
		s.completed = true
		s.tokens = event.Usage.total()
	case event.Type == "turn.failed":
		s.failure = cmp.Or(event.Error.Message, "the turn failed")
	case event.Type == "error":
		s.warning = event.Message
	}
}

// tailBuffer keeps the last maxComplaint bytes that are written to it.
type tailBuffer struct{ kept []byte }

func (b *tailBuffer) Write(p []byte) (int, error) {
	b.kept = append(b.kept, p...)
	b.kept = b.kept[max(0, len(b.kept)-maxComplaint):]
	return len(p), nil
}

// lastLines starts at the client's last error, since notices about its flags come first.
func (b *tailBuffer) lastLines() string {
	said := "\n" + strings.ToValidUTF8(string(b.kept), "")
	return said[max(0, strings.LastIndex(said, "\nError"), strings.LastIndex(said, "\nerror")):]
}
