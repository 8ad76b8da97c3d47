package lifecycle

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/review"
)

const maxAttempts = 3

// world is one slot and the claims on its cards. Events come in any order, and the slot's process can die between
// any two of its writes.
type world struct {
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	record  record
	history []string

	held    map[string]int // the attempts of the claims in the slot's name, by lease
	charges map[string]int // by launch
	names   int            // numbers the launches and the leases
}

func pick[T any](w *world, from ...T) T { return from[w.random.IntN(len(from))] }

func (w *world) chance(oneIn int) bool { return w.random.IntN(oneIn) == 0 }

func (w *world) name() string {
	w.names++
	return fmt.Sprint(w.names)
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	for _, step := range w.history {
		w.t.Log(step)
	}
	w.t.Fatalf(format, args...)
}

func (w *world) apply(e Event) []Effect {
	w.history = append(w.history, fmt.Sprintf("%#v", e))
	w.now = w.now.Add(pick(w, 0, time.Second, time.Hour))
	given := w.record
	before, _ := json.Marshal(given)
	var effects []Effect
	w.record, effects = Apply(given, e, w.now)
	if after, _ := json.Marshal(given); string(after) != string(before) {
		w.fail("Apply changed the record that it was given")
	}
	if given.Holds() && w.record.Lease != given.Lease {
		w.fail("the record forgot the card that it held")
	}
	return effects
}

// anyEvent is an event that needs no write to the claim. It may come at a time when it makes no sense.
func (w *world) anyEvent() Event {
	cause := pick(w, driver.RateLimited, driver.Unavailable, driver.AccountProblem, driver.ConversationRefused, driver.Unrecognised)
	return pick[Event](w,
		Started{Origin: pick(w, driver.Launched, driver.Cleared, driver.Compacted)}, Unwrapped{9}, Briefed{},
		ClaimFailed{Fault: pick(w, "", session.NoneReady, session.TransientFault, session.CardFault), Why: "no"},
		StageReached{Stage: StagePull}, PlanApproved{"plan"}, PlanRecorded{}, ReviewRequested{"diff"}, ReviewerStarted{"r"}, ReviewsRecorded{},
		PlanPresented{Spec: "spec"}, HandoutRead{Reviewer: "r"},
		Reviewed{Reviewer: "r", Round: round(review.VerdictOf(w.chance(2))), Failures: w.random.IntN(3), MaxRounds: 2, WriteError: pick(w, nil, errors.New("down"))},
		MailPosted{"mail"}, ToolDone{}, CommandRan{Outage: pick(w, "", "down")}, BudgetWarned{Message: "hurry"}, Metered{Cost: w.random.Float64()},
		LimitReached{session.Halt{Why: "limit", Park: w.chance(2)}}, EndRequested{}, Stalled{"stuck"}, StallAnswered{"go"}, Tick{time.Minute},
		TurnEnded{Background: w.chance(4), Asking: w.chance(4)}, TurnFailed{driver.Failure{Cause: cause}}, PersonLeft{},
		LeaseLost{Lease: "earlier"}, Exited{pick(w, "", "exit status 1")}, SlotRestarted{}, Vacated{}, setAside, stallAside, ToolDone{"dialog"},
	)
}

// prompt may claim, and the hook may die before it has recorded the card.
func (w *world) prompt() {
	if _, claims := Find[ClaimCard](w.apply(Prompted{StartsWork: !w.chance(8)})); !claims {
		return
	}
	lease := w.name()
	w.held[lease] = 1 + w.random.IntN(maxAttempts)
	if !w.chance(8) {
		w.apply(Claimed{Card: 1, Lease: lease, Attempt: w.held[lease]})
	}
	if w.record.Card != 0 && !w.chance(8) {
		w.apply(Briefed{})
	}
}

// dispose writes an outcome to the claim, as card.Queue would, and reports whether the process lived to record it.
func (w *world) dispose(trigger Trigger, mayDie bool) (d Disposition, lived bool) {
	lease := w.record.Lease
	attempts, ours := w.held[lease]
	d = Outcome(w.record, Circumstances{Trigger: trigger, Attempts: attempts})
	if d.Action == AskPerson {
		return w.dispose(pick(w, PersonResumed, PersonReleased, NobodyAnswered), mayDie)
	}
	w.history = append(w.history, fmt.Sprintf("trigger %d: %+v", trigger, d))
	if d.Action == None || d.Action == Resume {
		return d, true
	}
	if ours && d.Charged {
		w.charges[w.record.Launch]++
	}
	if w.charges[w.record.Launch] > 1 {
		w.fail("one session was charged twice")
	}
	if ours && d.Action == Retry && attempts < maxAttempts {
		w.held[lease]++
	} else {
		delete(w.held, lease)
	}
	if mayDie && w.chance(3) {
		return d, false
	}
	if _, kept := w.held[lease]; !kept {
		w.apply(Settled{Released})
	}
	return d, true
}

// reconcile is what the slot does after a session, or what its rescuer does.
func (w *world) reconcile(trigger Trigger, mayDie bool) {
	w.apply(Exited{pick(w, "", "exit status 1")})
	d, lived := w.dispose(trigger, mayDie)
	if !lived {
		return
	}
	w.apply(OutcomeApplied{d})
	if w.record.Holds() {
		w.resume(trigger)
		return
	}
	if _, stillOurs := w.held[w.record.Lease]; stillOurs {
		w.fail("the record let go of a card that the claim still gives to the slot")
	}
	clear(w.held) // what a killed hook never recorded
	w.apply(Vacated{})
	if w.record.Card != 0 {
		w.fail("other slots must still keep off the card")
	}
	if trigger == NextRound {
		w.apply(Launched{ID: w.name(), PID: 7, Task: pick(w, driver.Work, driver.Work, driver.Chat), Headless: w.chance(3), Nudges: 1})
	}
}

func (w *world) resume(trigger Trigger) {
	switch attempts, ours := w.held[w.record.Lease]; {
	case trigger != NextRound:
		w.fail("a slot that is not running was left with the card")
	case w.record.Claiming:
		w.fail("a card with no brief is to be resumed")
	case !ours:
		w.apply(Settled{Lost})
	case !w.chance(4): // else the slot dies in its backoff
		w.apply(Launched{ID: w.name(), PID: 7, Task: pick(w, driver.Work, driver.Resume), Carry: &Carry{Attempt: attempts}})
	}
}

func (w *world) step() {
	switch n := w.random.IntN(20); {
	case n < 3:
		w.prompt()
	case n < 6:
		w.reconcile(pick(w, NextRound, NextRound, NextRound, SlotDead, SlotStopping), true)
	case n == 6 && w.chance(3):
		w.dispose(AgentGaveUp, true)
	case n == 7 && w.chance(3): // a hand-off or a revocation, which the record may not hear of
		delete(w.held, w.record.Lease)
		w.apply(pick[Event](w, Settled{HandedOff}, LeaseLost{Lease: w.record.Lease}, ToolDone{}))
	default:
		w.apply(w.anyEvent())
	}
}

func TestInAnyOrderNoSessionIsChargedTwiceAndNoCardIsLeftHeldByNobody(t *testing.T) {
	charged := 0
	for seed := range uint64(400) {
		w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: start, held: map[string]int{}, charges: map[string]int{}}
		w.history = []string{fmt.Sprint("seed ", seed)}
		for range 80 {
			w.step()
		}
		w.reconcile(pick(w, SlotDead, SlotStopping), false)
		if phase := PhaseOf(w.record); len(w.held) > 0 || phase != Reconciled && phase != Vacant {
			w.fail("with the slot gone, it is %s and holds %v", phase, w.held)
		}
		charged += len(w.charges)
	}
	if charged < 100 {
		t.Errorf("only %d sessions were charged, too few to show anything", charged)
	}
}
