package state_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

type tally struct {
	Count int
	Text  string
}

func TestSlateLosesNoUpdateAndIsNeverSeenHalfWritten(t *testing.T) {
	slate := state.Slate[tally]{Path: filepath.Join(t.TempDir(), "new", "slate.json"), Version: 1}
	textOf := func(count int) string { return strings.Repeat(string(rune('a'+count%26)), count%5*9000) }
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 50 {
				err := slate.Update(func(v *tally) error { *v = tally{v.Count + 1, textOf(v.Count + 1)}; return nil })
				got, unread := slate.Read()
				if err = errors.Join(err, unread); err != nil || got.Text != textOf(got.Count) {
					t.Errorf("update %d was read wrong: %v", got.Count, err)
				}
			}
		})
	}
	all.Wait()
	got, err := slate.Read()
	testrig.Must(t, err)
	testrig.Equal(t, got.Count, 200)
}

func TestSlateLeavesWhatItCannotChange(t *testing.T) {
	slate := state.Slate[tally]{Path: filepath.Join(t.TempDir(), "slate.json"), Version: 1}
	for content, want := range map[string]error{`{"version": 2}`: state.ErrNewer, `{"vers`: os.ErrInvalid, `{"version": 1}`: os.ErrInvalid} {
		testrig.Must(t, os.WriteFile(slate.Path, []byte(content), 0o600))
		testrig.Equal(t, errors.Is(slate.Update(func(v *tally) error { v.Count++; return os.ErrInvalid }), want), true)
		after, err := os.ReadFile(slate.Path)
		testrig.Must(t, err)
		testrig.Equal(t, string(after), content)
	}
}
