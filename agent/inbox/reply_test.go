package inbox

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTypedAnswers(t *testing.T) {
	r := start(t)
	permission := describe(r.event("PermissionRequest.Bash").Translate())
	question := describe(r.event("PermissionRequest.AskUserQuestion").Translate())
	numbers := describe(r.call("AskUserQuestion", `{"questions":[{"question":"Workers?","options":[{"label":"2"},{"label":"1"}]}]}`).Translate())
	two := describe(r.call("AskUserQuestion", `{"questions":[
		{"question":"Where?","multiSelect":true,"options":[{"label":"Linux"},{"label":"macOS"},{"label":"WSL"}]},
		{"question":"When?","options":[{"label":"Now"},{"label":"Later"}]}]}`).Translate())
	verify := Ask{Kind: Verify, Choices: []string{"yes", "no"}}
	parked := Ask{Kind: Parked, Choices: []string{ready}}
	answers := func(all ...string) Reply { return Reply{Answers: all} }
	for _, c := range []struct {
		ask     Ask
		typed   string // arguments, parted by |
		want    Reply
		refusal string
	}{
		{permission, "Allow", Reply{Choice: Allow}, ""},
		{permission, "yes", Reply{Choice: Allow}, ""},
		{permission, "2|too wide", Reply{Choice: Deny, Text: "too wide"}, ""},
		{permission, "yes|but|not|there", Reply{Choice: Deny, Text: "yes but not there"}, ""},
		{permission, "allow|only once", Reply{Choice: Allow, Text: "only once"}, ""},
		{permission, "1|file|is|enough", Reply{}, "the text in quotes"},
		{permission, "1|moment", Reply{}, "the text in quotes"},
		{permission, "yes|Looks good", Reply{}, "the text in quotes"},
		{permission, "1|Looks good", Reply{Choice: Allow, Text: "Looks good"}, ""},
		{permission, "allow|thanks", Reply{Choice: Allow, Text: "thanks"}, ""},
		{permission, "always|check", Reply{Choice: Deny, Text: "always check"}, ""},
		{permission, "always|Looks good", Reply{Choice: always, Text: "Looks good"}, ""},
		{permission, "alow", Reply{}, `did you mean "allow"`},
		{permission, "3", Reply{}, "[1] allow  [2] deny"},
		{permission, " ", Reply{}, "empty"},
		{permission, strings.Repeat("x", MaxText+1), Reply{}, "16 KiB"},
		{question, "sqlite", answers("SQLite"), ""},
		{question, "Use|DuckDB", answers("Use DuckDB"), ""},
		{question, "5432", answers("5432"), ""},
		{question, "no", answers("no"), ""},
		{question, "deny", Reply{Choice: Deny}, ""},
		{question, "allow", Reply{}, "[1] Postgres  [2] SQLite"},
		{question, "3", Reply{}, "no answer 3"},
		{numbers, "1", answers("1"), ""},
		{numbers, "8", answers("8"), ""},
		{two, "1, 3|2", answers("Linux, WSL", "Later"), ""},
		{two, "Linux, if cheap|Soon", answers("Linux, if cheap", "Soon"), ""},
		{two, "1", Reply{}, "2 questions"},
		{two, "1|2|3", Reply{}, "2 questions"},
		{two, "1|", Reply{}, "empty"},
		{verify, "allow", Reply{Choice: "yes"}, ""},
		{verify, "deny|the axis is cut", Reply{Choice: "no", Text: "the axis is cut"}, ""},
		{verify, "Looks off", Reply{Text: "Looks off"}, ""},
		{parked, "allow", Reply{Choice: ready}, ""},
		{parked, "Use the v2 API", Reply{Text: "Use the v2 API"}, ""},
		{parked, "deny", Reply{}, "[1] ready"},
		{parked, "no", Reply{}, "[1] ready"},
	} {
		got, err := parseReply(c.ask, strings.Split(c.typed, "|"))
		if err == nil {
			got, err = got.check(c.ask)
		}
		if c.refusal != "" {
			fails(t, err, c.refusal)
			testrig.Equal(t, exit.Code(err), exit.BadUsage)
			continue
		}
		testrig.Must(t, err)
		testrig.Equal(t, got, c.want)
	}

	got, err := Reply{Text: "allow"}.check(permission) // from the page's box for a reason
	testrig.Must(t, err)
	testrig.Equal(t, got, Reply{Choice: Deny, Text: "allow"})
	_, err = Reply{Answers: []string{"x"}}.check(permission)
	fails(t, err, "0 questions")
}
