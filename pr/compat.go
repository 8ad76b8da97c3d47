package pr

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/internal/clock"
)

// Sleep waits for d, or returns the context's error.
//
// Deprecated: It has nothing to do with pull requests, and slotkit no longer calls it.
func Sleep(ctx context.Context, d time.Duration) error { return clock.Sleep(ctx, d) }
