// Package planner decides the next step of landing: what to check together, what to merge, and whose fault a failure
// is. It does no I/O and reads no clock.
package planner

// View is all that a step depends on.
type View struct {
	Policy
	Line []Candidate // in the order of Memory.Order
	// Stack is the cards of Select, each merged onto those before it. One that conflicts with them is left out.
	Stack []Layer
	// Running is the batch that CI is checking on the present base, if there is one.
	Running  []int
	Suspects []int // see Memory
	Base     Base
}

// Policy is how a repository lands.
type Policy struct {
	Batch   int // the most cards to check together
	Retries int
	Judge   Judge // of a batch
	// ForgeMerges is set where the forge merges pull requests one by one, and may refuse a head that is behind.
	ForgeMerges bool
}

// Judge is what checks a tree. The zero value is none.
type Judge string

// The judges.
const (
	Gate Judge = "gate"
	CI   Judge = "ci"
)

// Evidence is how one tree has fared with one judge.
type Evidence struct {
	Passed   bool // in its last run
	Failures int  // in a row
}

// Checks is how CI stands on a candidate's own head.
type Checks int

// The states of Checks. A head that needs no checks is Green.
const (
	Green Checks = iota
	Running
	Red
)

// Company is with which other cards a candidate can be checked.
type Company int

// The kinds of Company.
const (
	Any    Company = iota
	Last           // it changes the checks, so none may follow it in a batch
	Alone          // it cannot share a batch
	Beside         // the same, and those behind it need not wait for it
)

// Candidate is a handed-off card that nothing but checks stands against.
type Candidate struct {
	Card    int
	Company Company
	Checks  Checks
	Tries   int // the failed runs of its own checks that count against it
	// OnOldBase is set when they ran with an earlier commit of the base, which is not known to pass.
	OnOldBase bool
	Overdue   bool // it has waited too long for CI's verdict on the base
	Current   bool // its head contains the base
	Urgent    bool // it has priority 0

	// The rest is for when it lands by itself.

	NeedsNewHead bool
	NeedsGate    bool
	Gate         Evidence // of its merge with the base
	// CheckOnly is a card that waits for a person, who is spared the question if the gate fails.
	CheckOnly bool
}

// Layer is a card in the stack, with the evidence for the tree that ends with it.
type Layer struct {
	Card int
	Evidence
}

// Base is what is known of the base alone.
type Base struct {
	RedBy Judge // who has found it red
	// Stale is set when a red base has moved since, or is due another check.
	Stale bool
	// Unverified is set when merges have left it on another tree than the one that passed.
	Unverified bool
	Gate       Evidence
	// CI counts only the checks that fail on some card, or that made the base red.
	CI        Evidence
	CIRunning bool
	CISilent  bool // it does not run those checks on the base alone, so the gate stands in
	Probing   bool // CI is checking it on the batch's branch
}

// standIn returns the judge that can speak for another.
func (b Base) standIn(judge Judge) Judge {
	if b.CISilent && b.CI.Failures == 0 {
		return Gate
	}
	return judge
}

// Passes reports whether the base is cleared of a failure that a judge has found.
func (b Base) Passes(judge Judge) bool { return b.evidence(judge).Passed }

func (b Base) evidence(judge Judge) Evidence {
	if b.standIn(judge) == CI {
		return b.CI
	}
	return b.Gate
}

// Step is a kind of Action.
type Step int

// The steps.
const (
	Idle        Step = iota // nothing can be done now
	Verify                  // have Judge check the cards together
	AwaitBatch              // CI is checking the cards
	Prepare                 // give the card a head that can be merged
	AwaitChecks             // of the card's own head
	Merge
	Cleared // a CheckOnly card has passed
	Rerun   // the card's own checks
	Return  // the card fails with Judge, and the base does not
	VerifyBase
	AwaitBase // CI is checking the base, on the branch that a batch needs
	MarkRed
	MarkGreen
)

// Action is what to do next.
type Action struct {
	Step  Step
	Cards []int
	Judge Judge
}
