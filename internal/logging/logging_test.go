package logging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyRealFailuresAreLoggedAndNoPasswordIs(t *testing.T) {
	t.Setenv(EnvDebug, "1")
	clone := state.Dir(t.TempDir())
	To(clone)
	defer Off()
	Dropped(nil, "succeed")
	Dropped(fmt.Errorf("fetch: %w", context.Canceled), "be interrupted")
	Dropped(errors.New("no answer from https://me:hunter2@git.example.test/a"), "push", "card", 4)
	slog.Debug("git", "args", "ls-remote https://hunter2@git.example.test/a")

	lines, err := File(clone).Read()
	testrig.Must(t, err)
	testrig.Equal(t, len(lines), 2)
	logged := string(bytes.Join(lines, nil))
	testrig.Contains(t, logged, `"msg":"cannot push"`, `"card":4`, "***@git.example.test", "ls-remote")
	testrig.Lacks(t, logged, "hunter2")
}
