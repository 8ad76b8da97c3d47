//go:build bench

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// It counts the runs of the gate that land a hundred waiting cards. A bad card passes in its own worktree.
func BenchmarkLandingRuns(b *testing.B) {
	const cards, perRun = 100, 10 * time.Minute
	for _, line := range []struct {
		name        string
		batch, most int
		bad         []int
	}{
		{"all good", 8, 14, nil},
		{"three bad", 8, 30, []int{1, 42, 77}},
		{"all good, one at a time", 1, cards, nil},
	} {
		p := slottest.New(b, fmt.Sprint("land.batch = ", line.batch),
			`gate.step = [{name = "check", run = 'case $PWD in */land) echo run >> ../../runs; ! ls bad-*;; esac'}]`)
		origin := p.Publish()
		for n := 1; n <= cards; n++ {
			file := fmt.Sprint("good-", n)
			if slices.Contains(line.bad, n) {
				file = fmt.Sprint("bad-", n)
			}
			p.HandOff(file, file, "")
		}
		began := time.Now()
		p.Slotkit("land")
		took := time.Since(began)
		files := origin.Git("ls-tree", "--name-only", "main")
		testrig.Equal(b, []int{strings.Count(files, "good-"), strings.Count(files, "bad-")}, []int{cards - len(line.bad), 0})
		runs := strings.Count(p.Read("../runs"), "run\n")
		b.Logf("%s: %d runs (target: at most %d), or %.1f hours at ten minutes a run; landing itself took %.0f s",
			line.name, runs, line.most, (time.Duration(runs) * perRun).Hours(), took.Seconds())
		if runs > line.most {
			b.Fail()
		}
	}
}
