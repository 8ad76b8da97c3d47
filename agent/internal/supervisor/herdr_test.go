package supervisor

import (
	"testing"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWhatHerdrIsTold(t *testing.T) {
	holding := session.Record{Tried: true, Work: session.Work{Card: 7, Title: "Fix it"}}
	resumed := session.Record{Work: holding.Work}
	handedOff := holding
	handedOff.Settled = "handed-off"
	for name, test := range map[string]struct {
		phase session.Phase
		rec   session.Record
		need  attention.State
		want  string
	}{
		"at work":               {session.InSession, holding, attention.Working, "working #7 Fix it"},
		"not yet heard from":    {session.InSession, holding, attention.Unknown, "working #7 Fix it"},
		"asking":                {session.InSession, holding, attention.NeedsYou, "blocked #7 why"},
		"interrupted":           {session.InSession, holding, attention.Idle, "idle #7 Fix it"},
		"about to claim":        {session.InSession, session.Record{}, attention.Idle, "working between cards"},
		"about to resume":       {session.InSession, resumed, attention.Idle, "working #7 Fix it"},
		"about to end":          {session.InSession, handedOff, attention.Idle, "working #7 Fix it"},
		"a plain session rests": {session.InSession, session.Record{Plain: true}, attention.Idle, "idle a plain session"},
		"saving the work":       {session.Starting, handedOff, attention.Ended, "working detail"},
		"waiting for a card":    {session.Waiting, handedOff, attention.Ended, "idle detail"},
		"a usage limit":         {session.Paused, holding, attention.Ended, "idle detail"},
		"a trouble":             {session.Paused, holding, attention.NeedsYou, "blocked why"},
	} {
		t.Run(name, func(t *testing.T) {
			got := herdrStatusOf(session.Status{Phase: test.phase, Detail: "detail"}, test.rec, attention.Attention{State: test.need, Why: "why"})
			testrig.Equal(t, string(got.State)+" "+got.Message, test.want)
		})
	}
}
