package shellscript

const (
	maxScript = 1 << 20 // bytes
	maxSteps  = 20_000  // statements, counted over all loops and files
	maxDepth  = 24      // scripts, functions and tasks inside each other
	maxWork   = 1 << 26 // in bytes copied
	parseCost = 12      // the work of parsing one byte
)

// budget bounds the walk of one step, since files that call each other multiply their sizes.
type budget struct{ steps, work int }

// step counts statements, and reports whether the walk may go on.
func (b *budget) step(count int) bool {
	b.steps += count
	return !b.isSpent()
}

// spend counts work that grows with the size of a text, and reports whether the walk may go on.
func (b *budget) spend(work int) bool {
	b.work += work
	return !b.isSpent()
}

func (b *budget) exhaust() { b.steps = maxSteps + 1 }

func (b *budget) isSpent() bool { return b.steps > maxSteps || b.work > maxWork }
