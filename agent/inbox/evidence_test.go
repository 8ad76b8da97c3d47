package inbox

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

func TestWhatATranscriptShowsOfAnAnswer(t *testing.T) {
	t.Parallel()
	start := time.Now().Truncate(time.Second)
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	// The calls begin at second 1, the ask is raised at 2, and the answer is given at 10.
	s := stored{Ask: Ask{Since: at(2)}, Identity: "top", Gist: "file", Tool: "Read"}
	answer := handover{ID: "this", Reply: Reply{Choice: Allow}, At: at(10), Launched: start}
	twin := func(second int, choice string) []handover {
		return []handover{{ID: "twin", Reply: Reply{Choice: choice}, At: at(second)}}
	}
	waits := func(identity string) driver.Use {
		return driver.Use{Tool: "Read", Gist: "file", Identity: identity, Began: at(1)}
	}
	allowed := func(identity string, second int) driver.Use {
		use := waits(identity)
		use.Decided = at(second)
		use.Ran = true
		return use
	}
	refused := func(identity string, second int) driver.Use {
		use := waits(identity)
		use.Decided = at(second)
		use.Ended = at(second)
		use.InTerminal = true
		return use
	}
	orphan := waits("top")
	orphan.Began = at(-60)
	for name, c := range map[string]struct {
		uses  []driver.Use
		twins []handover
		want  verdict
	}{
		"nothing is written yet":               {nil, nil, undecided},
		"silence":                              {[]driver.Use{waits("top")}, nil, undecided},
		"it runs":                              {[]driver.Use{allowed("top", 11)}, nil, taken},
		"it ran before the answer":             {[]driver.Use{allowed("top", 9)}, nil, overtaken},
		"refused a moment later":               {[]driver.Use{refused("top", 11)}, nil, overtaken},
		"another part of the file waits":       {[]driver.Use{waits("end"), refused("top", 5)}, nil, overtaken},
		"another part of the file was refused": {[]driver.Use{refused("end", 5), allowed("top", 11)}, nil, taken},
		"another part of the file runs":        {[]driver.Use{allowed("end", 11), waits("top")}, nil, undecided},
		"a twin was refused, and one waits":    {[]driver.Use{waits("top"), refused("top", 5)}, nil, undecided},
		"a twin was refused, and one runs":     {[]driver.Use{allowed("top", 11), refused("top", 5)}, nil, taken},
		"a later answer let the twin run":      {[]driver.Use{allowed("top", 21), refused("top", 5)}, twin(20, Allow), overtaken},
		"an earlier answer went nowhere":       {[]driver.Use{allowed("top", 11), refused("top", 5)}, twin(7, Allow), taken},
		"both run late":                        {[]driver.Use{allowed("top", 21), allowed("top", 22)}, twin(20, Allow), taken},
		"a later denial takes no credit":       {[]driver.Use{allowed("top", 21), waits("top")}, twin(20, Deny), taken},
		"an earlier launch left one open":      {[]driver.Use{orphan, refused("top", 5)}, nil, overtaken},
		"the client has rewritten the input":   {[]driver.Use{allowed("other", 11)}, nil, taken},
		"rewritten, and either could be meant": {[]driver.Use{allowed("one", 11), allowed("other", 11)}, nil, undecided},
		"the client has rewritten the subject": {[]driver.Use{{Tool: "Read", Began: at(1), Decided: at(11), Ran: true, Identity: "other"}}, nil, taken},
	} {
		if got := judge(driver.Transcript{Uses: c.uses}, s, answer, c.twins); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	if got := judge(driver.Transcript{Turns: []driver.Turn{{Role: "assistant", At: at(12)}}}, s, answer, nil); got != untraced {
		t.Errorf("the session has gone on without the call: got %q", got)
	}
}
