package cardview

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func queueOf(p slottest.Project) *card.Queue {
	ws, err := workspace.Open(p.T.Context(), p.Root)
	testrig.Must(p.T, err)
	q, err := card.Open(p.T.Context(), ws)
	testrig.Must(p.T, err)
	return q
}

func viewIn(p slottest.Project, number int) View {
	p.T.Helper()
	v, err := Read(p.T.Context(), queueOf(p), board.Board{}, number)
	testrig.Must(p.T, err)
	return v
}

func TestACardThatNobodyHasTouchedLeavesNoPartBlank(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	v := viewIn(p, p.Add("Paint"))
	testrig.Equal(t, []string{v.Text.Note, v.Spec.Note, v.Diff.Note, v.Failures[0].Note, v.HistoryNote},
		[]string{"The card has only its title.", "It has no spec.", "No work on it is known.", "No failure is on record.", "Nothing has happened to it yet."})
}

func TestWorkInProgressIsShownInItsCloneAndExplainedInAnother(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	p.Publish()
	away := p.Clone("away")
	p.Add("Paint")
	p.Git("switch", "-q", "-c", p.Slotkit("card", "claim", "1"))
	p.Commit("Paint", "wall.txt", "BROKEN brush\n")
	p.Refused(1, "failed", "gate")

	here := viewIn(p, 1)
	testrig.Contains(t, here.Diff.Content, "+BROKEN brush")
	testrig.Contains(t, here.Diff.Note, "not pushed yet", "not been committed")
	testrig.Contains(t, here.Failures[0].Content, "wall.txt:1:BROKEN brush")
	testrig.Equal(t, here.HistoryNote, "")

	there := viewIn(away, 1)
	testrig.Contains(t, there.Diff.Note, "cannot be seen from this clone")
	testrig.Contains(t, there.Spec.Note, "No spec has been pushed")
	testrig.Contains(t, there.Failures[0].Note, "only in that clone")
	testrig.Contains(t, there.HistoryNote, "another clone")
	testrig.Equal(t, there.History[0].Kind, journal.Claim)

	testrig.Must(t, os.RemoveAll(queueOf(p).State.Path("gate", "logs")))
	testrig.Contains(t, viewIn(p, 1).Failures[0].Note, `"check" failed`, "The log is gone")
	p.Commit("Mend the brush", "wall.txt", "new brush\n")
	p.Slotkit("gate")
	testrig.Equal(t, viewIn(p, 1).Failures, []Part{{Note: "No failure is on record."}})
}

func TestALandedCardShowsOnlyItsOwnChangeInAnyClone(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	p.Publish()
	away := p.Clone("away")
	first := p.HandOff("Paint", "wall.txt", "green\n")
	second := p.HandOff("Sand", "floor.txt", "smooth\n")
	testrig.Contains(t, viewIn(away, first).Diff.Content, "+green")
	p.Slotkit("land")
	for _, clone := range []slottest.Project{p, away} {
		v := viewIn(clone, second)
		testrig.Equal(t, v.Ending, "merged")
		testrig.Contains(t, v.Diff.Note, "As it landed")
		testrig.Contains(t, v.Diff.Content, "+smooth")
		testrig.Lacks(t, v.Diff.Content, "green")
		testrig.Equal(t, v.History[len(v.History)-1].Kind, journal.Landing)
	}
}

func TestTheLogThatLandingSentACardBackWithIsShownInAnyClone(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, `gate.step = [{name = "apart", run = "if [ -f oil ] && [ -f water ]; then echo they do not $((1+1))mix; false; fi"}]`)
	p.Publish()
	p.HandOff("Oil", "oil", "\n")
	second := p.HandOff("Water", "water", "\n")
	p.Run("slotkit", "land")
	v := viewIn(p.Clone("away"), second)
	testrig.Equal(t, v.State, card.Ready)
	testrig.Contains(t, v.Failures[0].Content, "they do not 2mix")
	testrig.Contains(t, v.Diff.Content, "b/water")
}

func TestARunningSessionsSpecIsReadFromItsWorktree(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	p.Add("Paint")
	q := queueOf(p)
	_, err := q.ClaimNext(t.Context(), q.Slot(1), nil)
	testrig.Must(t, err)
	slot := slottest.Start(p.Repo, 1, session.Work{Card: 1})
	slot.Session.Worktree = p.Path("slot")
	testrig.Must(t, slot.Record().Write(slot.Session))
	p.Git("worktree", "add", "-q", "--detach", slot.Session.Worktree)
	worktree := p.At(slot.Session.Worktree)
	worktree.Slotkit("plan", "new", "1")
	testrig.Contains(t, viewIn(p, 1).Spec.Note, "not a whole spec yet", "not filled in")
	worktree.Write("docs/changes/1-paint.md", "# Paint\n\n## Rules\n\n- R1.1: The wall is green.\n\n## Paths\n\n- `wall.txt`\n")

	v := viewIn(p, 1)
	testrig.Equal(t, v.Slot, 1)
	testrig.Contains(t, v.Spec.Note, "not approved")
	testrig.Contains(t, v.Spec.Content, "Paint")
}

func TestADeadSlotIsSaidToBeAndCannotBeTold(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	p.Add("Paint")
	q := queueOf(p)
	_, err := q.ClaimNext(t.Context(), q.Slot(3), nil)
	testrig.Must(t, err)
	for want, row := range map[string]board.Slot{
		", which is dead":    {Slot: 3, State: "stopped", Dead: true},
		", which is stopped": {Slot: 3, State: "stopped"},
	} {
		v, err := Read(t.Context(), q, board.Board{Slots: []board.Slot{row}}, 1)
		testrig.Must(t, err)
		testrig.Equal(t, []any{v.Why, v.Slot}, []any{q.Slot(3).String() + want, 0})
	}
}

func TestAReopenedCardShowsItsEarlierWork(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	p.Publish()
	away := p.Clone("away")
	landed := p.HandOff("Paint", "wall.txt", "green\n")
	p.Slotkit("land")
	p.Slotkit("card", "ready", fmt.Sprint(landed))
	closed := p.HandOff("Sand", "floor.txt", "smooth\n")
	p.Slotkit("card", "close", fmt.Sprint(closed))
	p.Slotkit("card", "edit", fmt.Sprint(closed), "--title", "Polish")
	p.Slotkit("card", "ready", fmt.Sprint(closed))
	for _, clone := range []slottest.Project{p, away} {
		v := viewIn(clone, landed)
		testrig.Contains(t, v.Diff.Note, "reopened", "As it landed")
		testrig.Contains(t, v.Diff.Content, "+green")
		testrig.Equal(t, v.Attempts, "")
		testrig.Contains(t, viewIn(clone, closed).Diff.Content, "+smooth")
	}
}

func TestASplitIsNoFailure(t *testing.T) {
	t.Parallel()
	q := queueOf(slottest.New(t))
	split := card.Claim{Children: []int{2, 3}, Reason: "split into #2, #3; it closes when they have landed"}
	testrig.Equal(t, reader{q: q, claim: split}.failures(t.Context(), nil), []Part{{Note: "No failure is on record."}})
}

func TestWhatIsCutIsSaidToBe(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, `base = "main"`, `gate.step = [{name = "count", run = "seq 50000; false"}]`)
	p.Add("Paint")
	p.Git("switch", "-q", "-c", p.Slotkit("card", "claim", "1"))
	p.Commit("Paint", "huge.txt", strings.Repeat("coat\n", maxDiff/5), "small.txt", "primer\n")
	clone := queueOf(p).State
	for i := range maxEvents {
		journal.Append(clone, journal.Event{Kind: journal.Stage, Card: 1, Text: fmt.Sprint("step ", i)})
	}
	p.Refused(1, "failed", "gate")

	v := viewIn(p, 1)
	testrig.Contains(t, v.Diff.Content, "+primer")
	testrig.Lacks(t, v.Diff.Content, "coat")
	testrig.Contains(t, v.Diff.Note, "1 of 2 files: huge.txt", "`git diff ")
	testrig.Contains(t, v.Failures[0].Content, "49999\n50000", "left out")
	testrig.Lacks(t, v.Failures[0].Content, "25000")
	testrig.Equal(t, len(v.History), maxEvents)
	testrig.Contains(t, v.HistoryNote, "last 200 of 202", "slotkit card log 1")
}

func TestOnlyTheGatesOwnLogsAreRead(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	p.Add("Paint")
	journal.Append(queueOf(p).State, journal.Event{Kind: journal.Gate, Card: 1, Text: "Gate failed", Log: p.Root + "/README.md"})
	testrig.Equal(t, viewIn(p, 1).Failures, []Part{{Note: "Its last run of the gate in this clone: Gate failed. The log is not in this clone."}})
}
