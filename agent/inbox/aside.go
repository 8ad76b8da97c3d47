package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// The asks of cards that were set aside. Their answers go to the claim, and so work from any clone.

func asideOf(s stored) aside.Ask {
	return aside.Ask{ID: s.ID, Kind: string(s.Kind), At: s.Since.UTC(), Summary: s.Summary, Detail: s.Detail, Format: string(s.Format),
		Choices: s.Choices, TextHint: s.TextHint, Questions: s.Questions, Spec: s.Spec}
}

func ofAside(number int, from aside.Ask) Ask {
	return Ask{ID: from.ID, Kind: Kind(from.Kind), Card: number, Since: from.At, Summary: oneLine(from.Summary), Detail: from.Detail,
		Format: Format(from.Format), Choices: from.Choices, TextHint: from.TextHint, Questions: from.Questions}
}

// isAside reports whether an ask that can be answered belongs to a card and to no session.
func (a Ask) isAside() bool { return a.Slot == 0 && a.Card != 0 && a.Kind != Parked }

// answerAside answers the ask of a card that was set aside. If d's slot has yet to park the card, it does that first.
// It returns the reply with what came of it.
func (d desk) answerAside(ctx context.Context, claims *card.Queue, ask Ask, r Reply) (Reply, error) {
	q, err := card.Open(ctx, claims.Workspace)
	if err != nil {
		return r, err
	}
	if d.rec.Aside != nil && d.rec.Aside.ID == ask.ID {
		if err := work.Of(d.slot, d.rec).ParkWithAsk(ctx, q); work.IgnoreLost(err) != nil {
			return r, err
		}
	}
	e, err := q.Get(ctx, ask.Card)
	switch {
	case err != nil:
		return r, err
	case e.Claim.Awaits(ask.ID) != nil:
		return r, tooLate(ask.ID, ledger.Answered)
	case e.State == card.Done:
		_, _, err := q.FinishIfClosed(ctx, e.Claim)
		return r, cmp.Or(err, tooLate(ask.ID, "its card was closed"))
	}
	if r, err = deliver(ctx, q, e.Claim, ask, r); errors.Is(err, card.ErrMovedOn) {
		err = tooLate(ask.ID, ledger.Answered)
	}
	return r, err
}

func deliver(ctx context.Context, q *card.Queue, c card.Claim, ask Ask, r Reply) (Reply, error) {
	answer := aside.Answer{Ask: ask.ID, Text: r.forNextSession(ask)}
	switch {
	case r.Choice != Allow:
	case ask.Kind == Split:
		children, err := q.AllowSplit(ctx, c.Card, ask.ID)
		if err != nil {
			return r, err
		}
		err = noteRemark(ctx, q, r, children...)
		r.Text = strings.TrimSuffix("filed "+forge.Numbers(children, ", ")+"; "+r.Text, "; ")
		return r, err
	case ask.Kind == Protected:
		return r, q.AllowProtected(ctx, c.Card, answer)
	case c.Ask.Spec.Path != "":
		s, err := spec.Parse(c.Ask.Spec.Path, c.Ask.Spec.Text, c.Card)
		if err != nil {
			return r, err
		}
		if err := plan.Approve(ctx, q, s, q.Me.String(), func(current card.Claim) error { return current.Awaits(ask.ID) }); err != nil {
			return r, err
		}
		return r, noteRemark(ctx, q, r, c.Card)
	}
	return r, q.Answer(ctx, c.Card, answer)
}

// noteRemark puts the text of an allowing reply in the cards' ledgers, where a session reads it. A long one takes
// several notes.
func noteRemark(ctx context.Context, q *card.Queue, r Reply, cards ...int) error {
	for _, number := range cards {
		for part := range slices.Chunk([]rune(r.Text), aside.MaxNote) {
			if strings.TrimSpace(string(part)) == "" {
				continue
			}
			if err := q.AddNote(ctx, number, q.Me, string(part)); err != nil {
				return textLost{fmt.Errorf("your text could not be noted on card #%d: %w", number, err)}
			}
		}
	}
	return nil
}

// forNextSession words a checked reply for a session that may not have seen the ask's choices.
func (r Reply) forNextSession(ask Ask) string {
	switch {
	case ask.Kind == Plan && r.Choice == Allow:
		return "The plan is approved." + r.remark()
	case ask.Kind == Plan:
		return "The plan is not approved. " + r.reason()
	case ask.Kind == Protected && r.Choice == Allow:
		return "That exact change is allowed." + r.remark()
	case ask.Kind == Protected:
		return "The change is not allowed. " + r.reason()
	case ask.Kind == Split:
		return "The card is not to be split in that way. " + r.reason()
	case ask.Kind == Question && r.Choice == Deny:
		return "The operator declined to answer. " + r.Text
	case len(r.Answers) > 1:
		var pairs []string
		for i, answer := range r.Answers {
			pairs = append(pairs, fmt.Sprintf("\n- %s: %s", ask.Questions[i].Text, answer))
		}
		return strings.Join(pairs, "")
	}
	return r.Words()
}

// notOpen is the error for an id that no list has.
func notOpen(id string, claims []card.Claim) error {
	answered := func(c card.Claim) bool {
		return slices.ContainsFunc(c.Answers, func(a aside.Answer) bool { return a.Ask == id })
	}
	if id != "" && slices.ContainsFunc(claims, answered) {
		return tooLate(id, ledger.Answered)
	}
	return exit.Describe(ErrGone, "no open ask has the id %q: `%s asks` lists the open ones", id, invoked.Name())
}
