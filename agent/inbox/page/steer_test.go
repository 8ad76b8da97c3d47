package page

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

// act posts an action that must succeed, and returns what it said.
func (s *site) act(path, body string) string {
	s.t.Helper()
	res := s.do("POST /api/"+path, body)
	var done outcome
	if json.Unmarshal([]byte(res.body), &done) != nil {
		s.t.Fatalf("%s: %d %s", path, res.status, res.body)
	}
	return done.Said
}

func (s *site) refuses(path, body string, status int, want string) {
	s.t.Helper()
	res := s.do("POST /api/"+path, body)
	testrig.Contains(s.t, res.body, want)
	testrig.Equal(s.t, res.status, status)
}

func (s *site) firstCard() (view shownCard) {
	s.t.Helper()
	testrig.Must(s.t, json.Unmarshal([]byte(s.do("GET /api/cards/1", "").body), &view))
	return view
}

// refs changes with any card, claim or pause of the local forge.
func (s *site) refs() string {
	listed, err := s.ws.Repo.Run(s.t.Context(), "for-each-ref")
	testrig.Must(s.t, err)
	return listed
}

func TestARepeatedRequestAddsOneCard(t *testing.T) {
	s := newSite(t, "")
	replies := make([]response, 4)
	var taps sync.WaitGroup
	for i := range replies {
		taps.Go(func() { replies[i] = s.do("POST /api/cards?once=a", `{"title": "Paint"}`) })
	}
	taps.Wait()
	for _, reply := range replies {
		testrig.Contains(t, reply.body, "Card #1 is added.")
	}
	testrig.Equal(t, s.act("cards?once=a", `{"title": "Paint"}`), "Card #1 is added.")
	testrig.Equal(t, s.act("cards?once=b", `{"title": "Paint"}`), "Card #2 is added.")
	testrig.Equal(t, s.act("cards?once=a", `{"title": "Sand", "draft": true}`), "Card #3 is added, as a draft.")
}

func TestARequestThatFailedIsCarriedOutAgain(t *testing.T) {
	s := newSite(t, "")
	s.refuses("cards/1/priority?once=a", `{"priority": 0}`, http.StatusConflict, "not found")
	s.act("cards", `{"title": "Paint"}`)
	testrig.Equal(t, s.act("cards/1/priority?once=a", `{"priority": 0}`), "Card #1 has priority 0.")
	testrig.Equal(t, s.firstCard().Priority, 0)
}

func TestABadActionSaysWhyAndChangesNothing(t *testing.T) {
	s := newSite(t, "")
	s.act("cards", `{"title": "Paint"}`)
	before := s.refs()
	for _, c := range []struct{ path, body, want string }{
		{"cards", `{"title": " "}`, "a title must have"},
		{"cards", `{"title": "Sand", "priority": 4}`, "out of range"},
		{"cards/1/priority", `{"priority": -1}`, "out of range"},
		{"cards/1/priority", `{}`, "no priority"},
		{"cards/one/park", `{"state": "ready"}`, "is not a card"},
		{"cards/1/close", `{}`, "reload"},
		{"slots/0/tell", `{"text": "Hello"}`, "not a slot's number"},
		{"slots/1/tell", `{"text": " "}`, "must have 1 to"},
		{"pause", `{"reason": "` + strings.Repeat("x", 1001) + `"}`, "Nothing was paused"},
	} {
		s.refuses(c.path, c.body, http.StatusBadRequest, c.want)
	}
	testrig.Equal(t, s.act("resume", `{}`), "Nothing was paused.")
	testrig.Contains(t, s.do("GET /api/cards/2", "").body, "card #2 was not found")
	s.firstCard()
	testrig.Equal(t, s.refs(), before)
}

func TestAnActionOnWhatHasMovedOnIsRefused(t *testing.T) {
	s := newSite(t, "")
	s.act("cards", `{"title": "Paint", "draft": true}`)
	ready := fmt.Sprintf(`{"state": "draft", "digest": %q}`, s.firstCard().Digest)
	q, err := card.Open(t.Context(), s.ws)
	testrig.Must(t, err)

	testrig.Must(t, q.Edit(t.Context(), 1, forge.Edit{Body: new("And the fence")}, nil))
	s.refuses("cards/1/ready", ready, http.StatusConflict, "edited after you opened it")
	testrig.Equal(t, s.firstCard().State, card.Draft)

	testrig.Must(t, q.Close(t.Context(), 1))
	for action, body := range map[string]string{
		"ready": ready, "park": `{"state": "draft"}`, "close": `{"state": "draft"}`, "priority": `{"state": "draft", "priority": 0}`,
	} {
		s.refuses("cards/1/"+action, body, http.StatusConflict, "Card #1 is closed.")
	}

	s.refuses("cards/1/ready", `{"state": "done", "ending": "merged"}`, http.StatusConflict, "has moved on")

	s.refuses("slots/1/tell", `{"text": "Hello", "card": 1}`, http.StatusConflict, "no longer works on card #1")
	s.refuses("slots/2/tell", `{"text": "Hello"}`, http.StatusConflict, "no live session")
	testrig.Equal(t, s.act("slots/1/tell", `{"text": "Hello", "card": 7}`), "The message to slot 1 goes with the session's next tool result.")
}

func TestWithoutTheForgeAPauseStandsAndSaysWhatIsLeft(t *testing.T) {
	s := newSite(t, "")
	s.stop()
	s.ws.Config.Forge.Kind = "gitea" // with no remote and no token
	s.serve(Options{Listen: "0"})
	s.refuses("pause", `{"reason": "lunch"}`, http.StatusConflict, "(lunch), in every clone. Sessions finish their cards. But auto-merge may still be on")
	testrig.Contains(t, s.act("resume", `{}`), "go on", "lunch")
	testrig.Contains(t, s.do("GET /api/cards/1", "").body, "remote")
	testrig.Contains(t, s.do("POST /api/cards", `{"title": "Paint"}`).body, "remote")
}
