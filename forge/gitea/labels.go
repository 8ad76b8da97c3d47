package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
)

const labelColor = "#ededed"

func labelNames(labels []*sdk.Label) (names []string) {
	for _, label := range labels {
		names = append(names, label.Name)
	}
	return names
}

// named returns the first label with a name, in any letter case, or nil.
func named(labels []*sdk.Label, name string) *sdk.Label {
	if i := slices.IndexFunc(labels, func(l *sdk.Label) bool { return strings.EqualFold(l.Name, name) }); i >= 0 {
		return labels[i]
	}
	return nil
}

// oldestFirst lists labels in the order by which every machine picks the same one of two with one name.
func (f *Forge) oldestFirst(page func(sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error)) ([]*sdk.Label, error) {
	labels, err := list[*sdk.Label, int64]{page: page, key: func(l *sdk.Label) int64 { return l.ID }}.all(f)
	slices.SortFunc(labels, func(a, b *sdk.Label) int { return cmp.Compare(a.ID, b.ID) })
	return labels, err
}

func (f *Forge) repoLabels(ctx context.Context) ([]*sdk.Label, error) {
	return f.oldestFirst(func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return f.api(ctx).ListRepoLabels(f.owner, f.repo, sdk.ListLabelsOptions{ListOptions: page})
	})
}

// orgLabels returns nothing when the owner is a person, or an organisation that this account cannot see.
func (f *Forge) orgLabels(ctx context.Context) ([]*sdk.Label, error) {
	labels, err := f.oldestFirst(func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return f.api(ctx).ListOrgLabels(f.owner, sdk.ListOrgLabelsOptions{ListOptions: page})
	})
	if status := statusOf(err); status == http.StatusNotFound || status == http.StatusForbidden {
		return nil, nil
	}
	return labels, err
}

// Labels lists the repository's labels and its organisation's. A name that two labels share is listed twice.
func (f *Forge) Labels(ctx context.Context) ([]string, error) {
	own, err := f.repoLabels(ctx)
	if err != nil {
		return nil, err
	}
	inherited, err := f.orgLabels(ctx)
	return labelNames(append(own, inherited...)), err
}

// CreateLabels creates those of the labels that are missing.
func (f *Forge) CreateLabels(ctx context.Context, names []string) error {
	_, err := f.labelIDs(ctx, names)
	return err
}

// DeleteLabels deletes the repository's labels of these names, also from the issues that have them. An organisation's stay.
func (f *Forge) DeleteLabels(ctx context.Context, names []string) error {
	own, err := f.repoLabels(ctx)
	if err != nil {
		return err
	}
	for _, label := range own {
		if !(forge.Card{Labels: names}).HasLabel(label.Name) {
			continue
		}
		if err := f.check(f.api(transport.Repeatable(ctx)).DeleteLabel(f.owner, f.repo, label.ID)); err != nil {
			return err
		}
	}
	return nil
}

// labelIDs returns the labels' ids, and creates what is missing. It keeps no ids between calls, since Gitea ignores
// the id of a deleted label without a word.
func (f *Forge) labelIDs(ctx context.Context, names []string) (ids []int64, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := f.repoLabels(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(names, func(name string) bool { return named(known, name) == nil }) {
		inherited, err := f.orgLabels(ctx)
		if err != nil {
			return nil, err
		}
		known = append(known, inherited...)
	}
	for _, name := range names {
		label := named(known, name)
		if label == nil {
			if label, err = f.createLabel(ctx, name); err != nil {
				return nil, fmt.Errorf("create the label %q: %w", name, err)
			}
			known = append(known, label)
		}
		if !slices.Contains(ids, label.ID) {
			ids = append(ids, label.ID)
		}
	}
	return ids, nil
}

// createLabel leaves one label of that name when several machines create it at once. Gitea accepts them all, and a
// filter by the name then asks for issues that have every one of them.
func (f *Forge) createLabel(ctx context.Context, name string) (*sdk.Label, error) {
	oldest := func() (*sdk.Label, error) {
		labels, err := f.repoLabels(ctx)
		if label := named(labels, name); label != nil {
			return label, nil
		}
		return nil, cmp.Or(err, forge.ErrNotFound)
	}
	ours, err := transport.Once(ctx, f.transport, func() (*sdk.Label, error) {
		label, resp, err := f.api(ctx).CreateLabel(f.owner, f.repo, sdk.CreateLabelOption{Name: name, Color: labelColor})
		return label, f.check(resp, err)
	}, oldest)
	if err != nil {
		return nil, err
	}
	kept, err := oldest()
	if err != nil || kept.ID == ours.ID {
		return kept, err
	}
	return kept, f.check(f.api(transport.Repeatable(ctx)).DeleteLabel(f.owner, f.repo, ours.ID))
}
