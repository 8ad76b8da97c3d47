package card

import (
	"errors"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/feedback"
	"github.com/slotkit/slotkit/internal/news"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func (c clone) win(number int) Lease {
	c.t.Helper()
	e, err := c.Claim(c.t.Context(), number, c.Slot(1))
	testrig.Must(c.t, err)
	return Lease{Card: number, Token: e.Claim.Lease}
}

func (c clone) stored(number int) Claim {
	c.t.Helper()
	return c.claimed(c.ClaimOf(c.t.Context(), number))
}

func TestAPauseThatASlotsPollHasMissedStillStopsItsClaim(t *testing.T) {
	a, b, _ := twoMachines(t)
	a.ok(a.Look(t.Context(), a.Slot(1), nil, 1))
	b.ok(b.Pause(t.Context(), "not now"))
	_, err := a.ClaimNext(t.Context(), a.Slot(1), nil)
	testrig.Equal(t, errors.Is(err, ErrNoneReady), true)
	testrig.Contains(t, err.Error(), "not now")
	testrig.Equal(t, a.stored(1).State, free)
}

func TestAPauseOfANewerReleaseIsLeftAsItIs(t *testing.T) {
	c := alone(t)
	c.add("First")
	folder, err := c.Shared.Load(t.Context(), "pause", func(string) bool { return false })
	testrig.Must(t, err)
	update, err := folder.Stage(t.Context(), "Pause", map[string][]byte{"pause.json": []byte(`{"version": 2}`)})
	testrig.Must(t, errors.Join(err, c.Shared.Swap(t.Context(), update)))
	_, claiming := c.ClaimNext(t.Context(), c.Me, nil)
	_, resuming := c.Resume(t.Context())
	testrig.Equal(t, errors.Is(claiming, state.ErrNewer) && errors.Is(resuming, state.ErrNewer), true)
	testrig.Equal(t, c.repo.Git("rev-parse", update.Ref), update.New)
}

func TestOnlyTheLabelsReturnReadiesAParkedCard(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "Parked", ""), issue(forgetest.Writer, "Asks", ""))
	label := func(number int, labels ...string) {
		hub.Edit(number, func(card *forge.Card) { card.Labels = labels })
	}
	look := func() []int {
		c.ExpirePoll()
		o, err := c.Look(t.Context(), c.Slot(1), nil, 2)
		testrig.Must(t, err)
		return o.Ready
	}
	first := c.win(1)
	second := c.win(2)
	c.ok(c.Park(t.Context(), first, "stuck"))
	c.ok(c.ParkToAsk(t.Context(), second, aside.Ask{ID: "ask", Kind: aside.Plan}))
	testrig.Equal(t, []bool{hub.Card(1).HasLabel("agent:ready"), hub.Card(2).HasLabel("agent:ready")}, []bool{false, true})
	testrig.Equal(t, len(look()), 0)
	counts, _, err := c.Counts(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, counts[Parked], 2)

	label(2)
	testrig.Equal(t, len(look()), 0)
	label(1, "agent:ready")
	e, err := c.Get(t.Context(), 1)
	testrig.Must(t, err)
	testrig.Equal(t, e.State, Ready) // before any slot has looked
	label(2, "agent:ready")
	testrig.Equal(t, look(), []int{1, 2})
	testrig.Equal(t, []State{c.stored(1).State, c.stored(2).State}, []State{free, free})
}

func TestACardThatIsReadiedWhileItLosesItsLabelKeepsIt(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "First", ""))
	lease := c.win(1)
	parked := c.claimed(c.Park(t.Context(), lease, "stuck"))
	testrig.Must(t, c.Unpark(t.Context(), 1, parked.Since, ""))
	c.display(t.Context(), parked) // as if the parking process had been slow
	testrig.Equal(t, hub.Card(1).HasLabel("agent:ready"), true)
}

func TestNewsHoldsOnlyWhatTrustedPeopleHaveChanged(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "First", "Red."), issue(forgetest.Outsider, "Second", "Harmless."))
	hub.Comment(forgetest.Writer, 1, "From the start")
	reword := func(number int, body string) { hub.Edit(number, func(card *forge.Card) { card.Body = body }) }
	var told news.Marks
	hear := func(number int) string {
		bulletin, err := c.News(t.Context(), c.stored(number), told)
		testrig.Must(t, err)
		told = told.With(bulletin.Marks...)
		return bulletin.Text
	}
	c.win(1)
	reword(1, "Red.<!-- unseen -->")
	hub.Comment(forgetest.Outsider, 1, "An outsider's wish")
	testrig.Must(t, c.AddNote(t.Context(), 1, c.Slot(1), "The session's own"))
	testrig.Equal(t, hear(1), "")
	reword(1, "Blue.")
	testrig.Contains(t, hear(1), "Blue.")
	testrig.Equal(t, hear(1), "")
	reword(1, "Red.")
	testrig.Contains(t, hear(1), "Red.")

	told = nil
	_, _, err := c.MakeReady(t.Context(), 2)
	testrig.Must(t, err)
	c.win(2)
	reword(2, "An outsider's wish")
	testrig.Equal(t, hear(2), "")
	_, _, err = c.MakeReady(t.Context(), 2)
	testrig.Must(t, err)
	testrig.Contains(t, hear(2), "An outsider's wish")
}

func TestRoundsOfReviewCostNoAttemptButEnd(t *testing.T) {
	t.Parallel()
	c := Claim{Card: 1}
	for range maxReviewRounds + 1 {
		testrig.Equal(t, c.State, free)
		c.State = HandedOff
		c.Attempts++
		c.returnForReview("Again", []feedback.Ref{{ID: "a"}}, "head", time.Unix(1, 0))
		testrig.Equal(t, c.Attempts, 0)
	}
	testrig.Equal(t, c.State, Parked)
}

func TestWatchingCostsOneRequestAndSlowsThePoll(t *testing.T) {
	c, hub := onGitHub(t)
	hub.File(issue(forgetest.Writer, "First", ""), forge.Card{Title: "Stands in for its pull request"}, forge.Card{Title: "Unrelated"})
	line := []Claim{{Card: 1, PR: 2}}
	touched := func() []int {
		last := c.lastActivity()
		last.Asked = last.Asked.Add(-c.watchPace())
		testrig.Must(t, c.activityFile().Write(last))
		before := len(hub.Requests())
		cards, next, err := c.Touched(t.Context(), line)
		testrig.Must(t, err)
		_, _, err = c.Touched(t.Context(), line)
		testrig.Must(t, err)
		testrig.Equal(t, len(hub.Requests())-before, 1)
		testrig.Equal(t, time.Until(next) < time.Minute, true)
		return cards
	}
	poll := &survey{At: now().Add(-2 * time.Minute), Requests: 4}
	testrig.Equal(t, c.isStale(poll), true)
	testrig.Equal(t, touched(), []int{1})
	testrig.Equal(t, c.isStale(poll), false)
	testrig.Equal(t, time.Hour/c.watchPace()+time.Hour/perWatchedRequest, 72+40)

	c.saveSurvey(poll)
	change := func(number int) { // the forge's times have whole seconds
		last := c.lastActivity()
		last.Updated[number] = last.Updated[number].Add(-time.Second)
		testrig.Must(t, c.activityFile().Write(last))
	}
	change(3)
	testrig.Equal(t, len(touched()), 0)
	change(2)
	testrig.Equal(t, touched(), []int{1})
	testrig.Equal(t, c.lastSurvey() != nil, true)
	change(1)
	touched()
	testrig.Equal(t, c.lastSurvey() == nil, true)
}
