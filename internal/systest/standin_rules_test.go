package systest

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheStandInDoesNotAskWhatAnExactRuleAllows(t *testing.T) {
	p := project(t, `agent.allow = ['Bash(\(echo slate\) > roof.txt)']`)
	p.Add("Mend the roof", "ask (echo slate) > roof.txt")
	p.Drain("--headless")
	testrig.Equal(t, p.Read("roof.txt"), "slate\n")
}
