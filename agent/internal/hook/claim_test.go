package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
)

func TestOnlyAnUnexplainedFailureAfterTheClaimIsTheCards(t *testing.T) {
	const machine session.ClaimFault = ""
	for name, c := range map[string]struct {
		err  error
		won  bool
		want session.ClaimFault
	}{
		"nothing was ready":           {exit.Describe(card.ErrNoneReady, "all taken"), false, session.NoneReady},
		"the forge is down":           {fmt.Errorf("read the card: %w", forge.ErrUnavailable), true, session.TransientFault},
		"a full disk, from the OS":    {&fs.PathError{Op: "write", Path: "spec.md", Err: syscall.ENOSPC}, true, machine},
		"a used-up quota":             {&fs.PathError{Op: "write", Path: "spec.md", Err: syscall.EDQUOT}, true, machine},
		"a full disk, from git":       {&git.Error{Command: "checkout", Stderr: "fatal: No space left on device"}, true, machine},
		"a bad slotkit.toml":          {exit.Usagef("no such base"), true, machine},
		"a refused token":             {exit.Errorf(exit.NoAuth, "log in"), true, machine},
		"words that sound like those": {errors.New("the ledger is full"), true, session.CardFault},
		"before any card was won":     {errors.New("cannot list the worktrees"), false, machine},
	} {
		if got := claimFailure(c.err, c.won).Fault; got != c.want {
			t.Errorf("%s: got the fault %q, want %q", name, got, c.want)
		}
	}
}
