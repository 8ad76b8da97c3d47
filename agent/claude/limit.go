package claude

import (
	"strings"
	"time"
)

const (
	// maxResetAhead is longer than any of a subscription's limits lasts.
	maxResetAhead = 8 * 24 * time.Hour
	// resetLag is how long ago a stated time may have passed, and not mean tomorrow: the slot reads the message only
	// after the session has ended and its work is saved.
	resetLag = time.Hour
)

// LimitResets reads "resets 12:16pm (Europe/Paris)" and "resets Jan 2, 3pm (UTC)". The statusline has no figures for
// a session whose first request is refused, and never for a model's own limit.
func (claudeCode) LimitResets(message string, now time.Time) time.Time {
	_, rest, _ := strings.Cut(message, "resets ")
	when, rest, _ := strings.Cut(rest, " (")
	zoneName, _, named := strings.Cut(rest, ")")
	zone, err := time.LoadLocation(zoneName)
	if err != nil || !named {
		return time.Time{}
	}
	// The client leaves out the date within a day of the reset, and the year unless it is another. So each coming day
	// is tried for the one that it would word like this.
	for _, clock := range []string{"3:04pm", "3pm"} {
		for _, date := range []string{"", "Jan 2, ", "Jan 2, 2006, "} {
			stated, err := time.Parse(date+clock, when)
			if err != nil {
				continue
			}
			for day := now.Add(-resetLag).In(zone); day.Sub(now) < maxResetAhead; day = day.AddDate(0, 0, 1) {
				at := time.Date(day.Year(), day.Month(), day.Day(), stated.Hour(), stated.Minute(), 0, 0, zone)
				if at.Format(date+clock) == when && at.After(now.Add(-resetLag)) {
					return at.Add(time.Minute) // the seconds are cut off
				}
			}
		}
	}
	return time.Time{}
}
