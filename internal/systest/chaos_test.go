package systest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const (
	chaosLease    = 9 * time.Second
	chaosPatience = time.Second
	// chaosGate fails on a broken file, and where two cards that pass alone have both landed.
	chaosGate = `! grep -rs BROKEN cards && [ -z "$(ls pairs 2> /dev/null | cut -d- -f1 | uniq -d)" ]`
)

func TestChaos(t *testing.T) { chaos(t, 12, 12) }

func chaosSeed(t *testing.T) uint64 {
	t.Helper()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("SLOTKIT_CHAOS_SEED"), "1"), 10, 64)
	testrig.Must(t, err)
	return seed
}

// runner is a slot that the test restarts whenever it has killed it.
type runner struct {
	clone slottest.Project
	slot  int
	mark  string // in the environment of all that it starts
	*testrig.Process
}

// storm strikes only at processes that the test started, or that descend from them.
type storm struct {
	t       *testing.T
	dice    *rand.Rand
	runners []*runner
	later   map[*runner]func() // what ends a runner's present trouble
	due     map[*runner]time.Time
	struck  map[string]int
}

// chaos has six slots in two clones work through cards while things are killed and frozen. The seed, which
// SLOTKIT_CHAOS_SEED changes, decides the strikes but not where each finds its victim.
func chaos(t *testing.T, cards, strikes int) {
	seed := chaosSeed(t)
	first := slottest.New(t, fmt.Sprintf("cards.lease = %q", chaosLease), `forge.poll = "1s"`, "cards.max_attempts = 6", `base = "main"`,
		fmt.Sprintf("agent.patience = %q", chaosPatience),
		fmt.Sprintf(`gate.step = [{name = "check", pool = "e2e", run = '%s'}]`, chaosGate))
	origin := first.Publish()
	start := origin.Git("rev-parse", "main")
	fileCards(first, cards)
	s := &storm{t: t, dice: rand.New(rand.NewPCG(seed, 0)), later: map[*runner]func(){}, due: map[*runner]time.Time{}, struck: map[string]int{}}
	clones := []slottest.Project{first, first.Clone("second")}
	for i := range 6 {
		r := &runner{clone: clones[i%2], slot: i/2 + 1, mark: fmt.Sprintf("CHAOS=%s/%d", first.Dir, i)}
		r.clone.Git("config", "remote.origin.receivepack", "env -u CHAOS git receive-pack") // the server outlives a machine
		r.start()
		s.runners = append(s.runners, r)
	}
	stopAnswering := answerLate(t, clones, seed)

	landed := func() int { return len(strings.Fields(origin.Git("rev-list", start+"..main"))) }
	for done, last := 0, time.Now(); done < strikes; time.Sleep(200 * time.Millisecond) {
		s.restart(false)
		// The strikes keep pace with the work, so that all of them fall within it.
		if due := done < strikes*(landed()*10/7+3)/cards || time.Since(last) > 3*time.Second; due && s.strike() {
			done, last = done+1, time.Now()
		}
	}
	s.restart(true)
	var open []slottest.Card
	for left := cards + 1; left > 0; {
		testrig.Eventually(t, "another card to be finished", func() bool {
			time.Sleep(time.Second)
			testrig.Must(t, json.Unmarshal([]byte(first.Slotkit("card", "list", "--json")), &open))
			unfinished := 0
			for _, card := range open {
				if card.State != "parked" || asksSomething(card.Number) {
					unfinished++
				}
			}
			defer func() { left = min(left, unfinished) }()
			return unfinished < left
		})
	}
	answers := stopAnswering()
	s.stop()
	t.Logf("seed %d: %v; %d cards landed, and %d were parked", seed, s.struck, landed(), len(open))

	checkLanding(first, origin, start, cards, open)
	checkWork(clones, origin)
	checkReports(clones, origin, start)
	checkAnswers(first, origin, answers, cards)
	testrig.Eventually(t, "every process to end", func() bool { return len(proc.Marked("TMPDIR="+first.Path("tmp"))) == 0 })
	testrig.Contains(t, first.Slotkit("status", "--json"), `"pools":[]`)
	claims := origin.Git("for-each-ref", "--format=%(contents)", "refs/slotkit/claims")
	testrig.Equal(t, strings.Count(claims, `"nonce"`), len(open))
	testrig.Equal(t, strings.Count(claims, `"state":"parked"`), len(open))
	first.CheckFreshClone(origin.Root)
}

// fileCards files cards that each write a new file in every session, and note it outside the repository once it is
// there. Some conflict, some are red together, some are blocked, some ask and some can never pass.
func fileCards(p slottest.Project, count int) {
	p.Write("../write.sh", fmt.Sprintf("mkdir -p cards pairs && echo written-$1-$$ > cards/$1-$$.txt && echo written-$1-$$ >> %s", p.Path("written")))
	var lines strings.Builder
	for n := 1; n <= count; n++ {
		script, blockers := fmt.Sprintf("cost 0.25\nrun sh %s %d\n", p.Path("write.sh"), n), "[]"
		switch n % 12 {
		case 2, 3:
			script += fmt.Sprintf("run echo %d > shared.txt\n", n)
		case 5, 6:
			script += fmt.Sprintf("run touch pairs/%d-%d\nfix rm -f pairs/%[1]d-%[2]d\n", n/12, n)
		case 7, 11:
			script += "question Is it dry?\n"
		case 4:
			script += "choose Which roof?\n"
		case 9:
			script += "ask true\n"
		case 8:
			blockers = fmt.Sprintf("[%d]", n-1)
		}
		if n%50 == 10 {
			script += "run echo BROKEN > cards/broken.txt\nrun slotkit gate\ncrash\n"
		}
		fmt.Fprintf(&lines, `{"number":%d,"title":"Card %[1]d","state":"ready","body":%q,"blocked_by":%s}`+"\n", n, "```stand-in\n"+script+"```", blockers)
	}
	p.Write("../cards.jsonl", lines.String())
	p.Slotkit("card", "import", p.Path("cards.jsonl"))
}

func (r *runner) start() {
	r.Process = r.clone.With(r.mark).Start("slotkit", "slot", strconv.Itoa(r.slot))
}

func (s *storm) upTo(most time.Duration) time.Duration {
	return time.Duration(s.dice.Int64N(int64(most)))
}

// strike reports whether it found something to hit.
func (s *storm) strike() bool {
	r := s.runners[s.dice.IntN(len(s.runners))]
	kinds := []string{"session killed", "session killed", "session frozen", "slot killed", "slot killed", "machine killed", "machine frozen", "slot frozen", "lander killed", "lander frozen"}
	kind, lasts := kinds[s.dice.IntN(len(kinds))], s.upTo(2*time.Second)
	if s.dice.IntN(8) == 0 {
		lasts += chaosLease * 4 / 3
	}
	if s.later[r] != nil {
		return false
	}
	victims := []int{r.Pid()}
	switch what, _, _ := strings.Cut(kind, " "); what {
	case "session":
		victims[0] = r.clone.Record(r.slot).PID
		if !proc.Descends(victims[0], r.Pid()) {
			return false
		}
	case "machine":
		victims = proc.Marked(r.mark)
	case "lander":
		lander := r.clone.Start("slotkit", "land")
		time.Sleep(s.upTo(300 * time.Millisecond))
		if !lander.Running() {
			return false
		}
		victims[0] = lander.Pid()
	}
	signal := func(sig syscall.Signal) {
		for _, pid := range victims {
			_ = syscall.Kill(pid, sig) // it may just have ended
		}
	}
	s.due[r] = time.Now().Add(lasts)
	switch kind {
	case "slot killed", "machine killed":
		signal(syscall.SIGKILL)
		r.Wait()
		s.later[r] = r.start
	case "session killed", "lander killed":
		signal(syscall.SIGKILL)
	default:
		signal(syscall.SIGSTOP)
		s.later[r] = func() { signal(syscall.SIGCONT) }
	}
	s.struck[kind]++
	return true
}

func (s *storm) restart(all bool) {
	for r, undo := range s.later {
		if all || time.Now().After(s.due[r]) {
			undo()
			delete(s.later, r)
		}
	}
}

// stop waits until the slots have tidied up, and has them quit.
func (s *storm) stop() {
	for _, r := range s.runners {
		r.clone.Slotkit("land")
		testrig.Must(s.t, r.clone.Slot(r.slot).RequestStop())
	}
	for _, r := range s.runners {
		testrig.Eventually(s.t, "a slot to quit", func() bool { _ = r.clone.Slot(r.slot).RequestStop(); return !r.Running() })
		testrig.Equal(s.t, r.Wait(), 0)
	}
}

// checkLanding checks that every card landed exactly once or is parked with a reason, and that the base was always green.
func checkLanding(p slottest.Project, origin *testrig.Repo, start string, cards int, parked []slottest.Card) {
	p.T.Helper()
	log, want := origin.Git("log", "--format=%B", start+"..main")+"\n", map[int]int{}
	for _, card := range parked {
		testrig.Contains(p.T, p.Card(card.Number).Text, "gave up after 6 attempts: ")
		want[card.Number] = -1
	}
	for n := 1; n <= cards; n++ {
		if got := strings.Count(log, fmt.Sprintf("Closes #%d\n", n)); got != 1+want[n] {
			p.T.Errorf("card #%d landed %d times", n, got)
		}
	}
	if want[10] == 0 || len(parked) > cards/4 {
		p.T.Errorf("the parked cards are %v", want)
	}
	audit := p.Clone("audit")
	for commit := range strings.FieldsSeq(origin.Git("rev-list", start+"..main")) {
		audit.Git("checkout", "--quiet", commit)
		audit.OK("sh", "-c", chaosGate)
	}
}

// checkWork checks that every file that a session wrote is on the base, or under a ref of one of the clones.
func checkWork(clones []slottest.Project, origin *testrig.Repo) {
	p := clones[0]
	p.T.Helper()
	kept := origin.Git("log", "--all", "-p")
	for _, clone := range clones {
		kept += "\n" + clone.Git("log", "--branches", "--glob=refs/slotkit-local/saved", "--glob=refs/slotkit-local/kept", "-p", "-m")
	}
	written := strings.Fields(p.Read("../written"))
	for _, token := range written {
		if !strings.Contains(kept+"\n", "+"+token+"\n") {
			p.T.Errorf("%s is lost", token)
		}
	}
	p.T.Logf("%d files were written", len(written))
}
