package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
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
		return fmt.Errorf("the slot's record of this session is gone, so nothing can be checked: exit the session and run `%s slot` again", invoked.Name())
	case h.Halt.Why != "":
		return errors.New("this session has reached a limit and is about to end: stop here, and the slot saves your work")
	}
	policy := h.Guard
	policy.Branch = h.Branch
	policy.MayPush = h.MayPush
	if policy.MayPush == nil {
		policy.MayPush = func() error { return h.mayPush(ctx) }
	}
	if h.isStranded(policy) {
		return fmt.Errorf("this subagent was started in %s, where it can change nothing. Stop, and tell the main agent this: %s", h.Event.Dir, h.shareWorktree())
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
	case driver.IsolateSubagent:
		return fmt.Errorf("a subagent's own worktree would lack this card's changes, and its work would not be saved: %s", h.shareWorktree())
	case driver.LeaveSandbox:
		return errors.New(h.Event.Text)
	case driver.AskInTerminal:
		if h.Holds() {
			return fmt.Errorf("nobody watches this terminal: ask with `%s ask`, which reaches a person and waits", invoked.Agent())
		}
	case driver.MessagePeer:
		return h.mayMessagePeer(ctx)
	}
	return nil
}

// journalRefusal records a call that the guard has refused, unless the session is over anyway.
func (h *Hook) journalRefusal(cause error) {
	if h.Launch == "" || h.Aside != nil || h.Halt.Why != "" {
		return
	}
	tool := h.Event.Tool
	summary := strings.TrimSuffix(tool.Name+": "+tool.Command+strings.Join(tool.Paths, " "), ": ")
	h.JournalDenial(summary, "slotkit refused it: "+cause.Error())
}

func (h *Hook) shareWorktree() string {
	return fmt.Sprintf("start the subagent without isolation, so that it works in %s, and give parallel ones different files. "+
		"If its definition sets isolation, use another type of agent, or do the task yourself", h.Worktree)
}

// isStranded reports whether a subagent has a worktree of its own in which it may not write. A person's own hook can
// make one, whatever slotkit's answers.
func (h *Hook) isStranded(policy guard.Policy) bool {
	if h.Event.FromMainAgent() || h.Event.Dir == policy.Main {
		return false
	}
	link, err := os.Lstat(filepath.Join(h.Event.Dir, ".git"))
	return err == nil && link.Mode().IsRegular() && policy.Write(h.Event.Dir, h.Event.Dir) != nil
}

// restrain returns why a tool may not run, given what the session is for and what has become of its ask.
func (h *Hook) restrain() error {
	if h.Aside != nil && h.Holds() {
		return inbox.ErrSetAside
	}
	if h.Planning && (h.writesBeyondSpec() || slices.ContainsFunc(guard.Commands(h.Event.Tool.Command), isCommit)) {
		return fmt.Errorf("this session only plans: write the spec in %s, and run `%s plan submit`, which commits it", spec.Dir, invoked.Name())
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
	return fmt.Errorf("a message to another session waits for the operator here: send it with `%s tell SLOT TEXT`. "+
		"Your own subagents and teammates take messages by their id or their bare name", invoked.Name())
}

// mayPush renews the lease. Once there is a pull request, which someone may have set to merge by itself, only checked
// commits may reach it.
func (h *Hook) mayPush(ctx context.Context) error {
	if h.PR != 0 {
		return fmt.Errorf("pull request #%d is open, and `%s pr` pushes to it once the checks are done", h.PR, invoked.Name())
	}
	q, err := h.Queue(ctx)
	if err == nil {
		_, err = q.Renew(ctx, h.Proof())
	}
	return err
}
