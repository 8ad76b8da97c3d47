package card

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// A split is proposed as an ask. Its cards are filed only once that is allowed, so a refusal leaves nothing behind.

const (
	// MaxSplit is the limit on the file of a split, in bytes. The claim carries it.
	MaxSplit    = 64 << 10
	maxChildren = 20
	// filingTerm is how long other clones leave an allowed split to the clone that files it.
	filingTerm = 5 * time.Minute
)

func (c Claim) isSplit() bool { return c.State == Parked && len(c.Children) > 0 }

func (c Claim) splitError() error {
	return fmt.Errorf("card #%d is %s: steer those, or close them to have it back", c.Card, c.Reason)
}

// checkUnsplit refuses a card whose children are filed, or partly so.
func (c Claim) checkUnsplit() error {
	switch {
	case c.isSplit():
		return c.splitError()
	case c.Ask.Is(aside.Split) && c.Ask.Filing != aside.Filing{}:
		return fmt.Errorf("the split of card #%d was allowed, and some of its cards may be filed: `%s answer %s allow` files the rest",
			c.Card, invoked.Name(), c.Ask.ID)
	}
	return nil
}

// SplitAsk checks a file of child cards, and returns the ask that proposes them. It files nothing. waits is set
// when the card already waits with this very proposal.
func (q *Queue) SplitAsk(ctx context.Context, number int, name, source string) (ask aside.Ask, waits bool, err error) {
	parent, err := q.writable(ctx, number)
	if err != nil {
		return ask, false, err
	}
	if open := parent.Claim.Ask; open.Is(aside.Split) && open.Cards == source {
		return *open, true, nil
	}
	children, _, err := q.planSplit(ctx, parent.Card, name, source)
	if err != nil {
		return ask, false, err
	}
	var titles, details []string
	for _, child := range children {
		if line := bodyOf(forge.Card{Body: child.Body, URL: parent.URL}).Read().Unread; line != nil {
			return ask, false, exit.Usagef("%s: line %d of its body looks like a blocker and names no card: reword it, and name blockers in blocked_by",
				child.at, line.Number)
		}
		titles = append(titles, child.card.Title)
		details = append(details, describeChild(child, children))
	}
	return aside.Ask{
		ID:       aside.NewID(),
		Kind:     aside.Split,
		At:       now(),
		Summary:  firstLine(text.Line(fmt.Sprintf("Split it into %d cards: %s", len(children), strings.Join(titles, "; ")))),
		Detail:   strings.Join(details, "\n\n"),
		Format:   "text", // as Markdown, a body could hide text from the person who allows it
		Choices:  []string{"allow", "deny"},
		TextHint: "Deny, with a reason",
		Cards:    source,
	}, false, nil
}

func describeChild(child incoming, all []incoming) string {
	position := func(number int) int {
		return 1 + slices.IndexFunc(all, func(in incoming) bool { return in.Number == number })
	}
	lines := []string{fmt.Sprintf("%d. %s", position(child.Number), child.card.Title)}
	for _, blocker := range child.awaited() {
		if at := position(blocker); at > 0 {
			lines = append(lines, fmt.Sprintf("After: %d. %s", at, all[at-1].card.Title))
		} else {
			lines = append(lines, fmt.Sprintf("After: card #%d", blocker))
		}
	}
	for _, blocker := range child.card.BlockedBy {
		lines = append(lines, fmt.Sprintf("After: card #%d", blocker))
	}
	lines = append(lines, "Labels: "+strings.Join(child.card.Labels, ", "), child.card.Body)
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n   ")
}

// planSplit reads the children, which get their parent's labels, priority and open blockers.
// Those that exist already are not added.
func (q *Queue) planSplit(ctx context.Context, parent forge.Card, name, source string) ([]incoming, *importPlan, error) {
	children, err := decodeCards(name, source)
	if err != nil {
		return nil, nil, err
	}
	if children, err = q.checkCards(children); err != nil {
		return nil, nil, err
	}
	if len(children) < 2 || len(children) > maxChildren {
		return nil, nil, exit.Usagef("%s has %s: a split takes 2 to %d, one to a line", name, text.Count(len(children), "card"), maxChildren)
	}
	inherited, err := q.stillOpen(ctx, parent.Blockers())
	if err != nil {
		return nil, nil, err
	}
	for i := range children {
		child := &children[i]
		if err := cmp.Or(q.adoptChild(child, parent, inherited), q.checkChild(ctx, *child, parent, children)); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", child.at, err)
		}
	}
	plan, err := q.planAgainstForge(ctx, children)
	if err != nil {
		return nil, nil, err
	}
	plan.renumber = true
	return children, plan, nil
}

func (q *Queue) stillOpen(ctx context.Context, cards []int) (open []int, err error) {
	for _, number := range cards {
		isOpen, _, err := q.lookUpBlocker(ctx, number)
		if err != nil {
			return nil, err
		}
		if isOpen {
			open = append(open, number)
		}
	}
	return open, nil
}

func (q *Queue) checkChild(ctx context.Context, child incoming, parent forge.Card, all []incoming) error {
	if child.gh != nil {
		return exit.Usagef("a split's cards are new, and take none of gh's keys: give each a title, a body, a number and blocked_by")
	}
	if child.State != "" && child.State != Ready {
		return exit.Usagef("a split's cards start ready: leave its state out")
	}
	for _, blocker := range child.awaited() {
		if slices.ContainsFunc(all, func(in incoming) bool { return in.Number == blocker }) {
			continue
		}
		path, err := q.cycleThrough(ctx, forge.Card{Number: parent.Number, Links: []int{blocker}})
		if err != nil {
			return err
		}
		if path != nil {
			return exit.Usagef("it is blocked by #%d, which waits for it: give each card a \"number\", and name those in blocked_by", blocker)
		}
	}
	return nil
}

func (q *Queue) adoptChild(child *incoming, parent forge.Card, blockers []int) (err error) {
	labels := slices.Concat(child.Labels, slices.DeleteFunc(slices.Clone(parent.Labels), isPriority))
	priority := child.Priority
	if priority == nil && !slices.ContainsFunc(labels, isPriority) {
		priority = new(priorityOf(parent.Labels))
	}
	body := strings.TrimSpace(fmt.Sprintf("%s\n\nPart of #%d.", strings.TrimSpace(child.Body), parent.Number))
	child.card, err = q.prepare(forge.NewCard{Title: child.Title, Body: body, Labels: labels, BlockedBy: slices.Clone(blockers)}, priority, false)
	child.waits = child.body().Read() // the parent is no task, now that the text says it is part of it
	return err
}

// AllowSplit files the cards of a split as ready, and returns their numbers. After a failure the ask stays open, and
// allowing it again files only the cards that are missing.
func (q *Queue) AllowSplit(ctx context.Context, number int, id string) (children []int, err error) {
	lock, err := state.Await(ctx, q.State.Path("split.lock"))
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	c, err := q.setFiling(ctx, number, id, filingTerm)
	if err != nil {
		return nil, err
	}
	if children, err = q.fileChildren(ctx, c); err != nil {
		_, unreleased := q.setFiling(context.WithoutCancel(ctx), number, id, 0)
		logging.Dropped(unreleased, "leave a split to other clones", "card", number)
		return nil, fmt.Errorf("the cards are not all filed, and `%s answer %s allow` files the rest: %w", invoked.Name(), id, err)
	}
	c, err = q.change(ctx, number, func(c *Claim) error {
		if slices.Equal(c.Children, children) { // a retried write
			return errUnchanged
		}
		if err := c.Awaits(id); err != nil {
			return err
		}
		c.splitInto(children, q.Me, now())
		return nil
	})
	if ignoreUnchanged(err) != nil {
		return nil, err
	}
	q.display(ctx, c)
	return children, nil
}

func (q *Queue) setFiling(ctx context.Context, number int, id string, term time.Duration) (Claim, error) {
	return q.changeOpen(ctx, number, func(c *Claim) error {
		if err := c.Awaits(id); err != nil {
			return err
		}
		if filing := c.Ask.Filing; filing.Clone != q.Me.Clone && now().Before(filing.Until) {
			return exit.Describe(ErrMovedOn, "another clone has allowed it, and is filing the cards")
		}
		c.Ask.Filing = aside.Filing{Clone: q.Me.Clone, Until: now().Add(term)}
		return nil
	})
}

func (q *Queue) fileChildren(ctx context.Context, c Claim) (numbers []int, err error) {
	parent, err := q.read(ctx, c.Card)
	if err != nil {
		return nil, err
	}
	children, plan, err := q.planSplit(ctx, parent, "the split", c.Ask.Cards)
	if err != nil {
		return nil, err
	}
	if err := q.file(ctx, plan); err != nil {
		return nil, err
	}
	for _, child := range children {
		numbers = append(numbers, plan.numbers[child.Number])
	}
	return numbers, nil
}
