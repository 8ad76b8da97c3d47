package page

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// site is a page that is being served, in a clone whose slot 1 works on a card.
type site struct {
	t          *testing.T
	ws         *workspace.Workspace
	slot       *slottest.Slot
	url, token string
	stop       func()
}

func newSite(t *testing.T, config string) *site {
	repo := testrig.New(t).Init("app", "slotkit.toml", config)
	t.Setenv("HOME", repo.Path("home")) // the pools are the user's
	t.Setenv("XDG_CACHE_HOME", "")
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	s := &site{t: t, ws: ws, slot: slottest.Start(repo, 1, session.Work{Card: 7, Title: "Mend the roof"})}
	s.serve(Options{Listen: "0"})
	return s
}

func (s *site) serve(o Options) {
	server, err := Listen(s.t.Context(), s.ws, o)
	testrig.Must(s.t, err)
	s.url, s.token, _ = strings.Cut(server.Link, "/#token=")
	ctx, cancel := context.WithCancel(s.t.Context())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx) }()
	s.stop = sync.OnceFunc(func() { cancel(); testrig.Must(s.t, <-ended) })
	s.t.Cleanup(s.stop)
}

type response struct {
	status int
	body   string
	header http.Header
}

// do sends "METHOD /path" with the token. Header pairs replace what it would send.
func (s *site) do(request, body string, header ...string) response {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	testrig.Must(s.t, err)
	r.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	res, err := http.DefaultClient.Do(r)
	testrig.Must(s.t, err)
	defer res.Body.Close()
	raw, err := io.ReadAll(res.Body)
	testrig.Must(s.t, err)
	return response{res.StatusCode, string(raw), res.Header}
}

func (s *site) asks() []string {
	var o overview
	testrig.Must(s.t, json.Unmarshal([]byte(s.do("GET /api/board", "").body), &o))
	return o.Asks
}

// ask raises a request, and returns its path and the hook's output.
func (s *site) ask() (string, <-chan string) {
	output := s.slot.Request("Bash", `{"command": "echo '<b>secret</b>'"}`)
	testrig.Eventually(s.t, "the ask", func() bool { return len(s.asks()) == 1 })
	return "/api/asks/" + s.asks()[0], output
}

const allow = `{"choice": "allow"}`

func TestTheFirstAnswerReachesTheHookAndASecondFails(t *testing.T) {
	s := newSite(t, "")
	ask, output := s.ask()
	var got shown
	testrig.Must(t, json.Unmarshal([]byte(s.do("GET "+ask, "").body), &got))
	testrig.Equal(t, *got.Detail, node{Tag: "pre", Class: "command", Text: "echo '<b>secret</b>'"})
	testrig.Equal(t, got.Link, s.url+"/#"+got.ID)

	testrig.Equal(t, s.do("POST "+ask+"/answer", `{"text": "allow"}`).body, `"deny: allow"`+"\n")
	testrig.Contains(t, <-output, `"behavior":"deny"`)
	late := s.do("POST "+ask+"/answer", allow)
	testrig.Equal(t, late.status, http.StatusGone)
	testrig.Contains(t, late.body, "too late")
	testrig.Equal(t, s.asks(), []string{})
}

func TestABadAnswerSaysWhyAndLeavesTheAskOpen(t *testing.T) {
	s := newSite(t, "")
	ask, _ := s.ask()
	for body, want := range map[string]string{
		`{}`: "empty", `{"choice": "maybe"}`: "[1] allow", `choice=allow`: "reload", `{"allow": true}`: "reload",
		`{"text": "` + strings.Repeat("x", maxBody) + `"}`: "16 KiB",
	} {
		res := s.do("POST "+ask+"/answer", body)
		testrig.Equal(t, res.status, http.StatusBadRequest)
		testrig.Contains(t, res.body, want)
	}
	testrig.Equal(t, len(s.asks()), 1)
}

func TestNoDataAndNoAnswerWithoutTheToken(t *testing.T) {
	s := newSite(t, "")
	ask, _ := s.ask()
	for _, request := range []string{"GET /api/board", "GET " + ask, "GET " + ask + "/source", "POST " + ask + "/answer", "POST " + ask + "/about"} {
		for _, wrong := range []string{"", "Bearer ", "Bearer " + s.token[1:], "Bearer " + s.token + "x"} {
			res := s.do(request+"?token="+s.token, allow, "Authorization", wrong, "Cookie", "token="+s.token)
			testrig.Equal(t, res.status, http.StatusUnauthorized)
			testrig.Lacks(t, res.body, "secret", "roof")
		}
	}
	frame := s.do("GET /", "", "Authorization", "")
	testrig.Contains(t, frame.body, "Sign in")
	testrig.Lacks(t, frame.body, "secret", "roof", s.token)
	testrig.Equal(t, len(s.asks()), 1)
}

func TestOnlyItsOwnHostsAndOriginsGetIn(t *testing.T) {
	s := newSite(t, "[inbox]\nurl = 'https://Laptop.example.test:443/'\n")
	ask, _ := s.ask()
	own := strings.TrimPrefix(s.url, "http://")
	for _, c := range []struct {
		host, origin string
		in           bool
	}{
		{own, s.url, true},
		{"localhost:8000", "http://localhost:8000", true}, // ssh -L
		{"[::1]:8000", "", true},
		{"laptop.example.test", "https://laptop.example.test", true},
		{own, "https://laptop.example.test", true}, // a tunnel that rewrites Host
		{"other.example.test", "", false},
		{"other.example.test", "http://other.example.test", false},
		{"localhost.example.test", "", false},
		{own, "https://other.example.test", false},
		{own, "https://laptop.example.test:8443", false},
		{own, "http://127.0.0.1:20000", false},
		{own, "null", false},
	} {
		requests := map[string]int{"GET /": 200, "GET /api/board": 200}
		if !c.in {
			requests = map[string]int{"GET /": 403, "GET /api/board": 403, "POST " + ask + "/answer": 403, "OPTIONS " + ask + "/answer": 403}
		}
		for request, want := range requests {
			if res := s.do(request, allow, "Host", c.host, "Origin", c.origin); res.status != want || res.header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %+v: %d, want %d", request, c, res.status, want)
			}
		}
	}
	testrig.Equal(t, len(s.asks()), 1)
}

func TestGetChangesNothing(t *testing.T) {
	s := newSite(t, "")
	ask, _ := s.ask()
	files := func() (all []string) {
		testrig.Must(t, filepath.WalkDir(s.ws.Repo.Common, func(path string, _ fs.DirEntry, _ error) error {
			info, err := os.Stat(path)
			if err == nil {
				all = append(all, fmt.Sprint(path, info.Size(), info.ModTime()))
			}
			return err
		}))
		return all
	}
	before := files()
	for path, want := range map[string]int{"/": 200, "/api/board": 200, ask: 200, ask + "/source": 200, ask + "/delivery": 409, ask + "/answer": 405, ask + "/about": 405} {
		for _, method := range []string{"GET ", "HEAD "} {
			testrig.Equal(t, s.do(method+path+"?choice=allow", allow).status, want)
		}
	}
	testrig.Equal(t, files(), before)
}

func TestThePageNamesTheCommandThatStartedIt(t *testing.T) {
	s := newSite(t, "")
	t.Setenv(invoked.Env, invoked.GoToolMage)
	page := s.do("GET /", "").body
	testrig.Contains(t, page, "<code>go tool mage inbox</code>", `data-command="go tool mage"`)
	testrig.Lacks(t, page, "{{")
}

func TestEveryResponseHasAStrictPolicy(t *testing.T) {
	s := newSite(t, "")
	for _, res := range []response{s.do("GET /", ""), s.do("GET /page.js", ""), s.do("GET /api/board", ""), s.do("GET /missing", ""),
		s.do("GET /api/board", "", "Authorization", ""), s.do("GET /", "", "Host", "other.example.test")} {
		policy := res.header.Get("Content-Security-Policy")
		testrig.Contains(t, policy, "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "require-trusted-types-for 'script'")
		testrig.Lacks(t, policy, "unsafe", "*", "data:")
		testrig.Equal(t, res.header.Get("X-Content-Type-Options"), "nosniff")
	}
}

func TestTheTokenOutlastsARestartUntilItIsReplaced(t *testing.T) {
	s := newSite(t, "")
	first := s.token
	_, err := Listen(t.Context(), s.ws, Options{Listen: "0", NewToken: true})
	testrig.Contains(t, fmt.Sprint(err), "already served", s.url)
	s.stop()
	s.serve(Options{Listen: "0"})
	testrig.Equal(t, s.token, first)
	s.stop()
	s.serve(Options{Listen: "0", NewToken: true})
	testrig.Equal(t, s.do("GET /api/board", "").status, http.StatusOK)
	testrig.Equal(t, s.do("GET /api/board", "", "Authorization", "Bearer "+first).status, http.StatusUnauthorized)
}

func TestItListensOnLoopbackUnlessAHostIsNamed(t *testing.T) {
	for _, address := range []string{"0", ":0"} {
		listener, err := listen(address)
		testrig.Must(t, err)
		defer listener.Close()
		testrig.Contains(t, listener.Addr().String(), "127.0.0.1:")
		_, err = listen(listener.Addr().String())
		testrig.Contains(t, fmt.Sprint(err), "another program listens", "--listen")
	}
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	s := newSite(t, "")
	s.stop()
	refused := func(o Options, want string) {
		t.Helper()
		_, err := Listen(t.Context(), s.ws, o)
		testrig.Contains(t, fmt.Sprint(err), want)
		testrig.Equal(t, exit.Code(err), exit.BadUsage)
	}
	for _, address := range []string{"localhost", "70000", "http://127.0.0.1:7433"} {
		refused(Options{Listen: address}, "like 127.0.0.1:7433")
	}
	for _, s.ws.Config.Inbox.URL = range []string{"laptop.example.test", "ftp://laptop.example.test", "https://laptop.example.test/#token=x"} {
		refused(Options{Listen: "0"}, "inbox.url")
	}
}

func TestAnAgentGetsNoLink(t *testing.T) {
	s := newSite(t, "")
	s.stop()
	t.Setenv(session.EnvSlot, "1")
	_, err := Listen(t.Context(), s.ws, Options{Listen: "0"})
	testrig.Equal(t, fmt.Sprint(err), inbox.ErrInside.Error())
}
