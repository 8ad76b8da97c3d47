// Package trouble keeps the faults of a clone that only a person can fix and that are no card's own. Whoever meets one
// raises it, and whoever sees the same thing work again clears it.
package trouble

import (
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// Cause names what is wrong. A clone has at most one trouble of each cause. The values are stored.
type Cause string

// The causes.
const (
	GitLogin     Cause = "git-login"
	Token        Cause = "token"
	DiskFull     Cause = "disk"
	CINotStarted Cause = "ci"
	Signing      Cause = "signing"
	agentAccount Cause = "agent-account" // see AccountOf
	TrustUnknown Cause = "trust"         // the forge will not say whether a card's author has write access
	SlotFault    Cause = "slot"          // anything else that keeps a slot from starting a session
)

// Evidence is what shows that a Checkable trouble is real. The values are stored.
type Evidence string

const (
	// Reported means that a request has failed, and no check has yet.
	Reported Evidence = ""
	// Confirmed means that its check has failed. It ends when the check passes.
	Confirmed Evidence = "confirmed"
	// Elusive means that it came back although its check passes, as for a token that may read but not write.
	// Only work that succeeds ends it.
	Elusive Evidence = "elusive"
)

// Landing stands for the clone's lander among the slots that have met a trouble.
const Landing = -1

// Trouble is a fault that stands.
type Trouble struct {
	Cause  Cause
	Detail string    // what is wrong, and the fix
	Since  time.Time // when it was first raised
	Last   time.Time // when it was last raised
	// Previous is when the last trouble of this cause ended, which tells the two apart.
	Previous time.Time `json:",omitzero"`
	// Slots have met it. Each must see it gone for itself, since slots can differ in their environments.
	Slots     []int    `json:",omitempty"`
	Evidence  Evidence `json:",omitempty"`
	Announced bool     `json:",omitempty"`
	// Unstored marks a full disk that left no way to record it.
	Unstored bool `json:"-"`
}

// Checkable reports whether a cause can be tried without doing any work.
func (c Cause) Checkable() bool { return c == GitLogin || c == Token || c == DiskFull || c == Signing }

func (c Cause) matches(t Trouble) bool { return t.Cause == c }

// MetBy reports whether a slot has met the trouble.
func (t Trouble) MetBy(slot int) bool { return slices.Contains(t.Slots, slot) }

// Concerns reports whether the trouble stands in a slot's way, now or further on.
func (t Trouble) Concerns(slot int) bool {
	return t.Cause != SlotFault && t.Cause != TrustUnknown || t.MetBy(slot)
}

// TooSoonToTry reports whether another session should wait. Only work can show an Elusive trouble fixed, and that costs
// money, so each try waits for as long as the trouble had stood at the last one, up to an hour.
func (t Trouble) TooSoonToTry(now time.Time) bool {
	return t.Evidence == Elusive && now.Sub(t.Last) < min(t.Last.Sub(t.Since), time.Hour)
}

// Certain reports whether the trouble is more than one failed request.
func (t Trouble) Certain() bool { return !t.Cause.Checkable() || t.Evidence != Reported }

// CauseOf returns the trouble that an error shows, or "".
func CauseOf(err error) Cause {
	switch {
	case state.IsDiskFull(err):
		return DiskFull
	case git.IsLoginRefused(err):
		return GitLogin
	case errors.Is(err, git.ErrCannotSign):
		return Signing
	case errors.Is(err, exit.ErrNoAuth):
		return Token
	}
	return ""
}

// Report raises the trouble that an error of a slot's, or of Landing's, shows. It reports whether there is one.
func Report(dir state.Dir, slot int, err error) bool {
	cause := CauseOf(err)
	if cause == "" {
		return false
	}
	logging.Dropped(Meet(dir, slot, cause, describe(cause, err)), "record a trouble", "cause", cause)
	return true
}

// describe makes sure that the fix is named: the system's and git's own words do not.
func describe(cause Cause, err error) string {
	if refusal, ok := errors.AsType[*git.Error](err); ok && cause == GitLogin {
		return "The remote refuses git's login: make `git fetch` and `git push` work without a prompt. " + refusal.Error()
	}
	if cause == DiskFull {
		return "The disk is full: free some space. (" + err.Error() + ")"
	}
	return err.Error()
}
