// Package pool limits how many steps run at once on this machine, first come first served.
//
// A pool is a folder of numbered tickets. A ticket is live while its file lock is held, and the first live tickets hold
// the pool's places, so a crash leaves nothing to repair.
package pool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

const pollInterval = 50 * time.Millisecond

// Ticket is a step that holds a place or waits for one.
type Ticket struct {
	Who   string    `json:"who"`
	Step  string    `json:"step"`
	Since time.Time `json:"since"` // when it began to wait or, once it holds a place, to run
	Size  int       `json:"size"`  // the pool's size in the step's config
}

// Pool is a snapshot of one pool's queue.
type Pool struct {
	Name    string   `json:"name"`
	Size    int      `json:"size"`
	Holders []Ticket `json:"holders"`
	Waiters []Ticket `json:"waiters"`
}

// partition splits a queue into holders and waiters. Repositories may disagree on the size. Each ticket obeys the
// smallest size among itself and earlier tickets, so that no limit is exceeded and the order is kept.
func partition(name string, queue []Ticket) Pool {
	size, holders := queue[0].Size, 0
	for _, ticket := range queue {
		size = min(size, ticket.Size)
		if holders >= size {
			break
		}
		holders++
	}
	return Pool{name, size, queue[:holders], queue[holders:]}
}

// folder holds one pool's tickets.
type folder string

func root() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("the gate's pools live in your cache folder: %w", err)
	}
	return filepath.Join(cache, "slotkit", "pools"), nil
}

func (f folder) ticket(number int) state.File[Ticket] {
	return state.File[Ticket]{Path: filepath.Join(string(f), strconv.Itoa(number)+".json"), Version: 1}
}

func (f folder) lock(number int) string {
	return filepath.Join(string(f), strconv.Itoa(number)+".lock")
}

// numbers returns the tickets in order, live and dead.
func (f folder) numbers() (live, dead []int, err error) {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), ".lock")
		switch number, err := strconv.Atoi(name); {
		case !isLock || err != nil:
		case state.Held(f.lock(number)):
			live = append(live, number)
		default:
			dead = append(dead, number)
		}
	}
	slices.Sort(live)
	return live, dead, err
}

// queue returns the live tickets in order, up to the number last if that is not 0.
func (f folder) queue(last int) (queue []Ticket, err error) {
	live, _, err := f.numbers()
	for _, number := range live {
		ticket, err := f.ticket(number).Read()
		if err != nil {
			return nil, err
		}
		if ticket.Size > 0 && (last == 0 || number <= last) {
			queue = append(queue, ticket)
		}
	}
	return queue, err
}

// join appends a ticket to the queue and removes the dead ones.
func (f folder) join(ctx context.Context, ticket Ticket) (int, *state.Lock, error) {
	queueLock, err := state.Await(ctx, filepath.Join(string(f), "door"))
	if err != nil {
		return 0, nil, err
	}
	defer queueLock.Release()
	live, dead, err := f.numbers()
	if err != nil {
		return 0, nil, err
	}
	for _, number := range dead {
		logging.Dropped(os.RemoveAll(f.ticket(number).Path), "remove a dead pool ticket")
		logging.Dropped(os.RemoveAll(f.lock(number)), "remove a dead pool ticket's lock")
	}
	number := slices.Max(append(live, 0)) + 1
	if err := f.ticket(number).Write(ticket); err != nil {
		return 0, nil, err
	}
	lock, err := state.Acquire(f.lock(number))
	return number, lock, err
}

// Take waits for a place, which is held until the lock is released. On each poll it calls waiting with the queue up to
// and including this ticket.
func Take(ctx context.Context, name string, ticket Ticket, waiting func(Pool)) (place *state.Lock, err error) {
	dir, err := root()
	if err != nil {
		return nil, err
	}
	f := folder(filepath.Join(dir, url.PathEscape(name)+".pool"))
	ticket.Since = time.Now()
	number, lock, err := f.join(ctx, ticket)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			lock.Release()
		}
	}()
	for {
		queue, err := f.queue(number)
		if !state.Held(f.lock(number)) || err == nil && len(queue) == 0 {
			return nil, fmt.Errorf("%s was deleted while this step waited in it: run `%s gate` again", f, invoked.Name())
		} else if err != nil {
			return nil, err
		}
		pool := partition(name, queue)
		if len(pool.Waiters) == 0 {
			ticket.Since = time.Now()
			return lock, f.ticket(number).Write(ticket)
		}
		waiting(pool)
		if err := clock.Sleep(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// List returns the pools that are in use, by name.
func List() (pools []Pool, err error) {
	dir, err := root()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		escaped, isPool := strings.CutSuffix(entry.Name(), ".pool")
		name, err := url.PathUnescape(escaped)
		if !isPool || err != nil {
			continue
		}
		queue, err := folder(filepath.Join(dir, entry.Name())).queue(0)
		if err != nil {
			return nil, err
		}
		if len(queue) > 0 {
			pools = append(pools, partition(name, queue))
		}
	}
	return pools, err
}
