package github

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

var readyCard = forge.Card{Author: forgetest.Writer, Title: "Card", Labels: []string{"ready"}}

// poll lists the ready cards as a new process would, and returns what that cost.
func (r *rig) poll(want int) []int {
	r.Helper()
	return r.cost(func() {
		cards, err := r.open(forgetest.Bot, func(*Options) {}).Cards(r.Context(), forge.Query{Label: "ready"})
		testrig.Must(r, err)
		testrig.Equal(r, len(cards), want)
	})
}

func TestAPollCostsOneConditionalRequestAPage(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	r.hub.File(slices.Repeat([]forge.Card{readyCard}, pageSize-1)...)
	testrig.Equal(t, r.poll(pageSize-1), []int{200})
	testrig.Equal(t, r.poll(pageSize-1), []int{304})
	r.hub.File(readyCard)
	testrig.Equal(t, r.poll(pageSize), []int{200})
	r.hub.File(readyCard) // the first page's body stays the same
	testrig.Equal(t, r.poll(pageSize+1), []int{200, 200})
	testrig.Equal(t, r.poll(pageSize+1), []int{304, 304})
	r.hub.Edit(pageSize+1, func(c *forge.Card) { c.Closed = true })
	testrig.Equal(t, r.poll(pageSize), []int{304, 200})
}

func TestTheCacheCostsAtWorstARequest(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	r.hub.File(readyCard)
	r.poll(1)
	files, _ := filepath.Glob(r.Repo.Path("cache", "*"))
	testrig.Equal(t, len(files), 1)

	testrig.Must(t, os.WriteFile(files[0], []byte(`{"version": 1, "da`), 0o600))
	testrig.Equal(t, slices.Concat(r.poll(1), r.poll(1)), []int{200, 304})

	const newer = `{"version": 99}`
	testrig.Must(t, os.WriteFile(files[0], []byte(newer), 0o600))
	testrig.Equal(t, slices.Concat(r.poll(1), r.poll(1)), []int{200, 200})
	kept, _ := os.ReadFile(files[0])
	testrig.Equal(t, string(kept), newer)
}

func TestTheCacheIsBounded(t *testing.T) {
	t.Parallel()
	c := cache{state.Dir(t.TempDir())}
	count := func() int {
		_, store := cached[string](c, "address")
		store("value")
		entries, _ := os.ReadDir(string(c.dir))
		return len(entries)
	}
	fill := func(n int, size int64) {
		for i := range n {
			path := c.dir.Path(fmt.Sprint(size, "-", i))
			testrig.Must(t, os.WriteFile(path, nil, 0o600))
			testrig.Must(t, os.Truncate(path, size))
		}
	}
	fill(5, cacheBytes/3)
	if n := count(); n > 4 {
		t.Fatalf("%d files stayed, five of which were a third of the limit each", n)
	}
	fill(cacheFiles+9, 0)
	testrig.Equal(t, count(), cacheFiles)
}

func TestDependenciesCostARequestOnlyWhereThereAreAny(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	r.hub.File(forge.Card{Title: "Done", Closed: true}, forge.Card{Title: "Open"}, forge.Card{Title: "Free", Links: []int{1}},
		forge.Card{Title: "Blocked", Body: "Blocked by #3", Links: []int{2, 1}, Foreign: []string{"acme/other#2"}})
	cards, err := r.f.Cards(t.Context(), forge.Query{})
	testrig.Must(t, err)
	testrig.Equal(t, []bool{cards[0].Partial, cards[1].Partial, cards[2].Partial}, []bool{false, false, true})
	read := func(number int) forge.Card {
		card, err := r.f.Card(t.Context(), number)
		testrig.Must(t, err)
		return card
	}
	testrig.Equal(t, r.cost(func() { read(2) }), []int{200})
	testrig.Equal(t, read(4).Blockers(), []int{1, 2, 3})
	testrig.Equal(t, read(4).Foreign, []string{"acme/other#2"})
	testrig.Must(t, r.f.EditCard(t.Context(), 4, forge.Edit{Unblock: []int{2, 3}}))
	testrig.Equal(t, read(4).Blockers(), []int{1})
}

func TestAnEditKeepsTheTextThatGoGhWouldSanitise(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	const body = "Strip `\\u001b[0m` from \x1b[1moutput"
	r.hub.File(forge.Card{Title: "Colours", Body: body})
	testrig.Must(t, r.f.EditCard(t.Context(), 1, forge.Edit{Block: []int{7}}))
	testrig.Equal(t, r.hub.Card(1).Body, body+"\n\nBlocked by #7")
}

func TestLabelsAreFilteredOnOurSide(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	r.hub.File(forge.Card{Title: "Two", Labels: []string{"a", "b"}}, forge.Card{Title: "One", Labels: []string{"a,b", "x/y?#"}})
	cards, err := r.f.Cards(t.Context(), forge.Query{Label: "a,b"})
	testrig.Must(t, err)
	testrig.Equal(t, len(cards), 1)
	testrig.Equal(t, cards[0].Title, "One")
	testrig.Must(t, r.f.EditCard(t.Context(), 2, forge.Edit{RemoveLabels: []string{"x/y?#"}}))
	testrig.Equal(t, r.hub.Card(2).Labels, []string{"a,b"})
}

func TestPagingStaysOnTheForge(t *testing.T) {
	t.Parallel()
	r, other := fresh(t), fresh(t)
	r.hub.File(slices.Repeat([]forge.Card{readyCard}, 3)...)
	r.intercept("GET /issues", func(forward func() *http.Response) (*http.Response, error) {
		resp := forward()
		resp.Header.Set("Link", `<`+other.hub.URL+`/api/v3/repos/acme/widgets/issues?direction=asc&per_page=2&page=2>; rel="next"`)
		return resp, nil
	})
	cards, err := r.f.Cards(t.Context(), forge.Query{})
	testrig.Must(t, err)
	testrig.Equal(t, len(cards), 3) // the third came on both pages
	testrig.Equal(t, []int{len(r.hub.Requests()), len(other.hub.Requests())}, []int{2, 0})
}

func TestWriteAccessIsAskedForNotInferred(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	for login, want := range map[string]bool{githubdouble.Admin: true, forgetest.Writer: true, githubdouble.Member: false, "app[bot]": false, "": false} {
		got, err := r.f.CanWrite(t.Context(), login)
		testrig.Must(t, err)
		testrig.Equal(t, fmt.Sprint(login, got), fmt.Sprint(login, want))
	}

	reader := r.open(githubdouble.Member, func(*Options) {})
	self, err := reader.Self(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, self, forge.Account{Login: githubdouble.Member})
	_, err = reader.CanWrite(t.Context(), forgetest.Writer) // and not from the cache that the bot filled
	r.fails(err, exit.Failed, "Must have push access")
	_, err = reader.AddCard(t.Context(), forge.NewCard{Title: "Mine", Labels: []string{"ready"}})
	r.fails(err, exit.Failed, "dropped its labels", "slotkit card ready 1")
}
