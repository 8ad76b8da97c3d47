package hook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/spec"
)

// guard returns why a tool may not run. It fails closed.
func (h *Hook) guard(ctx context.Context) error {
	if err := h.restrain(); err != nil {
		return err
	}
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
		policy.MayPush = func() error { return h.mayPush(ctx) }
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
	case driver.MessagePeer:
		return h.mayMessagePeer(ctx)
	}
	return nil
}

// restrain returns why a tool may not run, given what the session is for and what has become of its ask.
func (h *Hook) restrain() error {
	if h.Aside != nil && h.Holds() {
		return inbox.ErrSetAside
	}
	if h.Planning && (h.writesBeyondSpec() || slices.ContainsFunc(guard.Commands(h.Event.Tool.Command), isCommit)) {
		return fmt.Errorf("this session only plans: write the spec in %s, and run `mage plan submit`, which commits it", spec.Dir)
	}
	return nil
}

func (h *Hook) writesBeyondSpec() bool {
	return slices.ContainsFunc(h.Event.Tool.Paths, func(path string) bool {
		if !filepath.IsAbs(path) {
			path = filepath.Join(h.Event.Dir, path)
		}
		inside, err := filepath.Rel(h.Worktree, path)
		return err == nil && filepath.IsLocal(inside) && filepath.Dir(inside) != spec.Dir
	})
}

func isCommit(command string) bool {
	words := strings.Fields(command)
	return words[0] == "git" && slices.Contains(words, "commit")
}

// mayMessagePeer holds the client's own messages to agent.messages, as `mage tell` is.
func (h *Hook) mayMessagePeer(ctx context.Context) error {
	ws, err := workspace.Open(ctx, h.Worktree)
	if err != nil || ws.Config.Agent.Messages == "deliver" {
		return err
	}
	return errors.New("a message to another session waits for the operator here: send it with `mage tell SLOT TEXT`. " +
		"Your own subagents and teammates take messages by their id or their bare name")
}

// mayPush renews the lease. Once there is a pull request, which someone may have set to merge by itself, only checked
// commits may reach it.
func (h *Hook) mayPush(ctx context.Context) error {
	if h.PR != 0 {
		return fmt.Errorf("pull request #%d is open, and `mage pr` pushes to it once the checks are done", h.PR)
	}
	q, err := h.Queue(ctx)
	if err == nil {
		_, err = q.Renew(ctx, h.Proof())
	}
	return err
}
