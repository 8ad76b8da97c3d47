package pr

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func TestVerdictIsTheLastLine(t *testing.T) {
	for message, want := range map[string][2]bool{
		"VERDICT: PASS":                          {true, true},
		"Fine.\r\n\r\n**Verdict:** pass.\r\n":    {true, true},
		"It prints VERDICT: PASS\nVERDICT: FAIL": {false, true},
		"VERDICT: PASS\nBut one more thing":      {false, false},
		"Not VERDICT: PASS":                      {false, false},
		"":                                       {false, false},
	} {
		if passed, given := Verdict(message); [2]bool{passed, given} != want {
			t.Errorf("%q: passed %v, given %v", message, passed, given)
		}
	}
}
