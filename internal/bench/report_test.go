//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const cardsTonight = 10

// afterMonths returns a project that has landed so many cards: cardsTonight just now, and the others a month ago. The
// old ones are copies of one that really landed, each with its claim in the archive and its events in the journal.
func afterMonths(b *testing.B, finished int) slottest.Project {
	model := slottest.New(b)
	model.Add("Card", "cost 0.5")
	model.Drain()
	claim := model.Git("show", "refs/slotkit/archive:1.merged.json")
	events, err := journal.Read(model.Slot(1).State)
	testrig.Must(b, err)
	monthAgo := time.Now().AddDate(0, -1, 0)
	claim = regexp.MustCompile(`"\d{4}-\d\d-\d\dT`).ReplaceAllString(claim, monthAgo.Format(`"2006-01-02T`))

	p := slottest.New(b)
	var cards, archive strings.Builder
	fmt.Fprintf(&archive, "commit refs/slotkit/archive\ncommitter bench <bench@example.com> %d +0000\ndata 0\n", monthAgo.Unix())
	for n := 1; n <= finished-cardsTonight; n++ {
		fmt.Fprintf(&cards, `{"number":%d,"title":"Card %[1]d","body":%q,"state":"done"}`+"\n", n, strings.Repeat("The handler must check its input. ", 10))
		own := regexp.MustCompile(`"card": ?1,`).ReplaceAllString(claim, fmt.Sprintf(`"card":%d,`, n))
		fmt.Fprintf(&archive, "M 100644 inline %d.merged.json\ndata %d\n%s\n", n, len(own), own)
		for _, e := range events {
			e.At = monthAgo
			e.Card = n
			journal.Append(p.Slot(1).State, e)
		}
	}
	_ = os.Chtimes(p.Slot(1).State.Path("journal.jsonl.1"), monthAgo, monthAgo) // a small journal has no older file
	p.Write("../cards.jsonl", cards.String())
	p.Slotkit("card", "import", p.Path("cards.jsonl"))
	p.Write("../archive", archive.String())
	p.OK("sh", "-c", "git fast-import --quiet < ../archive")
	for range cardsTonight {
		p.Add("Tonight", "cost 0.5")
	}
	p.Drain()
	testrig.Equal(b, strings.Count(p.Slotkit("card", "list", "--all"), "merged"), finished)
	return p
}

func checkLandedTonight(b *testing.B, reported string) {
	var r struct{ Landed []any }
	testrig.Must(b, json.Unmarshal([]byte(reported), &r))
	testrig.Equal(b, len(r.Landed), cardsTonight)
}

// firstView makes the requests of a page that has just been opened, to a server that has answered none yet.
func firstView(b *testing.B, link string) {
	origin, token, _ := strings.Cut(link, "/#token=")
	get := func(path string) string {
		request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, origin+path, nil)
		testrig.Must(b, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		testrig.Must(b, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		testrig.Must(b, err)
		testrig.Equal(b, response.StatusCode, http.StatusOK)
		return string(body)
	}
	get("/")
	get("/api/board")
	checkLandedTonight(b, get("/api/report"))
}

func BenchmarkReport(b *testing.B) {
	const rounds = 15
	projects := []slottest.Project{afterMonths(b, 200), afterMonths(b, 2000)}
	report := func(p slottest.Project) func() {
		return func() { checkLandedTonight(b, p.Slotkit("report", "--json")) }
	}
	views := make([][]float64, len(projects))
	for range rounds {
		for i, p := range projects {
			server := p.Start("slotkit", "inbox", "--listen", "0")
			server.WaitFor("Ctrl-C")
			link := regexp.MustCompile(`http://\S+`).FindString(server.Output())
			views[i] = append(views[i], medians(1, func() { firstView(b, link) })[0])
			server.Signal(syscall.SIGTERM)
			server.Wait()
		}
	}
	for name, times := range map[string][]float64{
		"report":                medians(rounds, report(projects[0]), report(projects[1])),
		"the page's first view": {median(views[0]), median(views[1])},
	} {
		b.Logf("%s: %.1f ms with 200 finished cards, %.1f ms with 2,000: %.2f times (target: at most 2)", name, times[0], times[1], times[1]/times[0])
		if times[1] > 2*times[0] {
			b.Errorf("%s misses its target", name)
		}
	}
}
