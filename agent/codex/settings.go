package codex

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// table is a TOML table.
type table = map[string]any

// settings are keys of the client's config.toml, by their dotted names, that hold for one run. The client merges a
// table into the user's own.
type settings map[string]any

// retriesForEver is on by default, and has a turn wait for the network without end, as if its model were working.
const retriesForEver = "features.unbounded_connection_retries"

// flags spells the settings for a command line, where they must come before any subcommand.
func (s settings) flags() (flags []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		var line strings.Builder
		_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(table{"v": s[key]}) // only text, numbers, lists and tables are set
		flags = append(flags, "-c", key+"="+strings.TrimSuffix(strings.TrimPrefix(line.String(), "v = "), "\n"))
	}
	return flags
}

// baseSettings keep a client in dir from stopping at a dialog, and give its commands the launcher's PATH, which a login
// shell loses. Trust goes by the main checkout, and covers its worktrees.
func baseSettings(checkout, dir string) settings {
	trusted := table{"trust_level": "trusted"}
	return settings{
		"check_for_update_on_startup": false,
		"allow_login_shell":           false,
		"projects":                    table{checkout: trusted, dir: trusted},
	}
}
