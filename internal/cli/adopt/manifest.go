package adopt

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// ManifestPath is the record of what init wrote.
	ManifestPath = Dir + "/" + manifestName

	manifestName = "manifest.json"
	// archiveVersion is the version of a manifest with Archived set, which a release that knows no archive must refuse.
	// Any other has version 1.
	archiveVersion = 2
)

// manifest records what init wrote, so that the next one can tell an edit from an old default.
type manifest struct {
	Version int    `json:"version"`
	Release string `json:"release"`
	Pin     string `json:"pin,omitempty"`
	// Archived says that the source is an archive and not a tree of files, or will be once it is no longer pinned.
	Archived bool   `json:"archived,omitempty"`
	Checksum string `json:"sha256,omitempty"` // of the archive
	// TasksRun is the program of the editor's tasks, where it is not Mage.
	TasksRun string `json:"tasks_run,omitempty"`
	// Files holds the hashes of a file's defaults, separated by spaces: the one that was written, and each later one that
	// an edit kept out. A task's key is its file, a # and its label.
	Files map[string]string   `json:"files"`
	Added map[string]addition `json:"added"` // by path
}

func parseManifest(content string) (m manifest, err error) {
	err = json.Unmarshal([]byte(content), &m)
	if tooNew := state.CheckVersion(ManifestPath, m.Version, archiveVersion); errors.Is(tooNew, state.ErrNewer) {
		return m, tooNew
	}
	if err != nil || m.Version < 1 || m.Files == nil {
		return m, fmt.Errorf("%s is %w: restore it with `git checkout HEAD -- %[1]s`", ManifestPath, state.ErrDamaged)
	}
	if semver.Compare(m.Release, Release) > 0 {
		return m, fmt.Errorf("this repository has slotkit %s, which %s would take back: run `%s init`, or a newer slotkit", m.Release, Release, invoked.Mage)
	}
	return m, nil
}

func (m manifest) encode() string {
	m.Version = 1
	if m.Archived {
		m.Version = archiveVersion
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(m) // strings and maps of them cannot fail
	return out.String()
}

func (m manifest) defaults(key string) []string { return strings.Fields(m.Files[key]) }

// decide says what becomes of something that has the hash have ("" when missing) and whose default has the hash want.
// It also returns the entry for the next manifest.
func (m manifest) decide(key, have, want string) (Action, string) {
	defaults := m.defaults(key)
	switch {
	case have == want:
		return unchanged, want
	case have == "" && len(defaults) > 0:
		return deleted, want
	case have == "":
		return Create, want
	case slices.Contains(defaults, have):
		return Update, want
	case slices.Contains(defaults, want):
		return Keep, m.Files[key]
	}
	return Keep, strings.Join(append(defaults, want), " ")
}

// hash ignores what a checkout or an editor changes unasked: line ends and a byte-order mark.
func hash(content string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.ReplaceAll(strings.TrimPrefix(content, bom), "\r\n", "\n"))))
}
