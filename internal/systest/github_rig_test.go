package systest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/pr"
)

// githubRepo is a clone of a repository on the GitHub double.
type githubRepo struct {
	*testrig.Repo
	hub    *githubdouble.Double
	origin *testrig.Repo
}

// onGitHub's gate fails on a file named broken. config is more tables for slotkit.toml.
func onGitHub(t *testing.T, rules githubdouble.Rules, config string) githubRepo {
	t.Helper()
	t.Parallel()
	return newGitHubRepo(t, rules, config)
}

func newGitHubRepo(t *testing.T, rules githubdouble.Rules, config string) githubRepo {
	t.Helper()
	repo := testrig.New(t).Init("repo")
	origin := repo.Publish()
	hub := githubdouble.New(origin)
	hub.SetRules(rules)
	repo.Commit("Configure slotkit", "slotkit.toml", "base = \"main\"\n"+hub.Config()+fmt.Sprintf(`poll = "200ms"
[agent]
command = [%q, "stand-in"]
[plan]
approval = "off"
[review]
required = false
[[gate.step]]
name = "test"
run = "! ls broken"
`, testrig.Binary(t))+config)
	repo.Git("push", "-q")
	g := githubRepo{repo.With(hub.Env()...), hub, origin}
	g.passBase()
	return g
}

// githubCard is a card that a person has opened a pull request for.
type githubCard struct {
	githubRepo
	number string
	branch string
	pull   int
}

// open files a card, commits a file of that name for it and opens its pull request. Its branch stays checked out.
func (g githubRepo) open(name string) githubCard {
	g.T.Helper()
	c := githubCard{githubRepo: g, number: g.Slotkit("card", "add", name)}
	c.branch = g.Slotkit("card", "claim", c.number)
	g.Git("switch", "-q", "-c", c.branch, "origin/main")
	c.pull = c.push(name)
	return c
}

func (c githubCard) push(file string) (pull int) {
	c.T.Helper()
	c.Commit("Add "+file, file, file)
	c.Slotkit("gate")
	var opened pr.Opened
	testrig.Must(c.T, json.Unmarshal([]byte(c.Slotkit("pr", "--summary", "Adds a file.", "--note", "NONE", "--json")), &opened))
	return opened.Number
}

func (g githubRepo) handOff(name string) githubCard {
	g.T.Helper()
	c := g.open(name)
	g.Slotkit("pr", "handoff")
	return c
}

func (c githubCard) head() string { return c.origin.Git("rev-parse", c.branch) }

func (c githubCard) check(state forge.CheckState) {
	c.hub.PostCheck(c.head(), forge.Check{Name: "ci", State: state})
}

func (c githubCard) shown() string { return c.Slotkit("card", "show", c.number) }

// lands makes one pass, and checks that it says of each card in line what starts with want.
func (g githubRepo) lands(want ...string) {
	g.T.Helper()
	said := strings.Split(g.Slotkit("land", "--no-wait"), "\n")
	for i := range min(len(said), len(want)) {
		if strings.HasPrefix(said[i], want[i]) {
			said[i] = want[i]
		}
	}
	testrig.Equal(g.T, said, want)
}

func (g githubRepo) filesOnMain() string {
	return strings.Join(strings.Fields(strings.NewReplacer("README.md", "", "slotkit.toml", "").Replace(g.origin.Git("ls-tree", "--name-only", "main"))), " ")
}

// sent counts the requests whose method and path, or GraphQL operation, hold part.
func (g githubRepo) sent(part string) (count int) {
	for _, r := range g.hub.Requests() {
		if strings.Contains(r.Method+" "+r.Path, part) {
			count++
		}
	}
	return count
}
