package process

import (
	"os"
)

// executable names the running program for a child that has opened as its file 3. The name holds after the program's
// file is deleted.
func executable() (name string, opened *os.File, err error) {
	opened, err = os.Open("/proc/self/exe")
	return "/proc/self/fd/3", opened, err
}
