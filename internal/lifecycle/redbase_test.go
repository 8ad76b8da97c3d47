package lifecycle

import (
	"testing"

	"github.com/slotkit/slotkit/agent/session"
)

func TestARedBaseCostsNoAttempt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		met, stalled string // the red tree that the session met; its last words
		around       Circumstances
		want         Action
		excusedBy    string
	}{
		"it gave up on it":             {met: "red", around: Circumstances{Trigger: AgentGaveUp, RedBase: "red"}, want: Release, excusedBy: "red"},
		"it crashed meanwhile":         {around: Circumstances{RedBase: "red"}, want: Release, excusedBy: "red"},
		"it stalled over it":           {met: "red", stalled: "stuck", around: Circumstances{RedBase: "red"}, want: Release, excusedBy: "red"},
		"it stalled over another":      {stalled: "stuck", around: Circumstances{RedBase: "red"}, want: Park},
		"it was fixed since":           {met: "red", around: Circumstances{Trigger: AgentGaveUp}, want: Release, excusedBy: "red"},
		"and was not merged once more": {met: "red", around: Circumstances{Trigger: AgentGaveUp, Excused: "red"}, want: Release},
		"the base is green":            {want: Retry},
	} {
		r := session.Record{Launch: "one", Reported: true, Headless: true, Stalled: c.stalled, Exit: "killed", Work: session.Work{Card: 1, RedBase: c.met}}
		d := Outcome(r, c.around)
		if d.Action != c.want || d.RedBase != c.excusedBy || d.Charged != (c.excusedBy == "" && c.want != Park) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}
