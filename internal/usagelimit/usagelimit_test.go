package usagelimit

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestEachAgentHasItsOwnLimit(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	now := time.Now()
	holding := func(at time.Time) (whys []string) {
		for _, kind := range []string{"", "claude", "codex"} {
			if limit, holds := At(kind, at); holds {
				whys = append(whys, limit.Why)
			}
		}
		return whys
	}
	testrig.Must(t, Record("codex", Limit{Until: now.Add(2 * time.Hour), Why: "weekly"}))
	testrig.Equal(t, holding(now), []string{"weekly"})
	testrig.Must(t, Record("claude", Limit{Until: now.Add(time.Hour), Why: "hourly"}))
	testrig.Equal(t, holding(now), []string{"hourly", "hourly", "weekly"})
	testrig.Equal(t, holding(now.Add(90*time.Minute)), []string{"weekly"})
	testrig.Equal(t, filepath.Base(file("claude").Path), "usage-limit.json") // which the first release reads
}
