package card

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// maxTitle is the longest title that every forge takes, in characters.
const maxTitle = 255

// CheckTitle returns a card's or a pull request's title on one line.
func CheckTitle(title string) (string, error) {
	title = strings.Join(strings.Fields(title), " ")
	if title == "" || utf8.RuneCountInString(title) > maxTitle {
		return "", exit.Usagef("a title must have 1 to %d characters: put the details in the body", maxTitle)
	}
	return title, nil
}

func (q *Queue) checkBody(body string) error {
	if size, limit := utf8.RuneCountInString(body), q.Forge.Info().MaxBody; size > limit {
		return exit.Usagef("the body has %d characters, over the limit of %d: move the details to a file in the repository", size, limit)
	}
	return nil
}

func priorityLabel(priority int) (string, error) {
	if priority < 0 || priority > lowestPriority {
		return "", exit.Usagef("priority %d is out of range: give 0 (most urgent) to %d", priority, lowestPriority)
	}
	return priorityPrefix + strconv.Itoa(priority), nil
}

// prepare checks a new card and gives it the labels for its priority and readiness.
func (q *Queue) prepare(c forge.NewCard, priority *int, draft bool) (_ forge.NewCard, err error) {
	if c.Title, err = CheckTitle(c.Title); err != nil {
		return c, err
	}
	c.Body = text.LF(c.Body)
	ready := q.Config.Cards.ReadyLabel
	labels := slices.DeleteFunc(tidyLabels(c.Labels), func(label string) bool {
		return strings.EqualFold(label, ready) || slices.Contains(stateLabels(), label)
	})
	if priority != nil && *priority != priorityOf(labels) {
		label, err := priorityLabel(*priority)
		if err != nil {
			return c, err
		}
		labels = append(slices.DeleteFunc(labels, isPriority), label)
	}
	if !draft {
		labels = append(labels, ready)
	}
	slices.Sort(labels)
	c.Labels = slices.Compact(labels)
	return c, q.checkBody(c.Body)
}

// ExemptsFromPlan reports whether a card filed with these labels would have plan.exempt_label.
func (q *Queue) ExemptsFromPlan(labels []string) bool {
	return forge.Card{Labels: tidyLabels(labels)}.HasLabel(q.Config.Plan.ExemptLabel)
}

func tidyLabels(labels []string) (tidy []string) {
	for _, label := range labels {
		label = strings.Join(strings.Fields(label), " ")
		if label != "" {
			tidy = append(tidy, label)
		}
	}
	return tidy
}

func isPriority(label string) bool { return strings.HasPrefix(strings.ToLower(label), priorityPrefix) }

// Add files a card. A nil priority leaves it to the labels.
func (q *Queue) Add(ctx context.Context, c forge.NewCard, priority *int, draft bool) (forge.Card, error) {
	c, err := q.prepare(c, priority, draft)
	if err != nil {
		return forge.Card{}, err
	}
	if err := q.Shared.Sync(ctx); err != nil {
		return forge.Card{}, err
	}
	if err := q.checkBlockers(ctx, forge.Card{Links: c.BlockedBy}, c.BlockedBy); err != nil {
		return forge.Card{}, err
	}
	defer q.forget()
	return q.Forge.AddCard(ctx, c)
}

// Edit changes a card. One whose text is pinned stays so, since the edit is a maintainer's.
func (q *Queue) Edit(ctx context.Context, number int, e forge.Edit, priority *int) error {
	if err := q.Shared.Sync(ctx); err != nil {
		return err
	}
	card, err := q.read(ctx, number)
	if err != nil {
		return err
	}
	before := card
	if e.Title != nil {
		if card.Title, err = CheckTitle(*e.Title); err != nil {
			return err
		}
		e.Title = new(card.Title)
	}
	if e.Body != nil {
		card.Body = text.LF(*e.Body)
		// New text must not drop the blockers that the old text named.
		if written := bodyOf(card).Read(); q.Forge.Info().BlockersInBody && len(written.Blockers) == 0 {
			kept := slices.DeleteFunc(bodyOf(before).Read().Blockers, only(slices.Concat(e.Unblock, written.Settled)...))
			card.Body = bodyOf(card).Edit(kept, nil)
		}
		if err := q.checkBody(card.Body); err != nil {
			return err
		}
		e.Body = new(card.Body)
	}
	e.AddLabels, e.RemoveLabels = tidyLabels(e.AddLabels), tidyLabels(e.RemoveLabels)
	if priority != nil {
		label, err := priorityLabel(*priority)
		if err != nil {
			return err
		}
		e.AddLabels = append(e.AddLabels, label)
		for _, old := range card.Labels {
			if isPriority(old) && !strings.EqualFold(old, label) {
				e.RemoveLabels = append(e.RemoveLabels, old)
			}
		}
	}
	card.Body = bodyOf(card).Edit(e.Block, e.Unblock)
	card.Links = slices.DeleteFunc(card.Links, only(e.Unblock...))
	if e.Body != nil || len(e.Block) > 0 {
		if err := q.checkBlockers(ctx, card, e.Block); err != nil {
			return err
		}
	}
	defer q.forget()
	if err := q.Forge.EditCard(ctx, number, e); err != nil {
		return err
	}
	return errors.Join(q.movePin(ctx, before, card), q.followEdit(ctx, number, e))
}

// checkBlockers refuses added blockers that do not exist, and a card that would wait for itself.
func (q *Queue) checkBlockers(ctx context.Context, card forge.Card, added []int) error {
	for _, number := range added {
		if _, err := q.read(ctx, number); err != nil {
			return err
		}
	}
	if card.Number == 0 {
		return nil
	}
	if slices.Contains(card.Blockers(), card.Number) {
		return fmt.Errorf("that makes a %s, since a card cannot wait for itself", cycleText([]int{card.Number, card.Number}))
	}
	path, err := q.cycleThrough(ctx, card)
	if path != nil {
		return fmt.Errorf("that makes a %s. Remove one link with `%s card edit %d --unblock %d`",
			cycleText(path), invoked.Name(), path[len(path)-2], card.Number)
	}
	return err
}

// cycleThrough returns a path by which a card with these blockers would wait for itself, or nil.
func (q *Queue) cycleThrough(ctx context.Context, card forge.Card) (path []int, failure error) {
	for _, path := range cycles([]int{card.Number}, func(number int) []int {
		if number == card.Number {
			return awaited(card)
		}
		blocker, err := q.Forge.Card(ctx, number)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			failure = err
		}
		if blocker.Closed { // what is left of its task list holds nothing up
			return blocker.Blockers()
		}
		return awaited(blocker)
	}) {
		if path[0] == card.Number {
			return path, nil
		}
	}
	return nil, failure
}
