package card

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
)

// Census is what only the forge can tell of the cards, at one time. It costs requests, so Recent can use one many times.
// The zero Census knows nothing.
type Census struct {
	cards  map[int]Entry      // the open ones, and the closed ones that still have a claim
	merged map[int]forge.Pull // by number, where a claim does not show the merge or lacks its note
}

// TakeCensus fetches the claims, and asks the forge what Recent needs for the period from since.
func (q *Queue) TakeCensus(ctx context.Context, since time.Time) (Census, error) {
	open, err := q.List(ctx, forge.Query{})
	if err != nil {
		return Census{}, err
	}
	census := Census{cards: map[int]Entry{}, merged: map[int]forge.Pull{}}
	for _, e := range open {
		census.cards[e.Number] = e
	}
	claims, archive, err := q.recentClaims(ctx, since)
	if err != nil {
		return Census{}, err
	}
	for number, c := range claims {
		_, isOpen := census.cards[number]
		if !isOpen {
			closed := c.standIn()
			closed.Closed = true
			census.cards[number] = Entry{Card: closed}
		}
		if c.AwaitsLanding() || !isOpen && c.Since.After(since) {
			census.merged[c.PR] = q.pullOf(ctx, c)
		}
	}
	lacksNote := func(card int) bool {
		c, _ := archived(archive, card)
		return c.merged && c.Released == nil && c.Since.After(since)
	}
	if !slices.ContainsFunc(cardsIn(archive), lacksNote) { // as one that an older slotkit has landed does
		return census, nil
	}
	pulls, err := q.Forge.Merged(ctx, forge.MergedQuery{Since: since.Add(-git.ClockSkew)})
	logging.Dropped(err, "read the release notes of merged cards")
	for _, pull := range pulls {
		census.merged[pull.Number] = pull
	}
	return census, nil
}

// Recent returns the open cards in queue order, and those whose claim has changed since a time. It uses no network, and
// its cost does not grow with the cards that were finished earlier.
func (q *Queue) Recent(ctx context.Context, census Census, since time.Time) ([]Entry, error) {
	claims, archive, err := q.recentClaims(ctx, since)
	if err != nil {
		return nil, err
	}
	numbers := slices.Concat(slices.Collect(maps.Keys(census.cards)), slices.Collect(maps.Keys(claims)), cardsIn(archive))
	slices.Sort(numbers)
	var entries []Entry
	for _, number := range slices.Compact(numbers) {
		entries = append(entries, q.recentEntry(number, census, claims[number], archive))
	}
	sortQueue(entries)
	q.noteRedBase(ctx, entries)
	return entries, nil
}

func (q *Queue) recentEntry(number int, census Census, live Claim, archive *git.Folder) Entry {
	listed, isListed := census.cards[number]
	last, isArchived := archived(archive, number)
	retiredSince := isArchived && listed.Claim.commit != "" && live.commit == ""
	card := listed.Card
	switch {
	case isListed:
		card.Closed = card.Closed || retiredSince
	case live.commit != "":
		card = live.standIn(q.Config.Cards.ReadyLabel)
	default:
		card = last.standIn()
		card.Closed = true
	}
	e := place(card, live, archive.Has(mergedFile(number)), q.Config.Cards.ReadyLabel, q.Me, now())
	e.addArchived(archive)
	// Only the census has judged its author and its blockers.
	if e.State == Ready && (listed.State == Blocked || listed.State == Draft) && listed.Claim.commit == live.commit {
		e.State = listed.State
		e.Why = listed.Why
	}
	if pull := census.merged[e.Claim.PR]; pull.State == forge.PullMerged && (e.State == Done || e.Claim.AwaitsLanding()) {
		e.State = Done
		e.Claim = e.Claim.mergedBy(pull)
		e.Title = cmp.Or(e.Title, pull.Title)
	}
	e.Title = cmp.Or(e.Title, e.Claim.Branch)
	return e
}

// recentClaims returns the live claims, and the archive with at least the claims that have changed since a time.
func (q *Queue) recentClaims(ctx context.Context, since time.Time) (map[int]Claim, *git.Folder, error) {
	// Claims come first, as in view.
	claims, err := q.readClaims(ctx, "claims")
	if err != nil {
		return nil, nil, err
	}
	delete(claims, landing)
	archive, err := q.Shared.Load(ctx, archiveRef, q.Shared.ChangedSince(ctx, archiveRef, since))
	return claims, archive, err
}

// cardsIn returns the cards whose files were loaded.
func cardsIn(archive *git.Folder) (cards []int) {
	for file := range archive.Files {
		number, _, _ := strings.Cut(file, ".")
		if card, err := strconv.Atoi(number); err == nil {
			cards = append(cards, card)
		}
	}
	return cards
}

// standIn is the card as far as its claim tells.
func (c Claim) standIn(labels ...string) forge.Card {
	return forge.Card{Number: c.Card, Title: c.Title, URL: c.URL, Labels: labels}
}

// pullOf returns a claim's pull request, or the zero one if it has none or that cannot be read.
func (q *Queue) pullOf(ctx context.Context, c Claim) forge.Pull {
	if c.PR == 0 {
		return forge.Pull{}
	}
	status, err := q.readPull(ctx, c.PR)
	logging.Dropped(err, "read a card's pull request", "card", c.Card)
	return status.Pull
}

// mergedBy returns the claim as the archive will have it, if pull has been merged. It is only for showing.
func (c Claim) mergedBy(pull forge.Pull) Claim {
	if pull.State != forge.PullMerged {
		return c
	}
	if !c.merged {
		c.History = slices.Clone(c.History)
		c.finish(endMerged, pull.MergedAt)
	}
	c.keepNoteOf(pull)
	return c
}
