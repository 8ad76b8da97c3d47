package inbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/work"
)

// conversation is the one that lies behind an ask.
type conversation struct {
	ask        Ask
	slot       session.Slot
	agent      driver.Driver
	id         string
	transcript string // for a subagent's ask, the subagent's
	dir        string // in which a copy of it can start
	live       bool   // it still waits for the answer
}

// conversationOf finds an open ask's conversation: that of its session, or else the last one on its card.
func conversationOf(ctx context.Context, q *card.Queue, id string) (conversation, error) {
	ask, d, err := locate(ctx, q, id)
	switch {
	case err != nil:
		return conversation{}, err
	case d.slot.N == 0 && ask.Card != 0:
		return lastConversation(ctx, q, ask)
	case !ask.Session || d.rec.SessionID == "":
		return conversation{}, noConversation(ask)
	}
	s, err := d.text(ask.ID).Read()
	return conversation{ask: ask, slot: d.slot, agent: drivers.Of(d.rec.Agent), id: d.rec.SessionID, transcript: cmp.Or(s.Transcript, d.rec.Transcript),
		dir: d.rec.Worktree, live: d.rec.Aside == nil}, err
}

func noConversation(ask Ask) error {
	return fmt.Errorf("no conversation lies behind ask %s: `%s asks %[1]s` shows all there is", ask.ID, invoked.Name())
}

// lastTenure returns the last time that a slot had the card before a moment.
func lastTenure(c card.Claim, before time.Time) (card.Tenure, bool) {
	for _, tenure := range slices.Backward(c.Tenures()) {
		if strings.HasPrefix(tenure.By, "slot ") && !tenure.Started.After(before) {
			return tenure, true
		}
	}
	return card.Tenure{}, false
}

// lastConversation is for an ask that no session has. An earlier tenure's conversation would not explain it, so none is
// taken in place of another clone's.
func lastConversation(ctx context.Context, q *card.Queue, ask Ask) (conversation, error) {
	c, _ := q.ClaimOf(ctx, ask.Card) // a denial outlives its card's claim, and the journal alone then decides
	tenure, worked := lastTenure(c, ask.Since)
	found, known := work.TranscriptBetween(q.State, ask.Card, tenure.Started, ask.Since)
	switch {
	case !known && worked:
		return conversation{}, fmt.Errorf("this clone has no transcript for ask %s: card #%d was last with %s, and a conversation stays in "+
			"that slot's clone. Open the ask there, or run `%s card log %[2]d --transcript` there", ask.ID, ask.Card, tenure.By, invoked.Name())
	case !known:
		return conversation{}, noConversation(ask)
	}
	if _, err := os.Stat(found.Path); err != nil {
		return conversation{}, fmt.Errorf("the transcript of card #%d's session is gone, or was never written: %s", ask.Card, found.Path)
	}
	dir := found.Worktree
	if _, err := os.Stat(dir); err != nil { // the client finds a conversation from any folder
		dir = q.Main
	}
	return conversation{ask: ask, slot: session.Slot{N: found.Slot, State: q.State}, agent: drivers.Of(found.Agent),
		id: found.Session, transcript: found.Path, dir: dir}, nil
}
