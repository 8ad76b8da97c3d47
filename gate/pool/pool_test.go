package pool

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
)

func freshCache(t *testing.T) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
}

func TestSeatObeysTheSmallestSizeAndTheOrder(t *testing.T) {
	for _, c := range []struct {
		sizes   []int
		holders int
	}{{[]int{2}, 1}, {[]int{2, 2, 2}, 2}, {[]int{1, 3, 3}, 1}, {[]int{3, 1, 3}, 1}, {[]int{3, 3, 3, 3}, 3}} {
		var queue []Ticket
		for _, size := range c.sizes {
			queue = append(queue, Ticket{Size: size})
		}
		testrig.Equal(t, len(partition("p", queue).Holders), c.holders)
	}
}

func TestListShowsHoldersAndWaiters(t *testing.T) {
	freshCache(t)
	const name = "../a b"
	list := func() []Pool {
		pools, err := List()
		testrig.Must(t, err)
		return pools
	}
	testrig.Equal(t, len(list()), 0)
	place, err := Take(t.Context(), name, Ticket{Who: "first", Size: 1}, nil)
	testrig.Must(t, err)
	ctx, giveUp := context.WithCancel(t.Context())
	_, err = Take(ctx, name, Ticket{Who: "second", Size: 1}, func(Pool) {
		p := list()[0]
		testrig.Equal(t, []string{p.Name, p.Holders[0].Who, p.Waiters[0].Who}, []string{name, "first", "second"})
		giveUp()
	})
	testrig.Equal(t, errors.Is(err, context.Canceled), true)
	testrig.Equal(t, len(list()[0].Waiters), 0)

	_, err = Take(t.Context(), name, Ticket{Size: 1}, func(Pool) {
		dir, _ := root()
		testrig.Must(t, os.RemoveAll(dir))
	})
	testrig.Contains(t, err.Error(), "was deleted")
	place.Release()
	testrig.Equal(t, len(list()), 0)
}

func TestCrowdNeverExceedsTheSize(t *testing.T) {
	freshCache(t)
	var inside atomic.Int32
	var crowd sync.WaitGroup
	for range 8 {
		crowd.Go(func() {
			for range 4 {
				place, err := Take(t.Context(), "e2e", Ticket{Size: 2}, func(Pool) {})
				if err != nil {
					t.Error(err)
					return
				}
				if n := inside.Add(1); n > 2 {
					t.Errorf("%d hold a place", n)
				}
				time.Sleep(5 * time.Millisecond) // the work
				inside.Add(-1)
				place.Release()
			}
		})
	}
	crowd.Wait()
}
