package inbox

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/testrig"
)

const refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected"

// transcribed is a request whose call is in a transcript, to which the test adds what came of it.
type transcribed struct {
	*waiting
	r    *rig
	path string
}

func (r *rig) transcribe(ev claude.Event) transcribed {
	ev.Transcript = r.repo.Path("transcript.jsonl")
	call := transcribed{r: r, path: ev.Transcript}
	call.write(`"type":"assistant","message":{"content":[{"type":"tool_use","id":"this","name":%q,"input":%s}]}`, ev.ToolName, ev.ToolInput)
	call.waiting = r.request(ev)
	return call
}

func (c transcribed) write(format string, args ...any) {
	file, err := os.OpenFile(c.path, os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o600)
	testrig.Must(c.r.t, err)
	_, err = fmt.Fprintf(file, "{\"timestamp\":%q,%s}\n", time.Now().Format(time.RFC3339Nano), fmt.Sprintf(format, args...))
	testrig.Must(c.r.t, errors.Join(err, file.Close()))
}

func (c transcribed) starts() { c.write(`"type":"call-started","toolUseId":"this"`) }

// ends writes the call's result. rest is more of the row's fields.
func (c transcribed) ends(result, rest string) {
	c.write(`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"this","content":%q}]}%s`, result, rest)
}

// submit gives an answer of which the transcript shows nothing yet.
func (c transcribed) submit(reply Reply) {
	c.r.t.Helper()
	got, err := Submit(c.r.t.Context(), c.r.q, c.ID, reply, 0)
	testrig.Must(c.r.t, err)
	testrig.Equal(c.r.t, got.Pending, true)
	testrig.Contains(c.r.t, got.Warning(), "not confirmed")
	if reply.Choice == Allow || reply.Choice == always {
		testrig.Must(c.r.t, got.Err())
	} else {
		fails(c.r.t, got.Err(), "not confirmed", "slotkit asks "+c.ID)
	}
}

func (r *rig) journalled(kind journal.Kind) (texts []string) {
	events, err := journal.Read(r.State)
	testrig.Must(r.t, err)
	for _, e := range events {
		if e.Kind == kind {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

func TestOnlyTheTranscriptConfirmsAnAnswer(t *testing.T) {
	t.Parallel()
	allow, deny := Reply{Choice: Allow}, Reply{Choice: Deny, Text: "Not now"}
	for name, c := range map[string]struct {
		request string
		reply   Reply
		then    func(transcribed)
		sent    bool
	}{
		"allowed, and it runs":       {"Bash", allow, transcribed.starts, true},
		"allowed, and it failed":     {"Bash", allow, func(c transcribed) { c.ends("Exit code 3", "") }, true},
		"allowed, and Esc at once":   {"Bash", allow, func(c transcribed) { c.ends(refusal, `,"toolCallEnded":"stopped_during_run"`) }, true},
		"allowed after No":           {"Bash", allow, func(c transcribed) { c.ends(refusal, "") }, false},
		"allowed after Yes":          {"Bash", allow, func(c transcribed) { c.ends("done", `,"permissionDecision":{"source":"user_temporary"}`) }, false},
		"denied":                     {"Bash", deny, func(c transcribed) { c.ends("Not now", `,"permissionDecision":{"decision":"reject"}`) }, true},
		"denied, and it says so too": {"Bash", deny, func(c transcribed) { c.ends("Not now or ever", "") }, false},
		"denied after Yes":           {"Bash", deny, func(c transcribed) { c.ends("done", "") }, false},
		"denied, and it runs":        {"Bash", deny, transcribed.starts, false},
		"a question":                 {"AskUserQuestion", Reply{Choice: "SQLite"}, func(c transcribed) { c.ends("", `,"toolUseResult":{"answers":{"Which DB?":"SQLite"}}`) }, true},
		"another answer came first":  {"AskUserQuestion", Reply{Choice: "SQLite"}, func(c transcribed) { c.ends("", `,"toolUseResult":{"answers":{"Which DB?":"Postgres"}}`) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			call := r.transcribe(r.event("PermissionRequest." + c.request))
			call.submit(c.reply)
			testrig.Equal(t, r.journalled(journal.Answer), nil)
			c.then(call)
			got, err := FollowUp(r.q, call.ID)
			testrig.Equal(t, []bool{err == nil, errors.Is(err, ErrGone), got.Pending}, []bool{c.sent, !c.sent, false})
			testrig.Equal(t, got.Warning(), "")
			testrig.Equal(t, len(r.journalled(journal.Answer)), 1)
		})
	}
}

func TestARuleAndATextWaitForTheConfirmation(t *testing.T) {
	r := start(t)
	messages, _ := r.listen()
	ev := r.event("PermissionRequest.Bash")
	ev.Suggestions = []byte(`[{"type":"addRules","behavior":"allow","rules":[{"toolName":"Bash","ruleContent":"touch x"}]}]`)
	call := r.transcribe(ev)
	call.submit(Reply{Choice: always, Text: "Looks good"})
	testrig.Must(t, ConfirmAnswers(r.Slot.Slot, false))
	testrig.Equal(t, operator.Granted(r.State, callOf(ev.Translate())), nil)

	call.starts()
	for range 2 {
		testrig.Must(t, ConfirmAnswers(r.Slot.Slot, false))
	}
	testrig.Equal(t, operator.Granted(r.State, callOf(ev.Translate())), []string{"Bash(touch x)"})
	testrig.Contains(t, next(t, messages), "touch x", "Looks good")
	testrig.Equal(t, r.journalled(journal.Answer), []string{"permission " + call.ID + ": always: Looks good"})
}

func TestAnAnswerStaysUnconfirmedWhenItsSessionEnds(t *testing.T) {
	r := start(t)
	call := r.transcribe(r.event("PermissionRequest.Bash"))
	call.submit(Reply{Choice: Allow, Text: "Looks good"})
	r.Change(func(rec *session.Record) { rec.PID = 0 })
	got, err := FollowUp(r.q, call.ID)
	testrig.Must(t, err)
	testrig.Equal(t, got.Pending, false)
	fails(t, got.Err(), "not confirmed", "the session ended", "your text was not sent")
}

func TestWithNoTranscriptNothingIsConfirmed(t *testing.T) {
	r := start(t)
	got, err := SubmitTyped(t.Context(), r.q, r.request(r.event("PermissionRequest.Bash")).ID, []string{Allow})
	testrig.Must(t, errors.Join(err, got.Err()))
	testrig.Contains(t, got.Warning(), "not confirmed", "no transcript")
}

func TestTheEndOfACallLeavesItsTwinOpen(t *testing.T) {
	r := start(t)
	ev := r.event("PermissionRequest.Bash")
	first, second := r.request(ev), r.request(ev)
	testrig.Must(t, r.answer(first.ID, Allow))
	ev.Name = claude.PostToolUse
	r.fire(ev, time.Now())
	testrig.Equal(t, r.only().ID, second.ID)
}

func TestEveryDenialIsJournalledOnce(t *testing.T) {
	t.Parallel()
	for why, deny := range map[string]func(*rig, claude.Event){
		"nobody answered in time": func(r *rig, ev claude.Event) {
			r.request(ev)
			r.timeOut()
		},
		"the agent's own check denied it: too wide": func(r *rig, ev claude.Event) {
			denied := ev.Translate()
			denied.Text = "too wide"
			testrig.Must(r.t, ListDenial(r.Slot.Slot, r.Rec, denied))
		},
		"a person denied it: Not now": func(r *rig, ev claude.Event) {
			call := r.transcribe(ev)
			call.submit(Reply{Text: "Not now"})
			call.ends("Not now", "")
		},
		"a person denied it in the terminal": func(r *rig, ev claude.Event) {
			call := r.transcribe(ev)
			call.stop()
			testrig.Must(r.t, ConfirmAnswers(r.Slot.Slot, false))
			call.ends(refusal, "")
		},
	} {
		t.Run(why, func(t *testing.T) {
			r := start(t)
			deny(r, r.event("PermissionRequest.Bash"))
			for range 2 {
				testrig.Must(t, ConfirmAnswers(r.Slot.Slot, false))
			}
			testrig.Equal(t, r.journalled(journal.Denied), []string{"Bash: touch x: " + why})
			testrig.Contains(t, r.repo.Slotkit("report"), "Bash: touch x")
		})
	}
}

func TestAConfirmationSaysWhatTheAnswerDid(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]Confirmation{
		"plan approved: Looks good":    {Ask: Ask{Kind: Plan}, Reply: Reply{Choice: Allow, Text: "Looks good"}},
		"asked for changes: Use tin":   {Ask: Ask{Kind: Plan}, Reply: Reply{Choice: Deny, Text: "Use tin"}},
		"plan rejected":                {Ask: Ask{Kind: Plan}, Reply: Reply{Choice: Deny}},
		"declined: Ask me later":       {Ask: Ask{Kind: Question}, Reply: Reply{Choice: Deny, Text: "Ask me later"}},
		"Oak; Pine":                    {Ask: Ask{Kind: Question}, Reply: Reply{Answers: []string{"Oak", "Pine"}}},
		"ready, with the note: Use v2": {Ask: Ask{Kind: Parked}, Reply: Reply{Text: "Use v2"}},
		"deny: Too wide":               {Ask: Ask{Kind: Permission}, Reply: Reply{Choice: Deny, Text: "Too wide"}},
	} {
		testrig.Equal(t, c.Words(), want)
	}
}

func TestTextThatReachesNobodyIsReported(t *testing.T) {
	r := start(t)
	hook := r.request(r.event("PermissionRequest.Bash"))
	r.timeOut()
	fails(t, r.answer(hook.ID, Deny, "Use padStart"), "Answered slot 1", "your text reached nobody")
	testrig.Equal(t, len(r.list()), 0)
}

func TestTextWithAnAllowedSplitReachesEachNewCard(t *testing.T) {
	r := start(t)
	r.repo.Slotkit("card", "add", "Mend the roof")
	r.repo.Write("parts", `{"title": "Lay the slates"}`+"\n"+`{"title": "Fit the ridge"}`)
	r.repo.Slotkit("card", "split", "1", "--file", "parts")
	testrig.Contains(t, r.repo.Slotkit("answer", r.only().ID, Allow, "Keep the old nails"), "filed #2, #3; Keep the old nails")
	for _, child := range []string{"2", "3"} {
		testrig.Contains(t, r.repo.Slotkit("card", "show", child), "Keep the old nails")
	}
}
