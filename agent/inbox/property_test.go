package inbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/testrig"
)

// TestNoAskIsAnsweredTwiceOrRevived runs real hooks, answers and readers against each other. Each seed makes a
// history of requests, events and answers, then drops, repeats and shuffles its steps. Steps overlap, and requests
// share their inputs, so that an answer or an event could be taken for another's.
func TestNoAskIsAnsweredTwiceOrRevived(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &world{rig: start(t), random: rand.New(rand.NewPCG(seed, 5)), sent: map[string][]string{}}
			stop := w.watch()
			for _, step := range w.disorder(w.history()) {
				step()
			}
			w.running.Wait()
			stop()
			w.check()
		})
	}
}

type world struct {
	*rig
	random  *rand.Rand
	hooks   []*waiting
	running sync.WaitGroup
	mu      sync.Mutex
	sent    map[string][]string // by ask, the answers that were shown as sent
	answers int
}

func (w *world) history() (steps []func()) {
	for range 6 {
		request := w.call("Bash", fmt.Sprintf(`{"command":"make %d"}`, w.random.IntN(2)))
		request.AgentID = []string{"", "", "agent-a", "agent-b"}[w.random.IntN(4)]
		steps = append(steps, func() { w.hooks = append(w.hooks, w.request(request)) }, w.answerOne, w.answerOne)
		for _, name := range []string{claude.PostToolUse, claude.PostToolBatch, claude.Stop} {
			steps = append(steps, w.delivery(request, name))
		}
		steps = append(steps, func() {
			if len(w.hooks) > 0 && w.random.IntN(3) == 0 {
				w.pick().end() // Esc
			}
		})
	}
	return append(steps, w.Relaunch)
}

// delivery fires an event. When it is repeated, it keeps the time of its first hook.
func (w *world) delivery(ev claude.Event, name string) func() {
	ev.Name = name
	at := sync.OnceValue(time.Now)
	return func() { w.fire(ev, at()) }
}

func (w *world) disorder(steps []func()) (mixed []func()) {
	for _, step := range steps {
		for range []int{0, 1, 1, 2}[w.random.IntN(4)] {
			mixed = slices.Insert(mixed, len(mixed)-w.random.IntN(min(len(mixed), 8)+1), step)
			mixed = append(mixed, func() { time.Sleep(time.Duration(w.random.IntN(2)) * tick / 8) })
		}
	}
	return mixed
}

// pick favours the latest hooks, which are the likeliest to be open.
func (w *world) pick() *waiting { return w.hooks[len(w.hooks)-1-w.random.IntN(min(len(w.hooks), 2))] }

func (w *world) answerOne() {
	if len(w.hooks) == 0 {
		return
	}
	w.answers++
	id, reason := w.pick().ID, fmt.Sprintf("<answer %d>", w.answers)
	w.running.Go(func() {
		if w.answer(id, reason) == nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.sent[id] = append(w.sent[id], reason)
		}
	})
	if w.random.IntN(3) == 0 {
		w.running.Wait()
	}
}

// watch reads the list over and over, and fails when an ask that had left it comes back.
func (w *world) watch() (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	var reader sync.WaitGroup
	reader.Go(func() {
		seen, last := map[string]bool{}, map[string]bool{}
		for ; ctx.Err() == nil; _ = clock.Sleep(ctx, 2*time.Millisecond) {
			asks, _ := ListWith(w.q, nil)
			now := map[string]bool{}
			for _, a := range asks {
				if seen[a.ID] && !last[a.ID] {
					w.t.Errorf("ask %s was revived", a.ID)
				}
				seen[a.ID], now[a.ID] = true, true
			}
			last = now
		}
	})
	return func() { cancel(); reader.Wait() }
}

// check holds that each hook printed exactly the one answer that was shown as sent to it, or none.
func (w *world) check() {
	open := w.list()
	for _, hook := range w.hooks {
		hook.stop()
		printed := ""
		if hook.out != nil {
			printed = hook.out.Specific.Decision.Message
		}
		testrig.Equal(w.t, printed, strings.Join(w.sent[hook.ID], " and "))
		if printed != "" && slices.ContainsFunc(open, func(a Ask) bool { return a.ID == hook.ID }) {
			w.t.Errorf("ask %s is listed after its answer", hook.ID)
		}
	}
	testrig.Equal(w.t, len(w.list()), 0)
}
