package github

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/joblog"
	"github.com/slotkit/slotkit/forge/internal/transport"
	"github.com/slotkit/slotkit/internal/text"
)

// The rollup holds statuses and check runs alike. REST's combined status lacks the runs, and is "pending" without any status.
const checkFields = `
fragment checks on StatusCheckRollupContextConnection {
	nodes {
		... on StatusContext { name: context state description targetUrl }
		... on CheckRun {
			databaseId name conclusion title detailsUrl
			checkSuite { status app { slug } workflowRun { databaseId event url workflow { name } } }
		}
	} ` + more + `
}`

const checksQuery = `query Checks($owner: String!, $repo: String!, $head: GitObjectID!, $after: String) {
	repository(owner: $owner, name: $repo) {
		object(oid: $head) { ... on Commit { statusCheckRollup { contexts(first: 100, after: $after) { ...checks } } } }
	}
}` + checkFields

// report is a commit status or a check run.
type report struct {
	Name string

	State       string
	Description string
	TargetURL   string

	DatabaseID int64
	Conclusion string // none until it has completed
	Title      string
	DetailsURL string
	CheckSuite struct {
		Status      string
		App         struct{ Slug string }
		WorkflowRun struct {
			DatabaseID int64
			Event      string
			URL        string
			Workflow   struct{ Name string }
		}
	}
}

func (f *Forge) reports(ctx context.Context, commit, after string) (connection[report], error) {
	var reply struct {
		Repository struct {
			Object struct {
				StatusCheckRollup struct{ Contexts connection[report] }
			}
		}
	}
	err := f.query(ctx, checksQuery, variables{Head: commit, After: after}, &reply)
	return reply.Repository.Object.StatusCheckRollup.Contexts, err
}

func (r report) check() forge.Check {
	check := forge.Check{Name: r.Name, State: forge.CheckFailed, ID: r.DatabaseID,
		Summary: cmp.Or(r.Description, r.Title), URL: cmp.Or(r.TargetURL, r.DetailsURL)}
	switch result := cmp.Or(r.State, r.Conclusion); result {
	case "", "PENDING", "EXPECTED":
		check.State = forge.CheckPending
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		check.State = forge.CheckPassed
	case "FAILURE", "ERROR":
	default: // such as TIMED_OUT or CANCELLED, which a log may not explain
		check.Summary = cmp.Or(check.Summary, strings.ToLower(strings.ReplaceAll(result, "_", " ")))
	}
	return check
}

// checks gives one check per name. A rerun replaces its earlier run, but jobs that share a name across workflows or
// events do not hide one another: the worst of them stands for all.
func checks(reports []report, required []string) []forge.Check {
	type source struct{ app, workflow, event, name string }
	latest := map[source]report{}
	for _, r := range reports {
		run := r.CheckSuite.WorkflowRun
		if key := (source{r.CheckSuite.App.Slug, run.Workflow.Name, run.Event, r.Name}); r.DatabaseID >= latest[key].DatabaseID {
			latest[key] = r
		}
	}
	byName := map[string]forge.Check{}
	severity := []forge.CheckState{forge.CheckPassed, forge.CheckPending, forge.CheckFailed}
	add := func(c forge.Check) {
		old := byName[c.Name]
		if cmp.Or(slices.Index(severity, c.State)-slices.Index(severity, old.State), cmp.Compare(c.ID, old.ID)) > 0 {
			byName[c.Name] = c
		}
	}
	busy := map[int64]bool{}
	for _, r := range latest {
		add(r.check())
		if r.check().State == forge.CheckPending {
			busy[r.CheckSuite.WorkflowRun.DatabaseID] = true
		}
	}
	// A job that needs another has no check run until that one ends, so an unfinished workflow can look all green.
	for _, r := range latest {
		if run := r.CheckSuite.WorkflowRun; run.DatabaseID != 0 && r.CheckSuite.Status != "COMPLETED" && !busy[run.DatabaseID] {
			add(forge.Check{Name: run.Workflow.Name, State: forge.CheckPending, Summary: "more jobs are to come", URL: run.URL})
		}
	}
	for _, name := range required {
		if _, reported := byName[name]; !reported {
			add(forge.Check{Name: name, State: forge.CheckPending, Summary: "required, and has not reported"})
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b forge.Check) int { return strings.Compare(a.Name, b.Name) })
}

// CheckLog implements forge.Hosted. An Actions job has the id of its check run; any other run has only its output.
func (f *Forge) CheckLog(ctx context.Context, c forge.Check) (string, error) {
	if c.ID == 0 {
		return "", nil
	}
	address := fmt.Sprintf("%s/actions/jobs/%d/logs", f.repoURL, c.ID)
	resp, err := f.send(transport.KeepEnd(ctx, joblog.Window), http.MethodGet, address, "", nil) //nolint:bodyclose // see send
	if err == nil {
		log, err := io.ReadAll(resp.Body)
		return joblog.Output(string(log)), err
	}
	if !refusedWith(err, http.StatusNotFound, http.StatusGone, http.StatusForbidden) {
		return "", err
	}
	run, err := get[struct {
		Output struct{ Title, Summary, Text string }
	}](ctx, f, fmt.Sprintf("/check-runs/%d", c.ID))
	if refusedWith(err, http.StatusNotFound) {
		return "", nil
	}
	parts := slices.DeleteFunc([]string{run.Output.Title, run.Output.Summary, run.Output.Text}, func(part string) bool { return part == "" })
	return text.LF(strings.Join(parts, "\n")), err
}
