//go:build bench

package bench

import (
	"math/rand/v2"
	"slices"
	"time"
)

// medians times the runs in turns, so that all meet the same load, and returns each one's median in milliseconds.
// Each round has another order, since whatever follows a large program meets cold caches.
func medians(rounds int, runs ...func()) []float64 {
	times := make([][]float64, len(runs))
	for range rounds {
		for _, i := range rand.Perm(len(runs)) {
			began := time.Now()
			runs[i]()
			times[i] = append(times[i], time.Since(began).Seconds()*1e3)
		}
	}
	middle := make([]float64, len(runs))
	for i := range runs {
		middle[i] = median(times[i])
	}
	return middle
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
