package work

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/workspace"
)

// ConfiguredTree is the worktree in which a slot starts its next card.
func ConfiguredTree(ws *workspace.Workspace, slot int) worktree.Tree {
	tree := worktree.At(ws, strconv.Itoa(slot))
	tree.Env = Ports(ws, slot)
	return tree
}

// Tree is the worktree that the session was started in, and that has its work, also after worktree.dir has changed.
// The record of a clone that was moved or copied names a folder that is not this clone's, and is not followed.
func (s *Session) Tree(ws *workspace.Workspace) worktree.Tree {
	tree := ConfiguredTree(ws, s.Slot.N)
	if _, err := os.Stat(s.Worktree); err == nil && s.Guard.GitCommon == ws.Repo.Common {
		tree.Dir = s.Worktree
	}
	return tree
}

// Scratch is the folder for the temporary files of the session in a worktree. It lies outside the git folder, which
// clients protect.
func Scratch(worktree string) string { return worktree + ".scratch" }

// Ports returns the variables that give a slot a range of ports of its own.
func Ports(ws *workspace.Workspace, slot int) []string {
	first := ws.Config.Worktree.FirstPort + (slot-1)*ws.Config.Worktree.Ports
	return []string{fmt.Sprint("SLOTKIT_PORT=", first), fmt.Sprint("SLOTKIT_PORT_LAST=", first+ws.Config.Worktree.Ports-1)}
}

// CheckOut puts the card's branch and saved files in the worktree, and returns what the model should know of them.
func (s *Session) CheckOut(ctx context.Context, q *card.Queue, tree worktree.Tree, base string) ([]string, error) {
	pushed, err := q.Shared.Tip(ctx, s.Branch)
	if err != nil {
		return nil, err
	}
	return tree.Switch(ctx, s.Card, s.Branch, base, pushed, func(commit string) bool {
		held, _ := q.Repo.EverHeld(ctx, s.Branch, commit) // in doubt, the commit is kept
		return held
	})
}

// Occupied says, by card, which other worktree still has its work.
type Occupied map[int]string

// Cards lists the cards, by number.
func (o Occupied) Cards() []int { return slices.Sorted(maps.Keys(o)) }

// FindOccupied finds the cards that a slot must leave alone even when they are ready: a worktree other than own may
// hold files of theirs that are not saved yet.
func FindOccupied(ctx context.Context, ws *workspace.Workspace, slot int, own string) (Occupied, error) {
	occupied := Occupied{}
	branches, err := worktree.CheckedOut(ctx, ws)
	for branch, dir := range branches {
		if number := card.OfBranch(branch); number != 0 && dir != own {
			occupied[number] = dir
		}
	}
	for _, other := range session.All(ws.State) {
		record, _ := other.Record().Read() // its own slot reports a damaged one, and its branch was found above
		if other.N != slot && record.Card != 0 {
			occupied[record.Card] = record.Worktree
		}
	}
	return occupied, err
}
