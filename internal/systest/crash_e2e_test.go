//go:build e2e

package systest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// The strikes take turns, so four seeds in a row try each of them at each call.
func TestCrashAtEveryGitCall(t *testing.T) {
	if testing.Short() {
		t.Skip("`mage test` has the crashes within a claim")
	}
	const lease = `cards.lease = "9s"`
	kinds := slices.Sorted(maps.Keys(strikes))
	for i := range strings.Count(runUntil(t, "", 1e6, lease).Read("../bin/git.calls"), "\n") {
		kind := kinds[(chaosSeed(t)+uint64(i))%uint64(len(kinds))]
		t.Run(fmt.Sprint(i+1, " ", kind), func(t *testing.T) {
			t.Parallel()
			c := runUntil(t, "", i+1, lease)
			if c.slot.Running() {
				t.Log("git", strings.Split(c.Read("../bin/git.calls"), "\n")[i])
				strikes[kind](c)
			}
			c.Write("../bin/git.free", "")
			c.recovers()
		})
	}
}

// A batch costs many git calls, so a run strikes every third, and three seeds in a row strike them all.
func TestCrashAtEveryGitCallOfABatch(t *testing.T) {
	if testing.Short() {
		t.Skip("`mage test` has the crashes just after a batch's pushes")
	}
	for _, forge := range batchForges {
		calls := strings.Split(strings.TrimSpace(landBatchUntil(t, forge, "", 1e6).Read("../bin/git.calls")), "\n")
		for i := int(chaosSeed(t) % 3); i < len(calls); i += 3 {
			t.Run(fmt.Sprint(forge, " ", i+1), func(t *testing.T) {
				t.Parallel()
				t.Log("git", calls[i])
				landBatchUntil(t, forge, "", i+1).killAndLandTheRest()
			})
		}
	}
}
