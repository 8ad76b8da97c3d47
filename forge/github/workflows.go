package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
)

const actionsApp = "github-actions"

// suite is a check suite. Each run of an Actions workflow has one, even a run that has no job.
type suite struct {
	DatabaseID  int64
	Status      string
	Conclusion  string
	App         struct{ Slug string }
	WorkflowRun workflowRun // zero for a token that may not read Actions
}

type workflowRun struct {
	DatabaseID int64
	Event      string
	URL        string
	Workflow   struct {
		DatabaseID int64
		Name       string // the file's path, if GitHub could not read the file
	}
}

// run is a run of an Actions workflow, with the latest attempt of each of its jobs.
type run struct {
	suite
	jobs []report
}

// runs returns the workflow runs that count. Other apps get a suite for every push, which stays queued if they have
// nothing to check, so their suites say nothing.
func (c ci) runs() []run {
	var all []run
	for _, s := range c.suites {
		if s.App.Slug == actionsApp {
			jobs := slices.DeleteFunc(slices.Clone(c.reports), func(r report) bool { return r.CheckSuite.DatabaseID != s.DatabaseID })
			all = append(all, run{s, latest(jobs)})
		}
	}
	var counted []run
	for _, r := range all {
		later := slices.DeleteFunc(slices.Clone(all), func(other run) bool { return !other.supersedes(r) })
		if len(later) == 0 {
			counted = append(counted, r)
		} else if rest := r.skippedBy(later); len(rest.jobs) > 0 && !r.cancelled() {
			counted = append(counted, rest)
		}
	}
	return counted
}

// skippedBy returns r with only the jobs that all the later runs skipped, as a run for a new label often skips the tests.
func (r run) skippedBy(later []run) run {
	r.jobs = slices.DeleteFunc(slices.Clone(r.jobs), func(job report) bool {
		return job.Conclusion == "SKIPPED" || slices.ContainsFunc(later, func(other run) bool { return !other.skips(job.Name) })
	})
	r.Conclusion = "SUCCESS" // it may have failed in another job, and these speak for themselves
	return r
}

// skips also knows a matrix's jobs, which are skipped as one under their common name.
func (r run) skips(name string) bool {
	return slices.ContainsFunc(r.jobs, func(job report) bool {
		return job.Conclusion == "SKIPPED" && (job.Name == name || strings.HasPrefix(name, job.Name+" ("))
	})
}

// supersedes reports whether r takes the place of an earlier run. A run for another event may have other jobs, so it
// replaces only a cancelled one. A run that was skipped has checked nothing.
func (r run) supersedes(old run) bool {
	this, that := r.WorkflowRun, old.WorkflowRun
	if this.Workflow.DatabaseID != that.Workflow.DatabaseID || this.DatabaseID <= that.DatabaseID || r.Conclusion == "SKIPPED" {
		return false
	}
	return this.Event == that.Event || old.cancelled()
}

// cancelled goes by the jobs too, since they end before the run does.
func (r run) cancelled() bool {
	return r.Conclusion == "CANCELLED" || r.Conclusion == "" && r.hasJob("CANCELLED") && !r.hasJob("FAILURE")
}

func (r run) hasJob(conclusion string) bool {
	return slices.ContainsFunc(r.jobs, func(job report) bool { return job.Conclusion == conclusion })
}

// checks returns a check for each job, and one for the run itself where its jobs do not tell how it stands.
func (r run) checks() (checks []forge.Check) {
	refused := slices.IndexFunc(r.jobs, func(job report) bool { return job.whyNotStarted() != "" })
	for _, job := range r.jobs {
		check := job.check()
		why := job.whyNotStarted()
		if refused >= 0 && job.Conclusion == "CANCELLED" { // a matrix cancels its other jobs when one fails
			why = r.jobs[refused].whyNotStarted()
		}
		if why != "" {
			check.State = forge.CheckPending
			check.NotStarted = true
			check.Summary = why
		}
		checks = append(checks, check)
	}
	own := r.ownCheck()
	explained := refused >= 0 || slices.ContainsFunc(checks, func(c forge.Check) bool { return c.State == own.State })
	if own.State == forge.CheckPassed || explained || len(r.jobs) == 0 && !r.isForAChange() {
		return checks
	}
	return append(checks, own)
}

// isForAChange tells a run that checks a commit from one that a person or a schedule merely started on it.
func (r run) isForAChange() bool {
	return slices.Contains([]string{"", "push", "pull_request", "pull_request_target", "merge_group"}, r.WorkflowRun.Event)
}

// ownCheck is how the run stands as a whole. A job that needs another has no check run until that one ends, and a
// workflow whose file is invalid never gets any.
func (r run) ownCheck() forge.Check {
	check := report{Name: cmp.Or(r.WorkflowRun.Workflow.Name, "GitHub Actions"), Conclusion: r.Conclusion, DetailsURL: r.WorkflowRun.URL}.check()
	switch {
	case r.Status != "COMPLETED":
		check.State = forge.CheckPending
		check.Queued = len(r.jobs) == 0
		check.Summary = "more jobs are to come"
	case r.Conclusion == "ACTION_REQUIRED":
		check.State = forge.CheckPending
		check.Summary = "a person must approve the run"
	case r.Conclusion == "FAILURE", r.Conclusion == "STARTUP_FAILURE":
		check.Summary = "The workflow failed outside of any job, as it does when its file is invalid."
	}
	return check
}

// whyNotStarted returns why GitHub failed a job without running it, or "". A job that ran can write any annotation, so
// only that of a job with no steps is believed.
func (r report) whyNotStarted() string {
	if r.Steps.TotalCount > 0 || r.check().State != forge.CheckFailed {
		return ""
	}
	for _, a := range r.Annotations.Nodes {
		if strings.HasPrefix(a.Message, "The job was not started") || strings.HasPrefix(a.Message, "The job was not acquired") {
			return a.Message
		}
	}
	if r.hadNoRunner && r.Conclusion == "FAILURE" {
		return "The job failed before it got a runner, as it does when the Actions minutes are spent"
	}
	return ""
}

// Rerun starts those of a pull request's checks again that failed or that GitHub did not start. It leaves out a run
// that has not ended. The error is errors.ErrUnsupported when a failed one is not a job of such a run.
func (f *Forge) Rerun(ctx context.Context, number int, checks []forge.Check) error {
	s, err := f.standing(ctx, number)
	if err != nil {
		return err
	}
	var runs []int64
	for _, asked := range checks {
		found := s.ci.endedRunsWith(asked.Name)
		if len(found) == 0 && asked.State == forge.CheckFailed {
			return fmt.Errorf("run %s again: %w", asked.Name, errors.ErrUnsupported)
		}
		runs = append(runs, found...)
	}
	slices.Sort(runs)
	for _, id := range slices.Compact(runs) {
		address := fmt.Sprintf("%s/actions/runs/%d/rerun-failed-jobs", f.repoURL, id)
		_, failure := f.send(ctx, http.MethodPost, address, "", struct{}{}) //nolint:bodyclose // see send
		err = errors.Join(err, failure)
	}
	return err
}

// endedRunsWith returns the ids of the completed runs in which a job of that name failed or did not start.
func (c ci) endedRunsWith(name string) (ids []int64) {
	wanted := func(check forge.Check) bool {
		return check.Name == name && (check.NotStarted || check.State == forge.CheckFailed)
	}
	for _, r := range c.runs() {
		if r.Status == "COMPLETED" && len(r.jobs) > 0 && slices.ContainsFunc(r.checks(), wanted) {
			ids = append(ids, r.WorkflowRun.DatabaseID)
		}
	}
	return ids
}
