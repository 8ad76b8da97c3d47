package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/redirect"
)

// environ returns a step's environment, in which nothing leads to the code of another checkout. It drops
// MAGEFILE_HASHFAST, with which a step that calls mage could run another worktree's code.
func (r *run) environ(ctx context.Context, step Step, own []string) ([]string, error) {
	inherited := slices.DeleteFunc(git.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "MAGEFILE_HASHFAST=") })
	if r.target == nil {
		r.target = redirect.To(ctx, r.Repo)
	}
	if main := r.target.Main; main != r.Repo.Root && redirect.Escapes(step.Run) {
		if file := redirect.EditableInstall(ctx, main); file != "" {
			r.warn(fmt.Sprintf("the step %q may test the code in %s and not this worktree's: %s is an editable install of it, "+
				"and the step does not keep PYTHONPATH. `%s doctor` has the fix", step.Name, main, file, invoked.Name()))
		}
	}
	return r.target.Environ(ctx, slices.Concat(inherited, r.Env, own))
}
