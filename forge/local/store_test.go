package local

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestConcurrentWritersLoseNothing(t *testing.T) {
	t.Parallel()
	for _, remote := range []bool{false, true} {
		t.Run(fmt.Sprint("remote=", remote), func(t *testing.T) {
			r := testrig.New(t).Init("repo")
			other := r
			if remote {
				r.Publish()
				other = r.Clone("other")
			}
			forges := []*Forge{open(t, r), open(t, other)}
			_, err := forges[0].AddCard(t.Context(), forge.NewCard{Title: "Shared"})
			testrig.Must(t, err)
			labels := []string{"a", "b", "c", "d", "e", "f"}
			titles := make([]string, len(labels)+1)
			titles[0] = "Shared"
			var writers sync.WaitGroup
			for i, label := range labels {
				writers.Go(func() {
					card, err := forges[i%2].AddCard(t.Context(), forge.NewCard{Title: label})
					if err := errors.Join(err, forges[i%2].EditCard(t.Context(), 1, forge.Edit{AddLabels: []string{label}})); err != nil {
						t.Error(err)
						return
					}
					titles[card.Number-1] = label
				})
			}
			writers.Wait()
			testrig.Must(t, forges[0].shared.Sync(t.Context()))
			cards, err := forges[0].Cards(t.Context(), forge.Query{})
			testrig.Must(t, err)
			var stored []string
			for _, card := range cards {
				stored = append(stored, card.Title)
			}
			testrig.Equal(t, stored, titles)
			testrig.Equal(t, slices.Sorted(slices.Values(cards[0].Labels)), labels)
		})
	}
}

// Two machines that file the same text in the same second must not offer git the same commit.
func TestTwinCardsFromTwoClonesAreTwoCards(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo")
	origin := r.Publish()
	for i, f := range []*Forge{open(t, r), open(t, r.Clone("other"))} {
		f.shared.Repo = f.shared.Repo.With("GIT_AUTHOR_DATE=@1 +0000", "GIT_COMMITTER_DATE=@1 +0000")
		card, err := f.AddCard(t.Context(), forge.NewCard{Title: "Twin"})
		testrig.Must(t, err)
		testrig.Equal(t, card.Number, i+1)
	}
	testrig.Equal(t, origin.Git("for-each-ref", "--format=%(refname)"), "refs/heads/main\n"+cardsRef)
	testrig.Equal(t, r.Git("status", "--porcelain", "--ignored"), "")
}

func TestAStoreThatCannotBeReadIsLeftUntouched(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, content string
		want          error
	}{
		{indexFile, `{"version": 2, "last_card": "another type"}`, state.ErrNewer},
		{indexFile, `{"vers`, state.ErrDamaged},
		{cardShards.of(1), "<<<<<<<\n", state.ErrDamaged},
	} {
		r := testrig.New(t).Init("repo", indexFile, `{"version": 1, "last_card": 1}`, c.file, c.content)
		r.Git("update-ref", cardsRef, "HEAD")
		f := open(t, r)
		_, read := f.Cards(t.Context(), forge.Query{})
		_, written := f.AddCard(t.Context(), forge.NewCard{Title: "New"})
		if !errors.Is(read, c.want) || !errors.Is(written, c.want) {
			t.Fatalf("with %q a read gave %v and a write %v, want %v", c.content, read, written, c.want)
		}
		testrig.Equal(t, r.Git("rev-parse", cardsRef), r.Git("rev-parse", "HEAD"))
	}
}

func TestImportIsAllOrNothing(t *testing.T) {
	t.Parallel()
	f := open(t, testrig.New(t).Init("repo"))
	testrig.Must(t, f.Import(t.Context(), []forge.Card{{Number: 1_000_000, Title: "Far"}, {Number: 7, Title: "Near"}}))
	testrig.Contains(t, fmt.Sprint(f.Import(t.Context(), []forge.Card{{Number: 8}, {Number: 7}})), "nothing was imported", "#7 is taken")
	testrig.Contains(t, fmt.Sprint(f.Import(t.Context(), []forge.Card{{Number: 9}, {Number: -1}})), "use one from 1 to")
	_, err := f.AddCard(t.Context(), forge.NewCard{Title: "Next"})
	testrig.Must(t, err)
	cards, err := f.Cards(t.Context(), forge.Query{})
	testrig.Must(t, err)
	var numbers []int
	for _, card := range cards {
		numbers = append(numbers, card.Number)
	}
	testrig.Equal(t, numbers, []int{7, 1_000_000, 1_000_001})
}

func TestACardThatQuotesAClosedOneIsOpen(t *testing.T) {
	f := open(t, testrig.New(t).Init("repo"))
	_, err := f.AddCard(t.Context(), forge.NewCard{Title: "Read this JSON", Body: `{"number":1,"closed":true,"created":""}`})
	testrig.Must(t, err)
	cards, err := f.Cards(t.Context(), forge.Query{})
	testrig.Must(t, err)
	testrig.Equal(t, len(cards), 1)
}
