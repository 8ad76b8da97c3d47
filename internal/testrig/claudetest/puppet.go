package claudetest

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
)

// maxMoves is the length of a puppet's script.
const maxMoves = 200

// Puppet is the model of one session, which the test moves a step at a time. Between two moves the model is thinking,
// so the test can check a result, or act as a person, while the session stands still.
type Puppet struct {
	t       testing.TB
	turns   chan turn
	pending *turn // the request that waits for the next move
}

type turn struct {
	request Request
	move    chan Step
}

// Puppet takes the place of a Script for the one session whose first turn holds cue.
func (api *API) Puppet(cue string) *Puppet {
	p := &Puppet{t: api.t, turns: make(chan turn)}
	api.Script(cue, slices.Repeat([]Step{{p.play}}, maxMoves)...)
	return p
}

func (p *Puppet) play(ctx context.Context, r Request) *reply {
	current := turn{request: r, move: make(chan Step, 1)}
	select {
	case p.turns <- current:
	case <-ctx.Done():
		return &reply{status: http.StatusRequestTimeout}
	}
	select {
	case step := <-current.move:
		return step.run(ctx, r)
	case <-ctx.Done():
		return &reply{status: http.StatusRequestTimeout}
	}
}

// Await waits until the client asks for the next move, and returns its request.
func (p *Puppet) Await() Request {
	p.t.Helper()
	if p.pending == nil {
		select {
		case next := <-p.turns:
			p.pending = &next
		case <-time.After(testrig.Patience):
			p.t.Fatal("gave up waiting for the session to call its model")
		}
	}
	return p.pending.request
}

// Begin makes a move and does not wait for its result, which may take a person's answer.
func (p *Puppet) Begin(step Step) {
	p.t.Helper()
	p.Await()
	p.pending.move <- step
	p.pending = nil
}

// Succeeds makes tool calls in turn, none of which may fail, and returns the last one's result.
func (p *Puppet) Succeeds(calls ...Step) (text string) {
	p.t.Helper()
	for _, call := range calls {
		earlier := len(p.Await().Results())
		p.Begin(call)
		for _, result := range p.Await().Results()[earlier:] { // Together gives several
			if result.Failed {
				p.t.Fatalf("a tool call failed: %s", result.Text)
			}
			text = result.Text
		}
	}
	return text
}

// Fails makes a tool call that must fail, and returns its result.
func (p *Puppet) Fails(call Step) (text string) {
	p.t.Helper()
	p.Begin(call)
	result := p.Await().LastResult()
	if !result.Failed {
		p.t.Fatalf("a tool call succeeded: %s", result.Text)
	}
	return result.Text
}
