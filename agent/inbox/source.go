package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	turnsBefore = 12
	turnsAfter  = 4
	maxTurn     = 4000 // bytes
	forkTimeout = 3 * time.Minute
)

// conversation finds an open ask that has a conversation behind it.
func conversation(ctx context.Context, q *card.Queue, id string) (Ask, desk, error) {
	ask, d, err := locate(ctx, q, id)
	if err == nil && (!ask.Session || d.rec.SessionID == "") {
		err = fmt.Errorf("no conversation lies behind ask %s: `mage asks %[1]s` shows all there is", ask.ID)
	}
	return ask, d, err
}

// Source returns the transcript around an open ask, oldest turn first: for a subagent's ask, the subagent's.
func Source(ctx context.Context, q *card.Queue, id string) ([]driver.Turn, error) {
	ask, d, err := conversation(ctx, q, id)
	if err != nil {
		return nil, err
	}
	s, err := d.text(ask.ID).Read()
	if err != nil {
		return nil, err
	}
	transcript, err := driver.ReadTranscript(drivers.Default(), cmp.Or(s.Transcript, d.rec.Transcript))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the session has written no transcript yet: try again, or look at the terminal of slot %d", ask.Slot)
	}
	turns := transcript.Turns
	at := len(turns)
	for at > 0 && turns[at-1].At.After(ask.Since) {
		at--
	}
	around := append([]driver.Turn{}, turns[max(0, at-turnsBefore):min(len(turns), at+turnsAfter)]...)
	for i, turn := range around {
		around[i].Text = text.Safe(text.LF(clip(turn.Text, maxTurn)))
	}
	return around, err
}

// SideQuestion puts a question about an open ask to a read-only copy of the asking session. It costs a model call,
// and leaves the ask open.
func SideQuestion(ctx context.Context, q *card.Queue, id, question string) (string, error) {
	if caller.Identify(q.State).Role != caller.Person {
		return "", errors.New("an agent cannot question other sessions: send a message with `mage tell`")
	}
	question, err := checkText(question, "question")
	if err != nil {
		return "", err
	}
	ask, d, err := conversation(ctx, q, id)
	if err != nil {
		return "", err
	}
	forker, ok := drivers.Default().(driver.Forker)
	if !ok {
		return "", fmt.Errorf("%s cannot copy a session: ask in the terminal of slot %d", drivers.Default().Profile().Name, ask.Slot)
	}
	ctx, cancel := context.WithTimeout(ctx, forkTimeout)
	defer cancel()
	// The client tells a fork that its pending call was interrupted, and the fork of a subagent's parent never saw it.
	prompt := fmt.Sprintf("This is a side question from the operator, put to a copy of your session that has no tools. "+
		"Nothing was interrupted: in the real session this %s from %s still waits for an answer.\n\n%s\n\n%s\n\nAnswer briefly. The question: %s",
		ask.Kind, ask.Who(), ask.Summary, clip(ask.Detail, MaxText), question)
	reply, err := forker.AskFork(ctx, drivers.Setup(q.Workspace, d.slot.Path()), d.rec.Worktree, d.rec.SessionID, prompt)
	return text.Safe(reply), err
}
