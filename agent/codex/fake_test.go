package codex

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/slotkit/slotkit/internal/testrig"
)

// The test binary plays the client's app server when it is started by this name. envFault makes it misbehave.
const (
	fakeName = "codex-fake"
	envFault = "FAKE_CODEX_FAULT"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == fakeName {
		serveFake(settingsIn(os.Args), os.Getenv(envFault))
		return
	}
	testrig.Main(m)
}

func fakeClient(t *testing.T) string {
	t.Setenv("GORACE", "atexit_sleep_ms=0") // else each of its runs takes a second
	self, err := os.Executable()
	testrig.Must(t, err)
	link := filepath.Join(t.TempDir(), fakeName)
	testrig.Must(t, os.Symlink(self, link))
	return link
}

// givenSettings is what the tests read back from a command line.
type givenSettings struct {
	Instructions string   `toml:"developer_instructions"`
	Fallbacks    []string `toml:"project_doc_fallback_filenames"`
	Hooks        map[string]any
	Permissions  map[string]struct {
		Filesystem map[string]string
		Network    struct{ Enabled bool }
	}
}

func settingsIn(args []string) (given givenSettings) {
	var lines []string
	for i, arg := range args {
		if arg == "-c" {
			lines = append(lines, args[i+1])
		}
	}
	if err := toml.Unmarshal([]byte(strings.Join(lines, "\n")), &given); err != nil {
		panic(err)
	}
	return given
}

func (g givenSettings) stateOf(key string) table {
	all, _ := g.Hooks["state"].(table)
	state, _ := all[key].(table)
	return state
}

func (g givenSettings) listed() []listedHook {
	hooks := []listedHook{{Key: "user:stop", Source: "user", Command: "theirs"}}
	for _, event := range slices.Sorted(maps.Keys(g.Hooks)) {
		if groups, isEvent := g.Hooks[event].([]any); isEvent {
			handler := groups[0].(table)["hooks"].([]any)[0].(table)
			hooks = append(hooks, listedHook{Key: "flags:" + event, Source: "sessionFlags", Command: handler["command"].(string)})
		}
	}
	for i, h := range hooks {
		h.CurrentHash = "hash of " + h.Key
		h.Enabled = g.stateOf(h.Key)["enabled"] != false
		h.TrustStatus = "untrusted"
		if g.stateOf(h.Key)["trusted_hash"] == h.CurrentHash {
			h.TrustStatus = "trusted"
		}
		hooks[i] = h
	}
	return hooks
}

func serveFake(given givenSettings, fault string) {
	switch fault {
	case "crashes":
		fmt.Fprintln(os.Stderr, "config.toml:3: unknown variant")
		os.Exit(1)
	case "ignores trust":
		delete(given.Hooks, "state")
	case "has hooks off":
		given.Hooks = nil
	}
	results := table{
		"hooks/list":   table{"data": []table{{"hooks": given.listed()}}},
		"config/read":  table{"config": table{"developer_instructions": "Be brief.", "project_doc_fallback_filenames": []string{"RULES.md"}}},
		"account/read": table{"requiresOpenaiAuth": fault == "is logged out"},
	}
	out := json.NewEncoder(os.Stdout)
	for in := json.NewDecoder(os.Stdin); ; {
		var r request
		if in.Decode(&r) != nil {
			return
		}
		_ = out.Encode(table{"method": "a/notification"})
		if r.ID != 0 {
			_ = out.Encode(table{"id": r.ID, "result": results[r.Method]})
		}
	}
}
