package flaky

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestEachFaultDoesWhatItSays(t *testing.T) {
	for fault, want := range map[Fault]string{
		None:       "acted 1, 200 ",
		Drop:       "acted 1, no reply",
		RateLimit:  "acted 0, 429 1",
		BadGateway: "acted 0, 502 ",
		LateError:  "acted 1, 502 ",
	} {
		var acted atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { acted.Add(1) }))
		defer server.Close()
		proxy := Start(t, server.URL, func(*http.Request) Fault { return fault })
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, proxy.URL, nil)
		testrig.Must(t, err)
		reply := "no reply"
		if resp, err := http.DefaultClient.Do(req); err == nil {
			reply = fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("Retry-After"))
			testrig.Must(t, resp.Body.Close())
		}
		testrig.Equal(t, fmt.Sprintf("acted %d, %s", acted.Load(), reply), want)
		testrig.Equal(t, proxy.Count(fault), 1)
	}
}

func TestSeededIsRepeatableAndRelents(t *testing.T) {
	draw := func(plan Plan) (drawn []Fault) {
		for range 200 {
			drawn = append(drawn, plan(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/a", nil)))
		}
		return drawn
	}
	first := draw(Seeded(1, 0.5))
	testrig.Equal(t, draw(Seeded(1, 0.5)), first)
	testrig.Equal(t, slices.Equal(draw(Seeded(2, 0.5)), first), false)
	testrig.Equal(t, slices.Compact(slices.Sorted(slices.Values(first))), []Fault{None, Drop, RateLimit, BadGateway, LateError})
	testrig.Equal(t, slices.Max(draw(Seeded(1, 0))), None)
	for i, fault := range draw(Seeded(1, 1)) {
		testrig.Equal(t, fault == None, i%3 == 2)
	}
}
