package codextest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

type script struct {
	cue   string
	steps []Step
	said  sync.Map // from saying to the step that follows it
}

// saying is a text that the model replied with when the script stood at a step.
type saying struct {
	at   int
	text string
}

// Script sets the model's moves in every conversation whose first turn holds cue, such as a card's title. Of several
// that fit, the one that was set last wins.
//
// The place in a script follows from the conversation, so a fresh one starts at the top, a resumed one goes on, and any
// number may run at once.
func (api *API) Script(cue string, steps ...Step) {
	api.mu.Lock()
	defer api.mu.Unlock()
	api.scripts = append(api.scripts, &script{cue: cue, steps: steps})
}

func choose(scripts []*script, r Request) *script {
	for _, s := range slices.Backward(scripts) {
		if strings.Contains(r.FirstTurn(), s.cue) {
			return s
		}
	}
	return &script{steps: []Step{Say("No script matches this conversation.")}}
}

// respond plays the next step that has a reply, and returns the place after it.
func (s *script) respond(ctx context.Context, r Request) (answer reply, next int) {
	at := s.place(r)
	for i := at; i < len(s.steps); i++ {
		if answer := s.steps[i](ctx, r); answer != nil {
			s.said.Store(saying{at, answer.text}, i+1)
			return *answer, i + 1
		}
	}
	return reply{text: "The script has ended."}, len(s.steps)
}

// place finds the next step. A tool call carries it in its id; a text is recognised.
func (s *script) place(r Request) (at int) {
	for _, i := range r.body.Input {
		if !i.fromModel() {
			continue
		}
		if i.CallID != "" {
			_, _ = fmt.Sscanf(i.CallID, "call_%d_", &at) // every id is the script's own
		} else if next, ok := s.said.Load(saying{at, i.Content.String()}); ok {
			at = next.(int)
		}
	}
	return at
}
