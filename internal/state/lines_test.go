package state_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func newLines(t *testing.T, limit int64) state.Lines {
	return state.Lines{Path: filepath.Join(t.TempDir(), "new", "lines.jsonl"), Version: 1, Limit: limit}
}

func linesOf(t *testing.T, l state.Lines) (lines []string) {
	raw, err := l.Read()
	testrig.Must(t, err)
	for _, line := range raw {
		lines = append(lines, string(line))
	}
	return lines
}

func TestLinesAreBoundedAndKeepTheLatest(t *testing.T) {
	l := newLines(t, 100)
	var all []string
	for i := range 200 {
		all = append(all, fmt.Sprintf("line %03d", i))
		testrig.Must(t, l.Append([]byte(all[i])))
	}
	kept := linesOf(t, l)
	if len(kept) < 10 || len(kept) > 20 {
		t.Errorf("%d lines were kept, of which one generation holds 10", len(kept))
	}
	testrig.Equal(t, kept, all[len(all)-len(kept):])
}

func TestATornLineSpoilsNoOther(t *testing.T) {
	l := newLines(t, 1000)
	testrig.Must(t, l.Append([]byte("first")))
	testrig.Must(t, l.Append([]byte("second")))
	info, err := os.Stat(l.Path)
	testrig.Must(t, errors.Join(err, os.Truncate(l.Path, info.Size()-4)))
	testrig.Must(t, l.Append([]byte("third")))
	testrig.Equal(t, linesOf(t, l), []string{"first", "sec", "third"})
}

func TestWritersNeverMixTheirLines(t *testing.T) {
	l := newLines(t, 30_000) // so that it is rotated once on the way
	var want []string
	var writers sync.WaitGroup
	for i := range 40 {
		line := strings.Repeat(fmt.Sprintf("%02d", i), 500)
		want = append(want, line)
		writers.Go(func() { testrig.Must(t, l.Append([]byte(line))) })
	}
	writers.Wait()
	testrig.Equal(t, slices.Sorted(slices.Values(linesOf(t, l))), want)
}

func TestNewerLinesAreRefusedUntouched(t *testing.T) {
	l := newLines(t, 10)
	const newer = "{\"version\":2}\nfrom the future"
	testrig.Must(t, state.WriteFile(l.Path, []byte(newer), 0o600))
	_, unread := l.Read()
	if unwritten := l.Append([]byte("now")); !errors.Is(unread, state.ErrNewer) || !errors.Is(unwritten, state.ErrNewer) {
		t.Errorf("reading gave %v, and appending %v", unread, unwritten)
	}
	content, err := os.ReadFile(l.Path)
	testrig.Must(t, err)
	testrig.Equal(t, string(content), newer)
}

func TestAnOlderFileIsLeftOutOnlyIfItIsFromBefore(t *testing.T) {
	l := newLines(t, 100)
	for i := range 15 {
		testrig.Must(t, l.Append(fmt.Appendf(nil, "line %03d", i)))
	}
	all, err := l.ReadSince(time.Now())
	testrig.Must(t, err)
	testrig.Equal(t, len(all), 15)
	latest, err := l.ReadSince(time.Now().Add(time.Hour))
	testrig.Must(t, err)
	testrig.Equal(t, len(latest) > 0 && len(latest) < 15, true)
}
