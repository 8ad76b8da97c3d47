package systest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Two git calls within a claim.
const (
	replyToPush    = "push.reply" // the remote has the claim, and the clone does not know
	checkOutOfCard = " -B card/"  // the session's record has the card, and its brief is not written
)

// heldGit stands for git. Of the calls that match $HOLD, it lists each, and holds back number $HOLD_CALL.
const heldGit = `#!/bin/sh
case "$HOLD_CALL:$*" in [0-9]*:*"$HOLD"*)
	echo "$*" | head -n 1 >> "$0.calls"
	if [ $(wc -l < "$0.calls") -ge $HOLD_CALL ] && mkdir "$0.held" 2> /dev/null; then
		for i in $(seq 3000); do [ -e "$0.free" ] && break; sleep 0.02; done
	fi
esac
exec "$0.real" "$@"
`

// crashSite is slot 1 at work on one card, to be struck at a chosen git call.
type crashSite struct {
	slottest.Project
	origin *testrig.Repo
	start  string // the base before the card
	mark   string
	slot   *testrig.Process
}

// runUntil returns once the slot has reached the nth git call that holds text, or has finished without reaching it.
func runUntil(t *testing.T, text string, nth int, settings ...string) crashSite {
	t.Helper()
	p := slottest.New(t, append(settings, `base = "main"`)...)
	origin := p.Publish()
	fileCards(p, 1)
	return holdAt(p, origin, text, nth, "slot", "1", "--drain")
}

// holdAt runs a command, and returns as runUntil does.
func holdAt(p slottest.Project, origin *testrig.Repo, text string, nth int, command ...string) crashSite {
	t := p.T
	t.Helper()
	c := crashSite{Project: p, origin: origin, mark: "CHAOS=" + p.Dir, start: origin.Git("rev-parse", "main")}
	if origin != p.Repo {
		c.Git("config", "remote.origin.receivepack", "env -u CHAOS git receive-pack") // the server outlives a machine
	}
	git := c.Path("bin", "git")
	testrig.Must(t, errors.Join(os.Rename(git, git+".real"), os.WriteFile(git, []byte(heldGit), 0o700)))
	reply := fmt.Appendf(nil, "#!/bin/sh\nexec %s -c %s version > /dev/null 2>&1\n", git, replyToPush)
	testrig.Must(t, os.WriteFile(filepath.Join(c.origin.Git("rev-parse", "--absolute-git-dir"), "hooks", "post-receive"), reply, 0o700))
	c.slot = c.With(c.mark, "HOLD="+text, fmt.Sprint("HOLD_CALL=", nth)).Start("slotkit", command...)
	testrig.Eventually(t, "the git call", func() bool { return c.Exists("bin", "git.held") || !c.slot.Running() })
	return c
}

// strikes are the ways in which a slot's work is cut short. Each signals only what the test's slot started.
var strikes = map[string]func(crashSite){
	"session killed": func(c crashSite) {
		if pid := c.Record(1).PID; proc.Descends(pid, c.slot.Pid()) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may just have ended
		}
	},
	"slot killed":  func(c crashSite) { c.signal(syscall.SIGKILL) },
	"slot stopped": func(c crashSite) { c.signal(syscall.SIGTERM) },
	"machine killed": func(c crashSite) {
		pids := proc.Marked(c.mark)
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} { // so that none sees another die
			for _, pid := range pids {
				_ = syscall.Kill(pid, signal)
			}
		}
	},
}

func (c crashSite) signal(signal syscall.Signal) {
	_ = syscall.Kill(c.slot.Pid(), signal) // at its last calls it may just have ended
}

// recovers restarts the slot, and checks that the card lands once, with all that its sessions wrote.
func (c crashSite) recovers() {
	c.T.Helper()
	c.slot.Wait()
	c.Drain("1")
	if shown := c.Card(1); shown.State != "done" {
		c.T.Fatalf("the card has not landed:\n%s", shown.Text)
	}
	testrig.Equal(c.T, c.origin.Git("rev-list", "--count", c.start+"..main"), "1")
	checkWork([]slottest.Project{c.Project}, c.origin)
}

func TestCardWhoseClaimWasCutShortIsClaimedAfreshAtNoCost(t *testing.T) {
	t.Parallel()
	for name, strike := range strikes {
		for when, call := range map[string]string{"after the push": replyToPush, "before the brief": checkOutOfCard} {
			t.Run(name+" "+when, func(t *testing.T) {
				t.Parallel()
				c := runUntil(t, call, 1, "cards.max_attempts = 1")
				strike(c)
				if name == "slot stopped" {
					testrig.Equal(t, c.slot.Wait(), 0)
					testrig.Equal(t, c.Clone("other").Card(1).State, "ready")
				}
				c.recovers()
			})
		}
	}
	t.Run("rescued by another slot", func(t *testing.T) {
		t.Parallel()
		c := runUntil(t, checkOutOfCard, 1, "cards.max_attempts = 1", `cards.lease = "6s"`)
		strikes["machine killed"](c)
		c.slot.Wait()
		c.Start("slotkit", "slot", "2")
		c.Await(1, "done")
	})
	t.Run("slot stopped in an outage", func(t *testing.T) {
		t.Parallel()
		c := runUntil(t, checkOutOfCard, 1, "cards.max_attempts = 1")
		testrig.Must(t, os.Rename(c.origin.Root, c.origin.Root+".away"))
		strikes["slot stopped"](c)
		testrig.Equal(t, c.slot.Wait(), 1)
		testrig.Must(t, os.Rename(c.origin.Root+".away", c.origin.Root))
		c.recovers()
	})
}

func TestWaitingSlotGivesBackAClaimThatArrivesLateInItsName(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	p.Add("Mend the roof")
	p.Slotkit("card", "claim", "1")
	p.Start("slotkit", "slot", "1").WaitFor("Waiting for a card.")
	ws, err := workspace.Open(t.Context(), p.Root)
	testrig.Must(t, err)
	q, err := card.Open(t.Context(), ws)
	testrig.Must(t, err)
	_, err = q.Change(t.Context(), 1, func(c *card.Claim) error { //nolint:staticcheck // the test needs a claim that no transition makes
		c.Owner = q.Slot(1)
		c.Expires = time.Now().Add(time.Hour)
		return nil
	})
	testrig.Must(t, err)
	testrig.Equal(t, p.Await(1, "done").Attempts, 1)
}

func TestSlotKilledWhileGitMadeItsWorktreeStartsAgain(t *testing.T) {
	t.Parallel()
	for name, undo := range map[string]string{
		"before HEAD":         "rm -r index ../../../../repo.slots/1/*; printf '%040d\\n' 0 > HEAD",
		"before commondir":    "rm -r index ../../../../repo.slots/1/*; : > commondir",
		"within the checkout": "rm ../../../../repo.slots/1/slotkit.toml; mv index index.lock",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := runUntil(t, "worktree add", 1)
			strikes["machine killed"](c)
			c.Git("worktree", "add", "--detach", "--lock", "--reason=initializing", "../repo.slots/1")
			c.OK("sh", "-ec", "cd .git/worktrees/1; "+undo+"; touch -t 202001010000 . *")
			c.recovers()
		})
	}
}
