package work

import (
	"maps"
	"os"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// Conversation is one in which a card was set aside, and which any slot of the clone with the same agent can go on with.
type Conversation struct {
	Agent      string `json:",omitempty"` // its kind, the only one that can go on with it
	ID         string
	Transcript string
	Lease      string  // of the tenure that it ended
	Cost       float64 // its client's total, in US dollars
	Slot       int     `json:",omitempty"` // the one that has reserved it
}

// Conversations is the clone's, by card.
type Conversations map[int]Conversation

func conversationsFile(clone state.Dir) state.File[Conversations] {
	return state.File[Conversations]{Path: clone.Path("conversations.json"), Version: 1}
}

// ReadConversations returns none where they cannot be read: a card's next session then starts afresh.
func ReadConversations(clone state.Dir) Conversations {
	all, err := conversationsFile(clone).Read()
	logging.Dropped(err, "read the conversations of the cards that were set aside")
	return all
}

func updateConversations(clone state.Dir, change func(Conversations)) {
	err := conversationsFile(clone).Update(func(all *Conversations) error {
		if *all == nil {
			*all = Conversations{}
		}
		change(*all)
		return nil
	})
	logging.Dropped(err, "record the conversation of a card that was set aside")
}

// KeepConversation remembers the conversation of a session that has ended, if it set its card aside.
func (s *Session) KeepConversation() {
	if s.Aside == nil {
		return
	}
	meter, _ := s.Slot.Meter().Read() // without it, the next tenure may count this one's cost again
	updateConversations(s.Slot.State, func(all Conversations) {
		maps.DeleteFunc(all, func(_ int, c Conversation) bool { return !c.exists() })
		all[s.Card] = Conversation{Agent: s.Agent, ID: s.SessionID, Transcript: s.Transcript, Lease: s.Lease, Cost: meter.Costs[s.SessionID]}
	})
}

func (c Conversation) exists() bool {
	_, err := os.Stat(c.Transcript)
	return err == nil
}

// Continues reports whether the conversation can go on, and is still the latest on its card.
func (c Conversation) Continues(claim card.Claim) bool { return c.Lease == claim.Lease && c.exists() }

// Reserve keeps the clone's other slots off the card for as long as this one holds its SeekLock.
func (c Conversation) Reserve(slot session.Slot, number int) {
	c.Slot = slot.N
	updateConversations(slot.State, func(all Conversations) { all[number] = c })
}

// Forget drops a conversation, so that it is tried only once.
func (c Conversation) Forget(clone state.Dir, number int) {
	updateConversations(clone, func(all Conversations) {
		if all[number].Lease == c.Lease {
			delete(all, number)
		}
	})
}

// ReservedByOthers lists the cards whose conversations other slots are about to go on with.
func (all Conversations) ReservedByOthers(slot session.Slot) (cards []int) {
	for number, c := range all {
		if c.Slot != 0 && c.Slot != slot.N && state.Held(SeekLock(session.Slot{N: c.Slot, State: slot.State})) {
			cards = append(cards, number)
		}
	}
	return cards
}
