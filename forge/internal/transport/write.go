package transport

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/clock"
)

// ErrLost is a write whose outcome is unknown. It always comes with forge.ErrUnavailable.
var ErrLost = errors.New("the reply was lost, so the change may or may not have been made")

type repeatableKey struct{}

// Repeatable marks the requests of ctx as harmless to make twice, such as a GraphQL query or setting a title. They
// are retried like reads.
func Repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

// Once makes a write that must not be made twice. When its reply is lost, find looks for the result, and write is
// tried again only if find returns forge.ErrNotFound.
func Once[T any](ctx context.Context, t *Transport, write, find func() (T, error)) (T, error) {
	for try := 1; ; try++ {
		result, lost := write()
		if !errors.Is(lost, ErrLost) {
			return result, lost
		}
		// A gateway can give up on a write that the forge is still making, so one look is not enough.
		for look := range 2 {
			if err := clock.Sleep(ctx, t.Backoff<<(2*look)); err != nil {
				return result, err
			}
			if found, err := find(); err == nil {
				return found, nil
			} else if !errors.Is(err, forge.ErrNotFound) {
				return result, fmt.Errorf("%w; looking for it failed too: %w", lost, err)
			}
		}
		if try == tries {
			return result, lost
		}
	}
}
