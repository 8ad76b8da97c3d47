package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/pr"
)

// accountForge is a forge that is reached with a token, and keeps a list of labels.
type accountForge interface {
	Self(ctx context.Context) (forge.Account, error)
	Labels(ctx context.Context) ([]string, error)
}

func (e exam) forge(ctx context.Context) {
	q, err := card.Open(ctx, e.Workspace)
	if e.failed("forge", err) {
		return
	}
	e.failed("template", pr.CheckTemplate(q))
	site, ok := q.Forge.(accountForge)
	if !ok {
		e.ok("forge", "local, which needs no token and no labels")
		return
	}
	account, err := site.Self(ctx)
	if e.failed("forge", err) {
		return
	}
	url := q.Forge.Info().URL
	if !account.CanWrite {
		e.fail("forge", account.Login+" cannot write to "+url,
			"give that account write access, or use a token that may write contents, issues and pull requests")
		return
	}
	// An account's rights say nothing of its token's scopes.
	if _, err := q.Forge.Cards(ctx, forge.Query{Label: e.Config.Cards.ReadyLabel}); e.failed("forge", err) {
		return
	}
	e.ok("forge", "%s can write to %s", account.Login, url)
	e.landing(ctx, q.Forge)

	have, err := site.Labels(ctx)
	if e.failed("labels", err) {
		return
	}
	missing := slices.DeleteFunc(q.Labels(), func(label string) bool {
		return slices.ContainsFunc(have, func(name string) bool { return strings.EqualFold(name, label) })
	})
	if len(missing) > 0 {
		e.warn("labels", "missing: "+strings.Join(missing, ", "), invoked.Name()+" init --labels")
		return
	}
	e.ok("labels", "all %d exist", len(q.Labels()))
}
