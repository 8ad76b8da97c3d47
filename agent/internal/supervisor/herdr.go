package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/herdr"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/trouble"
)

// reportToHerdr keeps the state of the slot's herdr pane up to date until ctx ends. Nothing else waits for herdr.
func (s *slot) reportToHerdr(ctx context.Context) {
	pane, inside := herdr.Current()
	if !inside {
		return
	}
	reporter := pane.Reporter(fmt.Sprint("slot ", s.N))
	failed := false
	for {
		// A herdr that is gone fails every time, which would fill the log.
		if err := reporter.Report(ctx, s.herdrStatus(), time.Now()); err != nil && !failed {
			failed = true
			logging.Dropped(err, "report to herdr", "slot", s.N)
		}
		if clock.Sleep(ctx, s.untilNext(time.Second)) != nil {
			break
		}
	}
	logging.Dropped(reporter.Release(ctx, time.Now()), "release the herdr pane", "slot", s.N)
}

func (s *slot) herdrStatus() herdr.Status {
	status, _ := s.Status().Read() // `mage status` reports what cannot be read
	if status.PID != os.Getpid() { // the files are still those of the slot's last process
		return herdr.Status{State: herdr.Working, Message: "starting"}
	}
	rec, _ := s.Record().Read() // the same
	need := attention.Of(s.Slot)
	if need.State != attention.NeedsYou {
		if t, found := s.findTrouble(func(t trouble.Trouble) bool { return t.Concerns(s.N) }); found {
			need = attention.Attention{State: attention.NeedsYou, Why: t.Detail}
		}
	}
	return herdrStatusOf(status, rec, need)
}

// herdrStatusOf says what herdr is to show. herdr announces a change to idle as finished work, so the moments at a
// session's start and end, in which its agent rests and the slot goes on, count as working.
func herdrStatusOf(status session.Status, rec session.Record, need attention.Attention) herdr.Status {
	subject := "between cards"
	switch {
	case rec.Plain:
		subject = "a plain session"
	case rec.Card != 0:
		subject = fmt.Sprintf("#%d %s", rec.Card, rec.Title)
	}
	switch {
	case need.State == attention.NeedsYou:
		why := cmp.Or(need.Why, "it needs you")
		if status.Phase == session.InSession && rec.Holds() {
			why = fmt.Sprintf("#%d %s", rec.Card, why)
		}
		return herdr.Status{State: herdr.Blocked, Message: why}
	case status.Phase == session.Waiting, status.Phase == session.Paused:
		return herdr.Status{State: herdr.Idle, Message: status.Detail}
	case status.Phase != session.InSession:
		return herdr.Status{State: herdr.Working, Message: status.Detail}
	case need.State == attention.Idle && (rec.Plain || rec.Holds() && rec.Tried):
		return herdr.Status{State: herdr.Idle, Message: subject}
	}
	return herdr.Status{State: herdr.Working, Message: subject}
}
