package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// asIsolate makes the test binary act as the program.
const asIsolate = "TEST_AS_ISOLATE"

func TestMain(m *testing.M) {
	if os.Getenv(asIsolate) != "" {
		main()
	}
	testrig.Main(m)
}

// sandbox returns a folder, and the path of the program in it.
func sandbox(t *testing.T) (dir *testrig.Repo, isolate string) {
	t.Parallel()
	box := testrig.New(t)
	dir = box.At(box.Dir).With(asIsolate+"=1", "GORACE=atexit_sleep_ms=0")
	self, err := os.Executable()
	testrig.Must(t, err)
	dir.OK("cp", self, "isolate") // Go's own folder is closed to other users
	return dir, box.Path("isolate")
}

// isolating is sandbox for a test that needs a namespace. It asks util-linux whether there can be one, so that a broken
// program does not skip its own tests.
func isolating(t *testing.T) (dir *testrig.Repo, isolate string) {
	dir, isolate = sandbox(t)
	probe := "unshare --pid --fork --mount-proc"
	if os.Geteuid() != 0 {
		probe += " --map-current-user"
	}
	if got := dir.Run("sh", "-c", probe+" true"); got.Code != 0 {
		t.Skip("no pid namespace can be made here:", got.Stderr)
	}
	return dir, isolate
}

// needUserNamespace skips a test where an ordinary user can make no namespace. It returns that user, who is nobody
// if the test runs as root.
func needUserNamespace(dir *testrig.Repo) (uid int, as *syscall.SysProcAttr) {
	const nobody = 65534
	uid = cmp.Or(os.Geteuid(), nobody)
	if os.Geteuid() == 0 {
		as = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	testrig.Must(dir.T, os.Chmod(dir.Root, 0o755))
	probe := dir.Command("unshare", "--map-current-user", "--pid", "--fork", "--mount-proc", "true")
	probe.SysProcAttr = as
	if out, err := probe.CombinedOutput(); err != nil {
		dir.T.Skipf("an ordinary user can make no namespace here: %v %s", err, out)
	}
	return uid, as
}

// seesTwo prints "alone" if /proc lists only process 1 and the shell itself.
const seesTwo = `set -- /proc/[0-9]*; test "$*" = "/proc/1 /proc/$$" && echo alone`

func TestTheCommandSeesOnlyItsOwnProcesses(t *testing.T) {
	dir, isolate := isolating(t)
	testrig.Equal(t, dir.Run(isolate, "sh", "-c", seesTwo), testrig.Result{Stdout: "alone\n"})
}

func TestExitCodesComeThrough(t *testing.T) {
	dir, isolate := isolating(t)
	testrig.Equal(t, dir.Run(isolate, "sh", "-c", "echo out; echo err >&2; exit 7"), testrig.Result{Stdout: "out\n", Stderr: "err\n", Code: 7})
	testrig.Equal(t, dir.Run(isolate, "sh", "-c", "kill $$").Code, 128+int(syscall.SIGTERM))
	testrig.Equal(t, dir.Run(isolate, "no-such-program").Code, cannotRun)
}

func TestASignalToTheProcessGroupStaysInside(t *testing.T) {
	dir, isolate := isolating(t)
	// Start gives the outer shell a group of its own, so a signal that gets out ends that shell and nothing else.
	outer := dir.Start("sh", "-c", `"$0" sh -c 'kill -KILL 0'; echo "still here after $?"`, isolate)
	testrig.Equal(t, outer.Wait(), 0)
	testrig.Contains(t, outer.Output(), "still here after 137")
}

func TestOrphansAreReaped(t *testing.T) {
	dir, isolate := isolating(t)
	// A zombie keeps its folder in /proc.
	const script = `orphan=$(sleep 600 > /dev/null & echo $!); kill $orphan; while test -d /proc/$orphan; do sleep 0.01; done`
	testrig.Equal(t, dir.Start(isolate, "sh", "-c", script).Wait(), 0)
}

func TestCtrlCReachesTheCommandAndItsChildren(t *testing.T) {
	dir, isolate := isolating(t)
	// A shell runs its trap only once its child has ended.
	term := dir.Terminal(isolate, "sh", "-c", `trap 'exit 9' INT; sh -c 'echo ready; exec sleep 600'`)
	term.WaitFor("ready")
	term.Type("\x03")
	testrig.Equal(t, term.Wait(), 9)
}

func TestNothingOutlivesAKilledIsolate(t *testing.T) {
	dir, isolate := isolating(t)
	witness := testrig.NewWitness(dir.Sandbox)
	p := dir.Start(isolate, "sh", "-c", witness.Hold+"; setsid sleep 600 & wait")
	witness.AwaitAlive()
	p.Signal(syscall.SIGKILL)
	witness.AwaitGone()
}

func TestAnOrdinaryUserKeepsItsIDAndGainsNoRights(t *testing.T) {
	dir, isolate := sandbox(t)
	uid, as := needUserNamespace(dir)
	cmd := dir.Command(isolate, "sh", "-c", seesTwo+"; id -u; grep CapEff /proc/self/status")
	cmd.SysProcAttr = as
	out, err := cmd.CombinedOutput()
	testrig.Equal(t, string(out), fmt.Sprintf("alone\n%d\nCapEff:\t0000000000000000\n", uid))
	testrig.Must(t, err)
}

func TestWithoutANamespaceTheCommandRunsAfterOneWarning(t *testing.T) {
	dir, isolate := sandbox(t)
	needUserNamespace(dir)
	// In a user namespace that maps no ids, the kernel refuses to make another.
	got := dir.Run("unshare", "--user", isolate, "sh", "-c", "echo ran; exit 7")
	testrig.Equal(t, got.Stdout, "ran\n")
	testrig.Equal(t, got.Code, 7)
	testrig.Contains(t, got.Stderr, "No pid namespace")
	testrig.Equal(t, strings.Count(got.Stderr, "\n"), 1)
}
