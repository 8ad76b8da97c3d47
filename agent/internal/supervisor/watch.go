package supervisor

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/work"
)

const (
	// lastWordsLimit is how long a session that should end may take to finish its turn, at which its hook ends it.
	lastWordsLimit = 20 * time.Second
	// termGrace is how long a client may take over SIGTERM.
	termGrace = 10 * time.Second
	// seekLimit is how long other slots leave a card to a session that has not claimed it: a dialog may be in the way.
	seekLimit = time.Minute
	// backgroundLimit is how long a stopped session is left to wait for its work in the background.
	backgroundLimit = 10 * time.Minute
)

// watch waits for the client's end, and brings that about when it is due. It uses no network.
func (s *slot) watch(ctx context.Context, live *work.Session, cmd *exec.Cmd) {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended
		close(ended)
	}()
	inSession, stop := context.WithCancel(ctx)
	var asks sync.WaitGroup
	asks.Go(func() { s.enforcePatience(inSession) })
	asks.Go(func() { s.confirmAnswers(ended) })
	defer asks.Wait()
	defer stop()
	ticks := time.NewTicker(tick)
	defer ticks.Stop()
	meter := stopwatch{slot: s, last: time.Now()}
	defer func() { meter.flush(live, live.Changed) }()
	transcript := follower{slot: s}
	defer transcript.finish(live)
	var overstayed, signalled time.Time
	for {
		select {
		case <-ended:
			return
		case <-ticks.C:
		}
		if record, err := s.Record().Read(); err == nil && record.Launch == live.Launch {
			live.Record = record
			transcript.catchUp(live)
			meter.tick(ctx, live)
			s.recoverStuck(live)
			if sessionWorks(record, time.Now()) {
				work.Witness(s.Slot).SessionWorks(record.Agent, record.Started)
			}
		}
		if live.Card != 0 || live.ClaimError != "" || time.Since(live.Started) > seekLimit {
			s.stopSeeking()
		}
		if overstayed.IsZero() && lifecycle.Overstays(live.Record, func() bool { return attention.Of(s.Slot).State == attention.Working }) {
			overstayed = time.Now()
		}
		mustEnd := lifecycle.MustEnd(live.Record) || !live.Plain && s.diskIsFull() || isUnhooked(live.Record, s.driver.Profile(), time.Now())
		// A signal fails only when the client has just ended.
		switch {
		case signalled.IsZero() && (ctx.Err() != nil || mustEnd || lastWordsOver(live.Transcript, overstayed)):
			slog.Info("end the client", "slot", s.N, "card", live.Card, "phase", lifecycle.PhaseOf(live.Record), "interrupted", ctx.Err() != nil)
			signalled = time.Now()
			_ = cmd.Process.Signal(syscall.SIGTERM)
		case !signalled.IsZero() && time.Since(signalled) > termGrace:
			_ = cmd.Process.Kill()
		}
	}
}

// confirmAnswers follows up the answers that were not confirmed as they were given, until the client has ended.
func (s *slot) confirmAnswers(ended <-chan struct{}) {
	for last := false; !last; {
		select {
		case <-ended:
			last = true
		case <-time.After(time.Second):
		}
		logging.Dropped(inbox.ConfirmAnswers(s.Slot, last), "confirm the answers to the session's asks", "slot", s.N)
	}
}

// recoverStuck deals with a session that waits for what will never come: a prompt hook that has died, or the end of a
// dev server. What fails is retried at the next tick.
func (s *slot) recoverStuck(live *work.Session) {
	if live.Claiming && !state.Held(work.ClaimLock(s.Slot)) {
		live.TryIfNeeded(lifecycle.ClaimFailed{Why: lifecycle.HookKilled})
	}
	live.TryIfNeeded(lifecycle.Tick{BackgroundLimit: min(backgroundLimit, s.queue().Config.Gate.Timeout.Duration)})
}

// isUnhooked reports whether a client has been silent for so long that it may be at work with no guard.
func isUnhooked(r session.Record, agent driver.Profile, now time.Time) bool {
	return agent.StartLimit > 0 && !r.Reported && !r.Plain && now.Sub(r.Started) > agent.StartLimit
}

// lastWordsOver reports whether a session that has overstayed since a time has had long enough to finish its turn.
func lastWordsOver(transcript string, since time.Time) bool {
	if since.IsZero() {
		return false
	}
	if _, err := os.Stat(transcript); err != nil { // there is no last message to wait for
		return time.Since(since) > time.Second
	}
	return time.Since(since) > lastWordsLimit
}
