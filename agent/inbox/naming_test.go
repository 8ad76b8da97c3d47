package inbox

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAnAskLinksToItsCardsPages(t *testing.T) {
	t.Parallel()
	const site = "https://github.com/acme/shop"
	host := func() forge.Info { return forge.Info{Kind: "github", URL: site} }
	claims := []card.Claim{{Card: 3, Title: "Retry uploads", URL: site + "/issues/3", PR: 8, Reason: `The check "unit" failed. See https://ci.example/runs/5`}}
	testrig.Equal(t, Ask{Card: 3}.named(claims, host),
		Ask{Card: 3, Title: "Retry uploads", URL: site + "/issues/3", PR: 8, PRURL: site + "/pull/8", CheckURL: "https://ci.example/runs/5"})
	testrig.Equal(t, Ask{Card: 4, Title: "Landed since"}.named(claims, host), Ask{Card: 4, Title: "Landed since", URL: site + "/issues/4"})
	testrig.Equal(t, Ask{Kind: Trouble}.named(claims, host), Ask{Kind: Trouble})
}

func TestLinksNeedNoToken(t *testing.T) {
	r := start(t)
	r.q.Forge = nil
	r.q.Config.Forge.URL = "http://127.0.0.1:1"
	r.q.Config.Forge.Repo = "acme/shop"
	hook := r.request(r.event("PermissionRequest.Bash"))
	found, err := Find(t.Context(), r.q, hook.ID)
	testrig.Must(t, err)
	testrig.Equal(t, []string{r.only().URL, found.URL}, []string{"http://127.0.0.1:1/acme/shop/issues/7", "http://127.0.0.1:1/acme/shop/issues/7"})
}

func TestEveryAskOfACardHasItsTitle(t *testing.T) {
	r := start(t)
	r.Change(func(rec *session.Record) { rec.Title = "Retry uploads" })
	r.request(r.event("PermissionRequest.Bash"))
	testrig.Equal(t, r.only().Title, "Retry uploads")
	testrig.Must(t, TimeOut(r.Slot.Slot, time.Nanosecond, nil))
	r.Relaunch()
	r.repo.Slotkit("card", "add", "Keep carts")
	r.repo.Slotkit("card", "park", "1", "--reason", "Which store?")
	asks := r.list()
	testrig.Equal(t, []string{asks[0].Title, asks[1].Title}, []string{"Keep carts", "Retry uploads"})
}
