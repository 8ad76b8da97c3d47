// Package usagelimit keeps each agent's usage limit, which belongs to its account and so stops every slot on the machine
// that runs that agent. A kind is a value of agent.kind; empty is the default agent.
package usagelimit

import (
	"os"
	"path/filepath"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/state"
)

// Limit is a usage limit that was reached.
type Limit struct {
	Until time.Time
	Why   string
	// Guessed is set when the agent did not say when the limit ends, so that Until is only the next try.
	Guessed bool `json:",omitempty"`
}

// file is one for each agent, since an older slotkit on the same machine takes all of usage-limit.json for Claude Code's.
func file(kind string) state.File[Limit] {
	name := "usage-limit.json"
	if kind != "" && kind != config.Claude {
		name = "usage-limit-" + kind + ".json"
	}
	cache, _ := os.UserCacheDir() // with no home, it is a file of the checkout's
	return state.File[Limit]{Path: filepath.Join(cache, "slotkit", name), Version: 1}
}

// Record stores an agent's limit, unless one that ends later is known.
func Record(kind string, limit Limit) error {
	return file(kind).Update(func(stored *Limit) error {
		if limit.Until.After(stored.Until) {
			*stored = limit
		}
		return nil
	})
}

// Forget drops an agent's limit, which its next use meets again if it still holds.
func Forget(kind string) error { return file(kind).Write(Limit{}) }

// At returns the limit that holds for an agent at a time.
func At(kind string, now time.Time) (limit Limit, holds bool) {
	limit, _ = file(kind).Read() // without it, the next session meets the limit again
	return limit, limit.Until.After(now)
}
