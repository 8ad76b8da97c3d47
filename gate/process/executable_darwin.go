package process

import (
	"os"
)

// executable names the running program by its path: macOS cannot run an open file.
func executable() (name string, opened *os.File, err error) {
	name, err = os.Executable()
	return name, nil, err
}
