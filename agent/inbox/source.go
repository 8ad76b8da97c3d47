package inbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	turnsBefore = 12
	turnsAfter  = 4
	maxTurn     = 4000 // bytes
	forkTimeout = 3 * time.Minute
)

// Source returns the transcript around an open ask, oldest turn first: for a subagent's ask, the subagent's.
func Source(ctx context.Context, q *card.Queue, id string) ([]driver.Turn, error) {
	c, err := conversationOf(ctx, q, id)
	if err != nil {
		return nil, err
	}
	transcript, err := driver.ReadTranscript(c.agent, c.transcript)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the session has written no transcript yet: try again, or look at the terminal of slot %d", c.slot.N)
	}
	turns := transcript.Turns
	at := len(turns)
	for at > 0 && turns[at-1].At.After(c.ask.Since) {
		at--
	}
	around := append([]driver.Turn{}, turns[max(0, at-turnsBefore):min(len(turns), at+turnsAfter)]...)
	for i, turn := range around {
		around[i].Text = text.Safe(text.LF(clip(turn.Text, maxTurn)))
	}
	return around, err
}

// SideQuestion puts a question about an open ask to a read-only copy of the session behind it. It costs a model call,
// and leaves the ask open.
func SideQuestion(ctx context.Context, q *card.Queue, id, question string) (string, error) {
	if caller.Identify(q.State).Role != caller.Person {
		return "", fmt.Errorf("an agent cannot question other sessions: send a message with `%s tell`", invoked.Name())
	}
	question, err := checkText(question, "question")
	if err != nil {
		return "", err
	}
	c, err := conversationOf(ctx, q, id)
	if err != nil {
		return "", err
	}
	forker, ok := c.agent.(driver.Forker)
	if !ok {
		return "", fmt.Errorf("%s cannot copy a session: ask in the terminal of slot %d", c.agent.Profile().Name, c.slot.N)
	}
	ctx, cancel := context.WithTimeout(ctx, forkTimeout)
	defer cancel()
	// The client tells a fork that its pending call was interrupted, and the fork of a subagent's parent never saw it.
	ask := c.ask
	situation := fmt.Sprintf("Nothing was interrupted: in the real session this %s from %s still waits for an answer.", ask.Kind, ask.Who())
	if !c.live {
		situation = fmt.Sprintf("The real session no longer waits. The operator has this ask about card #%d, of the kind %q.", ask.Card, ask.Kind)
	}
	prompt := fmt.Sprintf("This is a side question from the operator, put to a copy of your session that has no tools. "+
		"%s\n\n%s\n\n%s\n\nAnswer briefly. The question: %s", situation, ask.Summary, clip(ask.Detail, MaxText), question)
	reply, err := forker.AskFork(ctx, drivers.Setup(c.agent, q.Workspace, c.slot.Path()), c.dir, c.id, prompt)
	return text.Safe(reply), err
}
