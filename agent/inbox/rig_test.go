package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/hooktest"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// rig is a repository in which slot 1 runs a session.
type rig struct {
	*hooktest.Slot
	t    *testing.T
	q    *card.Queue
	repo *testrig.Repo
}

func start(t *testing.T) *rig {
	t.Parallel()
	return startIn(t, testrig.New(t).Init("repo"))
}

func startIn(t *testing.T, repo *testrig.Repo) *rig {
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	q, err := card.Open(t.Context(), ws)
	testrig.Must(t, err)
	return &rig{hooktest.Start(t, ws.State, 1), t, q, repo}
}

func (r *rig) slot(n int) *rig { return &rig{hooktest.Start(r.t, r.State, n), r.t, r.q, r.repo} }

func (r *rig) event(name string) claude.Event { return hooktest.Event(r.t, name) }

// call is a PermissionRequest for another tool or input.
func (r *rig) call(tool, input string) claude.Event {
	ev := r.event("PermissionRequest.Bash")
	ev.ToolName, ev.ToolInput = tool, json.RawMessage(input)
	return ev
}

// fire does what the hook does for every event.
func (r *rig) fire(ev claude.Event, at time.Time) {
	r.t.Helper()
	testrig.Must(r.t, errors.Join(attention.Observe(r.Slot.Slot, r.Rec, ev.Translate(), at), ledger.CloseEnded(r.Slot.Slot, r.Rec, ev.Translate(), at)))
}

// waiting is a PermissionRequest hook.
type waiting struct {
	Ask
	end  context.CancelFunc
	done chan struct{}
	out  *claude.Output
}

// request starts the hook and waits until its ask is in the ledger.
func (r *rig) request(ev claude.Event) *waiting {
	r.t.Helper()
	d := desk{r.Slot.Slot, r.Rec}
	before, _ := d.read()
	r.fire(claude.Event{Name: claude.PreToolUse, AgentID: ev.AgentID}, time.Now())
	testrig.Must(r.t, attention.Observe(d.slot, d.rec, ev.Translate(), time.Now()))
	ctx, cancel := context.WithCancel(context.Background())
	w := &waiting{end: cancel, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		w.out, _ = Await(ctx, d.slot, d.rec, ev)
	}()
	r.t.Cleanup(func() { w.stop() })
	testrig.Eventually(r.t, "the ask", func() bool {
		l, _ := d.read()
		i := slices.IndexFunc(l.Entries, func(e *ledger.Entry) bool { return before.Find(e.ID) == nil })
		if i >= 0 {
			s, _ := d.text(l.Entries[i].ID).Read()
			w.Ask = s.Ask
		}
		return i >= 0
	})
	return w
}

// output waits for the hook's end and returns what it printed.
func (w *waiting) output() string {
	select {
	case <-w.done:
	case <-time.After(testrig.Patience):
		return "the hook still waits"
	}
	if w.out == nil {
		return ""
	}
	raw, _ := json.Marshal(w.out)
	return string(raw)
}

// stop is the client's SIGTERM.
func (w *waiting) stop() string { w.end(); return w.output() }

func (r *rig) list() []Ask {
	r.t.Helper()
	asks, err := List(r.t.Context(), r.q)
	testrig.Must(r.t, err)
	return asks
}

func (r *rig) only() Ask {
	r.t.Helper()
	asks := r.list()
	if len(asks) != 1 {
		r.t.Fatalf("want one ask, got %+v", asks)
	}
	return asks[0]
}

func (r *rig) answer(id string, words ...string) error {
	_, _, err := AnswerTyped(r.t.Context(), r.q, id, words)
	return err
}

func (r *rig) late(id string, words ...string) {
	r.t.Helper()
	if err := r.answer(id, words...); !errors.Is(err, ErrGone) {
		r.t.Fatalf("a late answer gave %v", err)
	}
}

// listen gives the session a socket, and returns the messages that arrive.
func (r *rig) listen() (messages <-chan string, hangUp func() error) {
	dir, err := os.MkdirTemp("", "s") // a socket's path is short
	testrig.Must(r.t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	testrig.Must(r.t, err)
	r.t.Cleanup(func() { _ = errors.Join(listener.Close(), os.RemoveAll(dir)) })
	r.Change(func(rec *session.Record) { rec.Socket = listener.Addr().String() })
	heard := make(chan string, 100)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var line struct{ Message struct{ Content string } }
			_ = errors.Join(json.NewDecoder(conn).Decode(&line), conn.Close())
			heard <- line.Message.Content
		}
	}()
	return heard, listener.Close
}

func next[T any](t *testing.T, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(testrig.Patience):
		t.Fatal("nothing arrived")
	}
	return v
}

func fails(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("want an error with %q", parts)
	}
	testrig.Contains(t, err.Error(), parts...)
}

// inside is the environment of a command in the slot's session.
func (r *rig) inside() *testrig.Repo {
	return r.repo.With(session.EnvSlot+"="+filepath.Base(r.Path()), session.EnvState+"="+string(r.State), session.EnvLaunch+"="+r.Rec.Launch)
}
