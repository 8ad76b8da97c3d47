package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/pr"
)

// dialogLag is how long the client's list may show a dialog before its hook has listed it, or after it was answered.
const dialogLag = 2 * time.Second

// List returns the open asks: the troubles, those of live sessions, those of cards, then the denials, each oldest first.
// It uses no network, and q needs no forge. What could be read is returned even with an error.
func List(ctx context.Context, q *card.Queue) ([]Ask, error) {
	claims, unread := q.Claims(ctx)
	asks, err := listAll(ctx, q, claims)
	if unread == nil {
		asks = DropWithdrawn(q.State, asks, claims)
	}
	return asks, errors.Join(unread, err)
}

func listAll(ctx context.Context, q *card.Queue, claims []card.Claim) ([]Ask, error) {
	ofBase, unread := ListOfBase(ctx, q)
	asks, err := listWith(q, claims, findForge(ctx, q))
	return slices.Insert(asks, 0, ofBase...), errors.Join(unread, err)
}

// ListWith lists the open asks, but for those of ListOfBase, for a caller that has read the claims. It starts no process.
// If the claims are all there, pass the list to DropWithdrawn.
func ListWith(q *card.Queue, claims []card.Claim) (asks []Ask, err error) {
	return listWith(q, claims, func() forge.Info { return connectedForge(q) })
}

func listWith(q *card.Queue, claims []card.Claim, host func() forge.Info) (asks []Ask, err error) {
	for _, slot := range session.All(q.State) {
		own, unread := ofSlot(slot)
		asks = append(asks, own...)
		err = errors.Join(err, unread)
	}
	for _, c := range claims {
		if c.State == card.Working && c.Waiting && c.Owner.Clone != q.Me.Clone && !c.Expired(time.Now()) {
			asks = append(asks, Ask{ID: idOf(Elsewhere, c.Lease, c.Since), Kind: Elsewhere, Slot: c.Owner.Slot, Card: c.Card,
				Host: c.Owner.Host, Since: c.Since, Summary: "Waits for you on its own machine"})
		}
	}
	slices.SortStableFunc(asks, func(a, b Ask) int { return a.Since.Compare(b.Since) })
	denied, unread := ofDenials(q.State)
	troubles, unlisted := ofTroubles(q.State)
	asks = distinct(slices.Concat(troubles, asks, ofCards(q.State, claims), denied))
	for i, ask := range asks {
		asks[i] = ask.named(claims, host)
	}
	return complete(asks, address(q.State, q.Config)), errors.Join(err, unread, unlisted)
}

// UnreadClaims names the claims that are damaged or from a later release, and whose asks no list has. It is "" for none.
func UnreadClaims(claims []card.Claim) string {
	var cards []int
	for _, c := range claims {
		if c.Err() != nil {
			cards = append(cards, c.Card)
		}
	}
	if cards == nil {
		return ""
	}
	return fmt.Sprintf("the claim of %s could not be read, and `%s card show` says why", forge.Numbers(cards, " and of "), invoked.Name())
}

// distinct drops the second sight of an ask that has moved, from a session to its card or to the denials.
func distinct(asks []Ask) []Ask {
	kept := []Ask{}
	seen := map[string]bool{}
	for _, ask := range asks {
		if !seen[ask.ID] {
			kept = append(kept, ask)
		}
		seen[ask.ID] = true
	}
	return kept
}

// complete gives asks their links, and lists that are never null in JSON.
func complete(asks []Ask, page string) []Ask {
	for i := range asks {
		asks[i].Link = linkAt(page, asks[i].ID)
		if asks[i].Choices == nil {
			asks[i].Choices = []string{}
		}
	}
	return asks
}

func parkedID(c card.Claim) string { return idOf(Parked, strconv.Itoa(c.Card), c.Since) }

// ofCards returns the asks of the cards that no session has.
func ofCards(clone state.Dir, claims []card.Claim) (asks []Ask) {
	landing := sync.OnceValue(func() pr.Report { return pr.LastReport(clone) })
	for _, c := range claims {
		if c.State == card.HandedOff {
			item := landing().Of(c.Card)
			if (item.Outcome == pr.Person || item.Outcome == pr.Held) && item.Since.After(c.Since) && !item.SharesAsk() {
				why := fmt.Sprintf("Pull request #%d cannot land: %s", c.PR, item.Why)
				asks = append(asks, Ask{ID: idOf(Landing, strconv.Itoa(c.Card), item.Since), Kind: Landing, Card: c.Card, Since: item.Since,
					Summary: oneLine(why), Detail: why, Format: Plain})
			}
		}
		switch {
		case c.State != card.Parked, len(c.Children) > 0:
		case c.Ask != nil:
			asks = append(asks, ofAside(c.Card, *c.Ask))
		default:
			asks = append(asks, Ask{ID: parkedID(c), Kind: Parked, Card: c.Card, Since: c.Since, Summary: oneLine(cmp.Or(c.Reason, "Parked")),
				Choices: []string{ready}, TextHint: "Make it ready, with a note", Detail: c.Reason, Format: Plain})
		}
	}
	return asks
}

// ofSlot returns the asks of one slot.
func ofSlot(slot session.Slot) (asks []Ask, err error) {
	d, err := deskOf(slot)
	running := slot.Running()
	if err != nil && running {
		return nil, err
	}
	if d.rec.Aside == nil && running {
		asks, err = d.open()
		d, _ = deskOf(slot) // an ask that has just left the ledger is in the record
	}
	switch {
	case d.rec.Aside != nil && d.rec.Holds():
		ask := ofAside(d.rec.Card, d.rec.Aside.Ask)
		ask.Title = d.rec.Title
		ask.Session = true
		return []Ask{ask}, nil
	case d.rec.Aside != nil, !running:
		return nil, nil
	case hasLostCard(d.rec):
		return slices.DeleteFunc(asks, d.isOfSession), err
	}
	return asks, err
}

// open returns the asks of a live session.
func (d desk) open() (asks []Ask, err error) {
	need := attention.Of(d.slot) // before the ledger, so that a dialog which closes in between is not taken for another
	l, err := d.read()
	explained := time.Since(need.Since) < dialogLag
	for _, e := range l.Entries {
		waits := e.Open() && d.rec.PID != 0 && (e.Call == "" || state.Held(d.waiter(e.ID)))
		explained = explained || e.Call != "" && (waits || time.Since(e.ClosedAt) < dialogLag)
		if waits {
			s, unread := d.text(e.ID).Read()
			err = errors.Join(err, unread)
			if s.ID != "" {
				asks = append(asks, s.Ask)
			}
		}
	}
	if need.State == attention.NeedsYou && need.Cause != attention.Request && (need.Cause != attention.Dialog || !explained) && !d.slotTakesOver() {
		asks = append(asks, d.ofNeed(need))
	}
	return asks, err
}

// slotTakesOver reports whether the session has lost its account, for which its slot ends it and raises a trouble, or has
// been replaced. It reads the record again, since the failure may be newer than the desk.
func (d desk) slotTakesOver() bool {
	now, err := deskOf(d.slot)
	return err == nil && (now.rec.Launch != d.rec.Launch || now.rec.Failure.Cause == driver.AccountProblem && !now.rec.Plain)
}

// ofNeed is the ask for a need that no hook waits on.
func (d desk) ofNeed(need attention.Attention) Ask {
	a := Ask{Kind: Terminal, Slot: d.slot.N, Since: need.Since, Summary: oneLine("In its terminal: " + need.Why), Detail: need.Why, Format: Plain}
	if d.rec.Holds() {
		a.Card = d.rec.Card
		a.Title = d.rec.Title
	}
	a.Session = d.rec.PID != 0 && d.rec.SessionID != "" && d.rec.Reported
	if need.Cause == attention.Stalled {
		a.Kind = Stalled
		a.Summary = oneLine(need.Why)
		a.Format = Markdown
		a.Choices = []string{goOn}
		a.TextHint = "Tell it how to go on"
	}
	a.ID = idOf(a.Kind, fmt.Sprint(d.slot.N, " ", d.rec.Launch), need.Since)
	return a
}

// ErrGone marks an ask that is no longer open, or never was.
var ErrGone = errors.New("no longer open")

// errTimedOut marks an ask that its session no longer has, and that is listed elsewhere.
var errTimedOut = fmt.Errorf("%w: it has timed out", ErrGone)

func tooLate(id string, how ledger.Outcome) error {
	cause := ErrGone
	if how == ledger.SetAside || how == ledger.TimedOut {
		cause = errTimedOut
	}
	return exit.Describe(cause, "too late for ask %s: %s; `%s asks` lists the open ones", id, how, invoked.Name())
}

func cleanID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// Find returns an open ask. Otherwise the error is ErrGone, and says what became of it where that is known.
func Find(ctx context.Context, q *card.Queue, id string) (Ask, error) {
	ask, d, err := locate(ctx, q, id)
	if err != nil || d.slot.N == 0 || ask.Card == 0 {
		return ask, err
	}
	c, _ := q.ClaimOf(ctx, ask.Card) // the session's record has given it a title
	return ask.named([]card.Claim{c}, findForge(ctx, q)), nil
}

// locate finds an open ask, and the session that has it, if one does. It fetches the claims only for an id that this
// clone does not know.
func locate(ctx context.Context, q *card.Queue, id string) (Ask, desk, error) {
	id = cleanID(id)
	named := func(a Ask) bool { return a.ID == id }
	var unread error
	for _, slot := range session.All(q.State) {
		asks, err := ofSlot(slot)
		d, _ := deskOf(slot) // ofSlot reports the error
		if i := slices.IndexFunc(asks, named); i >= 0 {
			if why := d.withdrawal(ctx, q); why != "" && d.isOfSession(asks[i]) {
				return Ask{}, d, tooLate(id, why)
			}
			return complete(asks, address(q.State, q.Config))[i], d, nil
		}
		if l, _ := d.read(); l.Find(id) != nil && err == nil {
			how := l.Find(id).Outcome
			if how == "" || how == ledger.Withdrawn {
				how = cmp.Or(d.withdrawal(ctx, q), how, ledger.Abandoned)
			}
			if late := tooLate(id, how); !errors.Is(late, errTimedOut) {
				return Ask{}, d, late
			}
		}
		unread = errors.Join(unread, err)
	}
	for fetched := q.Shared.Remote == ""; ; fetched = true {
		claims, unreadClaims := q.Claims(ctx)
		asks, err := listAll(ctx, q, claims)
		if i := slices.IndexFunc(asks, named); i >= 0 {
			return asks[i], desk{}, nil
		}
		if fetched {
			return Ask{}, desk{}, cmp.Or(unreadClaims, err, unread, notOpen(id, claims))
		}
		if err := q.Shared.Sync(ctx); err != nil {
			return Ask{}, desk{}, fmt.Errorf("this clone knows no open ask %q, and cannot fetch those of other clones: %w", id, err)
		}
	}
}
