package proc_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
)

func folder(t *testing.T) *testrig.Repo {
	t.Parallel()
	box := testrig.New(t)
	return box.At(box.Dir)
}

// shell starts a script, and waits for the line that it prints when it is ready.
func shell(dir *testrig.Repo, script string) *testrig.Process {
	dir.T.Helper()
	p := dir.Start("sh", "-c", script)
	p.WaitFor("\n")
	return p
}

// idle prints a line and waits. It starts no other program, during whose exec the environment could not be read.
const idle = `test -p fifo || mkfifo fifo; echo; read line < fifo`

func newMark() string { return "MARK=" + rand.Text() }

func TestDescendsFollowsParents(t *testing.T) {
	dir := folder(t)
	child := shell(dir, "sleep 600 & echo $!; wait")
	sibling := shell(dir, idle)
	grandchild, err := strconv.Atoi(strings.TrimSpace(child.Output()))
	testrig.Must(t, err)
	for name, c := range map[string]struct {
		pid, ancestor int
		want          bool
	}{
		"itself":      {grandchild, grandchild, true},
		"parent":      {grandchild, child.Pid(), true},
		"grandparent": {grandchild, os.Getpid(), true},
		"child":       {child.Pid(), grandchild, false},
		"sibling":     {child.Pid(), sibling.Pid(), false},
		"process 1":   {grandchild, 1, false},
		"no ancestor": {grandchild, 0, false},
		"no process":  {1 << 30, os.Getpid(), false},
	} {
		if got := proc.Descends(c.pid, c.ancestor); got != c.want {
			t.Errorf("%s: Descends is %t, want %t", name, got, c.want)
		}
	}
}

func TestParentOfALiveProcessAZombieAndOneThatIsGone(t *testing.T) {
	dir := folder(t)
	sleep, err := exec.LookPath("sleep")
	testrig.Must(t, err)
	// On Linux, the name is part of the line that holds the state and the parent.
	misleading := dir.Path("a) Z 1 (b")
	testrig.Must(t, os.Symlink(sleep, misleading))
	cmd := dir.Command(misleading, "600")
	cmd.Args[0] = "sleep"
	testrig.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	pid := cmd.Process.Pid
	type entry struct {
		Listed, Alive bool
		Parent        int
	}
	read := func() entry {
		parent, alive := proc.Parent(pid)
		return entry{slices.Contains(proc.All(), pid), alive, parent}
	}
	testrig.Equal(t, read(), entry{Listed: true, Alive: true, Parent: os.Getpid()})

	testrig.Must(t, cmd.Process.Kill())
	testrig.Eventually(t, "the zombie to count as dead", func() bool { return !read().Alive })
	testrig.Equal(t, read(), entry{Listed: true, Parent: os.Getpid()})

	_ = cmd.Wait() // it was killed
	testrig.Equal(t, read(), entry{})
}

func TestMarkedMatchesOnlyAWholeEntry(t *testing.T) {
	dir := folder(t)
	mark := newMark()
	cmd := dir.Command("/bin/sh", "-c", idle)
	cmd.Env = append([]string{mark}, cmd.Env...)
	first := testrig.Start(t, cmd)
	first.WaitFor("\n")
	last := shell(dir.With(mark), idle)
	shell(dir.With(mark+"0"), idle)
	shell(dir.With("OTHER_"+mark), idle)
	testrig.Equal(t, slices.Sorted(slices.Values(proc.Marked(mark))), slices.Sorted(slices.Values([]int{first.Pid(), last.Pid()})))
}

func TestEndMarkedTerminatesThenKillsAndSparesOthers(t *testing.T) {
	dir := folder(t)
	mark := newMark()
	willing := shell(dir.With(mark), idle)
	stubborn := shell(dir.With(mark), "trap '' TERM; "+idle)
	other := shell(dir.With(newMark()), idle)
	proc.EndMarked(mark)
	testrig.Equal(t, willing.Wait(), 128+int(syscall.SIGTERM))
	testrig.Equal(t, stubborn.Wait(), 128+int(syscall.SIGKILL))
	other.Signal(syscall.SIGUSR1)
	testrig.Equal(t, other.Wait(), 128+int(syscall.SIGUSR1))
}

func TestEndSendsNoSIGTERMToAProcessThatStartsLater(t *testing.T) {
	dir := folder(t)
	first := shell(dir, idle)
	cleanUp := shell(dir, idle)
	next := first
	proc.End(func() []int {
		current := next
		next = cleanUp
		if !current.Running() {
			return nil
		}
		return []int{current.Pid()}
	})
	testrig.Equal(t, first.Wait(), 128+int(syscall.SIGTERM))
	testrig.Equal(t, cleanUp.Wait(), 128+int(syscall.SIGKILL))
}
