package gate_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/testrig"
)

// witness is a named pipe that a step's processes hold open. It reaches EOF only once all of them have exited.
// Checking their pids could be misled by a zombie or a reused pid.
type witness struct{ fd int }

func newWitness(r *testrig.Repo) witness {
	r.T.Helper()
	testrig.Must(r.T, syscall.Mkfifo(r.Path("witness"), 0o600))
	fd, err := syscall.Open(r.Path("witness"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	testrig.Must(r.T, err)
	r.T.Cleanup(func() { _ = syscall.Close(fd) })
	return witness{fd}
}

func (w witness) gone() bool {
	n, err := syscall.Read(w.fd, make([]byte, 1))
	return n == 0 && err == nil
}

// family starts children that are hard to end: one in a process group of its own, and one that ignores SIGTERM.
const family = `exec 9> ../witness; bash -c 'set -m; sleep 600 &'; (trap '' TERM; touch ../started; sleep 600) & wait`

func awaitFile(r *testrig.Repo, name string) {
	r.T.Helper()
	testrig.Eventually(r.T, name, func() bool { _, err := os.Stat(r.Path(name)); return err == nil })
}

func TestKilledGateLeavesNoStepAndNoPlace(t *testing.T) {
	t.Parallel()
	for name, kill := range map[string]func(pid int) error{
		"SIGKILL":          func(pid int) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"SIGKILL to group": func(pid int) error { return syscall.Kill(-pid, syscall.SIGKILL) },
		"SIGINT to group":  func(pid int) error { return syscall.Kill(-pid, syscall.SIGINT) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const pool = "[gate.pools]\ne2e = 1\n"
			r := project(t, pool+step("stubborn", family, `pool = "e2e"`))
			children := newWitness(r)
			first := r.With("SLOTKIT_SLOT=3").Start("slotkit", "gate")
			awaitFile(r, "started")
			second := r.Init("second", "slotkit.toml", pool+step("next", "touch ../next", `pool = "e2e"`)).Start("slotkit", "gate")
			second.WaitFor("waiting for the e2e pool, held by slot 3 of app (stubborn, since ")
			testrig.Equal(t, children.gone(), false)

			testrig.Must(t, kill(first.Pid()))
			awaitFile(r, "next")
			testrig.Equal(t, children.gone(), true)
			testrig.Equal(t, second.Wait(), 0)
			testrig.Equal(t, first.Wait() != 0, true)
			testrig.Equal(t, hasReceipt(r), false)
		})
	}
}

func TestKilledGateEndsWhatEarlierStepsLeftRunning(t *testing.T) {
	t.Parallel()
	r := withJob(t, `jobs: {b: {steps: [{run: "true"}, {run: "exec 9> ../witness; sleep 600 &"}, {run: "exec 9> ../witness; touch ../started; sleep 600"}]}}`)
	children := newWitness(r)
	r.OK("cp", testrig.Binary(t), r.Path("fleeting"))
	running := r.Start(r.Path("fleeting"), "gate")
	awaitFile(r, "started")
	if runtime.GOOS == "linux" { // the program's file may be gone by then, as when Go's cache is cleaned
		remove(r, "../fleeting")
	}
	running.Signal(syscall.SIGKILL)
	testrig.Eventually(t, "the end of both steps", children.gone)
}

func TestStepsProcessesEndWithIt(t *testing.T) {
	t.Parallel()
	r := project(t, step("leaves", "exec 9> ../witness; sleep 600 &"))
	children := newWitness(r)
	expect(r, "passed")
	testrig.Equal(t, children.gone(), true)

	r.Write("slotkit.toml", step("hangs", "exec 9> ../witness; sleep 600 & wait", `timeout = "200ms"`))
	testrig.Contains(t, expect(r, "failed").Failure(), "timed out after 200ms")
	testrig.Equal(t, children.gone(), true)
}

func TestChildInANewSessionEndsToo(t *testing.T) {
	t.Parallel()
	detach := "setsid"
	if _, err := exec.LookPath(detach); err != nil { // macOS
		detach = `perl -MPOSIX -e 'setsid; exec @ARGV'`
	}
	r := project(t, step("detaches", "exec 9> ../witness; "+detach+" sh -c 'touch ../started; sleep 600' & wait"))
	children := newWitness(r)
	running := r.Start("slotkit", "gate")
	awaitFile(r, "started")
	running.Signal(syscall.SIGKILL)
	testrig.Eventually(t, "the child's end", children.gone)
}

func TestSixGatesAtOnce(t *testing.T) {
	t.Parallel()
	s := testrig.New(t)
	top := s.At(s.Dir)
	var gates []*testrig.Process
	for i := range 6 {
		run := fmt.Sprintf("echo +%d >> ../events; until test -e ../go%[1]d; do sleep 0.05; done; echo -%[1]d >> ../events", i)
		gates = append(gates, s.Init(fmt.Sprint("app", i), "slotkit.toml", step("e2e", run, `pool = "e2e"`)).Start("slotkit", "gate"))
		if i < 2 {
			testrig.Eventually(t, "a start", func() bool { return strings.Contains(top.Read("events"), fmt.Sprint("+", i)) })
		} else {
			gates[i].WaitFor("waiting for the e2e pool")
		}
	}
	testrig.Contains(t, gates[5].Output(), "in app0 (e2e", "in app1 (e2e", "3 ahead in line")
	for i, running := range gates {
		top.Write(fmt.Sprint("go", i), "")
		testrig.Equal(t, running.Wait(), 0)
		testrig.Eventually(t, "the next start", func() bool { return strings.Contains(top.Read("events"), fmt.Sprint("+", min(i+2, 5))) })
	}
	testrig.Equal(t, strings.Join(strings.Fields(top.Read("events")), " "), "+0 +1 -0 +2 -1 +3 -2 +4 -3 +5 -4 -5")
}

func TestStepsEnvironment(t *testing.T) {
	t.Parallel()
	r := project(t, "[gate.env]\nA = 'all'\nB = 'all'\n"+step("look", `echo "$A $B $KEPT [$MAGEFILE_HASHFAST$GIT_INDEX_FILE$(cat)]" > ../seen
if (: < /dev/tty) 2> /dev/null; then exit 1; fi
echo working; until test -e ../go; do sleep 0.05; done`, "env = {B = 'own'}"))
	terminal := r.With("KEPT=kept", "MAGEFILE_HASHFAST=1", "GIT_INDEX_FILE=/nowhere").Terminal("slotkit", "gate")
	terminal.WaitFor("s working") // the live line: the time so far and the last output
	r.Write("../go", "")
	terminal.WaitFor("Gate passed")
	testrig.Lacks(t, terminal.Screen(), "running")
	testrig.Equal(t, r.Read("../seen"), "all own kept []\n")
}

func TestFailureIsPlainText(t *testing.T) {
	t.Parallel()
	r := project(t, step("loud", `printf '\033[31mred\033[0m\n\033]0;title\a1%%\r99%%\r\n\033c\377\n'; echo last > /dev/stderr; false; echo unreached`))
	failure := expect(r, "failed").Failure()
	testrig.Contains(t, failure, "exit status 1.\n    red\n    99%\n    \uFFFDc\uFFFD\n    last\nFull log: ")

	r.Write("slotkit.toml", step("lost", "true", `dir = "gone"`))
	testrig.Contains(t, expect(r, "failed").Failure(), "there is no folder")
}

func TestLogsAreBounded(t *testing.T) {
	t.Parallel()
	r := project(t, step("flood", "echo start; head -c 40000000 /dev/zero; echo; echo end; false"))
	log := r.At("/").Read(expect(r, "failed").Steps[0].Log)
	testrig.Equal(t, len(log) < 35e6 && strings.HasPrefix(log, "start\n") && strings.HasSuffix(log, "\nend\n") &&
		strings.Contains(log, "[slotkit left out"), true)

	for i := range 30 {
		r.Write(fmt.Sprintf(".git/slotkit/gate/logs/old%d/1.log", i), "")
	}
	r.Write("slotkit.toml", step("quiet", "true"))
	newest := runWith(r, gate.Options{}).Steps[0].Log
	kept, err := filepath.Glob(r.Root + "/.git/slotkit/gate/logs/*/*.log")
	testrig.Must(t, err)
	testrig.Equal(t, len(kept) <= 20, true)
	testrig.Contains(t, strings.Join(kept, " "), newest)
}
