package gate

import (
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/gate/pool"
	"github.com/slotkit/slotkit/internal/text"
)

// Outcome is how a step ended.
type Outcome string

// The outcomes.
const (
	Passed    Outcome = "passed"
	Cached    Outcome = "cached"    // it passed earlier on the same inputs
	Failed    Outcome = "failed"    // it stopped the gate
	Tolerated Outcome = "tolerated" // it failed, and has continue-on-error
	Skipped   Outcome = "skipped"
)

// StepResult is one step of a run.
type StepResult struct {
	Name    string        `json:"name"`
	Outcome Outcome       `json:"outcome"`
	Took    time.Duration `json:"took_ns"`          // for a cached step, how long it took when it ran
	Reason  string        `json:"reason,omitempty"` // why it failed or was skipped
	Tail    string        `json:"tail,omitempty"`   // the lines that say what failed, or else the last ones
	Log     string        `json:"log,omitempty"`    // the file that holds the output of a step that ran
	Flaky   bool          `json:"flaky,omitempty"`  // it passed, and had failed on the same files
}

// Result is one run of the gate.
type Result struct {
	Passed    bool          `json:"passed"`
	Tree      string        `json:"tree"`
	Steps     []StepResult  `json:"steps"`
	Took      time.Duration `json:"took_ns"`
	Receipt   bool          `json:"receipt"`
	NoReceipt string        `json:"no_receipt,omitempty"` // why a pass earned none
	Warnings  []string      `json:"warnings,omitempty"`
	// Absent counts the tree's files that a sparse checkout kept from the steps.
	Absent int `json:"absent_files,omitempty"`
}

// Failure describes the failed step, with the lines that failed and the path of its log. It returns "" for a pass.
func (r Result) Failure() string {
	for _, step := range r.Steps {
		if step.Outcome != Failed {
			continue
		}
		message := fmt.Sprintf("The gate's step %q failed: %s.\n", step.Name, step.Reason)
		for line := range strings.Lines(step.Tail) {
			message += "    " + strings.TrimSuffix(line, "\n") + "\n"
		}
		if step.Log != "" {
			message += "Full log: " + step.Log
		}
		return text.Safe(message)
	}
	return ""
}

// Flakes names the steps that passed after a failure on the same files.
func (r Result) Flakes() (flakes []string) {
	for _, step := range r.Steps {
		if step.Flaky {
			flakes = append(flakes, step.Name)
		}
	}
	return flakes
}

// Summary describes the run in one line.
func (r Result) Summary() string {
	counts := map[Outcome]int{}
	for _, step := range r.Steps {
		counts[step.Outcome]++
	}
	var parts []string
	for _, outcome := range []Outcome{Failed, Passed, Cached, Tolerated, Skipped} {
		if n := counts[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	if len(parts) == 0 {
		parts = []string{"no steps"}
	}
	verdict := Failed
	if r.Passed {
		verdict = Passed
	}
	return fmt.Sprintf("Gate %s in %s: %s.", verdict, span(r.Took), strings.Join(parts, ", "))
}

// span formats a duration more precisely than text.Span, since people compare the times of steps.
func span(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Pool is a machine-wide pool, with its holders and waiters.
type Pool = pool.Pool
