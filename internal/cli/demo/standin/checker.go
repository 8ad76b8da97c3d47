package standin

import (
	"encoding/json"
	"io"
	"regexp"

	"github.com/slotkit/slotkit/agent/claude"
)

const checkCost = 0.01

// checkPlan plays the agent that checks a plan. It passes all but that of a card whose script says object.
func checkPlan(in io.Reader, out io.Writer) int {
	prompt, err := io.ReadAll(in)
	result := claude.Result{Text: "VERDICT: PASS", Cost: checkCost}
	if regexp.MustCompile(`(?m)^object$`).Match(prompt) {
		result.Text = "The scripted objection.\nVERDICT: FAIL"
	}
	if err != nil || json.NewEncoder(out).Encode(result) != nil {
		return 1
	}
	return 0
}
