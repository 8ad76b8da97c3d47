package supervisor

import (
	"context"
	"slices"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/work"
)

// search is a slot's intent to claim a card, which the clone's other slots count.
type search struct {
	lock *state.Lock
	// card is 0 unless the session is for one card alone: to plan it, or to go on with its conversation.
	card         int
	conversation work.Conversation
}

func countSeekers(clone state.Dir) (seekers int) {
	for _, slot := range session.All(clone) {
		if state.Held(work.SeekLock(slot)) {
			seekers++
		}
	}
	return seekers
}

// startSeeking chooses among the first ready cards, of which the other seekers need all but one.
func (s *slot) startSeeking(ctx context.Context, ready []int) error {
	lock, err := state.Try(work.SeekLock(s.Slot))
	if err != nil {
		return err
	}
	s.seeking = &search{lock: lock}
	if s.Plan {
		s.seeking.card = ready[len(ready)-1]
	}
	conversations := work.ReadConversations(s.State)
	reserved := conversations.ReservedByOthers(s.Slot)
	for _, number := range ready {
		conversation, kept := conversations[number]
		if !kept || !drivers.Wrote(s.driver, conversation.Agent) || slices.Contains(reserved, number) {
			continue
		}
		if claim, err := s.queue().ClaimOf(ctx, number); err == nil && conversation.Continues(claim) {
			conversation.Reserve(s.Slot, number)
			s.seeking.card = number
			s.seeking.conversation = conversation
			break
		}
	}
	return nil
}

func (s *slot) stopSeeking() {
	if s.seeking == nil {
		return
	}
	if s.seeking.conversation.ID != "" {
		s.seeking.conversation.Forget(s.State, s.seeking.card)
	}
	s.seeking.lock.Release()
	s.seeking = nil
}
