package adopt_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheFirstConfigHasRulesAndShowsPatienceAndTheSandbox(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n")
	h.adopt()
	uncommented := strings.NewReplacer("# patience", "patience", "# sandbox", "sandbox").Replace(h.Read(config.File))
	written, err := config.Parse(config.File, []byte(uncommented))
	testrig.Must(t, err)
	testrig.Contains(t, uncommented, "\npatience = ")
	testrig.Equal(t, written.Agent.Patience, config.Default().Agent.Patience)
	testrig.Equal(t, written.Agent.Sandbox, true)
	testrig.Equal(t, slices.Contains(written.Agent.Allow, "Bash(go test *)"), true)
}

func TestALaterInitAddsNoRuleToAnUneditedConfig(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n")
	h.adopt()
	before := h.Read(config.File)
	h.Write("Makefile", "test:\n")
	testrig.Equal(t, h.adopt(), nil)
	testrig.Equal(t, h.Read(config.File), before)
}

func TestOnlyAFirstInitTurnsTheProofOn(t *testing.T) {
	h := newHost(t, "go.mod", "module shop\n")
	proves := func() bool {
		t.Helper()
		written, err := config.Load(h.Root)
		testrig.Must(t, err)
		return written.Plan.Prove
	}
	h.adopt()
	testrig.Equal(t, proves(), true)

	// The unedited config of a release that had no proof.
	digest := func(content string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(content))) }
	current := h.Read(config.File)
	older := strings.Replace(current, "prove = true", "", 1)
	h.Write(config.File, older, adopt.ManifestPath, strings.Replace(h.Read(adopt.ManifestPath), digest(current), digest(older), 1))
	h.adopt()
	testrig.Equal(t, proves(), false)
}
