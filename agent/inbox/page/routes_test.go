package page

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestEveryRouteHasTheSameProtection(t *testing.T) {
	s := newSite(t, "")
	s.ask()
	s.act("cards", `{"title": "A secret card"}`)
	repo := s.refs()
	fill := strings.NewReplacer("{id}", s.asks()[0], "{number}", "1")
	refused := func(request, body string, want int, header ...string) string {
		t.Helper()
		res := s.do(request, body, header...)
		if res.status != want {
			t.Errorf("%s with %q: %d, want %d", request, header, res.status, want)
		}
		testrig.Lacks(t, res.body, "secret", "roof")
		testrig.Equal(t, res.header.Get("Content-Security-Policy"), contentSecurityPolicy)
		return res.body
	}
	var changes []string
	for pattern := range new(Server).routes() {
		request := fill.Replace(pattern)
		if !regexp.MustCompile(`^(GET|POST) /api/[^{}]+$`).MatchString(request) {
			t.Fatalf("%s must be a GET or a POST under /api/, with wildcards that this test fills", pattern)
		}
		refused(request, "{}", http.StatusUnauthorized, "Authorization", "")
		refused(request+"?token="+s.token, "{}", http.StatusUnauthorized, "Authorization", "Bearer wrong", "Cookie", "token="+s.token)
		refused(request, "{}", http.StatusForbidden, "Host", "other.example.test")
		refused(request, "{}", http.StatusForbidden, "Origin", "http://127.0.0.1:20000")
		if strings.HasPrefix(request, "POST ") {
			changes = append(changes, request)
		}
	}
	for _, request := range changes {
		refused(strings.Replace(request, "POST", "GET", 1), "{}", http.StatusMethodNotAllowed)
		testrig.Contains(t, refused(request, `{"text": "`+strings.Repeat("x", maxBody)+`"}`, http.StatusBadRequest), "shorten")
		testrig.Contains(t, refused(request, `{"unheard_of": true}`, http.StatusBadRequest), "reload")
	}
	t.Setenv(session.EnvSlot, "1")
	for _, request := range changes {
		testrig.Contains(t, refused(request, "{}", http.StatusForbidden), "inside a slot's session")
	}
	testrig.Equal(t, len(s.asks()), 1)
	testrig.Equal(t, s.refs(), repo)
}

// A route that was served in another way would escape the test above.
func TestNoRouteIsServedBesideTheTable(t *testing.T) {
	files, err := filepath.Glob("*.go")
	testrig.Must(t, err)
	var served []string
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		testrig.Must(t, err)
		for _, call := range regexp.MustCompile(`\.Handle(?:Func)?\(([^,]+),`).FindAllSubmatch(source, -1) {
			served = append(served, string(call[1]))
		}
	}
	testrig.Equal(t, served, []string{"pattern", `"GET /{$}"`, `"GET /{file}"`, `"/api/{rest...}"`})
}
