package lifecycle

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/news"
)

func TestNewsCountsAsReadOnlyOnceItHasReachedTheModel(t *testing.T) {
	t.Parallel()
	changed := func(text string) Event { return CardChanged{Lease: "lease", Bulletin: news.Bulletin{Text: text}} }
	for name, c := range map[string]struct {
		events []Event
		want   string // what the model is given
		read   int
	}{
		"not yet":                {[]Event{changed("blue")}, "", 0},
		"amid a message's calls": {[]Event{changed("blue"), ToolDone{}, ToolDone{}}, "blue", 0},
		"after them":             {[]Event{changed("blue"), ToolDone{}, ToolsDone{}}, "blue", 1},
		"found after the last":   {[]Event{ToolDone{}, changed("blue"), ToolsDone{}}, "", 0},
		"in place of a stop":     {[]Event{changed("blue"), TurnEnded{Background: true}}, "blue", 1},
		"by a refusal":           {[]Event{changed("blue"), NewsShown{news.Bulletin{Text: "green"}}, ToolDone{}}, "", 1},
		"in the next session":    {[]Event{changed("blue"), Launched{ID: "next", PID: 2, Carry: &Carry{}}, ToolDone{}, ToolsDone{}}, "blue", 1},
		"of another tenure":      {[]Event{CardChanged{Lease: "old"}, ToolDone{}}, "", 0},
		"after the hand-off":     {[]Event{changed("blue"), Settled{How: HandedOff}, ToolDone{}}, "", 0},
	} {
		r := session.Record{Launch: "launch", PID: 1, Reported: true, Tried: true, Work: session.Work{Card: 1, Lease: "lease"}}
		given := ""
		for _, event := range c.events {
			var effects []Effect
			r, effects = Apply(r, event, time.Unix(1, 0))
			deliver, _ := Find[Deliver](effects)
			goOn, _ := Find[Continue](effects)
			given += strings.Join(deliver.Mail, "") + goOn.Prompt
		}
		if _, text, _ := strings.Cut(given, "\n\n"); text != c.want || r.NewsRead != c.read {
			t.Errorf("%s: the model is given %q, and %d are read", name, given, r.NewsRead)
		}
	}
}
