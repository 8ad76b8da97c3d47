//go:build e2e

package herdr

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAnyPathIsTextToZsh(t *testing.T) { checkTypedPaths(t, testrig.Tool(t, "zsh"), "--no-rcs") }

func TestAnyPathIsTextToFish(t *testing.T) {
	// fish would wait for answers that the test's terminal does not give.
	checkTypedPaths(t, testrig.Tool(t, "fish"), "--no-config", "--features", "no-query-term")
}
