package transport

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/slotkit/slotkit/internal/text"
)

const (
	// maxWait is how long one request waits, in all, at the forge's bidding.
	maxWait = 30 * time.Second
	// longestLimit caps what a forge may ask for, so that one absurd header cannot silence a slot for good.
	longestLimit = time.Hour
)

// askedWait returns how long the reply asks the client to wait, and whether it is a rate limit.
func askedWait(resp *http.Response, reply []byte, now time.Time) (wait time.Duration, limited bool) {
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil { // the times below are on the forge's clock
		now = date
	}
	after := resp.Header.Get("Retry-After")
	spent := resp.Header.Get("X-RateLimit-Remaining") == "0"
	secondary := resp.StatusCode >= http.StatusBadRequest && bytes.Contains(reply, []byte("secondary rate limit"))
	limited = resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusForbidden && (after != "" || spent || secondary)
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		wait = date.Sub(now)
	} else if reset, err := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && spent {
		wait = time.Unix(reset, 0).Sub(now)
	} else if secondary {
		wait = time.Minute // GitHub's documented wait when it names none
	}
	return min(max(wait, 0), longestLimit), limited
}

// explanation returns the message of a JSON error, set off for appending.
func explanation(reply []byte) string {
	var failure struct{ Message string }
	if json.Unmarshal(reply, &failure) != nil || failure.Message == "" {
		return ""
	}
	return ": " + text.Fit(text.Line(failure.Message), 300)
}

// jitter keeps slots that failed together from retrying together.
func jitter(d time.Duration) time.Duration { return d/2 + rand.N(d/2+1) }
