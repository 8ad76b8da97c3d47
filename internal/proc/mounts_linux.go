package proc

import (
	"bytes"
	"slices"
	"strings"
)

// MountPoint reports whether one of the user's processes has something mounted on path in its own namespace, or is
// about to: a sandbox makes the file first, and names it among its arguments.
func MountPoint(path string) bool {
	escaped := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace(path)
	return slices.ContainsFunc(All(), func(pid int) bool {
		return bytes.Contains(read(pid, "mountinfo"), []byte(" "+escaped+" ")) ||
			bytes.Contains(read(pid, "cmdline"), []byte("\x00/dev/null\x00"+path+"\x00"))
	})
}
