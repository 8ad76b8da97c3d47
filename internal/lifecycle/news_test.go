package lifecycle

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/news"
)

func TestNewsCountsAsToldOnlyOnceItHasReachedTheModel(t *testing.T) {
	t.Parallel()
	changed := func(text string) Event { return CardChanged{Lease: "lease", Bulletin: news.Bulletin{Text: text}} }
	for name, c := range map[string]struct {
		events []Event
		want   string // what the model is given
		told   int
	}{
		"not yet":             {[]Event{changed("blue")}, "", 0},
		"with a tool, once":   {[]Event{changed("blue"), ToolDone{}, ToolDone{}}, "blue", 1},
		"in place of a stop":  {[]Event{changed("blue"), TurnEnded{Background: true}}, "blue", 1},
		"by a refusal":        {[]Event{changed("blue"), NewsShown{news.Bulletin{Text: "green"}}, ToolDone{}}, "", 1},
		"in the next session": {[]Event{changed("blue"), Launched{ID: "next", PID: 2, Carry: &Carry{}}, ToolDone{}}, "blue", 1},
		"of another tenure":   {[]Event{CardChanged{Lease: "old"}, ToolDone{}}, "", 0},
		"after the hand-off":  {[]Event{changed("blue"), Settled{How: HandedOff}, ToolDone{}}, "", 0},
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
		if _, text, _ := strings.Cut(given, "\n\n"); text != c.want || r.NewsTold != c.told {
			t.Errorf("%s: the model is given %q, and %d are told", name, given, r.NewsTold)
		}
	}
}
