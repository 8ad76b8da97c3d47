package board

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/gate/pool"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/pr"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func newRepo(t *testing.T, files ...string) *testrig.Repo {
	repo := testrig.New(t).Init("app", files...)
	t.Setenv("HOME", repo.Path("home")) // the pools are the user's
	t.Setenv("XDG_CACHE_HOME", "")
	return repo
}

func open(t *testing.T, repo *testrig.Repo) *Source {
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	source, err := Open(t.Context(), ws)
	testrig.Must(t, err)
	return source
}

func read(t *testing.T, s *Source) Board {
	t.Helper()
	b, err := readRefs(t.Context(), s.Queue).board(s.Queue.Workspace, s.Queue)
	testrig.Must(t, err)
	return b
}

func add(t *testing.T, q *card.Queue, title string) int {
	c, err := q.Add(t.Context(), forge.NewCard{Title: title}, nil, false)
	testrig.Must(t, err)
	return c.Number
}

// claim files a card and gives it to a slot.
func claim(t *testing.T, q *card.Queue, slot int, title string, edit func(*card.Claim)) session.Work {
	e, err := q.Claim(t.Context(), add(t, q, title), q.Slot(slot))
	testrig.Must(t, err)
	if edit != nil {
		_, err = q.Change(t.Context(), e.Number, func(c *card.Claim) error { //nolint:staticcheck // the test needs a claim that no transition makes
			edit(c)
			return nil
		})
		testrig.Must(t, err)
	}
	return session.Work{Card: e.Number, Title: title, Lease: e.Claim.Lease, Stage: "build"}
}

func rows(b Board) (rows []string) {
	for _, s := range b.Slots {
		card, _ := json.Marshal(s.Card)
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%d %s/%s #%s $%g %s", s.Slot, s.Attention, s.State, card, s.Cost, s.Why)))
	}
	return rows
}

func TestAnEmptyBoardHasListsAndNoNulls(t *testing.T) {
	raw, err := json.Marshal(read(t, open(t, newRepo(t))))
	testrig.Must(t, err)
	testrig.Equal(t, string(raw), `{"slots":[],"queue":[{"state":"ready","cards":0}],"landing":[],"pools":[],"asks":[]}`)
}

func TestSlotsShowWhatHoldsNow(t *testing.T) {
	repo := newRepo(t)
	source := open(t, repo)
	q := source.Queue
	working := slottest.Start(repo, 1, claim(t, q, 1, "Working", nil))
	testrig.Must(t, working.Meter().Update(func(m *session.Meter) error { m.Costs = map[string]float64{"a": 1, "b": 0.5}; return nil }))
	slottest.Start(repo, 2, claim(t, q, 2, "Asking", nil)).Request("Bash", `{"command": "make"}`)
	slottest.Start(repo, 3, session.Work{}).Report(claude.Event{Name: claude.Stop})

	waiting := slottest.Start(repo, 4, session.Work{Card: 9, Settled: "handed-off", Cost: 3})
	testrig.Must(t, waiting.Record().Update(func(r *session.Record) error { r.PID = 0; return nil }))
	testrig.Must(t, waiting.Status().Write(session.Status{Phase: session.Waiting, Detail: "no card is ready"}))

	slottest.Start(repo, 5, claim(t, q, 5, "Kept", nil)).Stop()
	slottest.Start(repo, 10, claim(t, q, 10, "Taken since", func(c *card.Claim) { c.Lease = "another" })).Stop()
	add(t, q, "Next")

	var b Board
	testrig.Eventually(t, "the ask", func() bool { b = read(t, source); return len(b.Asks) == 1 })
	testrig.Equal(t, rows(b), []string{
		"1 working/working #1 $1.5",
		"2 needs-you/needs-you #2 $0 permission for Bash",
		"3 idle/idle #null $0",
		"4 ended/waiting #null $0 no card is ready",
		"5 ended/stopped #3 $0",
		"10 ended/stopped #null $0",
	})
	testrig.Equal(t, b.Queue, []Count{{card.Ready, 1}, {card.Working, 4}})
}

func TestOtherClonesShowFromTheirClaimsAfterARefresh(t *testing.T) {
	repo := newRepo(t)
	repo.Publish()
	other := open(t, repo.Clone("other")).Queue
	claim(t, other, 2, "Waits", func(c *card.Claim) { c.Waiting = true })
	claim(t, other, 1, "Works", nil)
	claim(t, other, 3, "Gone", func(c *card.Claim) { c.Waiting, c.Expires = true, time.Now().Add(-time.Hour) })
	claim(t, other, 0, "A person's", nil)

	source := open(t, repo)
	testrig.Equal(t, len(read(t, source).Slots), 0)
	source.Refresh(t.Context(), testrig.Patience)
	b, err := source.Read(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, rows(b), []string{"1 working/working #2 $0", "2 needs-you/needs-you #1 $0", "3 unknown/unknown #3 $0 its lease ran out"})
	testrig.Equal(t, b.Slots[0].Host, other.Me.Host)
	testrig.Equal(t, len(b.Asks), 1)
	testrig.Equal(t, b.Asks[0].Choices, []string{})
}

func TestTheBoardShowsWithoutTheRemoteOrAToken(t *testing.T) {
	for want, config := range map[string]string{
		"cannot reach the remote": "",
		"GITEA_TOKEN":             "[forge]\nkind = 'gitea'\nurl = 'http://127.0.0.1:1'\nrepo = 'a/b'\n",
	} {
		repo := newRepo(t, "slotkit.toml", config)
		repo.Git("remote", "add", "origin", repo.Path("missing.git"))
		slottest.Start(repo, 1, session.Work{})
		source := open(t, repo)
		source.Refresh(t.Context(), testrig.Patience)
		b, err := source.Read(t.Context())
		testrig.Must(t, err)
		testrig.Equal(t, len(b.Slots), 1)
		testrig.Equal(t, len(b.Warnings), 1)
		testrig.Contains(t, b.Warnings[0], "out of date", want)
		testrig.Lacks(t, b.Warnings[0], "\n", "Please make sure")
	}
}

func TestAClosedCardsAskLeavesTheBoardAtOnce(t *testing.T) {
	repo := newRepo(t)
	source := open(t, repo)
	slottest.Start(repo, 1, claim(t, source.Queue, 1, "Asking", nil)).Request("Bash", `{"command": "make"}`)
	testrig.Eventually(t, "the ask", func() bool { return len(read(t, source).Asks) == 1 })
	testrig.Must(t, source.Queue.Close(t.Context(), 1))
	testrig.Equal(t, len(read(t, source).Asks), 0)
}

func TestAFileThatCannotBeReadCostsOnlyItsOwnSlot(t *testing.T) {
	repo := newRepo(t)
	testrig.Must(t, os.WriteFile(slottest.Start(repo, 1, session.Work{}).Record().Path, []byte(`{"version": 99}`), 0o600))
	slottest.Start(repo, 2, session.Work{})
	b, err := open(t, repo).Read(t.Context())
	testrig.Equal(t, err != nil, true)
	testrig.Equal(t, len(b.Warnings), 1)
	testrig.Contains(t, b.Warnings[0], "upgrade slotkit")
	testrig.Equal(t, []string{b.Slots[0].State, b.Slots[1].State}, []string{"unknown", "working"})
}

func TestLandingSaysWhyAPullRequestWaits(t *testing.T) {
	repo := newRepo(t)
	source := open(t, repo)
	for _, number := range []int{11, 12, 13} {
		claim(t, source.Queue, 1, "Done", func(c *card.Claim) { c.State, c.PR = card.HandedOff, number })
	}
	testrig.Must(t, state.File[pr.Report]{Path: source.Queue.State.Path("landing.json"), Version: 1}.Write(pr.Report{Items: []pr.Item{
		{Card: 1, PR: 11, Outcome: pr.Person, Why: "it needs a review"}, {Card: 2, PR: 12, Outcome: pr.Returned, Why: "an earlier conflict"}}}))
	var whys []string
	for _, l := range read(t, source).Landing {
		whys = append(whys, fmt.Sprint(l.PR, " ", l.Why))
	}
	testrig.Equal(t, whys, []string{"12 waits to land", "13 waits to land", "11 it needs a review"})
}

func TestLandingIsInTheOrderOfTheLineAndNamesOnlyAGateThatRuns(t *testing.T) {
	var claims []card.Claim
	for number := 1; number <= 4; number++ {
		claims = append(claims, card.Claim{Card: number, State: card.HandedOff})
	}
	report := pr.Report{Items: []pr.Item{{Card: 1, Outcome: pr.Pending, Why: "#2 is ahead of it", Place: 3},
		{Card: 2, Outcome: pr.Pending, Why: "the gate is running", Wait: "gate", Place: 1, InBatch: true},
		{Card: 3, Outcome: pr.Pending, Why: "the gate is running", Wait: "gate", Place: 2, InBatch: true}}}
	testrig.Equal(t, landing(claims, report, true), []Landing{{Card: 2, Why: "the gate is running", Place: 1, InBatch: true},
		{Card: 3, Why: "the gate is running", Place: 2, InBatch: true}, {Card: 1, Why: "#2 is ahead of it", Place: 3}, {Card: 4, Why: "waits to land", Place: 4}})
	testrig.Equal(t, landing(claims, report, false)[0], Landing{Card: 2, Why: "waits to land", Place: 1})
}

func TestWatchShowsEachChangeOnce(t *testing.T) {
	repo := newRepo(t)
	source := open(t, repo)
	slot := slottest.Start(repo, 1, session.Work{})
	ctx, cancel := context.WithTimeout(t.Context(), testrig.Patience)
	defer cancel()
	var seen []string
	enough := errors.New("enough")
	err := source.Watch(ctx, func(b Board) error {
		seen = append(seen, fmt.Sprint(b.Slots[0].State, b.Queue, len(b.Pools)))
		switch len(seen) {
		case 1:
			time.AfterFunc(2*refreshInterval, slot.Stop)
		case 2:
			add(t, source.Queue, "New")
		case 3:
			place, err := pool.Take(ctx, "e2e", pool.Ticket{Size: 1}, func(pool.Pool) {})
			testrig.Must(t, err)
			t.Cleanup(place.Release)
		default:
			return enough
		}
		return nil
	})
	testrig.Equal(t, errors.Is(err, enough), true)
	testrig.Equal(t, seen, []string{"working[{ready 0}] 0", "stopped[{ready 0}] 0", "stopped[{ready 1}] 0", "stopped[{ready 1}] 1"})
}
