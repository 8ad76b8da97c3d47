package gitea

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/joblog"
	"github.com/slotkit/slotkit/forge/internal/transport"
)

const jobLink = "/actions/runs/%d/jobs/%d"

// CheckLog returns the end of the log of a failed Gitea Actions job. Other checks have none. The link holds the
// job's place in its run, where the API wants its id, and only the repository's owner may list the ids. So other
// accounts get the log of a public repository only.
func (f *Forge) CheckLog(ctx context.Context, c forge.Check) (string, error) {
	var run, place int
	if _, err := fmt.Sscanf(c.URL[max(0, strings.Index(c.URL, "/actions/runs/")):], jobLink, &run, &place); err != nil {
		return "", nil //nolint:nilerr // another CI's link
	}
	link := f.repoPath() + fmt.Sprintf(jobLink, run, place)
	if !strings.HasSuffix(c.URL, link) {
		return "", nil
	}
	linked := func(job *sdk.ActionWorkflowJob) bool { return strings.HasSuffix(job.HTMLURL, link) }
	jobs, err := list[*sdk.ActionWorkflowJob, int64]{
		page: func(page sdk.ListOptions) ([]*sdk.ActionWorkflowJob, *sdk.Response, error) {
			reply, resp, err := f.api(ctx).ListRepoActionJobs(f.owner, f.repo, sdk.ListRepoActionJobsOptions{ListOptions: page, Status: "failure"})
			if err != nil {
				return nil, resp, err
			}
			return reply.Jobs, resp, nil
		},
		key:  func(job *sdk.ActionWorkflowJob) int64 { return job.ID },
		past: linked,
	}.all(f)
	ctx = transport.KeepEnd(ctx, joblog.Window)
	if status := statusOf(err); status == http.StatusNotFound || status == http.StatusForbidden {
		return f.publicLog(ctx, link)
	}
	i := slices.IndexFunc(jobs, linked)
	if i < 0 {
		return "", err
	}
	log, resp, err := f.api(ctx).GetRepoActionJobLogs(f.owner, f.repo, jobs[i].ID)
	return joblog.Output(string(log)), f.check(resp, err)
}

// publicLog downloads a log as a visitor of the job's page would.
func (f *Forge) publicLog(ctx context.Context, link string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.site+link+"/logs", nil)
	if err != nil {
		return "", err
	}
	resp, err := f.transport.Client().Do(req)
	if err != nil {
		return "", f.check(nil, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/plain") { // such as the login page
		return "", nil
	}
	log, err := io.ReadAll(resp.Body)
	return joblog.Output(string(log)), err
}
