package pr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/text"
)

// Checked is how a pull request's head stands once its checks are in.
type Checked struct {
	Number int      `json:"number"`
	Head   string   `json:"head"`
	Green  bool     `json:"green"`
	Faults []string `json:"faults"` // red checks, conflicts and reviewers' remarks
	// NeedsPerson is why it is not green, where that is nothing for the card's holder to fix. The card can be handed off.
	NeedsPerson string `json:"needs_person,omitempty"`
}

// Wait follows the checks of the worktree's HEAD until all have passed, something needs a fix, or only a person can help.
func Wait(ctx context.Context, q *card.Queue, l card.Lease, timeout time.Duration, progress io.Writer) (Checked, error) {
	head, err := q.Repo.Resolve(ctx, "HEAD")
	if err != nil {
		return Checked{}, err
	}
	defer showAwaited(q.State, l.Card, "")
	start, said := time.Now(), ""
	for {
		result, pending, err := pollChecks(ctx, q, l, head)
		if card.IsTransient(err) && ctx.Err() == nil {
			pending = standing.Pending{Note: text.Line(err.Error())}
		} else if pending.IsZero() {
			return result, err
		}
		waited := time.Since(start)
		if waited >= timeout {
			return result, fmt.Errorf("pull request #%d is not green after %s: %s. Run `%s pr wait` again%s",
				result.Number, text.Exact(timeout), pending, invoked.Name(), pending.Advice())
		}
		if pending.String() != said {
			said = pending.String()
			showAwaited(q.State, l.Card, said)
			fmt.Fprintf(progress, "%s: %s\n", git.Short(head), pending)
		}
		// Quick checks are seen quickly, and slow ones cost few requests.
		if err := clock.Sleep(ctx, min(time.Second+waited/5, 2*q.Pace(), timeout-waited)); err != nil {
			return result, err
		}
	}
}

func pollChecks(ctx context.Context, q *card.Queue, l card.Lease, head string) (result Checked, pending standing.Pending, err error) {
	base, err := q.FetchBase(ctx)
	if err != nil {
		return result, pending, err
	}
	c, err := q.ClaimOf(ctx, l.Card)
	if err != nil {
		return result, pending, err
	}
	result = Checked{Number: c.PR, Head: head, Faults: []string{}}
	if err := l.Check(c); err != nil {
		return result, pending, err
	}
	if err := pushed(c, head); err != nil {
		return result, pending, err
	}
	why, status, err := q.FinishIfClosed(ctx, c)
	if err != nil {
		return result, pending, err
	} else if why != "" {
		return result, pending, exit.Describe(card.ErrClaimLost, "card #%d needs no more work: %s", c.Card, why)
	}
	baseName, err := q.Base(ctx)
	if err != nil {
		return result, pending, err
	}
	result.NeedsPerson = standing.Retargeted(status.Pull, baseName)
	if result.NeedsPerson != "" {
		return result, pending, nil
	}
	if status.Head != head {
		if tip, err := q.Shared.Tip(ctx, c.Branch); err != nil || tip == head {
			return result, standing.Pending{Note: "the forge has not seen the push yet"}, err
		}
		return result, pending, fmt.Errorf("someone has changed %s: run `git merge %s`, then `%s gate` and `%[3]s pr`",
			c.Branch, q.Shared.Local("refs/heads/"+c.Branch), invoked.Name())
	}
	if err := guardChecks(ctx, q, c, status, base); err != nil {
		return result, pending, err
	}
	s, err := standing.Assess(ctx, q, c, status, base)
	switch {
	case err != nil:
		return result, pending, err
	case !s.IsFaulty() && len(s.Checks.NotStarted) > 0:
		result.NeedsPerson = standing.NotStartedReason(s.Checks.NotStarted)
		return result, pending, nil
	case !s.IsFaulty():
		result.Green = s.Pending.IsZero()
		return result, s.Pending, nil
	}
	if result.NeedsPerson, err = failsOnBaseToo(ctx, q, c, s, base); err != nil || result.NeedsPerson != "" {
		return result, pending, err
	}
	result.Faults = s.Faults(ctx, q)
	if len(s.Requests) > 0 {
		result.Faults = slices.Concat(result.Faults, s.Requests.Texts(), []string{standing.ReplyAdvice()})
		_, err = q.RecordRemarks(ctx, l, s.Requests.Refs(), head)
	}
	return result, pending, err
}

// failsOnBaseToo says so if all that is wrong with a pull request is checks that fail on the base as well. It says
// nothing to a card of priority 0, which may be the one to fix them.
func failsOnBaseToo(ctx context.Context, q *card.Queue, c card.Claim, s standing.Standing, base string) (string, error) {
	if s.Conflict != "" || len(s.Requests) > 0 {
		return "", nil
	}
	onBase, err := standing.OfCommit(ctx, q, base)
	health, unread := basehealth.Read(ctx, q.Shared)
	failing := standing.Jobs(onBase.Failed)
	if health.Red != nil {
		failing = append(failing, health.Red.Checks...)
	}
	own := func(job string) bool { return !slices.Contains(failing, job) }
	if err := errors.Join(err, unread); err != nil || slices.ContainsFunc(standing.Jobs(s.Checks.Failed), own) {
		return "", err
	}
	if e, err := q.Get(ctx, c.Card); err != nil || e.Priority == 0 {
		return "", err
	}
	return standing.Names(s.Checks.Failed) + " fails on the base too", nil
}

// guardChecks keeps the forge from merging unallowed changes to protected files the moment that their checks pass.
func guardChecks(ctx context.Context, q *card.Queue, c card.Claim, status forge.Status, base string) error {
	if !q.Forge.Info().MakesMerges {
		return nil
	}
	protected, err := q.ProtectedChanges(ctx, c, base, status.Head)
	if err != nil || c.Allows(protected) {
		return err
	}
	return landing.StopAutoMerge(ctx, q, status)
}
