package adopt_test

import (
	"slices"
	"strings"
	"testing"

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
