// Package exit attaches slotkit's exit codes to errors.
package exit

import (
	"errors"
	"fmt"
)

// The exit codes. Scripts rely on them.
const (
	Done     = 0
	Failed   = 1 // failed or refused
	BadUsage = 2 // bad usage or config
	NoClaim  = 3 // nothing to claim, or claim lost
	NoAuth   = 4 // not authenticated
)

type coded struct {
	error
	code int
}

func (c coded) Unwrap() error { return c.error }

var (
	// ErrUsage matches every error about bad usage or config.
	ErrUsage = errors.New("bad usage or config")
	// ErrNoAuth matches every error about a missing or refused login.
	ErrNoAuth = errors.New("not authenticated")
)

func (c coded) Is(target error) bool {
	return target == ErrUsage && c.code == BadUsage || target == ErrNoAuth && c.code == NoAuth
}

// Errorf formats an error that ends the program with code, however it is wrapped later.
func Errorf(code int, format string, args ...any) error {
	return coded{fmt.Errorf(format, args...), code}
}

// Usagef formats an error about bad usage or config.
func Usagef(format string, args ...any) error {
	return Errorf(BadUsage, format, args...)
}

// Describe formats an error that is a case of sentinel: errors.Is matches it, and it has the sentinel's exit code.
// Only the formatted text is shown.
func Describe(sentinel error, format string, args ...any) error {
	return described{fmt.Errorf(format, args...), sentinel}
}

type described struct {
	error
	sentinel error
}

func (d described) Unwrap() []error { return []error{d.sentinel, d.error} }

// Code returns the exit code for err.
func Code(err error) int {
	if err == nil {
		return Done
	}
	if c, ok := errors.AsType[coded](err); ok {
		return c.code
	}
	return Failed
}
