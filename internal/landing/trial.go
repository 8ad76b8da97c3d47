package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/text"
)

// CI checks a batch on a branch and a pull request that are never merged. The branch's commit says all there is to know of
// the batch, so any clone can go on with it or delete it.

const (
	// trialBranch is among the cards' branches, so that it is fetched with them, and rules that allow them allow it.
	trialBranch = git.CardBranches + "batch"
	// The title and the body never change, since an edit can start CI again. The prefix passes the usual title checks.
	trialTitle = "chore: check a batch of cards (do not merge)"
	trialBody  = "slotkit's merge queue runs CI here, on several pull requests together. The last commit names them. " +
		"Each is then merged by itself, and this one is closed.\n\n## Changelog\n\nNone\n"
	memberLine = "Card %d %s\n"
	jobPrefix  = "Expects "

	// faultLasts is how long cards land one at a time after a batch could not be checked.
	faultLasts = time.Hour
	// maxSilence is how long a trial waits for a check that has not begun.
	maxSilence = 10 * time.Minute
)

// pullCloser is a forge on which a pull request can be closed.
type pullCloser interface {
	ClosePull(ctx context.Context, number int) error
}

// trial is the batch's branch as last fetched. The zero value is none.
type trial struct {
	commit, tree, onto string
	members            []trialMember // none when it probes the base
	jobs               []string      // those that must report
	started            time.Time

	pull      int // 0 if none is open
	checks    standing.Tally
	pending   standing.Pending
	isRunning bool   // on the present base
	gaveUp    string // why CI will not say
}

type trialMember struct {
	card int
	head string
	// isGone is set when the card's branch has moved since.
	isGone bool
}

func (t trial) probes(base string) bool { return t.pull != 0 && t.onto == base && len(t.members) == 0 }

func (t trial) cards() (cards []int) {
	for _, member := range t.members {
		cards = append(cards, member.card)
	}
	return cards
}

// parseTrial reads a commit's tree, time, parents and message, each from a line of its own.
func parseTrial(commit, logged string) (t trial) {
	t.commit = commit
	lines := strings.Split(logged+"\n\n\n", "\n")
	t.tree = lines[0]
	seconds, _ := strconv.ParseInt(lines[1], 10, 64) // without it, the trial is overdue
	t.started = time.Unix(seconds, 0)
	t.onto, _, _ = strings.Cut(lines[2], " ")
	for _, line := range lines[3:] {
		if job, ok := strings.CutPrefix(line, jobPrefix); ok {
			t.jobs = append(t.jobs, job)
		}
		var member trialMember
		if _, err := fmt.Sscanf(line+"\n", memberLine, &member.card, &member.head); err == nil {
			t.members = append(t.members, member)
		}
	}
	return t
}

// observeTrial reads the batch's branch and its checks, and records their result.
func (p *pass) observeTrial(ctx context.Context) error {
	q := p.Queue
	p.trial = trial{}
	if !q.Forge.Info().HasChecks {
		return nil
	}
	commit, err := q.Shared.Tip(ctx, trialBranch)
	if err != nil || commit == "" {
		return err
	}
	logged, err := q.Repo.Run(ctx, "log", "-1", "--no-show-signature", "--format=%T%n%ct%n%P%n%B", commit, "--")
	if err != nil {
		return err
	}
	p.trial = parseTrial(commit, logged)
	pull, err := q.Forge.FindPull(ctx, trialBranch)
	if errors.Is(err, forge.ErrNotFound) { // a lander was killed before it opened one, or someone closed it
		return nil
	} else if err != nil {
		return err
	}
	status, err := q.Forge.Status(ctx, pull.Number)
	if err != nil {
		return err
	}
	p.trial.pull = pull.Number
	if status.Head == commit {
		p.trial.checks = standing.Count(status.Checks, q.Config.Land)
	}
	if err := p.findGoneMembers(ctx); err != nil {
		return err
	}
	return p.judgeTrial()
}

func (p *pass) findGoneMembers(ctx context.Context) error {
	if len(p.trial.members) == 0 {
		return nil
	}
	claims, err := p.Queue.Claims(ctx)
	for i, member := range p.trial.members {
		tip := ""
		if at := indexOfClaim(claims, member.card); at >= 0 && err == nil {
			tip, err = p.Queue.Shared.Tip(ctx, claims[at].Branch)
		}
		p.trial.members[i].isGone = tip != member.head
	}
	return err
}

func (p *pass) judgeTrial() error {
	t := &p.trial
	t.pending = t.checks.Expecting(t.jobs, true)
	limit := p.Queue.Config.Land.Timeout.Duration
	if t.pending.Silent {
		limit = min(limit, maxSilence)
	}
	switch {
	case len(t.checks.Failed) > 0 && len(t.members) > 0, t.pending.IsZero() && len(t.checks.NotStarted) == 0:
		return p.recordTrial()
	case t.onto != p.base.commit:
	case len(t.checks.NotStarted) > 0:
		t.gaveUp = standing.NotStartedReason(t.checks.NotStarted)
	case time.Since(t.started) > limit:
		t.gaveUp = fmt.Sprintf("pull request #%d, on which a batch is checked, had no result within %s (%s)", t.pull, text.Exact(limit), t.pending)
	default:
		t.isRunning = true
		p.memory.Began(t.cards(), t.onto)
	}
	if t.gaveUp != "" && len(t.members) > 0 && p.soloReason() == "" {
		p.landSolo(t.gaveUp, faultLasts)
	}
	return nil
}

// recordTrial records the result of a batch, once.
func (p *pass) recordTrial() error {
	t := p.trial
	run := runOf(t.commit, t.checks)
	if len(t.members) == 0 || p.history.Has(ciKey(t.tree), run.ID) {
		return nil
	}
	cards := t.cards()
	p.memory.Batch = cards
	p.memory.Ended(cards, run.Passed)
	said := fmt.Sprintf("CI passed on pull request #%d, in a batch of %s", t.pull, nameCards(cards))
	if !run.Passed {
		said = fmt.Sprintf("%s failed on pull request #%d, in a batch of %s", run.Failed, t.pull, nameCards(cards))
	}
	for _, number := range cards {
		journal.Append(p.Queue.State, journal.Event{Kind: journal.Gate, Card: number, Text: said})
	}
	if p.memory.BatchesFail() {
		p.landSolo(run.Failed+" fails on every batch's pull request, and on no card's: list it in land.ignore_checks", ruleLasts)
	}
	return p.recordCI(ciKey(t.tree), t.tree, cards[len(cards)-1], run)
}

// runningBatch returns the cards that CI is checking, unless one of them can no longer land as it is checked.
func (p *pass) runningBatch() []int {
	isOut := func(member trialMember) bool {
		t := p.turnByCard(member.card)
		return member.isGone || t == nil || t.settled && !t.leads || t.isCandidate() && t.isRed()
	}
	if !p.trial.isRunning || p.base.health.Red != nil || slices.ContainsFunc(p.trial.members, isOut) {
		return nil
	}
	return p.trial.cards()
}
