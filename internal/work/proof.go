package work

import (
	"fmt"
	"io"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/internal/proof"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Prover returns the prover of a session, or of a person if own is nil. Each slot has a scratch worktree of its own,
// so that none waits for another.
func Prover(ws *workspace.Workspace, own *Session, progress io.Writer) *proof.Prover {
	tree := worktree.At(ws, "proof")
	if own != nil {
		tree = worktree.At(ws, fmt.Sprint("proof-", own.Slot.N))
		tree.Env = Ports(ws, own.Slot.N)
	}
	occupy := func() func() { return own.BusyWith(timesheet.Gate) }
	return proof.New(ws, proof.Scratch{Dir: tree.Dir, Reset: tree.Reset, Occupy: occupy}, progress)
}
