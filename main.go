//go:build !mage && !windows

// Slotkit turns ready cards into merged pull requests, with one fresh session of Claude Code or Codex per card.
package main

import (
	"os"

	"github.com/slotkit/slotkit/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr, source))
}
