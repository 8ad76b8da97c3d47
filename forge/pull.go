package forge

import "time"

// PullState is where a pull request stands.
type PullState string

// The states of a pull request.
const (
	PullOpen   PullState = "open"
	PullMerged PullState = "merged"
	PullClosed PullState = "closed"
)

// Pull is a pull request.
type Pull struct {
	Number      int
	Title       string
	Body        string
	Labels      []string
	Branch      string
	Base        string
	Head        string // the branch's commit; once merged, the commit that was merged
	State       PullState
	Draft       bool
	URL         string
	MergeCommit string // the base's commit just after the merge
	MergedAt    time.Time
}

// NewPull is a pull request to open, for a branch that is already pushed.
type NewPull struct {
	Title  string
	Body   string
	Labels []string
	Branch string
	Base   string
}

// MergedQuery selects merged pull requests.
type MergedQuery struct {
	Base  string
	Since time.Time // those merged earlier may be left out
}

// Status is all that decides whether a pull request may land.
type Status struct {
	Pull
	// Checks are those of Pull.Head, the latest of each name. A required one that has not reported is pending.
	Checks []Check
	// Reviews are the submitted reviews that were not dismissed, oldest first, by anyone.
	Reviews []Review
	// HasComments is set when the pull request as a whole may have comments. Gitea counts reviews among them.
	HasComments bool
	// AwaitsReview is set while the base's protection lacks the approvals that it asks for.
	AwaitsReview bool
	// Blocked names another rule of the base that keeps it from merging until a person acts, where the forge tells.
	Blocked string
	// KeepHead is set when a push could void an approval that the base asks for, and the base takes a head that is behind.
	KeepHead bool
	// NeedsUpToDate is set when the base is known to take only a head that contains it.
	NeedsUpToDate bool
	// Schedule is how the forge can merge by itself, and Scheduled whether it is set to.
	Schedule  Schedule
	Scheduled bool
}

// Schedule is a way in which a forge merges by itself.
type Schedule string

// The ways of scheduling. The zero value is none.
const (
	MergeQueue Schedule = "queue"
	AutoMerge  Schedule = "auto-merge"
)

// Ejection is a pull request's leaving the merge queue.
type Ejection struct {
	Reason   string // the forge's own words
	Merged   bool   // it left by the front, and its state has yet to say so
	ByPerson bool
	Checks   []Check // of the commit that the queue built for it
}

// CheckState is the result of a check. Skipped and neutral checks have passed.
type CheckState string

// The states of a check.
const (
	CheckPending CheckState = "pending"
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
)

// Check is a commit status or a check run.
type Check struct {
	Name    string
	State   CheckState
	Summary string
	URL     string
	ID      int64 // for Hosted.CheckLog

	Required bool // the base's protection asks for it
	Queued   bool // it is pending, and waits for a runner
	// NotStarted marks a pending check that the forge declined to run, as for an unpaid bill, and will not run unless it
	// is asked again. Summary says why.
	NotStarted bool
}

// Verdict is what a reviewer decided.
type Verdict string

// The verdicts of a review.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes-requested"
	Commented        Verdict = "commented"
)

// Review is a review of a pull request.
type Review struct {
	ID        int64
	Author    string
	Verdict   Verdict
	Body      string
	Submitted time.Time
}

// Merge is a request to merge a pull request.
type Merge struct {
	Number int
	Head   string
	Method string // squash, merge or rebase
	Base   string // a hosted forge refuses a pull request that now targets another branch; "" takes any

	// Subject and Body are the message of the commit that a squash or a merge makes. Without a Subject the forge words
	// it, as a merge queue always does.
	Subject string
	Body    string

	// Onto is the base's commit and Tree the merge result that were checked. The local forge moves the base from
	// exactly Onto to a commit of exactly Tree. Hosted forges make the merge themselves and ignore both.
	Onto string
	Tree string
}

// Refusal is a merge that the forge declined.
type Refusal struct {
	// NeedsPerson is set when trying again cannot help: a missing approval, a draft, a rule, a method that the
	// repository forbids. Otherwise the head or the base moved, a check is due, or the forge is still computing.
	NeedsPerson bool
	Reason      string // the forge's own words, where it has any
	// NotRebasable is set when the commits do not apply to the base one by one, though their result merges.
	NotRebasable bool
	// Behind is set when the base takes only a head that contains it.
	Behind bool
}

func (r *Refusal) Error() string { return r.Reason }
