//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
)

func TestTheRealClientReadsInitsRulesAsTheyAreMeant(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("shop", "go.mod", "module shop\n", "shop.go", "package shop\n", "Makefile", "test:\ndeploy:\n")
	repo.Slotkit("init")
	written, err := config.Load(repo.Root)
	testrig.Must(t, err)
	settings, err := json.Marshal(map[string]any{"permissions": map[string]any{"allow": written.Agent.Allow}})
	testrig.Must(t, err)
	// Only the client's verdict matters, so the programs do nothing.
	for _, program := range []string{"go", "gofmt", "make"} {
		repo.OK("sh", "-c", `rm -f "$0" && printf '#!/bin/sh\n' >"$0" && chmod +x "$0"`, repo.Path("bin", program))
	}

	allowed := []string{"go test -run TestBytesRollover . 2>&1 | tail -20", "gofmt -l *.go && go vet . && go test ./...",
		"go doc -all ./english | head -12", "go run /tmp/scratch/main.go", "go run ./gen.go", "make test", "make test 2>&1 | tail -5"}
	refused := []string{"make test deploy", "go run example.test/tool@v1.0.0", "go run example.test/tool@v1.0.0 ./a.go", "go install ./..."}
	var steps []claudetest.Step
	for _, command := range append(allowed, refused...) {
		steps = append(steps, claudetest.Bash(command))
	}
	api := claudetest.Start(t, repo)
	api.Script("Try them", append(steps, claudetest.Say("Done."))...)
	var result struct {
		Denials []struct {
			Input struct{ Command string } `json:"tool_input"`
		} `json:"permission_denials"`
	}
	printed := repo.OK(api.Command, "-p", "Try them", "--permission-mode", "acceptEdits", "--settings", string(settings), "--output-format", "json")
	testrig.Must(t, json.NewDecoder(strings.NewReader(printed)).Decode(&result))
	var denied []string
	for _, denial := range result.Denials {
		denied = append(denied, denial.Input.Command)
	}
	testrig.Equal(t, denied, refused)
}
