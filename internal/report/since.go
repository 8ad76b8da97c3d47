package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
)

// Day is the period that a report covers by default.
const Day = "24h"

// maxDays keeps a number of days within a time.Duration.
const maxDays = 36500

// ParseSince reads the start of a period as people give it, in now's zone: a length of time, a time of day, a date, or
// both.
func ParseSince(given string, now time.Time) (time.Time, error) {
	since, ok := parseSince(strings.TrimSpace(given), now)
	switch {
	case !ok:
		return since, exit.Usagef("%q is not the start of a period: give one like 8h, 3d, 18:00, today, yesterday, 2026-03-01 or \"2026-03-01 18:00\"", given)
	case since.After(now):
		return since, exit.Usagef("%q lies in the future: give an earlier time, or a length like 8h", given)
	}
	return since, nil
}

func parseSince(given string, now time.Time) (time.Time, bool) {
	onDay := func(daysAgo int, at time.Time) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, at.Hour(), at.Minute(), at.Second(), 0, now.Location())
	}
	word := strings.ToLower(given)
	if daysAgo, ok := map[string]int{"today": 0, "yesterday": 1}[word]; ok {
		return onDay(daysAgo, time.Time{}), true
	}
	if length, err := time.ParseDuration(word); err == nil {
		return now.Add(-length), true
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		number, hasUnit := strings.CutSuffix(word, unit)
		if count, err := strconv.Atoi(number); hasUnit && err == nil && count <= maxDays/days && count >= 0 {
			return now.Add(-time.Duration(count*days) * 24 * time.Hour), true
		}
	}
	for _, layout := range []string{"15:04", time.TimeOnly} {
		at, err := time.Parse(layout, given)
		switch {
		case err != nil:
		case onDay(0, at).After(now):
			return onDay(1, at), true
		default:
			return onDay(0, at), true
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if at, err := time.ParseInLocation(layout, given, now.Location()); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
