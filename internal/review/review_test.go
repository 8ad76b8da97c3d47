package review

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWhichRoundDecidesADiff(t *testing.T) {
	pass, fail := Round{Diff: "a", Verdict: Pass}, Round{Diff: "a", Verdict: Fail}
	passByHand, failByHand := Round{Diff: "a", Verdict: Pass, By: "a person"}, Round{Diff: "a", Verdict: Fail, By: "a person"}
	other := Round{Diff: "b", Verdict: Pass}
	for name, c := range map[string]struct {
		rounds Rounds
		want   Round
	}{
		"a pass after a failure":    {Rounds{fail, pass}, fail},
		"a failure after a pass":    {Rounds{pass, fail}, fail},
		"a diff that comes back":    {Rounds{fail, other, pass}, fail},
		"another diff":              {Rounds{other}, Round{}},
		"void rounds say nothing":   {Rounds{{Diff: "a", Verdict: Unread}, {Diff: "a", Verdict: NoVerdict}}, Round{}},
		"and stop no later pass":    {Rounds{{Diff: "a", Verdict: Unread}, pass}, pass},
		"a person overrules":        {Rounds{fail, passByHand, fail}, passByHand},
		"and may change their mind": {Rounds{passByHand, failByHand, pass}, failByHand},
	} {
		if got := c.rounds.On("a"); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAPassCountsOnlyAfterEveryLineWasRead(t *testing.T) {
	for name, c := range map[string]struct {
		read Coverage
		want Verdict
	}{
		"nothing":        {nil, Unread},
		"the start":      {Coverage{{1, 9, 10}}, Unread},
		"with a gap":     {Coverage{{1, 4, 10}, {6, 5, 10}}, Unread},
		"past the end":   {Coverage{{11, 0, 10}}, Unread},
		"all at once":    {Coverage{{1, 10, 10}}, Pass},
		"in three parts": {Coverage{{6, 5, 10}, {1, 4, 10}, {3, 3, 10}}, Pass},
	} {
		if got := Judge("VERDICT: PASS", c.read); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	testrig.Equal(t, Judge("VERDICT: FAIL", nil), Fail)
}

func TestRoundsStayBounded(t *testing.T) {
	var all Rounds
	for i := range 2 * maxRounds {
		all = all.With(Round{Diff: fmt.Sprint(i), Verdict: Fail, Findings: strings.Repeat("x", 2*maxFindings)})
	}
	stored, err := json.Marshal(all)
	testrig.Must(t, err)
	if len(all) != maxRounds || len(stored) > 40<<10 || all[len(all)-1].Findings == "" {
		t.Errorf("%d rounds take %d bytes", len(all), len(stored))
	}
}
