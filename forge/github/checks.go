package github

import (
	"cmp"
	"context"
	"errors"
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

// The rollup holds statuses and check runs alike, but nothing of a workflow run that has no job. The suites hold those.
const checkFields = `
fragment checks on StatusCheckRollupContextConnection {
	nodes {
		... on StatusContext { name: context state description targetUrl }
		... on CheckRun {
			databaseId name status conclusion title detailsUrl
			steps(first: 1) { totalCount }
			annotations(first: 5) { nodes { message } }
			checkSuite { databaseId app { slug } }
		}
	} ` + more + `
}`

const suiteFields = `
fragment suites on CheckSuiteConnection {
	nodes { databaseId status conclusion app { slug } workflowRun { databaseId event url workflow { databaseId name } } } ` + more + `
}`

const checksQuery = `query Checks($owner: String!, $repo: String!, $head: GitObjectID!, $after: String) {
	repository(owner: $owner, name: $repo) {
		object(oid: $head) { ... on Commit { statusCheckRollup { state contexts(first: 100, after: $after) { ...checks } } } }
	}
}` + checkFields

const suitesQuery = `query Suites($owner: String!, $repo: String!, $head: GitObjectID!, $after: String) {
	repository(owner: $owner, name: $repo) {
		object(oid: $head) { ... on Commit { checkSuites(first: 100, after: $after) { ...suites } } }
	}
}` + suiteFields

// report is a commit status or a check run.
type report struct {
	Name string

	State       string
	Description string
	TargetURL   string

	DatabaseID  int64
	Status      string
	Conclusion  string // none until it has completed
	Title       string
	DetailsURL  string
	Steps       struct{ TotalCount int }
	Annotations connection[struct{ Message string }]
	CheckSuite  struct {
		DatabaseID int64
		App        struct{ Slug string }
	}

	hadNoRunner bool // known only from the Actions API, which has no annotations
}

type rollup struct {
	Commit   struct{ Oid string }
	State    string
	Contexts connection[report]
}

// commitNode is a commit with a page of each of its lists.
type commitNode struct {
	Oid               string
	StatusCheckRollup rollup
	CheckSuites       connection[suite]
}

// ci is all that has reported on one commit.
type ci struct {
	reports []report
	suites  []suite
	partial bool // the check runs of other apps than Actions are missing
}

func (f *Forge) commitQuery(ctx context.Context, document, commit, after string) (commitNode, error) {
	var reply struct{ Repository struct{ Object commitNode } }
	err := f.query(ctx, document, variables{Head: commit, After: after}, &reply)
	return reply.Repository.Object, err
}

// ciOf reads a commit's checks.
func (f *Forge) ciOf(ctx context.Context, commit string) (ci, error) {
	first, err := f.commitQuery(ctx, checksQuery, commit, "")
	if err == nil {
		var suites commitNode
		suites, err = f.commitQuery(ctx, suitesQuery, commit, "")
		first.CheckSuites = suites.CheckSuites
	}
	first.Oid = commit
	return f.ciFrom(ctx, first, err)
}

// CommitChecks returns the latest check of each name on a commit.
func (f *Forge) CommitChecks(ctx context.Context, commit string) ([]forge.Check, error) {
	reported, err := f.ciOf(ctx, commit)
	return reported.checks(nil, forge.CheckPending), err
}

// ciFrom reads the rest of a commit's checks, given their first pages and the error that came with those.
func (f *Forge) ciFrom(ctx context.Context, first commitNode, err error) (ci, error) {
	var c ci
	if err == nil {
		c.reports, err = drain(first.StatusCheckRollup.Contexts, func(after string) (connection[report], error) {
			next, err := f.commitQuery(ctx, checksQuery, first.Oid, after)
			return next.StatusCheckRollup.Contexts, err
		})
	}
	if err == nil {
		c.suites, err = drain(first.CheckSuites, func(after string) (connection[suite], error) {
			next, err := f.commitQuery(ctx, suitesQuery, first.Oid, after)
			return next.CheckSuites, err
		})
	}
	if errors.Is(err, errNoChecksAPI) {
		return f.ciByREST(ctx, first.Oid, first.StatusCheckRollup)
	}
	return c, err
}

func (r report) check() forge.Check {
	check := forge.Check{Name: r.Name, State: forge.CheckFailed, ID: r.DatabaseID,
		Summary: cmp.Or(r.Description, r.Title), URL: cmp.Or(r.TargetURL, r.DetailsURL)}
	switch result := cmp.Or(r.State, r.Conclusion); result {
	case "", "PENDING", "EXPECTED":
		check.State = forge.CheckPending
		check.Queued = r.Status == "QUEUED"
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		check.State = forge.CheckPassed
	case "FAILURE", "ERROR":
	default: // such as TIMED_OUT or CANCELLED, which a log may not explain
		check.Summary = cmp.Or(check.Summary, strings.ToLower(strings.ReplaceAll(result, "_", " ")))
	}
	return check
}

// latest drops each report that its app has since made again.
func latest(reports []report) []report {
	type source struct{ app, name string }
	last := map[source]report{}
	for _, r := range reports {
		if key := (source{r.CheckSuite.App.Slug, r.Name}); r.DatabaseID >= last[key].DatabaseID {
			last[key] = r
		}
	}
	return slices.SortedFunc(maps.Values(last), func(a, b report) int { return cmp.Compare(a.DatabaseID, b.DatabaseID) })
}

// all returns the checks that count, of which several may share a name.
func (c ci) all() (checks []forge.Check) {
	for _, r := range c.runs() {
		checks = append(checks, r.checks()...)
	}
	others := slices.DeleteFunc(slices.Clone(c.reports), func(r report) bool {
		return slices.ContainsFunc(c.suites, func(s suite) bool { return s.App.Slug == actionsApp && s.DatabaseID == r.CheckSuite.DatabaseID })
	})
	for _, r := range latest(others) {
		checks = append(checks, r.check())
	}
	return checks
}

func severity(c forge.Check) int {
	switch {
	case c.State == forge.CheckFailed:
		return 3
	case c.NotStarted:
		return 2
	case c.State == forge.CheckPending:
		return 1
	}
	return 0
}

// checks gives one check per name. Jobs that share a name across workflows or events do not hide one another: the
// worst of them stands for all. A required check that is absent gets the state absent.
func (c ci) checks(required []string, absent forge.CheckState) []forge.Check {
	byName := map[string]forge.Check{}
	for _, check := range c.all() {
		old, seen := byName[check.Name]
		if !seen || cmp.Or(severity(check)-severity(old), cmp.Compare(check.ID, old.ID)) > 0 {
			byName[check.Name] = check
		}
	}
	for _, name := range required {
		check, reported := byName[name]
		if !reported {
			check = forge.Check{Name: name, State: absent, Summary: "required, and has not reported"}
		}
		check.Required = true
		byName[name] = check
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
	if refusedWith(err, http.StatusNotFound, http.StatusForbidden) {
		return "", nil
	}
	parts := slices.DeleteFunc([]string{run.Output.Title, run.Output.Summary, run.Output.Text}, func(part string) bool { return part == "" })
	return text.LF(strings.Join(parts, "\n")), err
}
