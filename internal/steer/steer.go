// Package steer is what the commands and the page have in common when a person changes a card or pauses the slots, and
// the words that say what came of it.
package steer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/pause"
)

// Park holds a card wherever it is. The reason may be empty.
func Park(ctx context.Context, q *card.Queue, number int, reason string) error {
	return q.SetAside(ctx, number, cmp.Or(strings.TrimSpace(reason), "set aside by "+q.Me.String()))
}

// Pause stops claiming and landing, and then turns off auto-merge. q needs no forge, so that a pause works while the
// forge's API does not. A pause that is returned stands, even with an error.
func Pause(ctx context.Context, q *card.Queue, reason string) (*pause.Record, error) {
	standing, err := q.Pause(ctx, reason)
	if err != nil {
		return nil, err
	}
	q.Forge, err = connect.Open(ctx, q.Workspace)
	if err != nil {
		return &standing, err
	}
	return &standing, q.StopAutoMerges(ctx)
}

// Paused says what a pause means.
func Paused(standing pause.Record) string {
	return fmt.Sprintf("Claiming and landing are %s, in every clone. Sessions finish their cards.", standing)
}

// Resume ends the pause, and says whether there was one.
func Resume(ctx context.Context, q *card.Queue) (said string, err error) {
	ended, err := q.Resume(ctx)
	switch {
	case err != nil:
		return "", err
	case ended == nil:
		return "Nothing was paused.", nil
	}
	return fmt.Sprintf("Claiming and landing go on. They were %s.", ended), nil
}
