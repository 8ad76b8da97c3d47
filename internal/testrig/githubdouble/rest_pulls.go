package githubdouble

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
)

func (d *Double) mergePull(c call, i *issue) (int, any) {
	f := c.fields()
	method := cmp.Or(f.Method, "merge")
	var reason string
	switch {
	case !canWrite(c.login):
		return notFound()
	case i.Closed:
		reason = "Pull Request is not mergeable"
	case f.SHA != "" && f.SHA != i.pull.head:
		return failure(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case i.pull.draft:
		reason = "Pull Request is still a draft"
	case !d.allows(method):
		reason = strings.ToUpper(method[:1]) + method[1:] + " merges are not allowed on this repository."
	case method == "rebase" && d.rebased(i.pull) == "":
		reason = "This branch can't be rebased"
	case c.login == Admin:
	case d.rules.Queue && i.pull.base == base:
		reason = "Changes must be made through the merge queue"
	default:
		reason = d.obstacle(i)
	}
	i.pull.message = strings.TrimSpace(f.CommitTitle + "\n\n" + f.CommitMessage)
	if reason != "" || !d.merge(i, method) {
		return failure(http.StatusMethodNotAllowed, cmp.Or(reason, "Pull Request is not mergeable"))
	}
	return http.StatusOK, object{"sha": i.pull.mergeCommit, "merged": true, "message": "Pull Request successfully merged"}
}

func (d *Double) run(id string) (commit string, _ Report) {
	for commit, reports := range d.reports {
		for _, r := range reports {
			if fmt.Sprint(r.id) == id && !r.Status {
				return commit, r
			}
		}
	}
	return "", Report{}
}

func (d *Double) getLog(c call) (int, any) {
	if _, r := d.run(c.PathValue("job_id")); r.Workflow == "" {
		return notFound()
	}
	c.header.Set("Location", d.files.URL+"/"+c.PathValue("job_id")+"?signature=signed")
	return http.StatusFound, nil
}

func (d *Double) serveLog(w http.ResponseWriter, r *http.Request) {
	defer d.enter()()
	if r.Header.Get("Authorization") != "" {
		d.t.Error("the token followed the redirect to the log's host")
	}
	_, run := d.run(r.URL.Path[1:])
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, run.Log)
}

func (d *Double) getCheckRun(c call) (int, any) {
	commit, r := d.run(c.PathValue("check_run_id"))
	if commit == "" {
		return notFound()
	}
	return http.StatusOK, d.checkRunJSON(commit, r)
}
