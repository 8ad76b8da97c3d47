package codex

import (
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// tokenUsage is what one response, or one turn, has used. Input includes what was cached, and output the reasoning.
type tokenUsage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u tokenUsage) total() int64 { return u.Input + u.Output }

// limitWindow is one of a subscription's usage limits.
type limitWindow struct {
	Percent float64 `json:"used_percent"`
	Resets  int64   `json:"resets_at"` // in Unix time
}

// update leaves a limit as it is where a response has not named it.
func (w *limitWindow) update(limit *driver.Limit) {
	if w != nil && w.Resets != 0 {
		*limit = driver.Limit{Percent: w.Percent, Resets: time.Unix(w.Resets, 0)}
	}
}

func (codex) Follow(transcript string, since time.Time) func() (driver.Progress, error) {
	var progress driver.Progress
	var offset int64
	since = since.Truncate(time.Millisecond) // as the client's times are
	note := func(e entry) {
		switch p := e.Payload; {
		case e.Timestamp.Before(since):
		case e.Type == "token_usage_record":
			progress.Tokens += p.Usage.total()
		case p.Type == "token_count":
			p.RateLimits.Primary.update(&progress.Short)
			p.RateLimits.Secondary.update(&progress.Long)
		case p.Type == "task_started":
			progress.Failure = driver.Failure{}
		case p.Type == "task_complete" && p.Error != nil:
			progress.Failure = p.Error.failure()
		}
	}
	return func() (_ driver.Progress, err error) {
		progress.Failure = driver.Failure{}
		offset, err = scan(transcript, offset, note)
		return progress, err
	}
}
