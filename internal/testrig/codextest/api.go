// Package codextest runs the pinned, real Codex against a scripted Responses API on loopback. The client, its sandbox,
// hooks and dialogs are real; only the model is a script.
package codextest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// userConfig is the user's own config.toml: a provider that needs no login, and nothing that would look for a network.
const userConfig = `model_provider = "scripted"
disable_paste_burst = true # else an Enter just after fast typing counts as pasted
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

// API is the scripted model.
type API struct {
	Home string // the client's CODEX_HOME, which holds its config.toml and its transcripts

	t        testing.TB
	mu       sync.Mutex
	scripts  []*script
	requests []Request
}

// Start serves the API, and makes the pinned client the `codex` on the PATH of the repository's sandbox.
func Start(t testing.TB, repo *testrig.Repo) *API {
	t.Helper()
	api := &API{Home: repo.Path("home", ".codex"), t: t}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", api.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections() // frees the requests that a Hold keeps waiting
		server.Close()
	})
	testrig.Must(t, os.MkdirAll(api.Home, 0o700))
	testrig.Must(t, os.WriteFile(api.ConfigFile(), fmt.Appendf(nil, userConfig, server.URL), 0o600))
	for _, program := range []string{"codex", "node"} {
		link := repo.Path("bin", program)
		_ = os.Remove(link) // another rig may have linked node
		testrig.Must(t, os.Symlink(testrig.Tool(t, program), link))
	}
	return api
}

// ConfigFile is the user's own config.toml.
func (api *API) ConfigFile() string { return filepath.Join(api.Home, "config.toml") }

// Configure puts lines of TOML at the start of the user's config.toml. Tables must be written with dotted keys.
func (api *API) Configure(lines ...string) {
	api.t.Helper()
	rest, err := os.ReadFile(api.ConfigFile())
	testrig.Must(api.t, err)
	testrig.Must(api.t, os.WriteFile(api.ConfigFile(), append([]byte(strings.Join(lines, "\n")+"\n"), rest...), 0o600))
}

// Requests returns the requests so far, in order, without the client's own requests for a title.
func (api *API) Requests() []Request {
	api.mu.Lock()
	defer api.mu.Unlock()
	return slices.Clone(api.requests)
}

// WaitFor waits for the first request whose text holds part.
func (api *API) WaitFor(part string) (found Request) {
	api.t.Helper()
	testrig.Eventually(api.t, "a request with "+part, func() bool {
		for _, found = range api.Requests() {
			if strings.Contains(found.Text(), part) {
				return true
			}
		}
		return false
	})
	return found
}

func (api *API) serve(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if request.wantsTitle() {
		reply{text: `{"title":"Scripted session"}`}.write(w, 0)
		return
	}
	api.mu.Lock()
	api.requests = append(api.requests, request)
	chosen := choose(api.scripts, request)
	api.mu.Unlock()
	answer, next := chosen.respond(r.Context(), request)
	answer.write(w, next)
}
