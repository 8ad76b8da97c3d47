//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const twoQuestions = `{"questions": [{"question": "Which browsers?", "multiSelect": true, "options": [{"label": "Chrome"}, {"label": "Safari"}]},
	{"question": "When?", "options": [{"label": "Now"}, {"label": "Later"}]}]}`

// quietShop has so many slots at work, and no asks yet.
func quietShop(t *testing.T, slots int) *shop {
	s := &shop{Repo: testrig.New(t).Init("shop")}
	for n := 1; n <= slots; n++ {
		s.slots = append(s.slots, slottest.Start(s.Repo, n, session.Work{Card: n, Title: fmt.Sprint("Task ", n)}))
	}
	return s
}

// awaitFocus waits until an ask is the one that keys go to.
func (b *tab) awaitFocus(ask inbox.Ask) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.activeElement.id === %q", ask.ID))
}

// settle waits until the asks take answers.
func (b *tab) settle() {
	b.t.Helper()
	b.until(`document.querySelector("#summary .figure")`)
	b.nextFrame()
	b.until(`!document.querySelector(".moving")`)
}

// nextFrame waits until the page has been laid out and drawn.
func (b *tab) nextFrame() {
	b.t.Helper()
	b.value(`new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))`)
}

// stopGuardClock has the guard's half second last until passGuardTime, however slow the machine is.
func (b *tab) stopGuardClock() {
	b.t.Helper()
	b.settle()
	b.value(`(() => {
		const [set, clear] = [setTimeout, clearTimeout];
		window.guardTimers = new Set();
		window.setTimeout = (fire, delay) => (delay === 500 ? (guardTimers.add(fire), fire) : set(fire, delay));
		window.clearTimeout = (timer) => guardTimers.delete(timer) || clear(timer);
	})()`)
}

func (b *tab) passGuardTime() {
	b.t.Helper()
	b.nextFrame()
	b.value(`(guardTimers.forEach((fire) => fire()), guardTimers.clear())`)
}

// countAnswers has answersSent count the answers that the page sends from now on.
func (b *tab) countAnswers() {
	b.t.Helper()
	b.value(`(() => {
		const send = fetch;
		window.answersSent = 0;
		window.fetch = (address, options) => ((answersSent += address.includes("/answer")), send(address, options));
	})()`)
}

// badLine is a proxy on loopback, which can stand in for the server on the routes that end in a given word.
type badLine struct {
	link   string
	routes sync.Map
}

func newBadLine(t *testing.T, link string) *badLine {
	target, err := url.Parse(originOf(link))
	testrig.Must(t, err)
	line := &badLine{}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, ok := line.routes.Load(path.Base(r.URL.Path))
		if !ok {
			forward.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // only then does the request's context end with its connection
		handler.(http.HandlerFunc)(w, r)
	}))
	t.Cleanup(server.Close)
	line.link = strings.Replace(link, originOf(link), server.URL, 1)
	return line
}

func (l *badLine) mend(route string) { l.routes.Delete(route) }

func (l *badLine) fail(route string, status int, words string) {
	l.routes.Store(route, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, words, status) }))
}

// stall holds a route's requests until reply is called.
func (l *badLine) stall(route string) (reply func(status int, body string)) {
	type response struct {
		status int
		body   string
	}
	replies := make(chan response, 1)
	l.routes.Store(route, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case given := <-replies:
			w.WriteHeader(given.status)
			fmt.Fprint(w, given.body)
		case <-r.Context().Done():
		}
	}))
	return func(status int, body string) { replies <- response{status, body} }
}
