//go:build e2e

package gitea

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/cli/demo/throwaway"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/flaky"
)

// A later edit or label would start CI a second time.
func TestGiteaPullIsCompleteInOneWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	testrig.Must(t, r.forge.CreateLabels(t.Context(), []string{"kind:fix"}))
	r.Push("card/1-first", "a")
	seen := r.watch()
	asked := forge.NewPull{Title: "First", Body: strings.Repeat("é", maxBody+1), Labels: []string{"kind:fix"}, Branch: "card/1-first", Base: "main"}
	_, err := r.forge.OpenPull(t.Context(), asked)
	failsWith(t, err, "shorten it")
	asked.Body = strings.Repeat("word ", 20_000)
	pull, err := r.forge.OpenPull(t.Context(), asked)
	testrig.Must(t, err)
	testrig.Equal(t, slices.DeleteFunc(seen(), func(request string) bool { return strings.HasPrefix(request, "GET ") }), []string{"POST /pulls"})
	status := r.Status(t, pull)
	testrig.Equal(t, status.Labels, asked.Labels)
	testrig.Equal(t, status.Body == asked.Body, true)

	_, err = r.forge.OpenPull(t.Context(), forge.NewPull{Title: "None", Branch: "card/2-unpushed", Base: "main"})
	failsWith(t, err, "push it first")
}

func TestGiteaPullOpenedMeanwhileIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Push("card/1-first", "a")
	asked := forge.NewPull{Title: "Theirs", Branch: "card/1-first", Base: "main"}
	rival := r.forge
	r.through(func(req *http.Request) flaky.Fault {
		if req.Method == http.MethodPost {
			if _, err := rival.OpenPull(t.Context(), asked); err != nil {
				t.Error(err)
			}
		}
		return flaky.None
	})
	pull, err := r.forge.OpenPull(t.Context(), forge.NewPull{Title: "Ours", Branch: asked.Branch, Base: "main"})
	testrig.Must(t, err)
	testrig.Equal(t, pull.Title, "Theirs")
}

func TestGiteaForkCannotPoseAsACardsBranch(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const branch = "card/1-first"
	r.Push(branch, "a")
	r.do(outsider, "POST", "/forks", object{})
	r.do(outsider, "POST", "/pulls", object{"title": "Forged", "head": outsider + ":" + branch, "base": "main"})
	pull, err := r.forge.OpenPull(t.Context(), forge.NewPull{Title: "Ours", Branch: branch, Base: "main"})
	testrig.Must(t, err)
	testrig.Equal(t, pull.Title, "Ours")
}

func TestGiteaChecksAreJudgedAsItsProtectionDoes(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		r.Protect([]string{"CI / *", "lint"}, 0)
		pull := r.Open(t, "card/1-first", "a")
		report := func(name, state string) (states []string) {
			r.do(writer, "POST", "/statuses/"+pull.Head, object{"context": name, "state": state})
			for _, c := range r.Status(t, pull).Checks {
				states = append(states, c.Name+" "+string(c.State))
			}
			return states
		}
		testrig.Equal(t, report("lint", "error"), []string{"lint failed", "CI / * pending"})
		testrig.Equal(t, report("lint", "warning"), []string{"lint passed", "CI / * pending"})
		forgetest.Refused(t, r.forge.Merge(t.Context(), r.Request(pull, "squash")), false)
		testrig.Equal(t, report("CI / test / unit (pull_request)", "skipped"), []string{"CI / test / unit (pull_request) passed", "lint passed"})
		testrig.Must(t, r.Merge(t, r.Request(pull, "squash")))
	})
}

func TestGiteaRefusalsSayWhetherWaitingHelps(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		testrig.Must(t, r.repo.Protect(t.Context(), "main", throwaway.Protection{UpToDate: true}))
		first, second := r.Open(t, "card/1-first", "a"), r.Open(t, "card/2-second", "b")
		retitle := func(title string) { r.do(writer, "PATCH", fmt.Sprint("/pulls/", first.Number), object{"title": title}) }
		retitle("WIP: first")
		testrig.Equal(t, r.Status(t, first).Draft, true)
		testrig.Contains(t, forgetest.Refused(t, r.Merge(t, r.Request(first, "squash")), true), "Work in progress")
		retitle("First")
		r.do(owner, "PATCH", "", object{"has_pull_requests": true, "allow_squash_merge": false})
		forgetest.Refused(t, r.Merge(t, r.Request(first, "squash")), true)
		testrig.Must(t, r.Merge(t, r.Request(first, "rebase")))

		m := r.Request(second, "merge")
		testrig.Eventually(t, "Gitea to call the second one outdated", func() bool {
			return strings.Contains(forgetest.Refused(t, r.forge.Merge(t.Context(), m), false), "behind the base")
		})
		testrig.Equal(t, r.Base(), m.Onto)
	})
}

// The head that Gitea reports goes on following the branch after the merge.
func TestGiteaMergedHeadStaysPut(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		pull := r.Open(t, "card/1-first", "a")
		testrig.Must(t, r.Merge(t, r.Request(pull, "squash")))
		r.Push(pull.Branch, "late")
		status, err := r.forge.Status(t.Context(), pull.Number)
		testrig.Must(t, err)
		testrig.Equal(t, status.Head, pull.Head)
		merged, err := r.forge.Merged(t.Context(), forge.MergedQuery{})
		testrig.Must(t, err)
		testrig.Equal(t, merged, []forge.Pull{status.Pull})
	})
}

func TestGiteaDismissedReviewsDoNotCount(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		r.Protect(nil, 1)
		pull := r.Open(t, "card/1-first", "a")
		r.Review(pull.Number, forge.Review{Author: writer, Verdict: forge.Approved})
		status := r.Status(t, pull)
		testrig.Equal(t, status.AwaitsReview, false)
		r.do(owner, "POST", fmt.Sprintf("/pulls/%d/reviews/%d/dismissals", pull.Number, status.Reviews[0].ID), object{"message": "Not so fast"})
		status = r.Status(t, pull)
		testrig.Equal(t, status.AwaitsReview, true)
		testrig.Equal(t, len(status.Reviews), 0)
	})
}

func TestGiteaAutoMergeIsCancelled(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		r.Protect([]string{"ci"}, 0)
		pull := r.Open(t, "card/1-first", "a")
		// Gitea's API does not show whether a merge is scheduled, but it answers 409 to a second request.
		schedule := func(login string) (status int) {
			path := fmt.Sprintf("/api/v1/repos%s/pulls/%d/merge", r.forge.repoPath(), pull.Number)
			header := http.Header{"Authorization": {"token " + users[login].Token}}
			testrig.Eventually(t, "Gitea to finish checking for conflicts", func() bool {
				status, _ = r.request("POST", path, header, object{"Do": "squash", "merge_when_checks_succeed": true}, nil)
				return status != http.StatusMethodNotAllowed
			})
			return status
		}
		testrig.Must(t, r.forge.Unschedule(t.Context(), pull.Number))
		testrig.Equal(t, schedule(bot), http.StatusCreated)
		testrig.Equal(t, schedule(bot), http.StatusConflict)
		testrig.Must(t, r.forge.Unschedule(t.Context(), pull.Number))

		testrig.Equal(t, schedule(writer), http.StatusCreated)
		reason := forgetest.Refused(t, r.connect(server.URL, users[outsider]).Unschedule(t.Context(), pull.Number), true)
		testrig.Contains(t, reason, fmt.Sprintf("/pulls/%d as whoever scheduled it", pull.Number))
		testrig.Must(t, r.forge.Unschedule(t.Context(), pull.Number))
		testrig.Equal(t, schedule(writer), http.StatusCreated)
	})
}
