package card

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/text"
)

// Pause stops claiming and landing in every clone. Without a reason, a pause that stands is left as it is.
func (q *Queue) Pause(ctx context.Context, reason string) (pause.Record, error) {
	record := pause.Record{Since: now(), By: q.personName(ctx), Reason: strings.TrimSpace(text.LF(reason))}
	if len([]rune(record.Reason)) > pause.MaxReason {
		return record, exit.Usagef("the reason has more than %d characters: shorten it. Nothing was paused", pause.MaxReason)
	}
	if err := q.Shared.Sync(ctx); err != nil {
		return record, err
	}
	standing, err := pause.Read(ctx, q.Shared)
	if err != nil {
		return record, err
	}
	if standing != nil && record.Reason == "" {
		return *standing, nil
	}
	defer q.signalChange()
	if _, err := pause.Set(ctx, q.Shared, &record, record.String()); err != nil {
		return record, err
	}
	journal.Append(q.State, journal.Event{Kind: journal.Pause, Text: "claiming and landing were " + record.String()})
	return record, nil
}

// Resume ends the pause, and returns it. That is nil if there was none.
func (q *Queue) Resume(ctx context.Context) (*pause.Record, error) {
	if err := q.Shared.Sync(ctx); err != nil {
		return nil, err
	}
	defer q.forget()
	said := "resumed by " + q.personName(ctx)
	ended, err := pause.Set(ctx, q.Shared, nil, text.Line(said))
	if ended != nil && err == nil {
		journal.Append(q.State, journal.Event{Kind: journal.Pause, Text: "claiming and landing were " + said})
	}
	return ended, err
}

func (q *Queue) personName(ctx context.Context) string {
	name, _ := q.Repo.Run(ctx, "config", "user.name") // it fails when there is none
	if name == "" {
		return q.Me.String()
	}
	return name + " on " + q.Me.Host
}

// checkUnpaused returns ErrNoneReady while a pause stands, as last fetched.
func (q *Queue) checkUnpaused(ctx context.Context) error {
	standing, err := pause.Read(ctx, q.Shared)
	if standing == nil {
		return err
	}
	return pausedError(*standing)
}

func pausedError(standing pause.Record) error {
	return exit.Describe(ErrNoneReady, "claiming is %s: `%s resume` ends that", standing, invoked.Name())
}

// StopAutoMerges is StopLanding for every card that has a pull request.
func (q *Queue) StopAutoMerges(ctx context.Context) error {
	if err := q.Shared.Sync(ctx); err != nil {
		return err
	}
	claims, err := q.Claims(ctx)
	for _, c := range claims {
		failure := q.StopLanding(ctx, c)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("pull request #%d: %w", c.PR, failure))
		}
		if IsTransient(failure) || affectsEveryCard(failure) {
			break
		}
	}
	return err
}

// StopLanding keeps the forge from merging a card's pull request by itself, and leaves the card its place in line.
// The claim is told first, or a lander would take this for a person's turning auto-merge off, and park the card.
func (q *Queue) StopLanding(ctx context.Context, c Claim) error {
	if c.Scheduled {
		if _, err := q.SetScheduled(ctx, c, false); err != nil && !errors.Is(err, ErrMovedOn) {
			return err
		}
	}
	return q.stopAutoMergeOf(ctx, c)
}

// stopAutoMergeOf is StopAutoMerge for a pull request that may have been deleted.
func (q *Queue) stopAutoMergeOf(ctx context.Context, c Claim) error {
	if err := q.StopAutoMerge(ctx, c.PR); !errors.Is(err, forge.ErrNotFound) {
		return err
	}
	return nil
}
