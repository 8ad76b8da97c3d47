//go:build e2e

package gitea

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

const workflow = `name: CI
on: pull_request
jobs:
  lint: {runs-on: test, steps: [{run: lint}]}
  unit: {runs-on: test, steps: [{run: unit}]}
`

var filler = strings.Repeat("x", 40<<10)

// runner speaks the protocol of Gitea's Actions runner, and runs nothing.
type runner struct {
	*rig
	header http.Header
}

func (r runner) call(method string, in, out any) {
	r.t.Helper()
	if status, reply := r.request("POST", "/api/actions/runner.v1.RunnerService/"+method, r.header, in, out); status != http.StatusOK {
		r.t.Fatalf("%s: %d %s", method, status, reply)
	}
}

func (r *rig) newRunner() runner {
	token := r.do(owner, "POST", "/actions/runners/registration-token", nil).Token
	var registered struct{ Runner struct{ UUID, Token string } }
	runner{r, http.Header{}}.call("Register", object{"name": "test", "token": token, "labels": []string{"test"}}, &registered)
	return runner{r, http.Header{"X-Runner-Uuid": {registered.Runner.UUID}, "X-Runner-Token": {registered.Runner.Token}}}
}

// failNext fails the next job, with a long log that ends in the job's name.
func (r runner) failNext() {
	var fetched struct {
		Task struct {
			ID      string
			Context struct{ Job string }
		}
	}
	testrig.Eventually(r.t, "a job", func() bool {
		r.call("FetchTask", object{}, &fetched)
		return fetched.Task.ID != ""
	})
	var rows []object
	for _, line := range []string{"start", filler, filler, "FAIL " + fetched.Task.Context.Job} {
		rows = append(rows, object{"time": time.Now().UTC(), "content": line})
	}
	r.call("UpdateLog", object{"taskId": fetched.Task.ID, "rows": rows, "noMore": true}, nil)
	r.call("UpdateTask", object{"state": object{"id": fetched.Task.ID, "result": "RESULT_FAILURE", "stoppedAt": time.Now().UTC()}}, nil)
}

func TestGiteaActionsLog(t *testing.T) {
	onBothNetworks(t, newRig, func(t *testing.T, r *rig) {
		r.Repo.Commit("Add CI", ".gitea/workflows/ci.yml", workflow)
		r.Repo.Git("push", "-q", "origin", "main")
		pull := r.Open(t, "card/1-first", "a")
		runner := r.newRunner()
		runner.failNext()
		runner.failNext()
		checks := r.Status(t, pull).Checks
		testrig.Equal(t, len(checks), 2)
		read := func(f *Forge, c forge.Check) string {
			log, err := f.CheckLog(t.Context(), c)
			testrig.Must(t, err)
			return strings.ReplaceAll(log, filler+"\n", "")
		}
		testrig.Equal(t, checks[0].Name+" "+string(checks[0].State), "CI / lint (pull_request) failed")
		testrig.Contains(t, checks[0].URL, r.forge.Info().URL+"/actions/runs/")
		testrig.Equal(t, read(r.forge, checks[0]), "start\nFAIL lint")
		testrig.Equal(t, read(r.forge, checks[1]), "start\nFAIL unit")
		testrig.Equal(t, read(r.forge, forge.Check{URL: "https://ci.example.test/other/repo/actions/runs/1/jobs/0"}), "")

		r.do(owner, "PATCH", "", object{"private": true})
		testrig.Equal(t, read(r.forge, checks[1]), "")
		testrig.Equal(t, read(r.connect(r.forge.site, users[owner]), checks[1]), "start\nFAIL unit")
	})
}
