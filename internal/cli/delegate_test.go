package cli

import (
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestDelegateNeedsASessionAndAnAgent(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo", "task.md", "\ufeff\r\n")
	testrig.Contains(t, repo.Run("slotkit", "delegate", "Look").Stderr, "only a slot's session can delegate")
	inSession := repo.With(slottest.Start(repo, 1, session.Work{Card: 1}).Env()...)
	testrig.Contains(t, inSession.Run("slotkit", "delegate", "--file", "task.md").Stderr, "the task is empty")
	got := inSession.Run("slotkit", "delegate", "Look")
	testrig.Contains(t, got.Stderr, "cannot start Codex: install it, or set agent.commands.codex")
	testrig.Equal(t, got.Code, 1)
}
