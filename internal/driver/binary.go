package driver

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/internal/invoked"
)

// CopyBinary replaces the folder of the path to with one that holds a copy of slotkit there, and a link to it by
// Mage's name. That folder comes last on a session's PATH, so the link serves only where Mage is missing.
func CopyBinary(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	bin := filepath.Dir(to)
	if err := errors.Join(os.RemoveAll(bin), os.MkdirAll(bin, 0o700), os.Symlink(filepath.Base(to), filepath.Join(bin, invoked.Mage))); err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = copied.ReadFrom(source)
	return errors.Join(err, copied.Close())
}
