package board

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

// hosted is a forge that is polled as one on the network is.
type hosted struct{ forge.Forge }

func (h hosted) Info() forge.Info {
	info := h.Forge.Info()
	info.Remote = true
	return info
}

func TestAFreshCloneLearnsOfAParkedCardThoughNothingIsReady(t *testing.T) {
	repo := newRepo(t)
	repo.Publish()
	q := open(t, repo).Queue
	testrig.Must(t, q.SetAside(t.Context(), add(t, q, "Mend the roof"), "The slates are sold out"))
	testrig.Must(t, q.Forge.EditCard(t.Context(), 1, forge.Edit{RemoveLabels: []string{q.Config.Cards.ReadyLabel}}))
	for name, connect := range map[string]func(forge.Forge) forge.Forge{
		"hosted":   func(f forge.Forge) forge.Forge { return hosted{f} },
		"no-token": func(forge.Forge) forge.Forge { return nil },
	} {
		source := open(t, repo.Clone(name))
		source.Queue.Forge = connect(source.Queue.Forge)
		b, _ := source.Read(t.Context())
		testrig.Contains(t, b.AsksUnknown, "not been fetched")

		source.Refresh(t.Context(), time.Minute)
		b, err := source.Read(t.Context())
		testrig.Must(t, err)
		testrig.Equal(t, []any{len(b.Asks), b.AsksUnknown}, []any{1, ""})
	}
}

func TestAClaimThatCannotBeReadMayHoldAnAsk(t *testing.T) {
	repo := newRepo(t)
	later := repo.Git("commit-tree", "HEAD^{tree}", "-m", `{"version": 99, "card": 1, "state": "parked"}`)
	repo.Git("update-ref", "refs/slotkit/claims/1", later)
	testrig.Contains(t, read(t, open(t, repo)).AsksUnknown, "the claim of #1 could not be read")
}
