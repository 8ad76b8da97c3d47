// Package local is the forge that needs no server: cards and pull requests are files on one shared git ref.
//
// Reads never fetch. They see the remote as of the last git.Shared.Sync or write, so call Sync first, with the base
// when a pull request's Head matters. Writes need no Sync: they catch up by themselves.
package local

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
)

const maxBody = 65536

// Forge is a forge.Forge and a forge.Importer.
type Forge struct{ shared *git.Shared }

var _ interface {
	forge.Forge
	SetPullBody(ctx context.Context, number int, body string) error
} = (*Forge)(nil)

// New returns the forge that lives in shared.
func New(shared *git.Shared) *Forge { return &Forge{shared} }

// Info describes the forge.
func (*Forge) Info() forge.Info { return forge.Info{Kind: "local", MaxBody: maxBody} }

// write publishes what change does to the store, starting again whenever another writer was first. change returns
// the commit's message. A Swap proves that what was read is current; when change fails or changes nothing there is
// no Swap, so that result counts only after a fetch, of the given branches too.
func (f *Forge) write(ctx context.Context, change func(*store) (string, error), branches ...string) error {
	current := f.shared.Remote == ""
	return git.Retry(ctx, func() error {
		s, err := f.load(ctx, none)
		if err != nil {
			return err
		}
		message, err := change(s)
		if err == nil {
			if err = s.publish(ctx, message); !errors.Is(err, errUnchanged) {
				return err
			}
			err = nil
		}
		if current {
			return err
		}
		current = true
		if err := f.shared.Sync(ctx, branches...); err != nil {
			return err
		}
		return git.ErrStale
	})
}

func checkBody(what, body string) error {
	if length := utf8.RuneCountInString(body); length > maxBody {
		return exit.Usagef("the body of %s has %d characters, and the limit is %d: shorten it, or put the details in a file of the repository",
			what, length, maxBody)
	}
	return nil
}

func notFound(what string, number int) error {
	return fmt.Errorf("%s #%d: %w", what, number, forge.ErrNotFound)
}
