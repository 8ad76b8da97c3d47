package hook

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/internal/driver"
)

// guard returns why a tool may not run. It fails closed.
func (h *Hook) guard(ctx context.Context) error {
	switch {
	case h.Unread != nil:
		return h.Unread
	case h.Launch == "":
		return errors.New("the slot's record of this session is gone, so nothing can be checked: exit the session and run `mage slot` again")
	case h.Halt.Why != "":
		return errors.New("this session has reached a limit and is about to end: stop here, and the slot saves your work")
	}
	policy := h.Guard
	policy.Branch = h.Branch
	policy.MayPush = h.MayPush
	if policy.MayPush == nil {
		policy.MayPush = func() error { return h.renewLease(ctx) }
	}
	switch tool := h.Event.Tool; tool.Action {
	case driver.RunShell:
		return policy.Shell(tool.Command, h.Event.Dir)
	case driver.WriteFiles:
		for _, path := range tool.Paths {
			if err := policy.Write(path, h.Event.Dir); err != nil {
				return err
			}
		}
	case driver.LeaveWorktree:
		return fmt.Errorf("work outside the slot's worktree is not saved: stay in %s", h.Worktree)
	}
	return nil
}

func (h *Hook) renewLease(ctx context.Context) error {
	q, err := h.Queue(ctx)
	if err == nil {
		_, err = q.Renew(ctx, h.Proof())
	}
	return err
}
