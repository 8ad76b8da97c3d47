package githubdouble

import (
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
)

// Rules are the repository's settings and the protection of main.
type Rules struct {
	Checks    []string
	Approvals int
	Strict    bool   // a branch must be up to date
	Ruleset   bool   // the above are in a ruleset, for which there is no review decision, and not in a branch protection rule
	Threads   bool   // conversations must be resolved
	Dismiss   bool   // a push dismisses the approvals
	Linear    bool   // the history may hold no merge commit
	Unmet     bool   // some other rule, such as one on signatures, blocks every pull request
	Also      string // another branch with the same required checks
	Queue     bool
	AutoMerge bool
	Forbidden string   // a merge method that is turned off
	Methods   []string // those that a ruleset allows; none means all
}

// Report is a check run, or else a commit status. With a Workflow and no Name, it is a run that has no job, and Result
// is that run's.
type Report struct {
	Name     string
	Result   string // a GraphQL conclusion or status state, such as SUCCESS; "" for a run that has not completed
	Summary  string
	URL      string
	Status   bool   // a commit status
	Workflow string // makes the run an Actions job
	Event    string
	Log      string // an Actions job's
	More     bool   // the workflow has jobs that have not begun
	Run      int    // tells runs of one workflow and event apart; they begin in the order of their first report
	Queued   bool   // it waits for a runner
	// Annotation is the message of a job's annotation. With NoSteps, it is why the job was not started.
	Annotation string
	NoSteps    bool

	id    int64
	suite int64
}

func (d *Double) must(number int) *issue {
	i := d.find(number)
	if i == nil {
		d.t.Fatalf("the GitHub double has no #%d", number)
	}
	return i
}

// SetRules replaces the rules.
func (d *Double) SetRules(rules Rules) {
	defer d.enter()()
	d.rules = rules
}

// Protect makes main require checks and approvals.
func (d *Double) Protect(checks []string, approvals int) {
	d.SetRules(Rules{Checks: checks, Approvals: approvals})
}

// RunCI has ci report once on each head of an open pull request and on each commit that the merge queue builds. ci runs
// on the server's goroutines and must not call the double.
func (d *Double) RunCI(ci func(commit string) []forge.Check) {
	defer d.enter()()
	d.ci = ci
}

// PostCheck reports an Actions job on a commit, with its summary for a log.
func (d *Double) PostCheck(commit string, c forge.Check) { d.Report(commit, job(c)) }

func job(c forge.Check) Report {
	result := map[forge.CheckState]string{forge.CheckPassed: "SUCCESS", forge.CheckFailed: "FAILURE"}[c.State]
	return Report{Name: c.Name, Result: result, Summary: c.Summary, URL: c.URL, Workflow: "CI", Log: c.Summary}
}

// Report adds check runs or statuses to a commit.
func (d *Double) Report(commit string, reports ...Report) {
	defer d.enter()()
	for _, r := range reports {
		d.report(commit, r)
	}
}

func (d *Double) report(commit string, r Report) {
	r.suite = d.suiteFor(commit, r)
	r.id = d.id()
	// A status replaces its context's earlier one. Runs pile up, and one that had not completed stays so.
	kept := slices.DeleteFunc(d.reports[commit], func(old Report) bool { return old.Name == r.Name && old.Status && r.Status })
	d.reports[commit] = append(kept, r)
}

// AddCard files an issue as login.
func (d *Double) AddCard(login, title string) int {
	return d.File(forge.Card{Author: login, Title: title})[0]
}

// File files issues, with their Links and their open Foreign blockers as dependencies, and returns their numbers.
func (d *Double) File(cards ...forge.Card) (numbers []int) {
	defer d.enter()()
	for _, c := range cards {
		numbers = append(numbers, d.file(c).Number)
	}
	return numbers
}

// Edit changes an issue as a person would.
func (d *Double) Edit(number int, change func(*forge.Card)) {
	defer d.enter()()
	change(&d.must(number).Card)
	d.must(number).updated = time.Now()
}

// Card returns an issue.
func (d *Double) Card(number int) forge.Card {
	defer d.enter()()
	card := d.must(number).Card
	card.Labels = slices.Clone(card.Labels)
	return card
}

// Comment comments as login.
func (d *Double) Comment(login string, number int, body string) {
	defer d.enter()()
	d.comment(d.must(number), login, body)
}

// Comments returns the comments on an issue or pull request.
func (d *Double) Comments(number int) (comments []forge.Comment) {
	defer d.enter()()
	for _, c := range d.must(number).comments {
		comments = append(comments, c.Comment)
	}
	return comments
}

// Review submits a review as r.Author. A comment on a line that has one is a reply in its thread. Beyond the contract's verdicts it takes "dismissed" and "pending".
func (d *Double) Review(pull int, r forge.Review, inline ...forge.Comment) {
	defer d.enter()()
	p := d.must(pull).pull
	r.ID = d.id()
	p.reviews = append(p.reviews, review{r, time.Now()})
	d.must(pull).updated = time.Now()
	for _, c := range inline {
		c.Author, c.Created = r.Author, time.Now()
		p.inline = append(p.inline, &comment{Comment: c, id: d.id(), review: r.ID})
	}
}

// ClosePull closes a pull request without merging it.
func (d *Double) ClosePull(number int) { d.Edit(number, func(c *forge.Card) { c.Closed = true }) }

// SetDraft turns a pull request into a draft, or back.
func (d *Double) SetDraft(number int, draft bool) {
	defer d.enter()()
	d.must(number).pull.draft = draft
}

// Retarget points a pull request at another branch, as a person with write access would. That leaves auto-merge on.
func (d *Double) Retarget(number int, branch string) {
	defer d.enter()()
	d.dequeue(d.must(number), "manual")
	d.must(number).pull.base = branch
}

// RetargetAfterALook is Retarget just after the next reading of a pull request's status.
func (d *Double) RetargetAfterALook(number int, branch string) {
	defer d.enter()()
	d.afterLook = func() { d.must(number).pull.base = branch }
}

// ResolveThreads resolves a pull request's conversations.
func (d *Double) ResolveThreads(number int) {
	defer d.enter()()
	for _, c := range d.must(number).pull.inline {
		c.resolved = true
	}
}

// SetComputing has GitHub not know whether a pull request can merge, as just after a push to it or its base.
func (d *Double) SetComputing(number int, computing bool) {
	defer d.enter()()
	d.must(number).pull.computing = computing
}

// OpenFork opens an outsider's pull request from a fork's branch.
func (d *Double) OpenFork(branch string) int {
	defer d.enter()()
	i := d.file(forge.Card{Author: forgetest.Outsider, Title: "From a fork"})
	i.pull = &pull{branch: branch, base: base, head: d.branches[base], fork: true}
	return i.Number
}

// MergePull squashes a pull request as a person would, whatever the rules.
func (d *Double) MergePull(number int) {
	defer d.enter()()
	if !d.merge(d.must(number), "squash") {
		d.t.Fatalf("#%d conflicts", number)
	}
}

// RebasePull lands a pull request's commits one by one, as a person would with "Rebase and merge".
func (d *Double) RebasePull(number int) {
	defer d.enter()()
	i := d.must(number)
	if commit := d.rebased(i.pull); commit == "" || !d.moveBase(i, commit) {
		d.t.Fatalf("#%d cannot be rebased", number)
	}
}

// FastForwardPull lands a pull request's commits as they are, as a person would by pushing its head to the base.
func (d *Double) FastForwardPull(number int) {
	defer d.enter()()
	if i := d.must(number); !d.moveBase(i, i.pull.head) {
		d.t.Fatalf("#%d cannot be fast-forwarded", number)
	}
}

// Pulls returns all pull requests.
func (d *Double) Pulls() (pulls []forge.Pull) {
	defer d.enter()()
	for _, i := range d.issues {
		if p := i.pull; p != nil {
			pulls = append(pulls, forge.Pull{Number: i.Number, Title: i.Title, Body: i.Body, Labels: slices.Clone(i.Labels), Branch: p.branch, Base: p.base,
				Head: p.head, State: forge.PullState(strings.ToLower(i.state())), Draft: p.draft, URL: i.URL, MergeCommit: p.mergeCommit, MergedAt: p.mergedAt})
		}
	}
	return pulls
}

// QueueCommit returns the commit that the merge queue has built for a pull request, or "". The queue builds only its first
// entry, merges it when the required checks pass on that commit, and ejects it when one fails or it conflicts.
func (d *Double) QueueCommit(number int) string {
	defer d.enter()()
	return d.must(number).pull.queueCommit
}

// Unschedule takes a pull request out of the merge queue, or turns its auto-merge off, as a person would.
func (d *Double) Unschedule(number int) {
	defer d.enter()()
	d.dequeue(d.must(number), "manual")
	d.must(number).pull.autoMerge = ""
}

// Schedule turns a pull request's auto-merge on, as a person or a workflow would.
func (d *Double) Schedule(number int) {
	defer d.enter()()
	d.must(number).pull.autoMerge = "SQUASH"
}

// AutoMerges reports whether a pull request has auto-merge on.
func (d *Double) AutoMerges(number int) bool {
	defer d.enter()()
	return d.must(number).pull.autoMerge != ""
}
