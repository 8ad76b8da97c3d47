package systest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// mixedProject is a project that two releases work in. Each slot's agent is the stand-in of its own binary.
func mixedProject(t *testing.T) slottest.Project {
	return project(t, `agent.command = ['sh', '-c', 'exec "$SLOTKIT_BIN" stand-in "$@"', 'sh']`, `plan.approval = "required"`, `base = "main"`)
}

// released returns the project as the last release's binary works in it.
func released(p slottest.Project) slottest.Project {
	return slottest.Project{Repo: p.WithBinary(testrig.ReleasedBinary(p.T))}
}

// The cards that the tests store, by number.
const (
	landedCard = iota + 1
	workingCard
	parkedCard
	handedOffCard
	approvedCard
	blockedCard
	draftCard
)

// addUnplanned files a card that needs no plan.
func addUnplanned(p slottest.Project, title string, script ...string) string {
	p.T.Helper()
	number := strconv.Itoa(p.Add(title, script...))
	p.Slotkit("card", "edit", number, "--label", "plan:skip")
	return number
}

// storeCards leaves a card in every state. The slot that has the working card is killed in the middle of it.
func storeCards(p slottest.Project) {
	addUnplanned(p, "Landed", "cost 1.5")
	p.Drain()

	addUnplanned(p, "Working", "run mkdir -p cards && echo 2 > cards/2.txt",
		"once run echo one > committed.txt && git add . && git commit -qm One && echo two > loose.txt", "once cost 2", "once hang")
	term := p.Terminal("slotkit", "slot", "1")
	term.WaitFor("stand-in hangs")
	killSlot(term)

	parked := addUnplanned(p, "Parked")
	p.Slotkit("card", "claim", parked)
	p.Slotkit("card", "note", parked, "The ladder is in the shed.")
	p.Slotkit("card", "park", parked, "--reason", "It rains.")

	handedOff := addUnplanned(p, "Handed off")
	work := p.At(p.Path("by hand")).WithBinary(p.Binary())
	p.Git("worktree", "add", "-b", p.Slotkit("card", "claim", handedOff), work.Root, "main")
	work.Commit("Work by hand", "by-hand.txt", "three\n")
	handOff(work)

	approved := strconv.Itoa(p.Add("Approved"))
	spec := "docs/changes/" + approved + "-approved.md"
	p.Write(spec, fmt.Sprintf("# Approved\n\nAhead of time.\n\n## Rules\n\n- R%s.1: It has its file.\n\n## Paths\n\n- cards/%[1]s.txt\n", approved))
	p.Slotkit("plan", "approve", approved)
	p.Git("clean", "-qf", spec) // only the approval has its text now

	p.Slotkit("card", "add", "Blocked", "--body", "Après.", "--label", "plan:skip", "--priority", "1", "--blocked-by", approved)
	p.Slotkit("card", "add", "Draft", "--label", "plan:skip", "--draft")
}

// states returns the state of each card, in the order of their numbers.
func states(p slottest.Project) string {
	p.T.Helper()
	var cards []slottest.Card
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "list", "--all", "--json")), &cards))
	slices.SortFunc(cards, func(a, b slottest.Card) int { return a.Number - b.Number })
	var all []string
	for _, card := range cards {
		all = append(all, card.State)
	}
	return strings.Join(all, " ")
}

// facts returns each value in what `card show --json` prints of the cards, by its path.
func facts(p slottest.Project) map[string]any {
	p.T.Helper()
	all := map[string]any{}
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				add(path+"."+key, member)
			}
		case []any:
			for i, element := range value {
				add(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			all[path] = value
		}
	}
	for number := landedCard; number <= draftCard; number++ {
		var card map[string]any
		testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "show", strconv.Itoa(number), "--json")), &card))
		delete(card, "why") // a message, which may be reworded
		add(fmt.Sprint("#", number), card)
	}
	return all
}

// showsAll fails unless the new binary shows all that the released one did. It may show more.
func showsAll(t *testing.T, newFacts, releasedFacts map[string]any) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(releasedFacts)) {
		if newFacts[path] != releasedFacts[path] {
			t.Errorf("%s is %v to the new binary, and %v to the released one", path, newFacts[path], releasedFacts[path])
		}
	}
}

// finishCards checks that the cards of storeCards are as they were left, and lands them all.
func finishCards(p slottest.Project) (slotOutput string) {
	t := p.T
	testrig.Equal(t, states(p), "done working parked handed-off ready blocked draft")
	testrig.Equal(t, p.Card(landedCard).Spent.Cost, 1.5)
	testrig.Contains(t, p.Card(parkedCard).Text, "The ladder is in the shed.", "It rains.")
	p.Slotkit("plan-check", strconv.Itoa(approvedCard))

	p.Slotkit("card", "ready", strconv.Itoa(parkedCard))
	p.Slotkit("card", "ready", strconv.Itoa(draftCard))
	slotOutput = p.Drain("1")
	testrig.Contains(t, p.Card(parkedCard).Text, "The ladder is in the shed.")
	return slotOutput
}

const allDone = "done done done done done done done"

// allLanded checks that the base has the work of every card.
func allLanded(base *testrig.Repo) {
	base.T.Helper()
	testrig.Equal(base.T, base.Git("ls-tree", "--name-only", "main:cards"), "1.txt\n2.txt\n3.txt\n5.txt\n6.txt\n7.txt")
	testrig.Equal(base.T, base.Git("show", "main:by-hand.txt"), "three")
	testrig.Contains(base.T, base.Git("show", "main:docs/changes/5-approved.md"), "Ahead of time.")
}

func TestNewBinaryFinishesWhatTheReleaseStored(t *testing.T) {
	p := mixedProject(t)
	storeCards(released(p))
	stored := facts(released(p))
	showsAll(t, facts(p), stored)

	testrig.Contains(t, finishCards(p), "works on #2: Working (resume)")
	testrig.Equal(t, states(p), allDone)
	allLanded(p.Repo)
	testrig.Equal(t, p.Read("committed.txt")+p.Read("loose.txt"), "one\ntwo\n")
	testrig.Equal(t, p.Card(workingCard).Spent.Cost, 2)
}

func TestReleaseInAnotherCloneFinishesWhatTheNewBinaryStored(t *testing.T) {
	p := mixedProject(t)
	origin := p.Publish()
	storeCards(p)
	other := released(p.Clone("other"))
	showsAll(t, facts(p), facts(other))

	finishCards(other)
	// The working card's slot is in the first clone, so only its lease's end or a person frees it.
	other.Slotkit("card", "revoke", strconv.Itoa(workingCard))
	other.Drain()
	testrig.Equal(t, states(other), allDone)
	testrig.Equal(t, states(p), allDone)
	allLanded(origin)
}

func TestUpgradeFromTheReleaseLeavesWhatAFreshInitWrites(t *testing.T) {
	t.Parallel()
	box := testrig.New(t)
	toolkit := func(repo *testrig.Repo) string {
		repo.Git("add", "-A")
		// The config stays as the release wrote it, and so does its hash. The release did not record its additions.
		manifest := regexp.MustCompile(`(?s)"slotkit.toml": "\w+"|"added": .*`).ReplaceAllString(repo.Read(".slotkit/manifest.json"), "")
		return manifest + repo.Git("ls-files", "--stage", ".slotkit", "magefiles", ":!.slotkit/manifest.json")
	}
	fresh := box.Init("fresh")
	fresh.Slotkit("init", "--source")
	upgraded := box.Init("upgraded")
	upgraded.OK(testrig.ReleasedBinary(t), "init")
	testrig.Contains(t, toolkit(upgraded), ".slotkit/internal/adopt/adopt.go")
	config := upgraded.Read("slotkit.toml")
	upgraded.Slotkit("init")
	testrig.Equal(t, upgraded.Read("slotkit.toml"), config)
	testrig.Equal(t, toolkit(upgraded), toolkit(fresh))

	upgraded.Slotkit("init", "--source=false")
	testrig.Contains(t, upgraded.Run(testrig.ReleasedBinary(t), "init").Stderr, "newer slotkit")
	upgraded.Slotkit("init", "--remove")
	testrig.Equal(t, upgraded.Git("diff", "HEAD")+upgraded.Git("clean", "-ndx"), "")
}

func TestTheReleasedBinaryKeepsTheHistoryOfAReopenedCard(t *testing.T) {
	p := mixedProject(t)
	addUnplanned(p, "Landed", "cost 1.5")
	p.Drain()
	p.Slotkit("card", "ready", "1")
	released(p).Slotkit("card", "claim", "1")
	released(p).Slotkit("card", "release", "1")
	testrig.Contains(t, p.Card(1).Text, "$1.50: merged")
}
