package driver

import "time"

// ResetReader has a client that says, in its error, when a usage limit ends.
type ResetReader interface {
	// LimitResets returns the time that a Failure's message names, or zero.
	LimitResets(message string, now time.Time) time.Time
}

// LimitResets returns when the usage limit in a message ends. It is zero where the driver cannot tell.
func LimitResets(d Driver, message string, now time.Time) time.Time {
	if reader, ok := d.(ResetReader); ok {
		return reader.LimitResets(message, now)
	}
	return time.Time{}
}
