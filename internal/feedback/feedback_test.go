package feedback

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
)

func TestOnlyCourtesiesCostNoRound(t *testing.T) {
	t.Parallel()
	const wish, courtesy, agreement = "a wish", "a courtesy", "a go-ahead"
	for text, want := range map[string]string{
		"": courtesy, "Thanks!": courtesy, "thank you so much 🙏": courtesy, "Nice work, thanks for the quick fix.": courtesy,
		"@bot cheers :)": courtesy, "❤️": courtesy, "@okay thanks": courtesy, "Makes sense.\r\n": courtesy,
		"LGTM": agreement, "Looks good to me, thanks!": agreement, "👍🏽": agreement, "+1": agreement, ":shipit:": agreement, "**Go ahead.**": agreement,
		"Do not merge": wish, "Thanks, but rename it.": wish, "LGTM?": wish, "not ok": wish, "👎": wish, "-1": wish, "Don't merge it": wish,
		"Looks good once the test passes": wish, "ok to merge after Friday": wish, "fix": wish, "![](screenshot.png)": wish, "type": wish, "не сливать": wish,
		strings.Repeat("ok ", 100): wish,
	} {
		got := wish
		if isGoAhead(text) {
			got = agreement
		} else if isCourtesy(text) {
			got = courtesy
		}
		if got != want {
			t.Errorf("%q is taken for %s, want %s", text, got, want)
		}
	}
}

// conversation builds what people write, a second apart, from lines like "ann approved Nice".
func conversation(lines ...string) []Remark {
	var reviews []forge.Review
	var threads []forge.Thread
	var comments []forge.Comment
	for i, line := range lines {
		words := strings.SplitN(line+" ", " ", 3)
		comment := forge.Comment{Author: words[0], Body: strings.TrimSpace(words[2]), Created: time.Unix(int64(i), 0), Review: int64(len(reviews))}
		switch kind := words[1]; kind {
		case "says":
			comments = append(comments, comment)
		case "inline", "resolved": // in the last review
			threads = append(threads, forge.Thread{Resolved: kind == "resolved", Comments: []forge.Comment{comment}})
		default:
			reviews = append(reviews, forge.Review{ID: comment.Review + 1, Author: comment.Author, Verdict: forge.Verdict(kind), Body: comment.Body, Submitted: comment.Created})
		}
	}
	return Remarks(reviews, threads, comments)
}

func bodies(remarks []Remark) string {
	var all []string
	for _, r := range remarks {
		all = append(all, r.Author+":"+r.Body)
	}
	return strings.Join(all, " ")
}

func TestWhichRemarksAreOutstanding(t *testing.T) {
	t.Parallel()
	unanswered := func(*Ledger) {}
	fixed := func(l *Ledger) { l.Answer([]string{l.Open[0].ID}) }
	declined := func(l *Ledger) { l.Answer(nil) }
	for name, c := range map[string]struct {
		given       []string // a session got these
		answer      func(*Ledger)
		later       []string
		fresh, held string
	}{
		"every kind of remark":              {later: []string{"ann commented A", "ann inline B", "bob says C", "bob changes-requested"}, fresh: "ann:A ann:B bob:C bob:"},
		"approvals and thanks":              {later: []string{"ann approved Fine, though long", "bob commented Thanks", "bob inline 👍"}},
		"a nit with an approval":            {later: []string{"ann approved", "ann inline Nit"}, fresh: "ann:Nit"},
		"a resolved thread":                 {later: []string{"ann commented", "ann resolved Old"}},
		"a thread of a dismissed review":    {later: []string{"ann inline Open"}, fresh: "ann:Open"},
		"declined, with a 👍 on a line":      {given: []string{"ann commented A", "ann inline 👍"}, answer: declined, held: "ann:A"},
		"its author has approved since":     {later: []string{"ann changes-requested A", "ann inline B", "ann says C", "ann approved"}},
		"someone else has approved since":   {later: []string{"ann says A", "bob approved"}, fresh: "ann:A"},
		"a remark after the approval":       {later: []string{"ann approved", "ann says Wait"}, fresh: "ann:Wait"},
		"LGTM drops no wish that is unread": {later: []string{"ann says A", "ann says LGTM"}, fresh: "ann:A"},
		"the session has it":                {given: []string{"ann says A"}, answer: unanswered, later: []string{"ann says B"}, fresh: "ann:B"},
		"a request, until a push":           {given: []string{"ann changes-requested A"}, answer: unanswered, fresh: "ann:A"},
		"fixed":                             {given: []string{"ann commented A"}, answer: fixed},
		"the same words again":              {given: []string{"ann says A"}, answer: fixed, later: []string{"ann says A"}, fresh: "ann:A"},
		"a fixed request":                   {given: []string{"ann changes-requested A"}, answer: fixed, later: []string{"ann says LGTM"}, held: "ann:A"},
		"declined":                          {given: []string{"ann says A"}, answer: declined, later: []string{"ann says Thanks", "bob says LGTM"}, held: "ann:A"},
		"declined after an earlier LGTM":    {given: []string{"ann says LGTM", "ann says A"}, answer: declined, held: "ann:A"},
		"declined, and agreed":              {given: []string{"ann says A"}, answer: declined, later: []string{"ann commented LGTM"}},
	} {
		var ledger Ledger
		if c.answer != nil {
			for _, r := range conversation(c.given...) {
				ledger.Give([]Ref{r.Ref}, "head")
			}
			c.answer(&ledger)
		}
		fresh, held := Outstanding(conversation(append(c.given, c.later...)...), ledger, "head")
		if bodies(fresh) != c.fresh || bodies(held) != c.held {
			t.Errorf("%s: fresh %q and held %q, want %q and %q", name, bodies(fresh), bodies(held), c.fresh, c.held)
		}
	}
}
