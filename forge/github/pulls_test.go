package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

func TestAPullIsCompleteButForItsLabels(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	r.Push("card/1-a", "a")
	asked := forge.NewPull{Title: "A", Body: strings.Repeat("é", r.f.Info().MaxBody+1), Labels: []string{"area:a"}, Branch: "card/1-a", Base: "main"}
	_, err := r.f.OpenPull(t.Context(), asked)
	r.fails(err, exit.Failed, "too long")

	asked.Body = strings.TrimPrefix(asked.Body, "é")
	r.answer("POST /issues/1/labels", 403, `{"message": "Not now"}`)
	_, err = r.f.OpenPull(t.Context(), asked)
	r.fails(err, exit.Failed, "#1 is open but has no labels")
	testrig.Equal(t, r.hub.Pulls()[0].Body == asked.Body, true)

	pull, err := r.f.OpenPull(t.Context(), asked)
	testrig.Must(t, err)
	testrig.Equal(t, pull.Labels, asked.Labels)
	testrig.Equal(t, r.hub.Pulls(), []forge.Pull{pull})
}

func TestAPullOpenedMeanwhileIsFound(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	first := r.Open(t, "card/1-a", "a")
	r.answer("query FindPull", 200, `{"data": {"repository": {"id": "R_1"}}}`)
	testrig.Equal(t, r.Open(t, "card/1-a", "b").Number, first.Number)
}

func TestAForkCannotPoseAsACardsBranch(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	const branch = "card/1-a"
	r.Open(t, "other", "o")
	for range pageSize {
		r.hub.OpenFork(branch)
	}
	_, err := r.f.FindPull(t.Context(), branch)
	testrig.Equal(t, errors.Is(err, forge.ErrNotFound), true)
	own := r.Open(t, branch, "a")
	found, err := r.f.FindPull(t.Context(), branch)
	testrig.Must(t, err)
	testrig.Equal(t, found, own)

	r.hub.MergePull(2)
	merged, err := r.f.Merged(t.Context(), forge.MergedQuery{Base: "main"})
	testrig.Must(t, err)
	testrig.Equal(t, merged[0].Branch, "outsider:"+branch)
}

func TestMergedReadsNoFurtherBackThanAsked(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	const page = `{"data": {"repository": {"pullRequests": {"nodes": [{"updatedAt": "2020-01-02T00:00:00Z"}], "pageInfo": {"hasNextPage": true, "endCursor": "1"}}}}}`
	for day, requests := range map[int]int{1: 2, 3: 1} {
		r.answer("query Merged", 200, page)
		before := r.f.Requests()
		_, err := r.f.Merged(t.Context(), forge.MergedQuery{Base: "main", Since: time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC)})
		testrig.Must(t, err)
		testrig.Equal(t, r.f.Requests()-before, requests)
	}
}

func states(s forge.Status) (all []string) {
	for _, c := range s.Checks {
		all = append(all, c.Name+" "+string(c.State))
	}
	return all
}

func TestStatusesAndRunsAreOneList(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	pull := r.Open(t, "card/1-a", "a")
	testrig.Equal(t, len(r.Status(t, pull).Checks), 0) // where the combined status says "pending"
	r.hub.Report(pull.Head, []githubdouble.Report{
		{Name: "build", Workflow: "CI", Result: "FAILURE"},
		{Name: "build", Workflow: "Docs", Result: "SUCCESS"},
		{Name: "deploy", Status: true, Result: "ERROR"},
		{Name: "lint", Workflow: "CI", Result: "CANCELLED"},
		{Name: "lint", Workflow: "CI", Result: "SKIPPED"},
		{Name: "scan", Result: "NEUTRAL"},
		{Name: "size", Status: true, Result: "PENDING"},
		{Name: "stage", Workflow: "Release", Result: "SUCCESS", More: true},
		{Name: "test", Workflow: "CI", Event: "push"},
		{Name: "test", Workflow: "CI", Result: "SUCCESS"},
		{Name: "wait", Result: "TIMED_OUT"},
	}...)
	var status forge.Status
	testrig.Equal(t, r.cost(func() { status = r.Status(t, pull) }), []int{200})
	testrig.Equal(t, states(status), []string{"Release pending", "build failed", "deploy failed", "lint passed", "scan passed", "size pending",
		"stage passed", "test pending", "wait failed"})
	testrig.Equal(t, status.Checks[8].Summary, "timed out")
}

func TestARollupOfAnotherCommitIsNotTaken(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	pull := r.Open(t, "card/1-a", "a")
	r.hub.PostCheck(pull.Head, red)
	r.answer("query Status", 200, fmt.Sprintf(`{"data": {"repository": {"pullRequest": {"headRefOid": %q,
		"statusCheckRollup": {"commit": {"oid": "earlier"}, "contexts": {"nodes": [{"name": "ci", "state": "SUCCESS"}]}}}}}}`, pull.Head))
	testrig.Equal(t, states(r.Status(t, pull)), []string{"ci failed"})
}

func TestReviews(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	pull := r.Open(t, "card/1-a", "a")
	for range pageSize / 2 {
		r.hub.Review(pull.Number, forge.Review{Author: forgetest.Writer, Verdict: "dismissed"})
		r.hub.Review(pull.Number, forge.Review{Author: forgetest.Writer, Verdict: "pending"})
	}
	r.hub.Review(pull.Number, forge.Review{Author: "writer[bot]", Verdict: forge.ChangesRequested})
	reviews := r.Status(t, pull).Reviews
	testrig.Equal(t, len(reviews), 1)
	testrig.Equal(t, reviews[0].Author, "writer[bot]")
}

func TestCheckLog(t *testing.T) {
	t.Parallel()
	r := fresh(t)
	pull := r.Open(t, "card/1-a", "a")
	const at = "2026-01-02T03:04:05.6789012Z "
	r.hub.Report(pull.Head, []githubdouble.Report{
		{Name: "a job", Workflow: "CI", Result: "FAILURE", Log: "\uFEFF" + strings.Repeat(at+"ok ✓\r\n", 30000) +
			at + "\x1b[31mwant 2, got 3\x1b[0m\r\n" + at + "##[error]exit code 1\r\n" + strings.Repeat(at+"Post job cleanup.\r\n", 2000)},
		{Name: "b app", Result: "FAILURE", Summary: "Coverage fell", Log: "from 80 to 70"},
		{Name: "c status", Status: true, Result: "FAILURE"},
	}...)
	var logs []string
	checks := r.Status(t, pull).Checks
	for _, check := range checks {
		log, err := r.f.CheckLog(t.Context(), check) // the double fails the test if the token follows the redirect
		testrig.Must(t, err)
		logs = append(logs, log)
	}
	testrig.Equal(t, strings.ReplaceAll(logs[0], "ok ✓\n", ""), "\x1b[31mwant 2, got 3\x1b[0m\n##[error]exit code 1")
	testrig.Equal(t, strings.Count(logs[0], "ok ✓\n"), 30000)
	testrig.Equal(t, logs[1:], []string{"Coverage fell\nfrom 80 to 70", ""})

	base := r.f.transport.Base
	r.f.transport.Base = roundTrip(func(req *http.Request) (*http.Response, error) {
		if req.URL.Query().Has("signature") {
			return nil, errors.New("reset")
		}
		return base.RoundTrip(req)
	})
	_, err := r.f.CheckLog(t.Context(), checks[0])
	r.fails(err, exit.Failed, "unavailable")
	testrig.Lacks(t, err.Error(), "signature")
}
