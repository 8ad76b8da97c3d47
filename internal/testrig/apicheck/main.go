// Apicheck fails if the working tree breaks an exported Go name of the last release. Run it from the root.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/slotkit/slotkit/internal/testrig/release"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func run() error {
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	released, err := release.Source(checkout)
	if err != nil {
		return err
	}
	count, err := check(released, checkout)
	if err == nil {
		fmt.Printf("The API of %d packages is compatible with the released commit %.7s.\n", count, release.Commit)
	}
	return err
}

// check compares the modules in two folders, and returns how many packages it compared.
func check(oldDir, newDir string) (int, error) {
	before, err := load(oldDir)
	if err != nil {
		return 0, err
	}
	if len(before) == 0 {
		return 0, fmt.Errorf("%s has no package to compare: delete that folder and try again", oldDir)
	}
	after, err := load(newDir)
	if err != nil {
		return 0, err
	}
	if changes := incompatibleChanges(before, after); len(changes) > 0 {
		return 0, fmt.Errorf("these changes break the released API; keep each old name, as an alias or a deprecated forwarder:\n%s", strings.Join(changes,
			"\n"))
	}
	return len(before), nil
}
