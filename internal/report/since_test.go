package report

import (
	"errors"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestSinceIsReadAsPeopleGiveIt(t *testing.T) {
	now := time.Date(2026, 3, 3, 8, 30, 0, 0, time.FixedZone("east", 2*3600))
	for given, want := range map[string]string{
		"8h": "03-03 00:30", "90m": "03-03 07:00", "2d": "03-01 08:30", "1W": "02-24 08:30",
		"18:00": "03-02 18:00", "7:15": "03-03 07:15", " today ": "03-03 00:00", "Yesterday": "03-02 00:00",
		"2026-03-01": "03-01 00:00", "2026-03-01 18:00": "03-01 18:00", "2026-03-01T18:00:00Z": "03-01 20:00",
	} {
		since, err := ParseSince(given, now)
		testrig.Must(t, err)
		testrig.Equal(t, given+" "+since.In(now.Location()).Format("01-02 15:04"), given+" "+want)
	}
	for _, given := range []string{"", "8", "last night", "-8h", "-1d", "2026-03-04", "25:00", "99999999d"} {
		if _, err := ParseSince(given, now); !errors.Is(err, exit.ErrUsage) {
			t.Errorf("%q: got %v, want a usage error", given, err)
		}
	}
}
