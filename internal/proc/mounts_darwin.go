package proc

// MountPoint reports false: macOS has no mounts that only some processes see.
func MountPoint(string) bool { return false }
