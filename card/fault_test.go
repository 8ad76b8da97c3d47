package card

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

var (
	errServer  = fmt.Errorf("%w: HTTP 500", forge.ErrUnavailable)
	errRefused = errors.New("HTTP 422")
	errNoToken = exit.Errorf(exit.NoAuth, "the token has no access")
)

// failing is a forge on which some calls fail. A key is a method with its argument, like "Card 1", or without it.
type failing struct {
	forge.Hosted
	errs map[string]error
}

func (f failing) err(method string, arg any) error {
	return cmp.Or(f.errs[fmt.Sprint(method, " ", arg)], f.errs[method])
}

func unless[T any](err error, call func() (T, error)) (none T, _ error) {
	if err != nil {
		return none, err
	}
	return call()
}

func (f failing) Cards(ctx context.Context, q forge.Query) ([]forge.Card, error) {
	return unless(f.errs["Cards"], func() ([]forge.Card, error) { return f.Hosted.Cards(ctx, q) })
}

func (f failing) Card(ctx context.Context, n int) (forge.Card, error) {
	return unless(f.err("Card", n), func() (forge.Card, error) { return f.Hosted.Card(ctx, n) })
}

func (f failing) EditCard(ctx context.Context, n int, e forge.Edit) error {
	if err := f.err("Card", n); err != nil {
		return err
	}
	return f.Hosted.EditCard(ctx, n, e)
}

func (f failing) Status(ctx context.Context, n int) (forge.Status, error) {
	return unless(f.err("Status", n), func() (forge.Status, error) { return f.Hosted.Status(ctx, n) })
}

func (f failing) FindPull(ctx context.Context, branch string) (forge.Pull, error) {
	return unless(f.errs["FindPull"], func() (forge.Pull, error) { return f.Hosted.FindPull(ctx, branch) })
}

func (f failing) Comments(ctx context.Context, n int) ([]forge.Comment, error) {
	return unless(f.err("Comments", n), func() ([]forge.Comment, error) { return f.Hosted.Comments(ctx, n) })
}

func (f failing) CanWrite(ctx context.Context, login string) (bool, error) {
	if err := f.err("CanWrite", login); err != nil {
		return true, err
	}
	return f.Hosted.CanWrite(ctx, login)
}

// onFailingForge has two ready cards, by different writers. Calls fail while errs says so.
func onFailingForge(t *testing.T) (c clone, hub *githubdouble.Double, errs map[string]error) {
	c, hub = onGitHub(t)
	hub.File(issue(githubdouble.Admin, "First", "Its text"), issue(forgetest.Writer, "Second", ""))
	errs = map[string]error{}
	c.Forge = failing{c.Forge.(forge.Hosted), errs}
	return c, hub, errs
}

func (c clone) freshLook() Outlook {
	c.t.Helper()
	c.ExpirePoll()
	outlook, err := c.Look(c.t.Context(), c.Slot(1), nil, 9)
	testrig.Must(c.t, err)
	return outlook
}

func (c clone) claimOf(number int) Claim { return c.claimed(c.ClaimOf(c.t.Context(), number)) }

func (c clone) store(number int, edit func(*Claim)) {
	c.t.Helper()
	c.ok(c.change(c.t.Context(), number, infallible(edit)))
}

func mustBe(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func TestACardsOwnFaultBlocksOnlyItUntilItPasses(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		call string
		err  error
		why  string
	}{
		"its issue":           {"Card 1", errRefused, "issue #1 cannot be read: HTTP 422"},
		"its deleted issue":   {"Card 1", forge.ErrNotFound, "its issue was deleted or transferred"},
		"its pull request":    {"Status 4", errServer, "pull request #4 cannot be read"},
		"its comments":        {"Comments 1", errServer, "the comments on #1 cannot be read"},
		"its closed blocker":  {"Card 3", errServer, "blocked by #3 (issue #3 cannot be read"},
		"a commenter's trust": {"CanWrite " + forgetest.Bot, errRefused, "cannot tell whether " + forgetest.Bot},
	} {
		t.Run(name, func(t *testing.T) {
			c, hub, errs := onFailingForge(t)
			hub.File(forge.Card{Author: forgetest.Writer, Title: "Done", Closed: true})
			hub.Edit(1, func(card *forge.Card) { card.Links = []int{3} })
			hub.Comment(forgetest.Bot, 1, "One more thing")
			pull := hub.OpenFork("any")
			c.store(1, func(claim *Claim) { claim.PR = pull })
			errs[test.call] = test.err

			testrig.Equal(t, c.next(), 2)
			outlook := c.freshLook()
			testrig.Equal(t, [][]int{outlook.Ready, outlook.Faulty}, [][]int{nil, {1}})
			e := c.list()[0]
			testrig.Equal(t, []any{e.State, e.Claim.State, e.Claim.Attempts}, []any{Blocked, free, 0})
			testrig.Contains(t, e.Why, test.why)
			counts, _, err := c.Counts(t.Context())
			testrig.Must(t, err)
			testrig.Equal(t, counts, map[State]int{Blocked: 1, Working: 1})

			clear(errs)
			testrig.Equal(t, c.freshLook().Ready, []int{1})
			testrig.Equal(t, len(c.suspects()), 0)
		})
	}
}

func TestAnUnreadableBlockerOrChildHoldsUpNoOtherCard(t *testing.T) {
	c, hub, errs := onFailingForge(t)
	hub.File(forge.Card{Author: forgetest.Writer, Title: "Draft"}, issue(forgetest.Writer, "Parent", ""))
	hub.Edit(1, func(card *forge.Card) { card.Body = "Blocked by #3" })
	c.store(4, func(claim *Claim) { claim.State, claim.Children = Parked, []int{3} })
	errs["Card 3"] = errServer
	testrig.Equal(t, c.freshLook().Ready, []int{2})
	testrig.Contains(t, c.get(1).Why, "blocked by #3 (issue #3 cannot be read")
	testrig.Equal(t, c.claimOf(4).Children, []int{3})

	errs["Card 3"] = forge.ErrNotFound
	errs["Status 3"] = forge.ErrNotFound
	c.freshLook()
	testrig.Contains(t, c.claimOf(4).Reason, "#3 closed without landing")
}

func TestAClaimThatTheRemoteRefusesHoldsUpNoOtherCard(t *testing.T) {
	a, _, origin := twoMachines(t)
	a.add("Second")
	origin.Git("update-ref", "refs/slotkit/claims/1/in-the-way", "main")
	testrig.Equal(t, a.next(), 2)
}

func TestAnErrorThatIsNoCardsOwnChangesNoClaim(t *testing.T) {
	c, _, errs := onFailingForge(t)
	c.store(1, func(claim *Claim) { claim.PR = 9 })
	before := c.claimOf(1)
	for want, calls := range map[error][]string{errServer: {"Status", "FindPull"}, errRefused: {"Card", "Cards"}, errNoToken: {"Card"}} {
		clear(errs)
		seen := c.get(1)
		for _, call := range calls {
			errs[call] = want
		}
		_, err := c.take(t.Context(), seen, c.Slot(1))
		mustBe(t, err, want)
		_, _, err = c.FinishIfClosed(t.Context(), before)
		mustBe(t, err, want)
		after := c.claimOf(1)
		testrig.Equal(t, []any{after.State, after.Attempts, after.PR, len(c.suspects())}, []any{free, 0, 9, 0})
	}
	clear(errs)
	errs["Card"] = errNoToken
	mustBe(t, c.Finish(t.Context(), 1, forge.Pull{}), exit.ErrNoAuth)
	testrig.Equal(t, c.claimOf(1).PR, 9)
}

// The lander holds its whole line for a transient error.
func TestOnePullRequestsServerErrorIsNotTransient(t *testing.T) {
	c, _, errs := onFailingForge(t)
	errs["Status 9"] = errServer
	_, _, err := c.FinishIfClosed(t.Context(), Claim{Card: 1, PR: 9})
	testrig.Contains(t, fmt.Sprint(err), "pull request #9 cannot be read")
	testrig.Equal(t, IsTransient(err), false)
}

func TestADeletedPullRequestCountsAsClosed(t *testing.T) {
	c, _, _ := onFailingForge(t)
	const deleted = 99
	c.store(1, func(claim *Claim) { claim.PR = deleted })
	testrig.Equal(t, c.next(), 2)
	parked := c.claimOf(1)
	testrig.Equal(t, []any{parked.State, parked.PR}, []any{Parked, 0})
	testrig.Contains(t, parked.Reason, "pull request #99 was deleted")

	// One `card ready`, or one answer, is enough also where no slot has noticed yet.
	c.store(1, func(claim *Claim) { claim.PR = deleted })
	testrig.Must(t, c.Unpark(t.Context(), 1, parked.Since, ""))
	testrig.Equal(t, c.claimOf(1).PR, 0)
	c.store(1, func(claim *Claim) { claim.State, claim.PR = HandedOff, deleted })
	c.readyFirst()
	testrig.Equal(t, c.next(), 1)
}

func TestACardWhoseIssueIsGoneCanBePutAway(t *testing.T) {
	c, _, errs := onFailingForge(t)
	c.store(1, func(claim *Claim) { claim.park("Which provider?", now()) })
	c.store(2, func(claim *Claim) { claim.parkToAsk(aside.Ask{ID: "ask"}, now()) })
	errs["Card"] = forge.ErrNotFound
	errs["Status"] = forge.ErrNotFound
	_, _, err := c.MakeReady(t.Context(), 1)
	c.refusal(exit.Failed, "deleted or transferred", "slotkit card close 1")(nil, err)
	testrig.Must(t, c.Close(t.Context(), 1))
	testrig.Equal(t, c.get(1).Claim.State, Done)
	c.refusal(exit.Failed, "not found")(c.Get(t.Context(), 7))

	c.Config.Cards.ReadyLabel = "on no issue"
	c.freshLook()
	testrig.Equal(t, c.get(2).Claim.State, Done)
}

func TestAFailedTrustLookUpIsAnError(t *testing.T) {
	t.Parallel()
	for cause, want := range map[error]error{errServer: forge.ErrUnavailable, errRefused: ErrTrustUnknown, errNoToken: exit.ErrNoAuth} {
		t.Run(want.Error(), func(t *testing.T) {
			c, hub, errs := onFailingForge(t)
			ctx := t.Context()
			errs["CanWrite "+githubdouble.Admin] = cause
			first := Entry{Card: hub.Card(1)}

			quoted, err := c.Quote(ctx, first)
			mustBe(t, err, want)
			screened := []Entry{first}
			mustBe(t, c.ScreenEntries(ctx, screened), want)
			testrig.Lacks(t, fmt.Sprint(quoted, screened, c.Quotable(ctx, first)), "First", "Its text", "not trusted")
			_, err = c.Request(ctx, first)
			mustBe(t, err, want)
			_, err = c.Claim(ctx, 1, c.Me)
			mustBe(t, err, want)

			hub.Comment(githubdouble.Admin, 2, "Do this")
			testrig.Equal(t, len(c.Trusted(ctx, hub.Comments(2))), 0)
			_, err = c.Brief(ctx, Entry{Card: hub.Card(2)}, Situation{})
			mustBe(t, err, want)
			_, err = c.ClaimNext(ctx, c.Slot(1), nil)
			mustBe(t, err, want)

			_, pinned, err := c.MakeReady(ctx, 1)
			testrig.Equal(t, pinned, errors.Is(want, ErrTrustUnknown)) // where no retry helps, a person can vouch for the text
			if !pinned {
				mustBe(t, err, want)
			}
		})
	}
}

func TestAnAuthorWhoCannotBeVettedHoldsUpNoOtherCard(t *testing.T) {
	c, _, errs := onFailingForge(t)
	errs["CanWrite "+githubdouble.Admin] = errServer
	outlook := c.freshLook()
	testrig.Equal(t, outlook.Ready, []int{2})
	mustBe(t, outlook.Undecided, forge.ErrUnavailable)
	e := c.list()[0]
	testrig.Equal(t, e.State, Blocked)
	testrig.Contains(t, e.Why, "cannot tell whether admin has write access", "HTTP 500")

	clear(errs) // other slots get the failure from the shared poll
	outlook, err := c.Look(t.Context(), c.Slot(2), nil, 9)
	testrig.Must(t, err)
	mustBe(t, outlook.Undecided, forge.ErrUnavailable)
	testrig.Equal(t, c.freshLook().Ready, []int{1, 2})
}
