package drivers

import (
	"time"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/usagelimit"
)

// UsageLimit returns the limit that an agent's error tells of. It lasts until the time that the message names, and at
// least until retry.
func UsageLimit(d driver.Driver, message string, retry time.Time) usagelimit.Limit {
	limit := usagelimit.Limit{Until: driver.LimitResets(d, message, time.Now()), Why: text.Fit(message, 200)}
	if !limit.Until.After(retry) {
		limit.Until = retry
		limit.Guessed = true
	}
	return limit
}
