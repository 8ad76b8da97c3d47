// Package slottest sets up repositories in which real slots run, and reads back what became of their cards. For
// what only watches slots, Start makes a running slot's files with no process behind them.
package slottest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

// Project is a clone in which slots run.
type Project struct{ *testrig.Repo }

// New makes a repository whose agent is the stand-in, with no plans or reviews, short waits, and a gate that fails on
// the word BROKEN in a .txt file. Each setting is a line of TOML, like `plan.approval = "required"`.
func New(t testing.TB, settings ...string) Project {
	t.Helper()
	p := Project{testrig.New(t).Init("repo")}
	// Registered before any slot starts, so it runs after they are killed.
	t.Cleanup(func() { proc.EndMarked("TMPDIR=" + p.Path("tmp")) })
	p.Configure(settings...)
	return p
}

// Configure commits a new slotkit.toml, made as in New.
func (p Project) Configure(settings ...string) {
	p.T.Helper()
	keys, values := []string{}, map[string]string{}
	for _, line := range append([]string{
		fmt.Sprintf(`agent.command = [%q, "stand-in"]`, testrig.Binary(p.T)), `plan.approval = "off"`, `review.required = false`,
		`cards.backoff = "100ms"`, `gate.step = [{name = "check", run = "! git grep -n --untracked BROKEN -- '*.txt'"}]`,
	}, settings...) {
		key, _, _ := strings.Cut(line, " =")
		if _, known := values[key]; !known {
			keys = append(keys, key)
		}
		values[key] = line
	}
	file := ""
	for _, key := range keys {
		file += values[key] + "\n"
	}
	testrig.Must(p.T, toml.Unmarshal([]byte(file), new(config.Config)))
	p.Commit("Configure slotkit", config.File, file)
}

// Clone clones the project's origin.
func (p Project) Clone(name string) Project { return Project{p.Repo.Clone(name)} }

// Add files a ready card, with lines for the stand-in's script, and returns its number.
func (p Project) Add(title string, script ...string) int {
	p.T.Helper()
	body := ""
	if len(script) > 0 {
		body = "```stand-in\n" + strings.Join(script, "\n") + "\n```"
	}
	number, err := strconv.Atoi(p.Slotkit("card", "add", title, "--body", body))
	testrig.Must(p.T, err)
	return number
}

// Card is what `card show` says of a card.
type Card struct {
	Number, Attempts, PR int
	State, Branch        string
	Spent                struct {
		Seconds int
		Cost    float64 `json:"cost_usd"`
	}
	History []struct{ By, Outcome string }
	Text    string `json:"-"` // as shown to a person
}

// Card reads a card.
func (p Project) Card(number int) (c Card) {
	p.T.Helper()
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "show", strconv.Itoa(number), "--json")), &c))
	c.Text = p.Slotkit("card", "show", strconv.Itoa(number))
	return c
}

// Await waits until a card is in a state.
func (p Project) Await(number int, state string) (c Card) {
	p.T.Helper()
	testrig.Eventually(p.T, fmt.Sprintf("card #%d to be %s", number, state), func() bool {
		c = p.Card(number)
		return c.State == state
	})
	return c
}

// Asks lists the open asks.
func (p Project) Asks() (asks []inbox.Ask) {
	p.T.Helper()
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("asks", "--json")), &asks))
	return asks
}

// AwaitAsk waits until a card has an ask.
func (p Project) AwaitAsk(number int) (found inbox.Ask) {
	p.T.Helper()
	testrig.Eventually(p.T, fmt.Sprintf("an ask of card #%d", number), func() bool {
		for _, found = range p.Asks() {
			if found.Card == number {
				return true
			}
		}
		return false
	})
	return found
}

// Drain runs a slot until nothing is left, and returns all that it printed.
func (p Project) Drain(flags ...string) string {
	p.T.Helper()
	slot := p.Start("slotkit", append([]string{"slot", "--drain"}, flags...)...)
	if code := slot.Wait(); code != 0 {
		p.T.Fatalf("the slot exited with %d:\n%s", code, slot.Output())
	}
	return slot.Output()
}

// Slot returns a slot's folder in the clone's state.
func (p Project) Slot(n int) session.Slot {
	return session.Slot{N: n, State: state.Dir(filepath.Join(p.Root, ".git", "slotkit"))}
}

// Record returns the record of a slot's latest session.
func (p Project) Record(n int) session.Record {
	p.T.Helper()
	rec, err := p.Slot(n).Record().Read()
	testrig.Must(p.T, err)
	return rec
}

// Worktree returns a slot's worktree.
func (p Project) Worktree(n int) *testrig.Repo {
	return p.At(filepath.Join(p.Root+".slots", strconv.Itoa(n)))
}

// Exists reports whether a file of the sandbox exists.
func (p Project) Exists(parts ...string) bool {
	_, err := os.Stat(p.Path(parts...))
	return err == nil
}
