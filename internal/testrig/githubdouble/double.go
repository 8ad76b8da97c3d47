// Package githubdouble is a stateful stand-in for one repository on GitHub, on loopback. Its branches are those of a
// real bare repository, which its merges move. Under the e2e tag, every request and reply is checked against GitHub's
// published schemas, and one that does not fit fails the test.
//
// To run slotkit against it, commit Config as slotkit.toml and add Env to the environment:
//
//	repo := sandbox.Init("repo")
//	hub := githubdouble.New(repo.Publish())
//	repo.Commit("Configure", "slotkit.toml", hub.Config())
//	repo.With(hub.Env()...).Slotkit("card", "add", "First")
package githubdouble

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

// The repository's name, and the accounts besides those of forgetest.
const (
	Owner = "acme"
	Repo  = "widgets"

	Admin  = "admin"  // may bypass the protection
	Member = "member" // belongs to the organisation and can only read

	base = "main" // the protected branch
)

// Token returns an account's token.
func Token(login string) string { return "token-of-" + login }

func permission(login string) string {
	return map[string]string{Admin: "admin", forgetest.Bot: "write", forgetest.Writer: "write", Member: "read", forgetest.Outsider: "read"}[login]
}

func canWrite(login string) bool { return permission(login) == "write" || login == Admin }

// Double is the server. It has the layout of GitHub Enterprise Server, with the API under URL/api.
type Double struct {
	URL string

	t     testing.TB
	repo  *git.Repo
	files *httptest.Server // another host, to which logs redirect
	mux   *http.ServeMux

	mu        sync.Mutex
	lastID    int64
	issues    []*issue // by number, pull requests included
	labels    []string
	branches  map[string]string
	reports   map[string][]Report // by commit
	rules     Rules
	queue     []*issue
	ci        func(commit string) []forge.Check
	built     map[string]bool
	denied    []string // the permissions that tokens lack
	unpaid    bool
	afterLook func()
	requests  []Request
}

var _ forgetest.Site = (*Double)(nil)

// Request is a request that the double answered.
type Request struct {
	Method string
	Path   string // below the repository, with its query; for GraphQL the operation's name
	Status int
}

// New starts a double for a bare repository.
func New(origin *testrig.Repo) *Double {
	d := &Double{t: origin.T, repo: (&git.Repo{Root: origin.Root}).Internal(), lastID: 1 << 33, // GitHub's ids have outgrown 32 bits
		reports: map[string][]Report{}, built: map[string]bool{}}
	d.mux = d.routes()
	loadSchemas(d.t)
	server := httptest.NewServer(d)
	d.URL, d.files = server.URL, httptest.NewServer(http.HandlerFunc(d.serveLog))
	d.t.Cleanup(server.Close)
	d.t.Cleanup(d.files.Close)
	return d
}

// Config returns the [forge] table that points slotkit at the double, to which more of its keys may be appended.
// Replace URL in it to go through a proxy.
func (d *Double) Config() string {
	return fmt.Sprintf("[forge]\nkind = \"github\"\nurl = %q\nrepo = \"%s/%s\"\n", d.URL, Owner, Repo)
}

// Env returns the environment that logs slotkit in as forgetest.Bot.
func (*Double) Env() []string { return []string{"GH_ENTERPRISE_TOKEN=" + Token(forgetest.Bot)} }

// Requests returns the requests so far.
func (d *Double) Requests() []Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.requests)
}

// enter locks the double and returns what unlocks it. Time passes on either side: pushes are noticed, CI runs, and
// what is scheduled merges.
func (d *Double) enter() (leave func()) {
	d.mu.Lock()
	d.settle()
	return func() {
		defer d.mu.Unlock()
		d.advance()
	}
}

func (d *Double) id() int64 {
	d.lastID++
	return d.lastID
}

// object is a JSON object in a reply.
type object = map[string]any

// call is a request being answered.
type call struct {
	*http.Request
	header http.Header // of the reply
	login  string
	body   []byte
}

type handler func(c call) (status int, reply any)

func failure(status int, message string) (int, any) {
	return status, object{"message": message, "documentation_url": "https://docs.github.com/rest"}
}

func (d *Double) handle(mux *http.ServeMux, pattern string, h handler) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		c := call{Request: r, header: w.Header()}
		c.body, _ = io.ReadAll(r.Body)
		c.login, _ = strings.CutPrefix(r.Header.Get("Authorization"), "token "+Token(""))
		status, reply := failure(http.StatusUnauthorized, "Bad credentials")
		if permission(c.login) != "" {
			status, reply = failure(http.StatusNotFound, "Not Found")
			if r.Pattern == graphQLRoute || r.PathValue("owner")+"/"+r.PathValue("repo") == Owner+"/"+Repo {
				status, reply = h(c)
			}
		}
		raw, err := json.Marshal(reply)
		if err != nil {
			d.t.Errorf("GitHub double: %v", err)
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		if status != http.StatusUnauthorized {
			checked := raw
			if _, skip := reply.(unchecked); skip {
				checked = nil
			}
			if err := validate(r, c.body, status, w.Header(), checked); err != nil {
				d.t.Errorf("%s %s does not fit GitHub's schema: %v", r.Method, r.URL, err)
			}
		}
		if r.Method == http.MethodGet && status == http.StatusOK {
			etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(raw))
			w.Header().Set("ETag", etag)
			if r.Header.Get("If-None-Match") == etag {
				status = http.StatusNotModified
				w.Header().Del("Link")
			}
		}
		w.WriteHeader(status)
		_, _ = w.Write(raw)
	})
}

// ServeHTTP answers a request. It also takes the paths of api.github.com, which have no prefix.
func (d *Double) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	for _, path := range []*string{&r.URL.Path, &r.URL.RawPath} {
		*path = strings.TrimPrefix(strings.TrimPrefix(*path, "/api/v3"), "/api")
	}
	reply := httptest.NewRecorder()
	func() {
		defer d.enter()()
		if _, pattern := d.mux.Handler(r); pattern == "" {
			d.t.Errorf("the GitHub double has no %s %s", r.Method, r.URL)
		}
		d.mux.ServeHTTP(reply, r)
		path := strings.TrimPrefix(r.URL.RequestURI(), "/repos/"+Owner+"/"+Repo)
		if op, err := parseOperation(body); err == nil && path == "/graphql" {
			path = op.definition.Name
		}
		d.requests = append(d.requests, Request{r.Method, path, reply.Code})
		if path == "Status" && d.afterLook != nil {
			d.afterLook()
			d.afterLook = nil
		}
	}()
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}
