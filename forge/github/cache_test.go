package github

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAnOlderReleaseKeepsItsOwnCacheEntries(t *testing.T) {
	t.Parallel()
	c := cache{state.Dir(t.TempDir())}
	older := state.File[string]{Path: c.dir.Path(fmt.Sprintf("%x.json", sha256.Sum256([]byte("address")))), Version: 1}
	testrig.Must(t, older.Write("without assignees"))
	known, store := cached[string](c, "address")
	store("with assignees")
	kept, err := older.Read()
	testrig.Must(t, err)
	testrig.Equal(t, []string{known, kept}, []string{"", "without assignees"})
}
