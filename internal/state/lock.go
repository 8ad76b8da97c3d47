package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/internal/clock"
)

// ErrLocked means that another holder has the lock.
var ErrLocked = errors.New("locked by another process")

// Lock is an exclusive kernel lock on a file. It ends with its process, however that ends.
type Lock struct{ file *os.File }

// Acquire waits for the lock. Use it for sections that do no network I/O.
func Acquire(path string) (*Lock, error) { return lock(path, syscall.LOCK_EX) }

// Await waits for the lock until ctx ends.
func Await(ctx context.Context, path string) (*Lock, error) {
	for {
		l, err := lock(path, syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, ErrLocked) {
			return l, err
		}
		if err := clock.Sleep(ctx, 5*time.Millisecond); err != nil {
			return nil, errors.Join(ErrLocked, err)
		}
	}
}

// Try takes the lock or returns ErrLocked. It retries while only a probe by Held is in the way.
func Try(path string) (*Lock, error) {
	for {
		l, err := lock(path, syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, ErrLocked) || Held(path) {
			return l, err
		}
		time.Sleep(time.Millisecond)
	}
}

// Held reports whether a live process holds the lock.
func Held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer (&Lock{file}).Release()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Release unlocks before it closes, since a child between fork and exec shares the open file.
func (l *Lock) Release() {
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
	_ = l.file.Close()
}

func lock(path string, how int) (*Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	return hold(file, how)
}

// hold locks file, or closes it.
func hold(file *os.File, how int) (_ *Lock, err error) {
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), how)
	}
	if err == nil {
		return &Lock{file}, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrLocked
	}
	return nil, &os.PathError{Op: "lock", Path: file.Name(), Err: err}
}
