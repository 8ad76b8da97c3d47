package proof

// outcome is how a proof ended, for the change as a whole.
type outcome string

const (
	notRun    outcome = ""
	notNeeded outcome = "not-needed" // no test has to fail
	noSteps   outcome = "no-steps"
	unchanged outcome = "unchanged" // the card changes no test file
	passed    outcome = "passed"
	failed    outcome = "failed"
	redBase   outcome = "red-base" // the plain base fails too

	timedOut   outcome = "timed-out"
	killed     outcome = "killed"
	unprepared outcome = "unprepared" // the scratch worktree could not be reset
)

// isTransient reports whether the outcome says nothing about the tree, so that the next proof should run again.
func (o outcome) isTransient() bool { return o == timedOut || o == killed || o == unprepared }

// finding is what the runs showed.
type finding struct {
	Outcome outcome `json:"outcome"`
	Step    string  `json:"step,omitempty"` // the one that did not pass

	// These say what the failed step's output reports as failed.
	RulesByTest []string `json:"rules_by_test,omitempty"` // rules, through a test that cites them
	RulesByFile []string `json:"rules_by_file,omitempty"` // rules, through the file of a citation that has no test's name
	NamesTests  bool     `json:"names_tests,omitempty"`   // any test or test file of the card
}
