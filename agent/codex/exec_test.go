package codex

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestExecFailuresAreSortedByTheirMessages(t *testing.T) {
	for message, want := range map[string]driver.Cause{
		"You’ve hit your usage limit. Upgrade to Pro or try again at 10:54 AM.":         driver.RateLimited,
		"exceeded retry limit, last status: 429 Too Many Requests":                      driver.RateLimited,
		"rate limit exceeded: Rate limit reached":                                       driver.RateLimited,
		"Quota exceeded. Check your plan and billing details.":                          driver.AccountProblem,
		"unexpected status 401 Unauthorized: bad key, url: http://127.0.0.1/v1":         driver.AccountProblem,
		"Missing environment variable: `KEY`.":                                          driver.AccountProblem,
		"We’re currently experiencing high demand, which may cause temporary errors.":   driver.Unavailable,
		"Selected model is at capacity. Please try a different model.":                  driver.Unavailable,
		"unexpected status 502 Bad Gateway: Quota exceeded, url: http://127.0.0.1/v1":   driver.Unavailable,
		"Connection failed: error sending request":                                      driver.Unavailable,
		"Codex ran out of room in the model's context window. Start a new thread first": driver.ConversationRefused,
		`{"error": {"message": "bad"}}`:                                                 driver.Unrecognised,
	} {
		if got := failureFromMessage(message).Cause; got != want {
			t.Errorf("%q is %s, want %s", message, got, want)
		}
	}
}

func TestEventStreamKeepsTheLastMessageAndLittleElse(t *testing.T) {
	item := func(kind, text string) string {
		return `{"type":"item.completed","item":{"id":"item_0","type":"` + kind + `","text":"` + text + `"}}` + "\n"
	}
	var events eventStream
	write := func(lines ...string) {
		for _, line := range lines {
			_, _ = events.Write([]byte(line[:5]))
			_, _ = events.Write([]byte(line[5:]))
		}
	}
	huge := strings.Repeat("x", 2*maxEvent)
	write("a wrapper's banner\n", item("agent_message", "First"), item("agent_message", "Last"), item("command_execution", huge),
		`{"type":"turn.completed","usage":{"input_tokens":100,"output_tokens":10}}`+"\n")
	testrig.Equal(t, events.answer, "Last")
	testrig.Equal(t, events.tokens, 110)
	testrig.Equal(t, events.answerTooLong || cap(events.line) >= len(huge), false)
	write(item("agent_message", huge))
	testrig.Equal(t, events.answerTooLong, true)
}

func TestExecEndsWithItsContextAndLeavesNoProcess(t *testing.T) {
	dir := t.TempDir()
	mark := "EXEC_TEST=" + dir
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := client{command: []string{"sh", "-c", "sleep 60 >/dev/null 2>&1 & touch started; wait"}, dir: dir}.exec(ctx, oneShot{env: []string{mark}})
		ended <- err
	}()
	testrig.Eventually(t, "the client's child", func() bool {
		_, err := os.Stat(filepath.Join(dir, "started"))
		return err == nil
	})
	cancel()
	err := <-ended
	testrig.Equal(t, errors.Is(err, context.Canceled) && driver.FailureOf(err).Cause == driver.Unavailable, true)
	testrig.Equal(t, len(proc.Marked(mark)), 0)
}

func TestAReaderKeepsOnlyTheFlagsThatChooseItsModel(t *testing.T) {
	command := strings.Fields("codex --yolo -m big -s danger-full-access --profile=work --add-dir / -cmodel_provider=x --enable hooks --oss -C /repo")
	testrig.Equal(t, strings.Join(client{command: command}.withModelFlags().command, " "), "codex -m big --profile=work -cmodel_provider=x --oss")
}
