package statusline

import (
	"io"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/text"
)

// Own books what Claude Code reported, and runs the user's own statusline.
//
// Deprecated: Use [Run].
func Own(in claude.Statusline, payload io.Reader, out io.Writer) error {
	return runOwn(in.Translate(), in.OwnCommand(), payload, out) //nolint:staticcheck // one deprecated name forwards to another
}

// Update books what Claude Code reported, and returns the lines to show.
//
// Deprecated: Use [Run].
func Update(in claude.Statusline, terminal text.Terminal) string {
	return render(in.Translate(), terminal)
}
