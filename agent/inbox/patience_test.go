package inbox

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWhenAWaitIsOver(t *testing.T) {
	const patience = 10 * time.Minute
	for _, c := range []struct {
		name            string
		wait            wait
		otherWork, over bool
	}{
		{"within its patience", wait{Plan, 9 * time.Minute, patience, false}, true, false},
		{"past it", wait{Plan, patience, patience, false}, true, true},
		{"with nothing else to do", wait{Question, time.Hour, patience, false}, false, false},
		{"a permission needs no other work", wait{Permission, patience, patience, false}, false, true},
		{"away", wait{Plan, 30 * time.Second, patience, true}, true, true},
		{"away, and just asked", wait{Permission, 29 * time.Second, patience, true}, true, false},
		{"away, with less patience than that", wait{Plan, 5 * time.Second, 5 * time.Second, true}, true, true},
		{"for ever, also when away", wait{Permission, 100 * time.Hour, 0, true}, true, false},
	} {
		if got := c.wait.over(func() bool { return c.otherWork }); got != c.over {
			t.Errorf("%s: over is %t", c.name, got)
		}
	}
}

// holding is a session with a real claim.
func holding(t *testing.T) *rig {
	r := start(t)
	filed, err := r.q.Add(t.Context(), forge.NewCard{Title: "Mend the roof"}, nil, false)
	testrig.Must(t, err)
	e, err := r.q.Claim(t.Context(), filed.Number, r.q.Slot(1))
	testrig.Must(t, err)
	r.Change(func(rec *session.Record) { rec.Work = session.Work{Card: e.Number, Lease: e.Claim.Lease} })
	return r
}

func (r *rig) timeOut() {
	r.t.Helper()
	testrig.Must(r.t, TimeOut(r.Slot.Slot, time.Nanosecond, func() bool { return true }))
}

func (r *rig) answers() (texts []string) {
	c, err := r.q.ClaimOf(r.t.Context(), 1)
	testrig.Must(r.t, err)
	for _, answer := range c.Answers {
		texts = append(texts, answer.Text)
	}
	return texts
}

func TestAQuestionThatTimesOutKeepsItsIdTextAndChoicesAndTakesOneAnswer(t *testing.T) {
	r := holding(t)
	w := r.request(r.event("PermissionRequest.AskUserQuestion"))
	r.timeOut()
	testrig.Contains(t, w.output(), `"deny"`, "sets the card aside")
	testrig.Equal(t, operator.AwaySince(r.State).IsZero(), false)

	listed := r.only() // from the record, since the slot has yet to park the card
	testrig.Equal(t, fmt.Sprint(listed.ID, listed.Kind, listed.Choices, listed.Questions), fmt.Sprint(w.ID, w.Kind, w.Choices, w.Questions))
	testrig.Must(t, r.answer(w.ID, "2"))
	r.late(w.ID, "1")
	testrig.Equal(t, r.answers(), w.Choices[1:2])
	testrig.Equal(t, len(r.list()), 0)
	testrig.Equal(t, operator.AwaySince(r.State).IsZero(), true)
}

func TestAnAnswerThatRacesTheTimeOutCountsOnce(t *testing.T) {
	for lead := range 12 {
		t.Run(fmt.Sprint(lead), func(t *testing.T) {
			r := holding(t)
			raised, err := Raise(r.Slot.Slot, r.Rec, r.q.Config, "Which roof?", []string{"Slate", "Tin"})
			testrig.Must(t, err)
			defer raised.Leave()
			var racing sync.WaitGroup
			var answered, timedOut error
			racing.Go(func() {
				time.Sleep(time.Duration(lead) * 100 * time.Microsecond) // only to vary the order
				answered = r.answer(raised.ID, "Tin")
			})
			racing.Go(func() { timedOut = TimeOut(r.Slot.Slot, time.Nanosecond, func() bool { return true }) })
			reply, err := raised.Wait(t.Context())
			racing.Wait()
			testrig.Must(t, errors.Join(answered, timedOut))
			got := r.answers()
			if !errors.Is(err, ErrSetAside) {
				got = append(got, reply.Words())
			}
			testrig.Equal(t, got, []string{"Tin"})
		})
	}
}

func TestAnAnswerThatLiesReadyBeatsTheTimeOut(t *testing.T) {
	r := holding(t)
	raised, err := Raise(r.Slot.Slot, r.Rec, r.q.Config, "Is it dry?", nil)
	testrig.Must(t, err)
	defer raised.Leave()
	answered := make(chan error, 1)
	go func() { answered <- r.answer(raised.ID, "yes") }()
	testrig.Eventually(t, "the reply", func() bool {
		l, _ := raised.desk.read()
		return l.Find(raised.ID).Reply != nil
	})
	r.timeOut()
	reply, err := raised.Wait(t.Context())
	testrig.Must(t, errors.Join(err, next(t, answered)))
	testrig.Equal(t, reply.Choice, "yes")
}

func TestAnAskThatNothingWaitsForHoldsNoSlotUntilTheSessionStops(t *testing.T) {
	r := holding(t)
	raised, err := Raise(r.Slot.Slot, r.Rec, r.q.Config, "Is it dry?", nil)
	testrig.Must(t, err)
	raised.Leave()
	r.timeOut()
	testrig.Equal(t, r.only().Slot, 1)
	r.Change(func(rec *session.Record) { rec.Expecting = time.Now() })
	r.timeOut()
	testrig.Equal(t, r.only().Slot, 0)
}

func TestAPermissionThatTimesOutIsDeniedAndCanBeAllowedForNextTime(t *testing.T) {
	r := holding(t)
	request := r.event("PermissionRequest.Bash")
	w := r.request(request)
	r.timeOut()
	testrig.Contains(t, w.output(), `"deny"`, "Never disguise", "card park")
	rec, err := r.Record().Read()
	testrig.Must(t, err)
	testrig.Equal(t, rec.Holds() && rec.Aside == nil, true)
	testrig.Lacks(t, r.repo.Git("log", "--all", "-p"), w.Detail)

	denied := r.only()
	testrig.Equal(t, fmt.Sprint(denied.ID, denied.Denied, denied.Detail, denied.Choices), fmt.Sprint(w.ID, true, w.Detail, []string{always, dismiss}))
	r.late(w.ID, "allow")
	testrig.Must(t, r.answer(w.ID, "always"))
	testrig.Equal(t, len(r.list()), 0)
	out, err := Await(t.Context(), r.Slot.Slot, r.Rec, request) // the session that was denied has not heard of the rule
	testrig.Must(t, err)
	testrig.Equal(t, out.Specific.Decision.Behavior, "allow")

	removed, err := operator.RemoveRule(r.State, "1")
	testrig.Must(t, err)
	testrig.Equal(t, removed, w.Rules[0])
	testrig.Equal(t, r.request(request).Kind, Permission)
}

func TestAlwaysAllowsNowAndKeepsTheRule(t *testing.T) {
	r := start(t)
	w := r.request(r.event("PermissionRequest.Bash"))
	fails(t, r.answer(w.ID, "alway"), "always")
	testrig.Must(t, r.answer(w.ID, "always"))
	testrig.Contains(t, w.output(), `"allow"`, `"addRules"`, `"destination":"session"`)
	kept, err := operator.Rules(r.State)
	testrig.Must(t, err)
	testrig.Equal(t, operator.Texts(kept), w.Rules)
}

func TestASpecsTitleNamesItsAsk(t *testing.T) {
	testrig.Equal(t, planSummary("<!-- spec-format: 1 -->\r\n# Card 1: Use \\*stars\\*\r\n\r\n## Rules"), "Approve the plan: Card 1: Use *stars*")
}

func TestAlwaysCoversNoOtherCall(t *testing.T) {
	r := start(t)
	script := func(name string) claude.Event {
		return r.call("Bash", `{"command": "perl /repo.slots/1.scratch/`+name+`"}`)
	}
	testrig.Must(t, r.answer(r.request(script("count.pl")).ID, "always"))
	testrig.Contains(t, r.request(script("other.pl")).Detail, "other.pl")
}

func TestADialogThatFiredNoHookParksItsCardInTheEnd(t *testing.T) {
	r := holding(t)
	r.fire(claude.Event{Name: claude.Notification, NotificationType: "agent_needs_input", Message: "Cannot check actions"}, time.Now())
	r.timeOut()
	rec, err := r.Record().Read()
	testrig.Must(t, err)
	testrig.Equal(t, rec.Halt.Park, true)
	testrig.Contains(t, rec.Halt.Why, "Cannot check actions")
}

func TestEachAnswerReachesTheNextSessionWithItsQuestion(t *testing.T) {
	r := holding(t)
	w := r.request(r.call("AskUserQuestion", `{"questions": [{"question": "Door?", "options": [{"label": "Red"}]}, {"question": "Frame?"}]}`))
	r.timeOut()
	testrig.Must(t, r.answer(w.ID, "1", "blue; or teal"))
	testrig.Equal(t, r.answers(), []string{"\n- Door?: Red\n- Frame?: blue; or teal"})
}
