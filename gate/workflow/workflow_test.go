package workflow

import (
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAJobIsReadAndPrepared(t *testing.T) {
	job, err := Read("jobs: {test: {steps: [{uses: ./own}, {run: make test}]}}", config.Gate{})
	testrig.Must(t, err)
	testrig.Equal(t, job.Steps[0].NotRun, "uses ./own")
	root := t.TempDir()
	runner, err := NewRunner(root, t.TempDir(), job.Steps)
	testrig.Must(t, err)
	command, err := runner.Prepare(job.Steps[1])
	testrig.Must(t, err)
	testrig.Equal(t, command.Dir, root)
}
