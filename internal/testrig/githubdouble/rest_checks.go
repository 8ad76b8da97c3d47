package githubdouble

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
)

// needing refuses a request whose permission was denied.
func (d *Double) needing(permission string, h handler) handler {
	return func(c call) (int, any) {
		if !slices.Contains(d.denied, permission) {
			return h(c)
		}
		accepted := permission
		if !strings.Contains(accepted, "=") {
			accepted += "=read"
		}
		c.header.Set("X-Accepted-GitHub-Permissions", accepted)
		return failure(http.StatusForbidden, inaccessible.message)
	}
}

// wrapped answers with one page of items under key.
func wrapped[T any](c call, key string, items []T, render func(T) object) object {
	_, page := paged(c, items, render)
	return object{"total_count": len(items), key: page}
}

// longAgo stands for the times that slotkit does not read, and keeps an ETag from changing.
var longAgo = stamp(time.Unix(1<<30, 0))

func (d *Double) repositoryJSON() object {
	return d.linked(object{"id": 1, "name": Repo, "full_name": Owner + "/" + Repo, "owner": d.userJSON(Owner), "private": true, "fork": false, "description": nil},
		"url archive_url assignees_url blobs_url branches_url collaborators_url comments_url commits_url compare_url contents_url contributors_url "+
			"deployments_url downloads_url events_url forks_url git_commits_url git_refs_url git_tags_url hooks_url html_url issue_comment_url "+
			"issue_events_url issues_url keys_url labels_url languages_url merges_url milestones_url notifications_url pulls_url releases_url "+
			"stargazers_url statuses_url subscribers_url subscription_url tags_url teams_url trees_url")
}

func (d *Double) listCheckRuns(c call) (int, any) {
	commit := c.PathValue("ref")
	runs := slices.DeleteFunc(d.named(commit), func(r Report) bool { return r.Status })
	return http.StatusOK, wrapped(c, "check_runs", runs, func(r Report) object { return d.checkRunJSON(commit, r) })
}

// getStatus leaves the combined state pending, as GitHub does for a commit with no status. slotkit must not go by it.
func (d *Double) getStatus(c call) (int, any) {
	commit := c.PathValue("ref")
	statuses := slices.DeleteFunc(d.named(commit), func(r Report) bool { return !r.Status })
	reply := wrapped(c, "statuses", statuses, func(r Report) object {
		return d.linked(object{"id": r.id, "context": r.Name, "state": strings.ToLower(r.Result), "description": orNull(r.Summary),
			"target_url": orNull(r.URL), "created_at": longAgo, "updated_at": longAgo}, "url avatar_url")
	})
	reply["state"] = "pending"
	reply["sha"] = commit
	reply["repository"] = d.repositoryJSON()
	return http.StatusOK, d.linked(reply, "url commit_url")
}

func (d *Double) listRuns(c call) (int, any) {
	commit := c.URL.Query().Get("head_sha")
	runs := d.workflowRuns(commit)
	slices.Reverse(runs)
	return http.StatusOK, wrapped(c, "workflow_runs", runs, func(run workflowRun) object {
		status, conclusion := run.state()
		return d.linked(object{"id": run[0].suite, "name": run[0].Workflow, "path": ".github/workflows/any.yml", "workflow_id": run.workflowID(),
			"event": run[0].event(), "status": strings.ToLower(status), "conclusion": orNull(strings.ToLower(conclusion)), "head_sha": commit,
			"head_branch": nil, "head_commit": nil, "run_number": 1, "display_title": "A run", "pull_requests": []object{},
			"created_at": longAgo, "updated_at": longAgo, "repository": d.repositoryJSON(), "head_repository": d.repositoryJSON(),
		}, "url html_url jobs_url logs_url check_suite_url cancel_url rerun_url artifacts_url workflow_url")
	})
}

func (d *Double) findRun(c call) (commit string, _ workflowRun) {
	for commit := range d.reports {
		for _, run := range d.workflowRuns(commit) {
			if fmt.Sprint(run[0].suite) == c.PathValue("run_id") {
				return commit, run
			}
		}
	}
	return "", nil
}

func (d *Double) listJobs(c call) (int, any) {
	commit, run := d.findRun(c)
	if run == nil {
		return notFound()
	}
	if c.URL.Query().Get("filter") != "all" {
		run = run.current()
	}
	jobs := slices.DeleteFunc(run, func(r Report) bool { return r.Name == "" })
	return http.StatusOK, wrapped(c, "jobs", jobs, func(r Report) object {
		job := d.linked(object{"id": r.id, "run_id": r.suite, "name": r.Name, "workflow_name": r.Workflow, "head_sha": commit, "head_branch": nil,
			"status": strings.ToLower(r.progress()), "conclusion": orNull(strings.ToLower(r.Result)), "html_url": orNull(r.URL), "labels": []string{},
			"created_at": longAgo, "started_at": longAgo, "completed_at": nil, "steps": []object{},
			"runner_id": nil, "runner_name": nil, "runner_group_id": nil, "runner_group_name": nil}, "url run_url check_run_url")
		if r.steps() > 0 {
			job["runner_name"] = "GitHub Actions 1"
			job["steps"] = []object{{"name": "Set up job", "number": 1, "status": "completed", "conclusion": "success"}}
		}
		return job
	})
}

// rerun gives each failed job the result that RunCI has for it. Without one, the job stays queued.
func (d *Double) rerun(c call) (int, any) {
	commit, run := d.findRun(c)
	if run == nil {
		return notFound()
	}
	if status, _ := run.state(); status != "COMPLETED" {
		return failure(http.StatusForbidden, "This workflow is already running")
	}
	var results []forge.Check
	if d.ci != nil {
		results = d.ci(commit)
	}
	for _, old := range slices.DeleteFunc(run.current(), Report.passed) {
		again := Report{Name: old.Name, Workflow: old.Workflow, Event: old.Event, Run: old.Run, Queued: true}
		if at := slices.IndexFunc(results, func(check forge.Check) bool { return check.Name == old.Name }); at >= 0 {
			again.Result = job(results[at]).Result
			again.Summary = results[at].Summary
			again.Log = results[at].Summary
			again.Queued = false
		}
		d.report(commit, d.billed(again))
	}
	return http.StatusCreated, object{}
}
