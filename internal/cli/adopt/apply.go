package adopt

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/internal/state"
)

// Apply makes the changes.
func (p *Plan) Apply() error {
	for _, change := range p.Changes {
		var err error
		switch change.Action {
		case Create, Update:
			err = write(filepath.Join(p.root.Name(), change.Path), change.content)
		case Remove:
			err = os.Remove(filepath.Join(p.root.Name(), change.Path))
			for dir := filepath.Dir(change.Path); dir != "." && os.Remove(filepath.Join(p.root.Name(), dir)) == nil; {
				dir = filepath.Dir(dir) // it was left empty
			}
		}
		if err != nil {
			return fmt.Errorf("cannot %s %s: %w; fix that and run init again", change.Action, change.Path, err)
		}
	}
	return nil
}

// write replaces a file by rename, and keeps its mode and any link to it.
func write(path, content string) error {
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return state.WriteFile(path, []byte(content), mode)
}
