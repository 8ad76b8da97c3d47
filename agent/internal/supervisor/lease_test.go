package supervisor

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// keeperRig is slot 1's keeper, polled by the test.
type keeperRig struct {
	*keeper
	t    *testing.T
	repo *testrig.Repo
}

func newKeeperRig(t *testing.T) keeperRig {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	q, err := card.Open(t.Context(), ws)
	testrig.Must(t, err)
	s := &slot{Slot: session.Slot{N: 1, State: ws.State}, driver: drivers.Default()}
	s.cards.Store(q)
	return keeperRig{&keeper{slot: s}, t, repo}
}

// take files a card and gives it to a new session.
func (r keeperRig) take(title string) *work.Session {
	q := r.slot.queue()
	r.repo.Slotkit("card", "add", title)
	entry, err := q.ClaimNext(r.t.Context(), q.Slot(1), []int{r.claim.Card})
	testrig.Must(r.t, err)
	record := session.Record{Launch: title, Work: session.Work{Card: entry.Claim.Card, Lease: entry.Claim.Lease}}
	testrig.Must(r.t, r.slot.Record().Write(record))
	return work.Of(r.slot.Slot, record)
}

// releaseAndPoll changes the claim behind the record's back, and polls once.
func (r keeperRig) releaseAndPoll(live *work.Session) {
	_, err := r.slot.queue().Release(r.t.Context(), live.Proof(), "not today")
	testrig.Must(r.t, err)
	r.poll(r.t.Context(), live)
}

func TestALossMustBeSeenTwiceOnTheSameCard(t *testing.T) {
	r := newKeeperRig(t)
	first := r.take("Mend the roof")
	r.releaseAndPoll(first)
	testrig.Equal(t, first.Settled, "")

	second := r.take("Paint the door")
	r.poll(t.Context(), second)
	testrig.Equal(t, second.Settled, "")

	r.releaseAndPoll(second)
	testrig.Equal(t, second.Settled, "")
	r.poll(t.Context(), second)
	testrig.Equal(t, second.Settled, "lost")
}

func TestPollsFitTheLeaseAndLeaveAHandOffTimeToReachTheRecord(t *testing.T) {
	r := newKeeperRig(t)
	q := r.slot.queue()
	delayJustBeforeAPoll := func() (delay time.Duration) {
		synctest.Test(t, func(*testing.T) { // the clock stands still
			r.slot.started = time.Now().Add(time.Microsecond - time.Minute)
			delay = r.pollDelay()
		})
		return delay
	}
	live := r.take("Mend the roof")
	testrig.Equal(t, delayJustBeforeAPoll(), time.Microsecond)

	r.releaseAndPoll(live)
	for lease, want := range map[time.Duration]time.Duration{time.Hour: time.Second, 3 * time.Second: time.Second / 2, time.Nanosecond: time.Millisecond} {
		q.Config.Cards.Lease.Duration = lease
		testrig.Equal(t, delayJustBeforeAPoll(), want)
	}
}
