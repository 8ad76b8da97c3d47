package inbox

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/weblink"
)

// An ask names its card, and links to the card's pages on the forge.

// connectedForge describes q's forge, and is zero for a queue that has none.
func connectedForge(q *card.Queue) forge.Info {
	if q.Forge == nil {
		return forge.Info{}
	}
	return q.Forge.Info()
}

// findForge is connectedForge for a caller that may start a process. It needs no token.
func findForge(ctx context.Context, q *card.Queue) func() forge.Info {
	return sync.OnceValue(func() forge.Info {
		if q.Forge != nil {
			return q.Forge.Info()
		}
		target, err := connect.Detect(ctx, q.Workspace)
		if err != nil || target.URL == "" { // the ask does without its links
			return forge.Info{}
		}
		return forge.Info{Kind: target.Kind, URL: target.URL + "/" + target.Owner + "/" + target.Repo}
	})
}

// named adds what the claims know of the ask's card. It calls host only for a link that the claim lacks.
func (a Ask) named(claims []card.Claim, host func() forge.Info) Ask {
	if a.Card == 0 {
		return a
	}
	var c card.Claim
	if i := slices.IndexFunc(claims, func(c card.Claim) bool { return c.Card == a.Card }); i >= 0 {
		c = claims[i]
	}
	a.Title = text.Line(cmp.Or(c.Title, a.Title))
	a.URL = c.URL
	if a.URL == "" {
		a.URL = weblink.Issue(host(), a.Card)
	}
	if c.PR != 0 {
		a.PR = c.PR
		a.PRURL = weblink.Pull(host(), c.PR)
	}
	if _, worked := lastTenure(c, a.Since); worked && a.Slot == 0 {
		a.Session = true
	}
	cameBackFor := c.Reason
	if c.Ask != nil {
		cameBackFor = c.Ask.Earlier
	}
	a.CheckURL = weblink.FailedCheck(cameBackFor)
	return a
}
