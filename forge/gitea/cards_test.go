//go:build e2e

package gitea

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

// Gitea leaves an organisation's labels out of the repository's list, and answers a filter by one with every issue.
func TestGiteaOrganisationLabels(t *testing.T) {
	onBothNetworks(t, newOrgRig, func(t *testing.T, r *rig) {
		r.team("write", bot)
		r.site(owner, "POST", "/orgs/"+r.repo.Owner+"/labels", object{"name": "agent:ready", "color": labelColor})
		r.add(forge.NewCard{Title: "Draft"})
		ready := r.add(forge.NewCard{Title: "Ready", Labels: []string{"agent:ready", "a, b"}})
		testrig.Equal(t, r.listed(forge.Query{Label: "agent:ready"}), []int{ready})
		testrig.Equal(t, r.listed(forge.Query{Label: "a, b"}), []int{ready})
		labels, err := r.forge.Labels(t.Context())
		testrig.Must(t, err)
		testrig.Equal(t, labels, []string{"a, b", "agent:ready"})
		testrig.Must(t, r.forge.EditCard(t.Context(), ready, forge.Edit{RemoveLabels: []string{"agent:ready"}}))
		testrig.Equal(t, r.card(ready).Labels, []string{"a, b"})
	})
}

// Gitea ignores the id of a deleted label, and accepts any number of labels with one name.
func TestGiteaLabelsSurviveDeletionAndRaces(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.do(writer, "POST", "/labels", object{"name": "ready", "color": labelColor}).ID
	r.add(forge.NewCard{Title: "Before", Labels: []string{"ready"}})
	r.do(writer, "DELETE", fmt.Sprint("/labels/", id), nil)
	var machines sync.WaitGroup
	for range 4 {
		f := r.connect(server.URL, users[bot])
		machines.Go(func() {
			if _, err := f.AddCard(t.Context(), forge.NewCard{Title: "After", Labels: []string{"ready"}}); err != nil {
				t.Error(err)
			}
		})
	}
	machines.Wait()
	testrig.Equal(t, r.listed(forge.Query{Label: "ready"}), []int{2, 3, 4, 5})
}

func TestGiteaDependencies(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		elsewhere := newRig(t)
		linked, named := r.AddCard(writer, "Linked"), r.AddCard(writer, "Named")
		n := r.add(forge.NewCard{Title: "Blocked", BlockedBy: []int{named}})
		r.depend(n, r, linked)
		r.depend(n, elsewhere, elsewhere.AddCard(writer, "Same number as the linked card"))
		card := r.card(n)
		testrig.Equal(t, card.Blockers(), []int{linked, named})
		testrig.Equal(t, card.Foreign, []string{"owner/" + elsewhere.repo.Name + "#1"})
		failsWith(t, r.forge.EditCard(t.Context(), n, forge.Edit{Closed: new(true)}), "depends on an open issue")

		testrig.Must(t, r.forge.EditCard(t.Context(), n, forge.Edit{Unblock: []int{linked}}))
		elsewhere.do(writer, "PATCH", "/issues/1", object{"state": "closed"})
		card = r.card(n)
		testrig.Equal(t, card.Blockers(), []int{named})
		testrig.Equal(t, len(card.Foreign), 0)

		r.do(owner, "PATCH", "", object{"has_issues": true, "internal_tracker": object{"enable_issue_dependencies": false}})
		testrig.Equal(t, r.card(n).Blockers(), []int{named})
	})
}

func TestGiteaListsCardsInOneRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for range 3 {
		r.add(forge.NewCard{Title: "Card", Labels: []string{"ready"}})
	}
	seen := r.watch()
	cards, err := r.forge.Cards(t.Context(), forge.Query{Label: "ready"})
	testrig.Must(t, err)
	testrig.Equal(t, seen(), []string{"GET /issues"})
	testrig.Equal(t, len(cards), 3)
	testrig.Equal(t, slices.ContainsFunc(cards, func(c forge.Card) bool { return !c.Partial }), false)
}

func TestGiteaLosesNoPartOfACardInSilence(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	longest := strings.Repeat("é", maxTitle)
	testrig.Equal(t, r.card(r.add(forge.NewCard{Title: longest, Labels: []string{"ready"}})).Title, longest)
	_, err := r.forge.AddCard(t.Context(), forge.NewCard{Title: longest + "e"})
	failsWith(t, err, "256 characters")
	_, err = r.connect(server.URL, users[outsider]).AddCard(t.Context(), forge.NewCard{Title: "Mine", Labels: []string{"ready"}})
	failsWith(t, err, "card #2 was filed", "dropped its labels")
}

// The bot is no administrator, so Gitea refuses to tell it anyone's permission.
func TestGiteaWriteAccess(t *testing.T) {
	access := func(r *rig, logins ...string) string {
		var verdicts []string
		for _, login := range logins {
			can, err := r.forge.CanWrite(r.t.Context(), login)
			verdicts = append(verdicts, fmt.Sprint(can))
			if err != nil {
				testrig.Contains(r.t, err.Error(), "trusted in slotkit.toml")
				verdicts[len(verdicts)-1] = "unknown"
			}
		}
		return strings.Join(verdicts, " ")
	}
	t.Parallel()
	t.Run("of a person's repository", func(t *testing.T) {
		onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
			testrig.Must(t, r.repo.Grant(t.Context(), users[reader], "read"))
			testrig.Equal(t, access(r, owner, "WRITER", reader, outsider, "nobody"), "true true false false false")
		})
	})
	t.Run("of an organisation's", func(t *testing.T) {
		onBothNetworks(t, newOrgRig, func(t *testing.T, r *rig) {
			r.team("write", bot, writer)
			testrig.Equal(t, access(r, owner, writer, reader, outsider), "true true false false")
			r.team("read", reader)
			testrig.Equal(t, access(r, writer, reader, outsider), "true unknown false")
			testrig.Must(t, r.repo.Grant(t.Context(), users[bot], "admin"))
			testrig.Equal(t, access(r, owner, writer, reader, outsider), "true true false false")
		})
	})
}

func TestGiteaListsAssigneesAndReadsItsOwnURLs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first := r.AddCard(writer, "First")
	n := r.add(forge.NewCard{Title: "Assigned", Body: "Depends on " + r.card(first).URL})
	r.do(writer, "PATCH", fmt.Sprint("/issues/", n), object{"assignees": []string{writer, bot}})
	cards, err := r.forge.Cards(t.Context(), forge.Query{})
	testrig.Must(t, err)
	self, err := r.forge.Self(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, len(cards[0].Assignees), 0)
	testrig.Equal(t, slices.Sorted(slices.Values(cards[1].Assignees)), slices.Sorted(slices.Values([]string{writer, self.Login})))
	testrig.Equal(t, cards[1].Blockers(), []int{first})

	testrig.Must(t, r.forge.EditCard(t.Context(), n, forge.Edit{Unblock: []int{first}}))
	testrig.Equal(t, []int{len(r.card(n).Blockers()), len(r.card(n).Assignees)}, []int{0, 2})
}
