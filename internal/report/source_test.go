package report

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestAnUnreachableRemoteIsOneShortWarning(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("shop")
	repo.Git("remote", "add", "origin", repo.Path("missing.git"))
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	boards, err := board.Open(t.Context(), ws)
	testrig.Must(t, err)
	source := Source{Board: boards}
	for range 2 { // before and after the board has found it out
		r, err := source.Read(t.Context(), time.Now().Add(-time.Hour))
		testrig.Must(t, err)
		testrig.Equal(t, len(r.Warnings), 1)
		testrig.Contains(t, r.Warnings[0], "cannot reach the remote", "missing.git")
		testrig.Lacks(t, r.Warnings[0], "\n", "Please make sure")
		boards.Fetch(t.Context(), testrig.Patience)
	}
}
