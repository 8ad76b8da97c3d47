package journal

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestEventsComeBackInOrderAsOneBoundedLineEach(t *testing.T) {
	clone := state.Dir(t.TempDir())
	Append(clone, Event{Kind: Return, Card: 3, Text: "It conflicts\n\x1b[2Jwith main at https://me:hunter2@git.example.test"})
	testrig.Must(t, fileOf(clone).Append([]byte(`{"at":"2030-01-01T00:00:00Z","kind":"cl`)))
	Append(clone, Event{Kind: Gate, Text: strings.Repeat("long ", 10_000)})
	Append(clone, Event{Kind: Claim, At: time.Now().Add(-time.Hour)})

	events, err := Read(clone)
	testrig.Must(t, err)
	var kinds []Kind
	for _, e := range events {
		kinds = append(kinds, e.Kind)
		testrig.Lacks(t, e.Text, "\n", "\x1b", "hunter2")
	}
	testrig.Equal(t, kinds, []Kind{Claim, Return, Gate})
	testrig.Contains(t, events[1].Text, "It conflicts", "with main")
	testrig.Equal(t, len([]rune(events[2].Text)), maxText)
}

func TestReadSinceLeavesOutOnlyWhatIsEarlier(t *testing.T) {
	clone := state.Dir(t.TempDir())
	since := time.Date(2026, 3, 2, 22, 0, 0, 5e8, time.FixedZone("east", 7200))
	for _, after := range []time.Duration{time.Hour, -time.Hour, -time.Millisecond, 0, time.Second / 2} {
		Append(clone, Event{At: since.Add(after), Kind: Gate, Text: after.String()})
	}
	events, err := ReadSince(clone, since)
	testrig.Must(t, err)
	var texts []string
	for _, e := range events {
		texts = append(texts, e.Text)
	}
	testrig.Equal(t, texts, []string{"0s", "500ms", "1h0m0s"})
}
