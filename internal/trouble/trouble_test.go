package trouble

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

var errRefused = exit.Errorf(exit.NoAuth, "log in at https://me:hunter2@forge.test")

type clone struct {
	t       *testing.T
	dir     state.Dir
	running []int
}

func newClone(t *testing.T, running ...int) *clone {
	return &clone{t, state.Dir(t.TempDir()), running}
}

func (c *clone) witness(slot int) *Witness {
	return &Witness{Dir: c.dir, Slot: slot, Running: func(n int) bool { return slices.Contains(c.running, n) }}
}

func (c *clone) check(slot int, result error) {
	c.witness(slot).Recheck(c.t.Context(), func(context.Context, Cause) error { return result })
}

func (c *clone) standing(want int) []Trouble {
	c.t.Helper()
	all, err := List(c.dir)
	testrig.Must(c.t, err)
	if len(all) != want {
		c.t.Fatalf("want %d troubles, got %+v", want, all)
	}
	return all
}

func TestCauseOf(t *testing.T) {
	for stderr, want := range map[string]Cause{
		"fatal: Authentication failed for 'https://forge.test/r.git/'":                           GitLogin,
		"fatal: could not read Password for 'https://me@forge.test': terminal prompts disabled":  GitLogin,
		"fatal: unable to access 'https://forge.test/r/': The requested URL returned error: 403": GitLogin,
		"error: RPC failed; HTTP 401 curl 22":                                                    GitLogin,
		"fatal: repository 'https://forge.test/r.git/' not found":                                GitLogin,
		"ERROR: Repository not found.":                                                           GitLogin,
		"git@forge.test: Permission denied (publickey).":                                         GitLogin,
		"Host key verification failed.":                                                          GitLogin,
		"ERROR: Permission to o/r.git denied to me.":                                             GitLogin,
		"ERROR: The key you are authenticating with has been marked as read only.":               GitLogin,
		"fatal: write error: No space left on device":                                            DiskFull,
		"fatal: unable to access 'https://forge.test/r/': The requested URL returned error: 502": "",
		"ssh: connect to host forge.test port 22: Connection refused":                            "",
		"remote: You are not allowed to push code to protected branches on this project.":        "",
		"! [rejected] refs/slotkit/claims/403 (stale info)":                                      "",
	} {
		if got := CauseOf(fmt.Errorf("claim: %w", &git.Error{Command: "push", Stderr: stderr})); got != want {
			t.Errorf("%s: got %q, want %q", stderr, got, want)
		}
	}
	testrig.Equal(t, CauseOf(&git.Error{Command: "submodule", Stderr: "fatal: Authentication failed"}), "") // which a card may have added
	testrig.Equal(t, CauseOf(errRefused), Token)
	testrig.Equal(t, CauseOf(syscall.EDQUOT), DiskFull)
	testrig.Equal(t, CauseOf(nil), "")
}

func TestEverySlotThatMetATroubleMustSeeItGone(t *testing.T) {
	c := newClone(t, 1, 2, 3, 4)
	for _, slot := range []int{1, 2, 3, Landing} {
		Report(c.dir, slot, errRefused)
	}
	c.check(1, errRefused)
	testrig.Lacks(t, c.standing(1)[0].Detail, "hunter2")
	c.check(4, nil)
	c.check(1, nil)
	c.standing(1)
	c.running = []int{1, 2}
	c.check(2, nil)
	c.standing(0)
}

func TestEachTroubleIsAnnouncedOnce(t *testing.T) {
	c := newClone(t)
	announce := func() bool {
		testrig.Must(t, Raise(c.dir, CINotStarted, "no minutes"))
		first, err := MarkAnnounced(c.dir, c.standing(1)[0])
		testrig.Must(t, err)
		return first
	}
	testrig.Equal(t, []bool{announce(), announce()}, []bool{true, false})
	c.check(1, nil)
	c.witness(1).Succeeded()
	testrig.Equal(t, announce(), false)
	testrig.Must(t, Clear(c.dir, CINotStarted))
	testrig.Equal(t, announce(), true)
}

func TestTroubleThatNoCheckSeesStandsUntilWorkSucceeds(t *testing.T) {
	c := newClone(t, 1)
	Report(c.dir, 1, errRefused)
	testrig.Equal(t, c.standing(1)[0].Certain(), false)
	c.check(1, nil)
	c.standing(0)
	Report(c.dir, 1, errRefused)
	c.check(1, nil)
	testrig.Equal(t, c.standing(1)[0].Certain(), true)
	c.witness(1).Succeeded()
	c.standing(0)
}

func TestTroubleThatItsCheckSawIsNotElusiveWhenItComesBack(t *testing.T) {
	c := newClone(t, 1)
	Report(c.dir, 1, errRefused)
	c.check(1, errRefused)
	c.check(1, nil)
	Report(c.dir, 1, errRefused)
	testrig.Equal(t, c.standing(1)[0].Evidence, Reported)
}

func TestOnlyANewSessionShowsThatTheAccountWorks(t *testing.T) {
	c := newClone(t, 1, 2)
	testrig.Must(t, errors.Join(Meet(c.dir, 1, agentAccount, "logged out"), Meet(c.dir, 1, SlotFault, "the setup failed")))
	c.witness(2).SessionWorks("", time.Now().Add(-time.Hour))
	c.standing(2)
	c.witness(2).SessionWorks("", time.Now().Add(time.Second))
	testrig.Equal(t, c.standing(1)[0].Concerns(2), false)
	c.witness(1).SessionWorks("", time.Now())
	c.standing(0)
}

func TestHinderedCoversASessionThatATroubleOverlapped(t *testing.T) {
	c := newClone(t, 1, 2)
	earlier, later := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	testrig.Must(t, Raise(c.dir, CINotStarted, "no minutes"))
	testrig.Equal(t, Hindered(c.dir, 1, earlier), false)
	Report(c.dir, 1, errRefused)
	testrig.Equal(t, []bool{Hindered(c.dir, 1, earlier), Hindered(c.dir, 2, earlier)}, []bool{true, false})
	c.check(1, nil)
	testrig.Equal(t, []bool{Hindered(c.dir, 1, earlier), Hindered(c.dir, 1, later)}, []bool{true, false})
}

func TestEveryTroubleFitsTheReservedRoom(t *testing.T) {
	c := newClone(t)
	size := func() int64 {
		info, err := os.Stat(file(c.dir).Path)
		testrig.Must(t, err)
		return info.Size()
	}
	testrig.Must(t, Reserve(c.dir))
	kept := size()
	for _, cause := range []Cause{GitLogin, Token, DiskFull, CINotStarted, Signing, agentAccount, SlotFault} {
		testrig.Must(t, Meet(c.dir, 1, cause, strings.Repeat("long ", 10_000)))
	}
	testrig.Equal(t, size(), kept)
}

func TestDamagedFileIsReplacedAndANewerOneKept(t *testing.T) {
	c := newClone(t)
	testrig.Must(t, os.WriteFile(file(c.dir).Path, []byte(`{"vers`), 0o600))
	c.standing(0)
	testrig.Must(t, Raise(c.dir, Token, "expired"))
	c.standing(1)
	testrig.Must(t, os.WriteFile(file(c.dir).Path, []byte(`{"version": 2}`), 0o600))
	testrig.Equal(t, errors.Is(Raise(c.dir, Token, "expired"), state.ErrNewer), true)
}

func TestSessionsTryAnElusiveTroubleAtGrowingGaps(t *testing.T) {
	began := time.Now()
	for _, c := range []struct {
		stood, waited time.Duration
		evidence      Evidence
		want          bool
	}{
		{0, 0, Elusive, false},
		{10 * time.Minute, 9 * time.Minute, Elusive, true},
		{10 * time.Minute, 11 * time.Minute, Elusive, false},
		{5 * time.Hour, 61 * time.Minute, Elusive, false},
		{10 * time.Minute, 0, Confirmed, false},
	} {
		standing := Trouble{Since: began, Last: began.Add(c.stood), Evidence: c.evidence}
		if got := standing.TooSoonToTry(standing.Last.Add(c.waited)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestAnAgentsAccountIsNothingToTheOtherAgent(t *testing.T) {
	for broken, other := range map[string]string{"codex": "claude", "claude": "codex"} {
		c := newClone(t, 1, 2)
		testrig.Must(t, RaiseAccount(c.dir, broken, "logged out"))
		c.witness(2).SessionWorks(other, time.Now().Add(time.Second))
		stands := c.standing(1)[0]
		testrig.Equal(t, []bool{stands.Spares(other), stands.Spares(broken)}, []bool{true, false})
		AccountWorks(c.dir, broken, time.Now().Add(time.Second))
		c.standing(0)
	}
	testrig.Equal(t, Trouble{Cause: DiskFull}.Spares("codex"), false)
}
