package herdr

import (
	"context"
	"strconv"
	"time"

	"github.com/slotkit/slotkit/internal/text"
)

// State is what herdr shows of a pane's agent.
type State string

// The states.
const (
	Working State = "working"
	Blocked State = "blocked" // it needs a person
	Idle    State = "idle"
)

const (
	source     = "custom:slotkit"
	agentLabel = "slotkit" // herdr drops a report that names an agent it knows, while it sees another one in the pane
	maxMessage = 80        // columns

	minBackoff = 2 * time.Second
	maxBackoff = time.Minute
)

// Status is a state, and a few words on it.
type Status struct {
	State   State
	Message string // may hold anyone's text
}

// Reporter tells herdr of one slot. It is for one goroutine.
type Reporter struct {
	pane    Pane
	name    string
	shown   Status
	seq     int64
	backoff time.Duration
	retryAt time.Time
}

// Reporter returns a reporter whose messages start with name, so that herdr cannot take one for a flag.
func (p Pane) Reporter(name string) *Reporter { return &Reporter{pane: p, name: name} }

// Report sends a status, unless herdr has it already. After a failure, calls do nothing until a backoff has passed.
func (r *Reporter) Report(ctx context.Context, status Status, now time.Time) error {
	status.Message = text.Fit(text.Line(r.name+": "+text.HideCredentials(status.Message)), maxMessage)
	if status == r.shown || now.Before(r.retryAt) {
		return nil
	}
	_, err := r.pane.call(ctx, append(r.arguments("report-agent", now), "--state", string(status.State), "--message", status.Message)...)
	if err != nil {
		r.shown = Status{} // a report that timed out may have arrived
		r.backoff = min(max(2*r.backoff, minBackoff), maxBackoff)
		r.retryAt = now.Add(r.backoff)
		return err
	}
	r.shown = status
	r.backoff = 0
	r.retryAt = time.Time{}
	return nil
}

// Release hands the pane back to herdr's own detection. It does not wait for the answer, so the command may outlive this
// process. Should it arrive after the next slot's first report, herdr drops it for its lower sequence number.
func (r *Reporter) Release(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.pane.timeout)
	cmd := r.pane.command(ctx, r.arguments("release-agent", now)...)
	if err := cmd.Start(); err != nil {
		cancel()
		return err
	}
	go func() {
		defer cancel()
		_ = cmd.Wait() // it fails whenever the pane has closed with the slot
	}()
	return nil
}

// arguments starts a command about the pane's agent. herdr silently drops one, even a release, whose sequence number is
// not above the last from the same source. Taken from the clock, the number also rises from one process to the next.
func (r *Reporter) arguments(command string, now time.Time) []string {
	r.seq = max(r.seq+1, now.UnixMicro())
	return []string{"pane", command, r.pane.id, "--source", source, "--agent", agentLabel, "--seq", strconv.FormatInt(r.seq, 10)}
}
