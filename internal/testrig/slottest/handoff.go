package slottest

import (
	"strconv"

	"github.com/slotkit/slotkit/internal/testrig"
)

// HandOff files a card, and has a person commit path and content pairs for it on main as it is here, and hand it off. All
// such cards share one worktree, which is left on no branch. It works on any forge.
func (p Project) HandOff(title string, files ...string) int {
	p.T.Helper()
	card := p.Slotkit("card", "add", title)
	if !p.Exists("desk") {
		p.Git("worktree", "add", "-q", "--detach", p.Path("desk"))
	}
	desk := *p.Repo
	desk.Root = p.Path("desk")
	desk.Git("switch", "-q", "-c", p.Slotkit("card", "claim", card), "main")
	desk.Commit("Work on "+title, files...)
	desk.Slotkit("gate")
	desk.Slotkit("pr", "--note", "NONE")
	desk.Slotkit("pr", "handoff")
	desk.Git("switch", "-q", "--detach")
	number, err := strconv.Atoi(card)
	testrig.Must(p.T, err)
	return number
}
