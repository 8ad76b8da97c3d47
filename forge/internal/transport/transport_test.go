package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

const token = "secret-token-0123"

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func drop(http.ResponseWriter, *http.Request)     { panic(http.ErrAbortHandler) }
func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

// serve answers with each handler in turn, and with the last from then on.
func serve(t *testing.T, handlers ...http.HandlerFunc) (*Transport, *httptest.Server) {
	var seen atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(seen.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	tr, err := New(server.URL, token)
	testrig.Must(t, err)
	tr.Backoff = 0
	return tr, server
}

func send(ctx context.Context, tr *Transport, method, url string) (string, error) {
	req, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader("sent"))
	resp, err := tr.Client().Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func TestAWriteIsRetriedOnlyWhenItWasTurnedAway(t *testing.T) {
	for name, c := range map[string]struct {
		first http.HandlerFunc
		lost  bool
	}{
		"dropped":      {drop, true},
		"cut short":    {reply(200, "{", "Content-Length", "99"), true},
		"bad gateway":  {reply(502, ""), true},
		"too many":     {reply(429, ""), false},
		"GitHub's 403": {reply(403, "", "Retry-After", "0"), false},
	} {
		t.Run(name, func(t *testing.T) {
			for _, call := range []struct {
				ctx    context.Context
				method string
				lost   bool
			}{{t.Context(), "GET", false}, {Repeatable(t.Context()), "POST", false}, {t.Context(), "POST", c.lost}} {
				tr, server := serve(t, c.first, echo)
				body, err := send(call.ctx, tr, call.method, server.URL)
				if call.lost {
					testrig.Equal(t, errors.Is(err, ErrLost) && errors.Is(err, forge.ErrUnavailable), true)
					testrig.Equal(t, tr.Requests(), 1)
				} else {
					testrig.Must(t, err)
					testrig.Equal(t, body, "sent")
					testrig.Equal(t, tr.Requests(), 2)
				}
			}
		})
	}
}

func TestRetriesEnd(t *testing.T) {
	tr, server := serve(t, reply(500, `{"message":"down\u001b[2J for `+token+`"}`))
	_, err := send(t.Context(), tr, "GET", server.URL)
	testrig.Equal(t, errors.Is(err, forge.ErrUnavailable), true)
	testrig.Equal(t, tr.Requests(), tries)
	testrig.Contains(t, err.Error(), "HTTP 500: down")
	testrig.Lacks(t, err.Error(), token, "\x1b")

	tr, server = serve(t, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body); <-r.Context().Done() })
	tr.Timeout = 10 * time.Millisecond
	_, err = send(t.Context(), tr, "GET", server.URL)
	testrig.Equal(t, errors.Is(err, forge.ErrUnavailable) && !errors.Is(err, context.DeadlineExceeded), true)
}

func TestAWriteThatNeverConnectedIsNotLost(t *testing.T) {
	tr, server := serve(t, echo)
	server.Close()
	_, err := send(t.Context(), tr, "POST", server.URL)
	testrig.Equal(t, errors.Is(err, forge.ErrUnavailable) && !errors.Is(err, ErrLost), true)
	testrig.Equal(t, tr.Requests(), tries)
}

type inProcess http.HandlerFunc

func (h inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h(w, r)
	return w.Result(), nil
}

func TestRateLimits(t *testing.T) {
	date := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC) // far from the client's clock
	for name, limit := range map[string]func(time.Duration) http.HandlerFunc{
		"seconds": func(d time.Duration) http.HandlerFunc { return reply(429, "", "Retry-After", fmt.Sprint(d.Seconds())) },
		"date": func(d time.Duration) http.HandlerFunc {
			return reply(429, "", "Date", date.Format(http.TimeFormat), "Retry-After", date.Add(d).Format(http.TimeFormat))
		},
		"reset": func(d time.Duration) http.HandlerFunc {
			return reply(403, "", "Date", date.Format(http.TimeFormat), "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(date.Add(d).Unix()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const address = "https://forge.test"
				tr, _ := New(address, token)
				tr.Backoff = 0
				next := limit(7 * time.Second)
				tr.Base = inProcess(func(w http.ResponseWriter, r *http.Request) { next(w, r); next = echo })
				start := time.Now()
				_, err := send(t.Context(), tr, "POST", address)
				testrig.Must(t, err)
				testrig.Equal(t, time.Since(start), 7*time.Second)

				next = limit(10 * time.Minute)
				for range 2 {
					_, err = send(t.Context(), tr, "POST", address)
					testrig.Equal(t, errors.Is(err, forge.ErrUnavailable) && !errors.Is(err, ErrLost), true)
					testrig.Contains(t, err.Error(), "until "+time.Now().Add(10*time.Minute).Format(time.TimeOnly))
					testrig.Equal(t, tr.Requests(), 3)
				}
				time.Sleep(10 * time.Minute)
				_, err = send(t.Context(), tr, "POST", address)
				testrig.Must(t, err)
			})
		})
	}
}

func TestAPlainRefusalIsTheCallers(t *testing.T) {
	tr, server := serve(t, reply(403, "no such token: "+token, "X-RateLimit-Remaining", "12"))
	body, err := send(t.Context(), tr, "GET", server.URL)
	testrig.Must(t, err)
	testrig.Equal(t, body, "no such token: ***")

	tr, server = serve(t, reply(403, `{"message":"You have exceeded a secondary rate limit."}`))
	_, err = send(t.Context(), tr, "GET", server.URL)
	testrig.Equal(t, errors.Is(err, forge.ErrUnavailable), true)
}

func TestTheTokenStaysHome(t *testing.T) {
	show := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("Authorization")) }
	_, other := serve(t, show) // the same host on another port, to which net/http would forward the header
	tr, server := serve(t, show, reply(302, "", "Location", other.URL))
	for _, step := range [][2]string{{server.URL, "token " + token}, {server.URL, ""}, {other.URL, ""}} {
		body, err := send(t.Context(), tr, "GET", step[0])
		testrig.Must(t, err)
		testrig.Equal(t, body, step[1])
	}

	tr, _ = New("https://forge.test", token+"\n")
	tr.Base = inProcess(show)
	for address, want := range map[string]bool{"https://FORGE.test:443/x": true, "http://forge.test": false, "https://files.forge.test": false} {
		body, _ := send(t.Context(), tr, "GET", address)
		testrig.Equal(t, body == "token "+token, want)
	}

	_, err := New("https://forge.test", "two words")
	testrig.Equal(t, exit.Code(err), exit.NoAuth)
}

func TestARedirectDoesNotTurnAWriteIntoARead(t *testing.T) {
	tr, server := serve(t, reply(301, "", "Location", "/new"), echo)
	_, err := send(t.Context(), tr, "POST", server.URL)
	testrig.Contains(t, fmt.Sprint(err), "has moved")
}

func TestKeepEnd(t *testing.T) {
	tr, server := serve(t, reply(200, strings.Repeat("x", 1<<20)+"end"))
	body, err := send(KeepEnd(t.Context(), 5), tr, "GET", server.URL)
	testrig.Must(t, err)
	testrig.Equal(t, body, "xxend")
}

func TestOnce(t *testing.T) {
	for name, c := range map[string]struct {
		looks  []error
		writes int
		want   string
	}{
		"made":         {[]error{nil}, 1, "found"},
		"made late":    {[]error{forge.ErrNotFound, nil}, 1, "found"},
		"not made":     {[]error{forge.ErrNotFound, forge.ErrNotFound}, 2, "written"},
		"cannot check": {[]error{forge.ErrUnavailable}, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			writes := 0
			got, err := Once(t.Context(), &Transport{}, func() (string, error) {
				writes++
				if writes == 1 {
					return "", ErrLost
				}
				return "written", nil
			}, func() (string, error) {
				err := c.looks[0]
				c.looks = c.looks[1:]
				return "found", err
			})
			testrig.Equal(t, got, c.want)
			testrig.Equal(t, writes, c.writes)
			testrig.Equal(t, errors.Is(err, ErrLost), c.want == "")
		})
	}
}
