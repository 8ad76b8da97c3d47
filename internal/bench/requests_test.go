//go:build bench

package bench

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/cli/demo/throwaway"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/flaky"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// metered is a clone whose requests to its forge are counted. Git's are among them on Gitea, and not on the GitHub
// double, whose origin is a folder.
type metered struct {
	*testrig.Repo
	name   string
	hub    *githubdouble.Double // nil on Gitea
	file   func(count int)      // files ready cards, uncounted
	review func(pull int)       // comments as the own account, uncounted; only on Gitea

	lock sync.Mutex
	seen []time.Time
}

func (m *metered) count(*http.Request) flaky.Fault {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.seen = append(m.seen, time.Now())
	return flaky.None
}

// requests returns the times of the requests after since.
func (m *metered) requests(since time.Time) []time.Time {
	m.lock.Lock()
	defer m.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(m.seen), since.After)
}

func meteredGitHub(b *testing.B) *metered {
	repo := testrig.New(b).Init("app")
	hub := githubdouble.New(repo.Publish())
	m := &metered{Repo: repo.With(hub.Env()...), name: "GitHub double", hub: hub}
	repo.Write("slotkit.toml", strings.Replace(hub.Config(), hub.URL, flaky.Start(b, hub.URL, m.count).URL, 1))
	m.file = func(count int) {
		hub.File(slices.Repeat([]forge.Card{{Title: "Card", Author: forgetest.Writer, Labels: []string{"agent:ready"}}}, count)...)
	}
	return m
}

func meteredGitea(b *testing.B) *metered {
	server, err := throwaway.Start(b.Context(), testrig.Tool(b, "gitea"))
	testrig.Must(b, err)
	b.Cleanup(server.Stop)
	site, err := server.AddRepo(b.Context(), "app")
	testrig.Must(b, err)
	api := server.Client(b.Context(), server.Owner)
	_, _, err = api.EditRepo(site.Owner, site.Name, sdk.EditRepoOption{Private: new(true)}) // git then meets a login challenge
	testrig.Must(b, err)
	m := &metered{Repo: testrig.New(b).Init("app", "slotkit.toml", "[forge]\nkind = \"gitea\"\n").With("GITEA_TOKEN=" + server.Owner.Token), name: "Gitea"}
	m.Git("remote", "add", "origin", site.CloneURL(flaky.Start(b, server.URL, m.count).URL, server.Owner))
	m.Git("push", "-qu", "origin", "main")
	m.Git("remote", "set-head", "origin", "main") // as in a clone
	testrig.Must(b, site.AwaitPush(b.Context()))
	ready, _, err := api.CreateLabel(site.Owner, site.Name, sdk.CreateLabelOption{Name: "agent:ready", Color: "#ededed"})
	testrig.Must(b, err)
	m.file = func(count int) {
		for range count {
			_, _, err := api.CreateIssue(site.Owner, site.Name, sdk.CreateIssueOption{Title: "Card", Labels: []int64{ready.ID}})
			testrig.Must(b, err)
		}
	}
	m.review = func(pull int) {
		_, _, err := api.CreatePullReview(site.Owner, site.Name, int64(pull), sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Body: "Do not merge"})
		testrig.Must(b, err)
	}
	return m
}

// hourly waits for a whole number of polls, at least the given one, and returns their cost scaled to an hour.
func (m *metered) hourly(b *testing.B, since time.Time, polls int) float64 {
	const quiet = 10 * time.Second // parts one poll from the next
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
		seen, whole, end := m.requests(since), 0, 0
		for i := 1; i < len(seen); i++ {
			if seen[i].Sub(seen[i-1]) > quiet {
				whole, end = whole+1, i
			}
		}
		if whole >= polls {
			b.Logf("%s: %d requests in %s", m.name, end, seen[end].Sub(seen[0]).Round(time.Second))
			return float64(end) / seen[end].Sub(seen[0]).Hours()
		}
	}
	b.Fatalf("%s: %d requests, with no %d pauses among them", m.name, len(m.requests(since)), polls)
	return 0
}

// The slots run at their default pace, so this takes about six minutes, and nearly no CPU.
func BenchmarkRequestsOfThreeIdleSlots(b *testing.B) {
	const idleFetches = 2 * 3 // landing fetches the base twice an hour, which is too seldom to be seen here
	clones := []*metered{meteredGitHub(b), meteredGitea(b), meteredGitHub(b), meteredGitea(b)}
	for _, m := range clones[2:] {
		m.name += ", with a blocked card"
		m.Slotkit("card", "add", "Later", "--blocked-by", m.Slotkit("card", "add", "First", "--draft"))
	}
	for _, m := range clones {
		for range 3 {
			m.Terminal("slotkit", "slot")
		}
	}
	time.Sleep(10 * time.Second) // a slot's start has a landing pass, and the first poll
	began := time.Now()
	for i, m := range slices.Backward(clones) {
		rate := m.hourly(b, began, []int{4, 4, 1, 1}[i])
		if m.hub == nil {
			rate += idleFetches
		}
		b.Logf("%s: %.0f requests an hour", m.name, rate)
		if rate > 150 {
			b.Error("the target is at most 150")
		}
	}
	polls := clones[0].hub.Requests()[1:]
	if slices.ContainsFunc(polls, func(r githubdouble.Request) bool { return r.Status != http.StatusNotModified }) {
		b.Errorf("not every poll of GitHub after the first was conditional: %v", polls)
	}
}

func BenchmarkRequestsOfAClaim(b *testing.B) {
	for _, m := range []*metered{meteredGitHub(b), meteredGitea(b)} {
		claim := func(more int) int {
			m.file(more)
			began := time.Now()
			m.Slotkit("card", "claim")
			return len(m.requests(began))
		}
		claim(1) // it creates the labels
		few, many := claim(9), claim(190)
		b.Logf("%s: %d requests with 10 cards, %d with 200", m.name, few, many)
		if many > few+200/50 {
			b.Error("the target is no more than one further request a page")
		}
	}
}

// A pull request waits for a person, in a clone of three idle slots. Each of the clone's three loops has a period of its
// own, so this counts over the longest of them, and takes about 27 minutes.
func BenchmarkRequestsWhileAPullRequestAwaitsReview(b *testing.B) {
	const window = 24*time.Minute + 10*time.Second
	m := meteredGitea(b)
	m.Commit("Configure slotkit", "slotkit.toml", m.Read("slotkit.toml")+fmt.Sprintf(
		"[plan]\napproval = \"off\"\n[review]\nrequired = false\n[land]\nmode = \"manual\"\n[agent]\ncommand = [%q, \"stand-in\"]\n", testrig.Binary(b)))
	m.Git("push", "-q")
	p := slottest.Project{Repo: m.Repo}
	pull := p.Card(p.HandOff("First", "a", "a")).PR
	slots := []*testrig.Terminal{m.Terminal("slotkit", "slot"), m.Terminal("slotkit", "slot"), m.Terminal("slotkit", "slot")}
	time.Sleep(time.Minute) // a slot's start has a landing pass, and the first poll
	began := time.Now()
	time.Sleep(window)
	rate := float64(len(m.requests(began))) / window.Hours()
	for counted := time.Now(); len(m.requests(counted)) == 0 && time.Since(counted) < 5*time.Minute; { // the worst time is just after a look
		time.Sleep(time.Second)
	}
	time.Sleep(2 * time.Second)
	m.review(pull)
	reviewed := time.Now()
	for time.Since(reviewed) < 5*time.Minute && !strings.Contains(slots[0].Output()+slots[1].Output()+slots[2].Output(), "returned") {
		time.Sleep(time.Second)
	}
	b.Logf("%s: %.0f requests an hour, and a review was noticed after %s", m.name, rate, time.Since(reviewed).Round(time.Second))
	if rate > 150 || time.Since(reviewed) > time.Minute {
		b.Error("the targets are at most 150, and a minute")
	}
}
