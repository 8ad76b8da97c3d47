package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/slotkit/slotkit/forge"
)

// Labels implements forge.Hosted. An organisation's labels are copied into each repository, so there is one list.
func (f *Forge) Labels(ctx context.Context) ([]string, error) {
	labels, err := list[label](ctx, f, "/labels", "")
	return names(labels), f.inRepository(err)
}

// CreateLabels implements forge.Hosted.
func (f *Forge) CreateLabels(ctx context.Context, wanted []string) error {
	have, err := f.Labels(ctx)
	if err != nil {
		return err
	}
	for _, name := range wanted {
		if (forge.Card{Labels: have}).HasLabel(name) {
			continue
		}
		err := f.set(ctx, http.MethodPost, "/labels", label{name})
		if err != nil && !strings.Contains(err.Error(), "already exists") {
			return f.inRepository(err)
		}
	}
	return nil
}

// DeleteLabels deletes those of the labels that exist, also from the issues that have them.
func (f *Forge) DeleteLabels(ctx context.Context, unwanted []string) error {
	for _, name := range unwanted {
		if err := f.remove(ctx, "/labels/"+url.PathEscape(name)); err != nil {
			return err
		}
	}
	return nil
}

// addLabels labels an issue or a pull request. GitHub creates the labels that are missing.
func (f *Forge) addLabels(ctx context.Context, number int, labels []string) error {
	if len(labels) == 0 {
		return nil
	}
	return f.set(ctx, http.MethodPost, issuePath(number)+"/labels", struct {
		Labels []string `json:"labels"`
	}{labels})
}
