package card

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func storedInFormat1(t *testing.T) clone {
	c := alone(t)
	c.repo.OK("sh", "-c", `git fast-import --quiet < "$0"`, filepath.Join(testrig.Source(), "card", "testdata", "v1.fast-import"))
	return c
}

func (c clone) storeClaim(number int, message string) {
	c.repo.Git("update-ref", fmt.Sprint("refs/slotkit/claims/", number), c.repo.Git("commit-tree", "-m", message, "HEAD^{tree}"))
}

func TestFormat1Opens(t *testing.T) {
	c := storedInFormat1(t)
	entries, err := c.List(t.Context(), forge.Query{Closed: true})
	testrig.Must(t, err)
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("#%d %s P%d %q %v attempts %d, PR %d, spent %v: %s", e.Number, e.State, e.Priority, e.Title+e.Body,
			e.Blockers(), e.Claim.Attempts, e.Claim.PR, e.Claim.Spent(), e.Why))
	}
	testrig.Equal(t, lines, []string{
		`#4 ready P2 "Came back" [] attempts 1, PR 0, spent {0 0}: last time: lint is red`,
		`#2 working P0 "HeldTwo\nlines, <b>café</b>" [1] attempts 1, PR 0, spent {500 1}: `,
		`#1 done P2 "Landed" [] attempts 2, PR 6, spent {60 0.25}: `,
		`#3 parked P2 "Stuck" [] attempts 3, PR 7, spent {0 0}: gave up after 3 attempts: red`,
		`#5 blocked P2 "Waits" [2] attempts 0, PR 0, spent {0 0}: blocked by #2`,
		`#101 draft P2 "An idea" [] attempts 0, PR 0, spent {0 0}: `,
	})
	testrig.Equal(t, c.next(), 4)
	testrig.Equal(t, c.get(4).Claim.Branch, "card/4-first-title")
	testrig.Equal(t, c.add("Next"), 102)
}

func TestAWriteKeepsEveryKeyOfFormat1(t *testing.T) {
	c := storedInFormat1(t)
	for number := 2; number <= 4; number++ {
		stored := func() (keys map[string]json.RawMessage) {
			testrig.Must(t, json.Unmarshal([]byte(c.repo.Git("log", "--format=%B", fmt.Sprint("refs/slotkit/claims/", number))), &keys))
			delete(keys, "nonce")
			return keys
		}
		before := stored()
		c.ok(c.change(t.Context(), number, func(*Claim) error { return nil }))
		testrig.Equal(t, stored(), before)
	}
}

func TestAnUnreadableClaimIsRefusedUntouched(t *testing.T) {
	for message, want := range map[string]error{
		`{"version":2,"attempts":"many"}`:  state.ErrNewer,
		`{"version":1,"state":"sleeping"}`: state.ErrNewer,
		`{"version":1,"attempts":"many"}`:  state.ErrDamaged,
		"not JSON":                         state.ErrDamaged,
	} {
		t.Run(message, func(t *testing.T) {
			c, ctx := storedInFormat1(t), t.Context()
			c.storeClaim(4, message)
			before := c.repo.Git("for-each-ref")
			refused := func(_ any, err error) { t.Helper(); testrig.Equal(t, errors.Is(err, want), true) }
			_, _, err := c.MakeReady(ctx, 4)
			refused(nil, err)
			refused(nil, c.Close(ctx, 4))
			refused(nil, c.SetAside(ctx, 4, "why"))
			refused(nil, c.AddNote(ctx, 4, c.Me, "note"))
			refused(c.Revoke(ctx, 4, 0))
			refused(c.Extend(ctx, 4, time.Minute, "why"))
			refused(c.Own(c.get(4).Claim))
			c.refusal(exit.NoClaim, "is blocked", "refs/slotkit/claims/4", want.Error())(c.Claim(ctx, 4, c.Me))
			testrig.Equal(t, c.next(), 0)
			testrig.Equal(t, c.repo.Git("for-each-ref"), before)
			c.add("The others go on")
			testrig.Equal(t, c.next(), 102)
		})
	}
}

func TestNewerCardsAreRefusedUntouched(t *testing.T) {
	c, ctx := storedInFormat1(t), t.Context()
	folder, err := c.Shared.Load(ctx, "cards", func(string) bool { return false })
	testrig.Must(t, err)
	update, err := folder.Stage(ctx, "Upgrade", map[string][]byte{"index.json": []byte(`{"version":2}`)})
	testrig.Must(t, errors.Join(err, c.Shared.Swap(ctx, update)))
	before := c.repo.Git("for-each-ref")
	refused := c.refusal(exit.Failed, "newer slotkit", "upgrade")
	refused(c.List(ctx, forge.Query{}))
	refused(c.Add(ctx, forge.NewCard{Title: "New"}, nil, false))
	refused(c.ClaimNext(ctx, c.Me, nil))
	refused(c.Import(ctx, "cards.jsonl", `{"title": "New"}`))
	refused(nil, c.Close(ctx, 4))
	testrig.Equal(t, c.repo.Git("for-each-ref"), before)
}

func TestImportToAHostedForgeFilesBlockersFirst(t *testing.T) {
	c, hub := onGitHub(t)
	lines := []string{`{"number": 7, "title": "Second", "body": "Blocked by #9", "blocked_by": [8]}`, `{"number": 9, "title": "First"}`,
		`{"number": 8, "title": "Old", "state": "done"}`}
	c.load(lines...)
	testrig.Equal(t, []any{hub.Card(1).Title, hub.Card(2).Closed, hub.Card(3).Body}, []any{"First", true, "Blocked by #2, #1"})
	again, err := c.Import(t.Context(), "cards.jsonl", strings.Join(lines, "\n"))
	testrig.Must(t, err)
	testrig.Equal(t, again, Imported{Present: 3})
}
