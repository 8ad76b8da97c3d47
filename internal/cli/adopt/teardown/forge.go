package teardown

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/state"
)

// ownLabelPrefix starts the labels that mean nothing without slotkit.
const ownLabelPrefix = "agent:"

// labeler is a forge whose labels exist apart from the cards.
type labeler interface {
	Labels(ctx context.Context) ([]string, error)
	DeleteLabels(ctx context.Context, names []string) error
}

// surveyForge finds a hosted forge's labels, or the local forge's open cards, which go with the refs.
func (v *Inventory) surveyForge(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	q, err := card.Open(bounded, v.queue.Workspace)
	if err == nil {
		v.queue = q
		v.labeler, _ = q.Forge.(labeler)
		if v.labeler == nil {
			return v.findOpenCards(bounded)
		}
		v.Labels, err = v.unwantedLabels(bounded)
	}
	if err != nil {
		v.Labels = nil
		v.leave("Any labels on the forge stay, since it could not be read: %v", err)
	}
	return ctx.Err()
}

// unwantedLabels leaves out a label such as a priority while an issue has it, since deleting it would strip the issue.
func (v *Inventory) unwantedLabels(ctx context.Context) (unwanted []string, err error) {
	existing, err := v.labeler.Labels(ctx)
	if err != nil {
		return nil, err
	}
	for _, label := range v.queue.Labels() {
		if !(forge.Card{Labels: existing}).HasLabel(label) {
			continue
		}
		var bearers []forge.Card
		if !strings.HasPrefix(label, ownLabelPrefix) {
			if bearers, err = v.queue.Forge.Cards(ctx, forge.Query{Label: label, Closed: true}); err != nil {
				return nil, err
			}
		}
		if len(bearers) > 0 {
			v.leave("The label %s stays, since issues have it.", label)
		} else {
			unwanted = append(unwanted, label)
		}
	}
	return unwanted, nil
}

func (v *Inventory) removeLabels(ctx context.Context) error {
	if len(v.Labels) == 0 {
		return nil
	}
	if err := v.labeler.DeleteLabels(ctx, v.Labels); err != nil {
		return fmt.Errorf("delete the labels: %w", err)
	}
	remaining, err := v.labeler.Labels(ctx)
	v.Labels = slices.DeleteFunc(v.Labels, func(label string) bool {
		stays := forge.Card{Labels: remaining}.HasLabel(label)
		if stays {
			v.leave("The label %s stays, since the forge still lists it, as it does an organisation's.", label)
		}
		return stays
	})
	return err
}

func (v *Inventory) findOpenCards(ctx context.Context) error {
	if v.queue.Shared.Remote != "" && len(v.shared) == 0 { // the remote has no cards, or keeps them
		return nil
	}
	open, err := v.queue.Forge.Cards(ctx, forge.Query{})
	if len(open) > 0 {
		v.Export = filepath.Join(v.queue.Repo.Common, "slotkit-cards-"+time.Now().Format("20060102-150405")+".jsonl")
	}
	return err
}

// exportCards writes the cards as `card export` prints them.
func (v *Inventory) exportCards(ctx context.Context) error {
	if v.Export == "" {
		return nil
	}
	entries, err := v.queue.List(ctx, forge.Query{Closed: true})
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b card.Entry) int { return a.Number - b.Number })
	var lines bytes.Buffer
	for _, entry := range entries {
		if err := json.NewEncoder(&lines).Encode(entry.Record()); err != nil {
			return err
		}
	}
	return state.WriteFile(v.Export, lines.Bytes(), 0o600)
}
