package supervisor

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/herdr"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/redirect"
	"github.com/slotkit/slotkit/internal/skill"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
)

// killedChild is a shell's exit code when its child got SIGKILL, as from an agent.command that wraps the client.
const killedChild = 137

// launch is what differs between the sessions of a slot.
type launch struct {
	task      driver.Task
	worktree  string
	title     string
	sessionID string // to resume
	wanted    int    // the only card that it may claim
	carry     *lifecycle.Carry
}

// begin starts a session on the freshly fetched base. Its context is empty, unless it goes on with a card that was set aside.
func (s *slot) begin(ctx context.Context, task driver.Task) error {
	q := s.queue()
	s.show(session.Starting, "preparing the worktree", false)
	s.spend(timesheet.Working, 0)
	s.console.clear()
	if _, err := driver.Program(s.driver, s.setup()); err != nil {
		return err
	}
	base, err := q.FetchBase(ctx)
	if err != nil && task == driver.Chat { // a person may want the session to fix just that
		base, err = q.BaseTip(ctx)
	}
	if err != nil {
		return err
	}
	tree := work.ConfiguredTree(q.Workspace, s.N)
	if err := tree.Reset(ctx, base, s.Log); err != nil {
		return err
	}
	var wanted search
	if s.seeking != nil {
		wanted = *s.seeking
	}
	if err := errors.Join(os.RemoveAll(work.Handouts(s.Slot)), os.RemoveAll(work.Scratch(tree.Dir)), s.resetMeter(wanted.conversation)); err != nil {
		return err
	}
	title := work.Title(s.N, session.Work{})
	return s.run(ctx, launch{task: task, worktree: tree.Dir, title: title, wanted: wanted.card, sessionID: wanted.conversation.ID})
}

// resume carries on with the card that the last session left, in the same conversation where there is one.
func (s *slot) resume(ctx context.Context, last *work.Session) error {
	if err := s.waitOutLimits(ctx, last); err != nil || s.cardGone() {
		return err
	}
	if err := s.refuseDollarBudget(ctx, last); err != nil { // slotkit.toml may have changed during that wait
		return err
	}
	q := s.queue()
	claim, err := last.Renew(ctx, q)
	if err != nil {
		return work.IgnoreLost(err)
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return err
	}
	// The worktree may have been deleted, or left in the middle of a rebase. A reset brings back copied files and runs
	// the setup; in a sound worktree it would only cost time.
	tree := last.Tree(q.Workspace)
	if !tree.Prepared() {
		if err := tree.Reset(ctx, base, s.Log); err != nil {
			return err
		}
	}
	notes, err := last.CheckOut(ctx, q, tree, base)
	if err != nil {
		return err
	}
	if err := s.raiseMeter(last.Work); err != nil {
		return err
	}
	s.console.say("Resuming card #%d.", last.Card)
	next := launch{task: driver.Work, worktree: tree.Dir, title: work.Title(s.N, last.Work), carry: &lifecycle.Carry{Attempt: claim.Attempts, Notes: notes}}
	if _, err := os.Stat(last.Transcript); err == nil && drivers.Wrote(s.driver, last.Agent) {
		next.task = driver.Resume
		next.sessionID = last.SessionID
	}
	return s.run(ctx, next)
}

// run starts the client and returns when it has ended, and all that it started.
func (s *slot) run(ctx context.Context, l launch) error {
	launched := s.launched(l)
	cmd, err := s.command(ctx, l, launched.ID)
	if err != nil {
		return err
	}
	var printed bytes.Buffer
	cmd.Stderr = s.Log
	if s.Headless {
		cmd.WaitDelay = time.Second
		if _, printsCost := s.driver.(driver.ExitCostReader); printsCost {
			cmd.Stdout = &printed
		}
	} else {
		cmd.Stdin = s.In
		cmd.Stdout = s.Out
	}
	// The client gets SIGTERM when the thread that started it ends, as it does when this process is killed.
	cmd.SysProcAttr = proc.EndWithParent()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	restore := s.console.lend()
	stored, unrecorded := store.Launch(s.Slot, launched, func() (int, error) {
		if err := cmd.Start(); err != nil {
			return 0, fmt.Errorf("cannot start %s: check %s (%w)", s.driver.Profile().Name, s.setup().CommandSetting(), err)
		}
		return cmd.Process.Pid, nil
	})
	if cmd.Process == nil {
		restore(false)
		return unrecorded
	}
	processes := proc.Follow(cmd.Process.Pid, session.EnvLaunch+"="+launched.ID)
	live := &work.Session{Session: stored}
	if unrecorded != nil {
		logging.Dropped(errors.Join(cmd.Process.Kill(), ignoreExit(cmd.Wait())), "end a client that has no record", "slot", s.N)
	} else {
		s.show(session.InSession, "", false)
		s.spend(timesheet.Working, live.Card)
		s.watch(ctx, live, cmd)
	}
	processes.End()
	restore(leftModesOn(cmd.ProcessState, s.driver.Profile()))
	if unrecorded != nil {
		return unrecorded
	}
	s.show(session.Starting, "saving the work", false)
	s.spend(timesheet.Working, live.Card)
	return s.recordExit(live, cmd.ProcessState.String(), printed.Bytes())
}

// leftModesOn reports whether a client ended without putting the terminal back.
func leftModesOn(ended *os.ProcessState, agent driver.Profile) bool {
	return !ended.Exited() || ended.ExitCode() == killedChild || agent.SignalLeavesModes && !ended.Success()
}

// ignoreExit passes over the error by which Wait says that a process did not exit with 0.
func ignoreExit(err error) error {
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil
	}
	return err
}

// recordExit applies the client's end, after the cost that a headless one prints as it exits.
func (s *slot) recordExit(live *work.Session, how string, printed []byte) error {
	if reader, ok := s.driver.(driver.ExitCostReader); ok {
		s.bookExitCost(live, reader.ExitCost(printed))
	}
	live.Try(live.Measure())
	if _, err := live.Apply(lifecycle.Exited{How: how}); !errors.Is(err, store.ErrSuperseded) {
		return err
	}
	return nil // the record was deleted; the next round releases whatever claim it had
}

func (s *slot) bookExitCost(live *work.Session, total float64) {
	if total == 0 {
		return
	}
	latest, _ := s.Record().Read() // a session that ends within a tick has reported its id since the last read
	err := s.Meter().Update(func(m *session.Meter) error {
		m.Costs = spending.Book(m.Costs, latest.SessionID, live.Launch, total)
		return nil
	})
	logging.Dropped(err, "book a headless session's cost", "slot", s.N, "cost", total)
}

func (s *slot) launched(l launch) lifecycle.Launched {
	q := s.queue()
	launched := lifecycle.Launched{
		ID:       rand.Text(),
		Agent:    s.kind(),
		Task:     l.task,
		Carry:    l.carry,
		Worktree: l.worktree,
		Headless: s.Headless,
		Planning: s.Plan && l.task != driver.Chat,
		Wanted:   l.wanted,
		Recalled: l.wanted != 0 && l.sessionID != "",
		Skip:     s.skip,
		Labels:   q.Only,
		Base:     s.base,
		Mode:     q.Config.Agent.PermissionMode,
		Nudges:   q.Config.Agent.Nudges,
		Guard: guard.Policy{
			Worktree:  l.worktree,
			Scratch:   work.Scratch(l.worktree),
			Slots:     filepath.Dir(l.worktree),
			Main:      q.Main,
			GitCommon: q.Repo.Common,
			Base:      s.base,
			Remote:    q.Shared.Remote,
			Namespace: q.Shared.Namespace,
			Copied:    q.Config.Worktree.Copy,
		},
	}
	if reader, ok := s.driver.(driver.ActivityReader); ok {
		launched.Registry = reader.Registry()
	}
	return launched
}

func (s *slot) command(ctx context.Context, l launch, id string) (*exec.Cmd, error) {
	q := s.queue()
	scratch := work.Scratch(l.worktree)
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	kept, err := operator.Rules(s.State)
	if err != nil {
		return nil, err
	}
	setup := s.setup()
	setup.Config.Allow = slices.Concat(setup.Config.Allow, operator.Texts(kept))
	cmd, err := s.driver.Command(driver.Launch{
		Setup:     setup,
		Task:      l.task,
		SessionID: l.sessionID,
		Title:     l.title,
		Worktree:  l.worktree,
		Headless:  s.Headless,
		MaxCost:   q.Config.Budget.Cost,
		Readable:  []string{work.Handouts(s.Slot), s.State.Path("gate", "logs"), landing.CleanState(s.State).Path("gate", "logs")},
		Scratch:   scratch,
		Commands:  s.gateCommands(ctx),
		Skill:     s.skillVariant(ctx),
		Env: slices.Concat(work.Ports(q.Workspace, s.N), []string{
			"PWD=" + l.worktree,
			driver.EnvScratch + "=" + scratch,
			driver.EnvAgent + "=" + s.kind(),
			session.EnvSlot + "=" + strconv.Itoa(s.N),
			session.EnvState + "=" + string(s.State),
			session.EnvLaunch + "=" + id,
			invoked.Entry(),
			"SLOTKIT_BIN=" + s.driver.Files(s.Path()).Binary,
			// Mage's cache can serve one worktree's code to another, and its compiles race when they share a folder.
			"MAGEFILE_CACHE=" + s.Path("mage"),
			"MAGEFILE_HASHFAST=",
		}),
	})
	if err != nil {
		return nil, err
	}
	worktree, err := q.Repo.At(ctx, l.worktree)
	if err != nil {
		return nil, err
	}
	if cmd.Env, err = redirect.To(ctx, worktree).Environ(ctx, herdr.WithoutVariables(cmd.Env)); err != nil {
		return nil, err
	}
	if invoked.Agent() == invoked.Binary {
		cmd.Env, err = s.withOwnBinaryFirst(cmd.Env)
	}
	return cmd, err
}

func (s *slot) skillVariant(ctx context.Context) skill.Variant {
	q := s.queue()
	return skill.Variant{
		ReviewByCommand: drivers.ReviewsByCommand(s.driver, q.Config),
		Delegates:       s.offer.Stands(ctx, q.Workspace, drivers.ForTasks(), s.kind()),
	}
}

// gateCommands lists the commands of the base's gate. A fault in it is for `mage gate` to report.
func (s *slot) gateCommands(ctx context.Context) (commands []string) {
	q := s.queue()
	base, err := q.BaseTip(ctx)
	var definition gate.Definition
	if err == nil {
		definition, err = gate.Define(ctx, q.Workspace, base)
	}
	logging.Dropped(err, "read the gate, to allow its commands", "slot", s.N)
	for _, script := range definition.Commands() {
		commands = append(commands, guard.Commands(script)...)
	}
	return commands
}
