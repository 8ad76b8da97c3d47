// Package board gathers what every slot is doing, with the queue, the pools and the open asks, and prints it.
package board

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/gate/pool"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/pr"
)

// Board is a snapshot of a repository's slots and queue. Its strings come from agents and cards, so never render them
// as markup.
type Board struct {
	Slots   []Slot      `json:"slots"`   // this clone's by number, then those of other clones
	Queue   []Count     `json:"queue"`   // nil while a hosted forge has never been polled
	Landing []Landing   `json:"landing"` // by place, then those that wait for a person
	Pools   []pool.Pool `json:"pools"`
	Asks    []inbox.Ask `json:"asks"`
	// AsksUnknown says why more may wait than Asks lists. It is empty when the list is known to be whole.
	AsksUnknown string `json:"asks_unknown,omitempty"`
	// CameBack lists the cards that have lately left a slot or landing, and are in the queue again.
	CameBack []Return `json:"came_back,omitempty"`
	// AwaySince is when an ask timed out, if nobody has answered one since. Asks then wait only briefly.
	AwaySince   time.Time     `json:"away_since,omitzero"`
	UsageLimit  UsageLimit    `json:"usage_limit,omitzero"` // the default agent's
	OtherLimits []UsageLimit  `json:"other_usage_limits,omitempty"`
	Paused      *pause.Record `json:"paused,omitempty"`
	Warnings    []string      `json:"warnings,omitempty"` // why the board may be incomplete or out of date
}

// Count is how many cards are in one state.
type Count struct {
	State card.State `json:"state"`
	Cards int        `json:"cards"`
}

// Landing is a pull request that was handed off.
type Landing struct {
	Card    int       `json:"card"`
	PR      int       `json:"pr"`
	Since   time.Time `json:"since"`
	Title   string    `json:"title,omitempty"`
	Why     string    `json:"why"`                // what it waits for
	Place   int       `json:"place,omitempty"`    // in line, from 1; 0 while it waits for a person
	InBatch bool      `json:"in_batch,omitempty"` // it is among the cards that are being checked or merged
}

// Return is a card that is in the queue again.
type Return struct {
	Card  int       `json:"card"`
	Title string    `json:"title"`
	Since time.Time `json:"since"`
	Why   string    `json:"why"`
}

// lately is how long a dead slot and a card that came back stay on the board.
const lately = 24 * time.Hour

func cameBack(claims []card.Claim, now time.Time) (cards []Return) {
	for _, c := range claims {
		if at, why := c.CameBack(); why != "" && now.Sub(at) < lately {
			cards = append(cards, Return{Card: c.Card, Title: cmp.Or(c.Title, c.Branch), Since: at, Why: why})
		}
	}
	return cards
}

// refs holds the parts of a board that need git calls to read.
type refs struct {
	claims       []card.Claim
	hasAllClaims bool
	queue        []Count
	ofBase       []inbox.Ask
	pause        *pause.Record
	err          error
}

func readRefs(ctx context.Context, q *card.Queue) refs {
	claims, claimsErr := q.Claims(ctx)
	counts, known, err := q.Counts(ctx)
	ofBase, baseErr := inbox.ListOfBase(ctx, q)
	standing, pauseErr := pause.Read(ctx, q.Shared)
	r := refs{claims: claims, hasAllClaims: claimsErr == nil, ofBase: ofBase, pause: standing, err: errors.Join(claimsErr, err, baseErr, pauseErr)}
	if known {
		for _, state := range []card.State{card.Ready, card.Working, card.HandedOff, card.Blocked, card.Parked, card.Draft} {
			if counts[state] > 0 || state == card.Ready {
				r.queue = append(r.queue, Count{state, counts[state]})
			}
		}
	}
	return r
}

// board builds the Board from r and the state files. It runs no git.
func (r refs) board(ws *workspace.Workspace, q *card.Queue) (Board, error) {
	slots, slotErr := ownSlots(ws.State, r.claims)
	asks, askErr := inbox.ListWith(q, r.claims)
	if r.hasAllClaims {
		asks = inbox.DropWithdrawn(ws.State, asks, r.claims)
	}
	pools, poolErr := pool.List()
	inbox.NoticeAnswers(ws.State, r.claims)
	line := landing(r.claims, pr.LastReport(ws.State), pr.Busy(ws.State))
	if r.pause != nil { // the report may be from before it
		for i := range line {
			line[i].Why = "landing is paused"
			line[i].InBatch = false
		}
	}
	unknown := inbox.UnreadClaims(r.claims)
	if r.err != nil || askErr != nil {
		unknown = "some of the clone's state could not be read"
	}
	slots = append(slots, otherSlots(q.Me, r.claims)...)
	limit, otherLimits := usageLimitsAt(time.Now(), slots)
	return Board{
		AsksUnknown: unknown,
		AwaySince:   operator.AwaySince(ws.State),
		UsageLimit:  limit,
		OtherLimits: otherLimits,
		Slots:       slots,
		Queue:       r.queue,
		Paused:      r.pause,
		Landing:     line,
		CameBack:    cameBack(r.claims, time.Now()),
		Pools:       append([]pool.Pool{}, pools...),
		Asks:        slices.Insert(asks, 0, r.ofBase...),
	}, joinDistinct(r.err, slotErr, askErr, poolErr)
}

// landing puts the cards that the report has placed first, then those handed off since, then those that wait for a person.
// inPass is whether a pass is running now.
func landing(claims []card.Claim, report pr.Report, inPass bool) []Landing {
	var placed, unseen, aside []Landing
	for _, c := range claims {
		if c.State != card.HandedOff {
			continue
		}
		l := Landing{Card: c.Card, PR: c.PR, Since: c.Since, Title: c.Title, Why: "waits to land"}
		item := report.Of(c.Card)
		// A final item describes an earlier hand-off of the same card, and one from before a consent the wait for it.
		isKnown := item.Why != "" && item.PR == c.PR && !item.Final() && !item.IsPaused() && !item.Seen.Before(c.Consent.At)
		if isKnown && (inPass || !item.IsInGate()) { // a lander that was killed runs no gate
			l.Why = item.Why
			l.InBatch = item.InBatch
		}
		switch {
		case isKnown && item.Outcome == pr.Person:
			aside = append(aside, l)
		case isKnown && item.Place > 0:
			l.Place = item.Place
			placed = append(placed, l)
		default:
			unseen = append(unseen, l)
		}
	}
	slices.SortFunc(placed, func(a, b Landing) int { return a.Place - b.Place })
	line := append(append([]Landing{}, placed...), unseen...)
	for i := range line {
		line[i].Place = i + 1
	}
	return append(line, aside...)
}
