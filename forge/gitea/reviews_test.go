package gitea

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// Gitea's API can neither resolve a thread nor reply in one, so the replies are prepared.
func TestAThreadIsResolvedByItsFirstComment(t *testing.T) {
	t.Parallel()
	replies := map[string]string{
		"/api/v1/repos/o/r/pulls/2/reviews": `[{"id": 1, "state": "COMMENT", "comments_count": 3}, {"id": 2, "state": "REQUEST_CHANGES", "dismissed": true, "comments_count": 1},
			{"id": 3, "state": "PENDING", "comments_count": 1}, {"id": 4, "state": "APPROVED"}]`,
		"/api/v1/repos/o/r/pulls/2/reviews/1/comments": `[{"id": 3, "body": "reply", "path": "a", "position": 1},
			{"id": 1, "body": "settled", "path": "a", "position": 1, "resolver": {"login": "writer"}}, {"id": 2, "body": "old side", "path": "a", "original_position": 1}]`,
		"/api/v1/repos/o/r/pulls/2/reviews/2/comments": `[{"id": 4, "body": "again", "path": "a", "position": 1}]`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, replies[r.URL.Path])
	}))
	defer server.Close()
	f, err := New(Options{URL: server.URL, Owner: "o", Repo: "r", Token: "token"})
	testrig.Must(t, err)
	threads, err := f.Threads(t.Context(), 2)
	testrig.Must(t, err)
	var got []string
	for _, thread := range threads {
		got = append(got, fmt.Sprint(thread.Comments[0].Body, " ", len(thread.Comments), " ", thread.Resolved))
	}
	testrig.Equal(t, got, []string{"settled 2 true", "old side 1 false", "again 1 false"})
}
