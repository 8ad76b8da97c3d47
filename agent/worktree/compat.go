package worktree

import (
	"context"
	"io"
)

// Park saves the work and then removes it from the worktree.
//
// Deprecated: Use Vacate.
func (t Tree) Park(ctx context.Context, log io.Writer) error { return t.Vacate(ctx, log) }
