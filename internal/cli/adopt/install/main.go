//go:build unix

// Install builds the slotkit whose source is in the working folder, unless the binary that its argument names exists.
// The launcher runs it from the unpacked archive: a magefile must compile on Windows, which has no flock. It keeps to
// packages that Mage has just compiled, so that its first line appears at once.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

func main() {
	if err := install(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "slotkit:", err)
		os.Exit(1)
	}
}

func install(binary string) error {
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return err
	}
	lock, err := acquire(binary + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(binary); err == nil {
		return nil
	}
	fmt.Fprintf(os.Stderr, "slotkit: building this version into %s, once; it takes a minute or two\n", filepath.Dir(filepath.Dir(binary)))
	partial := fmt.Sprintf("%s.%d", binary, os.Getpid()) // the build of a killed process may still be writing its own
	defer os.Remove(partial)
	// With no paths in it, the build reuses what Go has compiled of any other version.
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-mod=readonly", "-o", partial, ".")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("go build: %w", err)
	}
	if err := flush(partial); err != nil {
		return err
	}
	return os.Rename(partial, binary)
}

// acquire takes a lock that ends when its file is closed, or with the process.
func acquire(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		fmt.Fprintln(os.Stderr, "slotkit: waiting for another command's build")
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	return file, err
}

// flush keeps a power cut from leaving an empty binary under the final name.
func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
