package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

// line is a transcript's, at a second of 2027's first minute.
func line(second int, kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2027-01-01T00:00:%02d.000Z","type":%q,"payload":%s}`+"\n", second, kind, payload)
}

func TestFollowingTellsOfThisLaunchAloneAndOfEachFailureOnce(t *testing.T) {
	const used = `{"usage":{"input_tokens":100,"cached_input_tokens":40,"output_tokens":10}}`
	const failed = `{"type":"task_complete","error":{"message":"No more.","codex_error_info":"usage_limit_exceeded"}}`
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	next := codex{}.Follow(path, time.Date(2027, 1, 1, 0, 0, 10, 500, time.UTC))
	written := ""
	after := func(more string) driver.Progress {
		written += more
		testrig.Must(t, os.WriteFile(path, []byte(written), 0o600))
		progress, err := next()
		testrig.Must(t, err)
		return progress
	}
	testrig.Equal(t, after(line(1, "token_usage_record", used)+line(2, "event_msg", failed)), driver.Progress{})

	limits := line(11, "event_msg", `{"type":"token_count","rate_limits":{"primary":{"used_percent":100,"resets_at":1900000000},"secondary":null}}`)
	silent := line(11, "event_msg", `{"type":"token_count","rate_limits":{"primary":null}}`)
	end := line(12, "event_msg", failed)
	want := driver.Progress{Tokens: 110, Short: driver.Limit{Percent: 100, Resets: time.Unix(1900000000, 0)}}
	testrig.Equal(t, after(line(10, "token_usage_record", used)+"not JSON\n"+limits+silent+end[:40]), want)
	testrig.Equal(t, after(end[40:]).Failure, driver.Failure{Cause: driver.RateLimited, Code: "usage_limit_exceeded", Message: "No more."})
	testrig.Equal(t, after(""), want)
	testrig.Equal(t, after(end+line(13, "event_msg", `{"type":"task_started"}`)), want) // a person has gone on
}

func TestErrorsAreSortedByWhoCanFixThem(t *testing.T) {
	status := func(code any) string { return fmt.Sprintf(`{"http_connection_failed":{"http_status_code":%v}}`, code) }
	for _, c := range []struct {
		info, message string
		want          driver.Cause
	}{
		{`"usage_limit_exceeded"`, "You’ve hit your usage limit.", driver.RateLimited},
		{`"usage_limit_exceeded"`, "Quota exceeded. Check your plan and billing details.", driver.AccountProblem},
		{`"usage_limit_exceeded"`, "To use Codex with your ChatGPT plan, upgrade to Plus.", driver.AccountProblem},
		{`"usage_limit_exceeded"`, "Your workspace is out of credits. Add credits to continue.", driver.AccountProblem},
		{`"usage_limit_exceeded"`, "You hit your spend cap set in your workspace.", driver.AccountProblem},
		{`{"response_too_many_failed_attempts":{"http_status_code":429}}`, "", driver.RateLimited},
		{status(401), "", driver.AccountProblem},
		{status(404), "", driver.AccountProblem},
		{status(503), "", driver.Unavailable},
		{status("null"), "", driver.Unavailable},
		{`"internal_server_error"`, "", driver.Unavailable},
		{`"other"`, "stream disconnected before completion", driver.Unavailable},
		{`"context_window_exceeded"`, "", driver.ConversationRefused},
		{`"other"`, `{"error": {"message": "bad"}}`, driver.Unrecognised},
		{`"a_word_of_next_year"`, "", driver.Unrecognised},
		{``, "", driver.Unrecognised},
	} {
		if got := (turnError{Message: c.message, Info: []byte(c.info)}).failure().Cause; got != c.want {
			t.Errorf("%s %q is %s, want %s", c.info, c.message, got, c.want)
		}
	}
}

func TestALimitEndsInTheMinuteThatItsMessageNames(t *testing.T) {
	zone := time.FixedZone("here", 3600)
	now := time.Date(2027, 1, 2, 8, 0, 0, 0, zone)
	for message, want := range map[string]time.Time{
		"You’ve hit your usage limit. Upgrade to Pro, or try again at 9:41 AM.": time.Date(2027, 1, 2, 9, 42, 0, 0, zone),
		"You’ve hit your usage limit. Try again at Jan 6th, 2027 11:41 PM.":     time.Date(2027, 1, 6, 23, 42, 0, 0, zone),
		"Try again later.":       {},
		"Try again at 19:41 PM.": {},
	} {
		testrig.Equal(t, codex{}.LimitResets(message, now), want)
	}
}

func TestATranscriptIsReadAsTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	testrig.Must(t, os.WriteFile(path, []byte(
		line(1, "response_item", `{"type":"message","role":"user","content":[{"text":"<environment_context>"}]}`)+
			line(1, "event_msg", `{"type":"item_completed","item":{"type":"UserMessage","content":[{"text":"Go"}]}}`)+
			line(2, "response_item", `{"type":"custom_tool_call","name":"exec","input":"ls()"}`)+
			line(3, "response_item", `{"type":"custom_tool_call_output","output":[{"text":"a"},{"text":"b"}]}`)+
			line(4, "response_item", `{"type":"function_call_output","output":"c"}`)+
			line(5, "event_msg", `{"type":"item_completed","item":{"type":"AgentMessage","content":[{"text":"Done"}]}}`)), 0o600))
	transcript, err := codex{}.ReadTranscript(path)
	testrig.Must(t, err)
	var said []string
	for _, turn := range transcript.Turns {
		said = append(said, turn.Role+" "+turn.Text)
	}
	testrig.Equal(t, said, []string{"user Go", "tool exec: ls()", "result a\nb", "result c", "assistant Done"})
}
