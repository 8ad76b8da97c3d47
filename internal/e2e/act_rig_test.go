//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// act runs workflows with real nektos/act, on this machine and with no network, container or cache server.
// All of its output is in Stdout.
func act(repo *testrig.Repo, args ...string) testrig.Result {
	repo.T.Helper()
	offline := []string{"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
		"--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "-P", "ubuntu-latest=-self-hosted"}
	repo = repo.With("ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://"+repo.Path("no-docker"))
	got := repo.Run(testrig.Tool(repo.T, "act"), append(offline, args...)...)
	return testrig.Result{Stdout: got.Stdout + got.Stderr, Code: got.Code}
}

// newRunner returns a machine that has Go and lacks Mage, and act's flags that replace the setup actions with stubs.
// Modules come from this machine's cache.
func newRunner(t *testing.T) (box *testrig.Sandbox, stubs []string) {
	box = testrig.New(t)
	box.Env = append(box.Env, testrig.GoEnv(t)...)
	box.Env = append(box.Env, "GOPROXY=file://"+testrig.Go(t, "env", "GOMODCACHE")+"/cache/download", "GOSUMDB=off")
	box.At(box.Dir).Write("setup-go/action.yml", `
inputs: {go-version: {}, cache-dependency-path: {}}
runs:
  using: composite
  steps:
    - run: test -f '${{ inputs.cache-dependency-path }}' && echo 'stub sets up Go ${{ inputs.go-version }}'
      shell: sh
`, "setup-node/action.yml", "runs: {using: composite, steps: [{run: 'true', shell: sh}]}\n")
	writeScript(box, "npm", `echo "stub npm $*"`)
	return box, []string{"--local-repository", "actions/setup-go@v5=" + box.Path("setup-go"),
		"--local-repository", "actions/setup-node@v4=" + box.Path("setup-node")}
}

func writeScript(box *testrig.Sandbox, name, script string) (path string) {
	path = box.Path("bin", name)
	testrig.Must(box.T, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}
