package githubdouble

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

type issue struct {
	forge.Card
	id       int64
	updated  time.Time
	comments []*comment
	pull     *pull
}

type comment struct {
	forge.Comment
	id       int64
	review   int64
	resolved bool
}

type review struct {
	forge.Review
	at time.Time
}

type pull struct {
	branch, base, head string
	fork, draft        bool
	computing          bool
	reviews            []review
	inline             []*comment
	requested          []string // every request for a review, in order
	autoMerge          string   // the method
	message            string   // of the merge, where the last request for one gave it
	queueCommit        string
	queueOnto          string
	ejection           []object // the last removal from the queue, if any
	mergeCommit        string
	mergedAt           time.Time
}

func (i *issue) state() string {
	switch {
	case i.pull != nil && i.pull.mergeCommit != "":
		return "MERGED"
	case i.Closed:
		return "CLOSED"
	}
	return "OPEN"
}

func (d *Double) find(number int) *issue {
	if number < 1 || number > len(d.issues) {
		return nil
	}
	return d.issues[number-1]
}

func (d *Double) file(c forge.Card) *issue {
	i := &issue{Card: c, id: d.id(), updated: time.Now()}
	i.Number = len(d.issues) + 1
	i.Created = time.Now()
	i.Labels = nil
	i.URL = fmt.Sprintf("%s/%s/%s/issues/%d", d.URL, Owner, Repo, i.Number)
	d.label(i, c.Labels)
	d.issues = append(d.issues, i)
	return i
}

func sameLabel(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(name, other) }
}

// label adds labels in the repository's spelling, and creates those that it lacks.
func (d *Double) label(i *issue, names []string) {
	for _, name := range names {
		if !slices.ContainsFunc(d.labels, sameLabel(name)) {
			d.labels = append(d.labels, name)
		}
		if !i.HasLabel(name) {
			i.Labels = append(i.Labels, d.labels[slices.IndexFunc(d.labels, sameLabel(name))])
		}
	}
}

func (d *Double) comment(i *issue, login, body string) *comment {
	c := &comment{Comment: forge.Comment{Author: login, Body: body, Created: time.Now()}, id: d.id()}
	i.comments, i.updated = append(i.comments, c), time.Now()
	return c
}

func (d *Double) openPulls() []*issue {
	return slices.DeleteFunc(slices.Clone(d.issues), func(i *issue) bool { return i.pull == nil || i.Closed })
}

// settle notices what was pushed.
func (d *Double) settle() {
	if len(d.openPulls()) > 0 {
		d.readBranches()
	}
	for _, i := range d.openPulls() {
		if p := i.pull; !p.fork && d.branches[p.branch] == "" {
			i.Closed = true
		} else if !p.fork && d.branches[p.branch] != p.head {
			p.head, i.updated = d.branches[p.branch], time.Now()
			d.dequeue(i, "head_changed")
			d.dismissStale(p)
		}
	}
	d.advance()
}

func (d *Double) dismissStale(p *pull) {
	for at, r := range p.reviews {
		if d.rules.Dismiss && r.Verdict == forge.Approved {
			p.reviews[at].Verdict = "dismissed"
		}
	}
}

func (d *Double) readBranches() {
	d.branches = map[string]string{}
	for line := range strings.Lines(d.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		d.branches[name] = commit
	}
}

func (d *Double) git(args ...string) string {
	out, err := d.repo.Run(context.Background(), args...)
	if err != nil {
		d.t.Errorf("GitHub double: %v", err)
	}
	return out
}

// advance runs CI, auto-merge and the merge queue.
func (d *Double) advance() {
	for _, i := range d.openPulls() {
		d.build(i.pull.head)
		if i.pull.autoMerge != "" && d.obstacle(i) == "" {
			d.merge(i, i.pull.autoMerge)
		}
	}
	for len(d.queue) > 0 {
		i := d.queue[0]
		p := i.pull
		if p.queueOnto != d.branches[p.base] {
			p.queueOnto, p.queueCommit = d.branches[p.base], d.mergeResult(i, "squash")
		}
		reason := "merge_conflict"
		if p.queueCommit != "" && !i.Closed {
			d.build(p.queueCommit)
			switch _, verdict := d.required(p.queueCommit); verdict {
			case "expected":
				return
			case "":
				reason = "merged"
				if !d.moveBase(i, p.queueCommit) {
					return
				}
			default:
				reason = "failed_checks"
			}
		}
		d.dequeue(i, reason)
	}
}

func (d *Double) build(commit string) {
	if d.ci != nil && !d.built[commit] {
		d.built[commit] = true
		for _, check := range d.ci(commit) {
			d.report(commit, d.billed(job(check)))
		}
	}
}

func (d *Double) dequeue(i *issue, reason string) {
	if slices.Contains(d.queue, i) {
		event := object{"__typename": "RemovedFromMergeQueueEvent", "reason": reason, "beforeCommit": nil}
		if i.pull.queueCommit != "" {
			event["beforeCommit"] = object{"oid": i.pull.queueCommit}
		}
		i.pull.ejection = []object{event}
	}
	d.queue = slices.DeleteFunc(d.queue, func(queued *issue) bool { return queued == i })
	i.pull.queueCommit, i.pull.queueOnto = "", ""
}

func (r Report) passed() bool {
	return slices.Contains([]string{"SUCCESS", "NEUTRAL", "SKIPPED"}, r.Result)
}

func (d *Double) latest(commit string) map[string]Report {
	latest := map[string]Report{}
	for _, r := range d.named(commit) {
		latest[r.Name] = r
	}
	return latest
}

// required returns a required check that holds commit back, and whether it is "failing" or "expected".
func (d *Double) required(commit string) (name, verdict string) {
	latest := d.latest(commit)
	for _, check := range d.rules.Checks {
		if r := latest[check]; r.Result == "" || r.Result == "PENDING" {
			name, verdict = check, "expected"
		} else if !r.passed() {
			return check, "failing"
		}
	}
	return name, verdict
}

// opinions returns the latest verdict of each reviewer with write access.
func (p *pull) opinions() (latest []review) {
	for _, r := range p.reviews {
		if canWrite(r.Author) && (r.Verdict == forge.Approved || r.Verdict == forge.ChangesRequested) {
			latest = append(slices.DeleteFunc(latest, func(old review) bool { return old.Author == r.Author }), r)
		}
	}
	return latest
}

func (d *Double) decision(p *pull) string {
	switch opinions := p.opinions(); {
	case d.rules.Approvals == 0 || p.base != base:
		return ""
	case slices.ContainsFunc(opinions, func(r review) bool { return r.Verdict == forge.ChangesRequested }):
		return "CHANGES_REQUESTED"
	case len(opinions) < d.rules.Approvals:
		return "REVIEW_REQUIRED"
	}
	return "APPROVED"
}

// obstacle returns GitHub's words for the rule that keeps a pull request from merging, or "".
func (d *Double) obstacle(i *issue) string {
	p := i.pull
	switch name, verdict := d.required(p.head); {
	case p.base != base && p.base != d.rules.Also:
		return ""
	case d.decision(p) == "CHANGES_REQUESTED":
		return "1 review requesting changes by reviewers with write access."
	case d.decision(p) == "REVIEW_REQUIRED":
		return fmt.Sprintf("At least %d approving review is required by reviewers with write access.", d.rules.Approvals)
	case verdict != "":
		return fmt.Sprintf("Required status check %q is %s.", name, verdict)
	case d.rules.Threads && slices.ContainsFunc(p.inline, func(c *comment) bool { return !c.resolved }):
		return "All comments must be resolved."
	case d.rules.Unmet:
		return "Repository rule violations found"
	case d.behind(p):
		return "Head branch is out of date"
	}
	return ""
}

func (d *Double) behind(p *pull) bool {
	return d.rules.Strict && !d.rules.Queue && p.base == base && d.git("merge-base", d.branches[base], p.head) != d.branches[base]
}

func (d *Double) mergeState(i *issue) string {
	switch {
	case i.Closed, i.pull.computing:
		return "UNKNOWN"
	case d.behind(i.pull):
		return "BEHIND"
	case d.obstacle(i) != "":
		return "BLOCKED"
	}
	for _, r := range d.latest(i.pull.head) {
		if !r.passed() {
			return "UNSTABLE"
		}
	}
	return "CLEAN"
}

// mergeResult makes the commit that merging would put on the base, or returns "" for a conflict. A rebase is made like
// a squash.
func (d *Double) mergeResult(i *issue, method string) string {
	p := i.pull
	tree, conflicts, err := d.repo.Merge(context.Background(), d.branches[p.base], p.head)
	if err != nil {
		d.t.Errorf("GitHub double: %v", err)
	}
	if err != nil || len(conflicts) > 0 {
		return ""
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree, "-m", cmp.Or(p.message, fmt.Sprintf("%s (#%d)", i.Title, i.Number)), "-p", d.branches[p.base]}
	if method == "merge" {
		args = append(args, "-p", p.head)
	}
	return d.git(args...)
}

// allows reports whether the repository's settings and its rules allow a merge method.
func (d *Double) allows(method string) bool {
	listed := len(d.rules.Methods) == 0 || slices.Contains(d.rules.Methods, method)
	return listed && method != d.rules.Forbidden && (method != "merge" || !d.rules.Linear)
}

// rebased applies a pull request's commits to the base one by one, and returns the last, or "". Merge commits are left out.
func (d *Double) rebased(p *pull) string {
	dir := d.t.TempDir()
	d.git("worktree", "add", "--quiet", "--detach", dir, p.head)
	defer d.git("worktree", "remove", "--force", dir)
	if _, err := (&git.Repo{Root: dir}).Internal().Run(context.Background(), "rebase", "--force-rebase", d.branches[p.base]); err != nil {
		return ""
	}
	return d.git("-C", dir, "rev-parse", "HEAD")
}

func (d *Double) merge(i *issue, method string) bool {
	commit := d.mergeResult(i, method)
	return commit != "" && d.moveBase(i, commit)
}

func (d *Double) moveBase(i *issue, commit string) bool {
	p := i.pull
	if _, err := d.repo.Run(context.Background(), "update-ref", "refs/heads/"+p.base, commit, d.branches[p.base]); err != nil {
		return false // someone pushed meanwhile
	}
	d.git("update-ref", fmt.Sprintf("refs/pull/%d/head", i.Number), p.head)
	d.branches[p.base] = commit
	p.mergeCommit = commit
	p.mergedAt = time.Now()
	p.autoMerge = ""
	i.Closed, i.updated = true, time.Now()
	for _, match := range regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)`).FindAllStringSubmatch(i.Body, -1) {
		if number, _ := strconv.Atoi(match[1]); d.find(number) != nil && p.base == base {
			d.find(number).Closed = true
		}
	}
	return true
}
