package demo

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/proc"
)

const slots = 3

// runSlots runs the slots until every card has landed or one is parked, and then shows the board.
func (s *sandbox) runSlots(ctx context.Context) error {
	fmt.Fprintf(s.Out, "$ %s slot    (in %d terminals)\n", invoked.Name(), slots)
	running, stop := context.WithCancelCause(ctx)
	var all sync.WaitGroup
	var screen sync.Mutex
	for n := 1; n <= slots; n++ {
		all.Go(func() {
			cmd := s.command(running, s.binary, "slot", strconv.Itoa(n))
			err := relay(cmd, func(line string) {
				screen.Lock()
				defer screen.Unlock()
				if running.Err() == nil {
					fmt.Fprintf(s.Out, "slot %d | %s\n", n, line)
				}
			})
			stop(errors.Join(fmt.Errorf("slot %d quit early", n), err))
		})
	}
	err := s.awaitLanding(running)
	if err == nil && s.site != nil { // Gitea closes a card a moment before its landing finishes
		err = s.prepare(running, []string{s.binary, "land"})
	}
	screen.Lock()
	fmt.Fprintln(s.Out)
	err = errors.Join(err, s.show(ctx, invoked.Name()+" status", s.binary, "status"))
	stop(nil)
	screen.Unlock()
	all.Wait()
	return err
}

// relay runs a slot, and passes on each line that it prints.
func relay(cmd *exec.Cmd, print func(line string)) error {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.SysProcAttr = proc.EndWithParent()
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		print(lines.Text())
	}
	return cmd.Wait()
}

func (s *sandbox) awaitLanding(ctx context.Context) error {
	for clock.Sleep(ctx, 500*time.Millisecond) == nil {
		var open []struct {
			Number int
			State  card.State
		}
		listed, err := s.command(ctx, s.binary, "card", "list", "--json").Output()
		if err == nil {
			err = json.Unmarshal(listed, &open)
		}
		if ctx.Err() == nil && (err != nil || len(open) == 0) {
			return err
		}
		for _, c := range open {
			if c.State == card.Parked {
				return fmt.Errorf("card #%d did not land: it is parked", c.Number)
			}
		}
		if err := s.checkTroubles(ctx); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// checkTroubles returns an error for a trouble, such as a red base, since nobody is there to fix it.
func (s *sandbox) checkTroubles(ctx context.Context) error {
	var asks []inbox.Ask
	listed, err := s.command(ctx, s.binary, "asks", "--json").Output()
	if err == nil {
		err = json.Unmarshal(listed, &asks)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if at := slices.IndexFunc(asks, func(ask inbox.Ask) bool { return ask.Kind == inbox.Trouble }); at >= 0 {
		return fmt.Errorf("the cards did not land: %s", asks[at].Summary)
	}
	return nil
}
