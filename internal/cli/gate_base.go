package cli

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// explainByBase tells a card's session whose gate has failed when the base is at fault.
func (a *app) explainByBase(ctx context.Context, ws *workspace.Workspace, result gate.Result) {
	own, ok := caller.Identify(ws.State).CardSession()
	if !ok {
		return
	}
	if result.Passed {
		own.TryIfNeeded(lifecycle.BaseJudged{})
		return
	}
	ws.Config.Base = own.Base
	q, err := card.OpenClaims(ctx, ws)
	if err != nil {
		logging.Dropped(err, "check the base")
		return
	}
	verdict, err := own.JudgeBase(ctx, q, false)
	logging.Dropped(err, "check the base") // the failure then stands as the card's
	if removed := own.RemovedCommits(ctx, q); removed != "" {
		fmt.Fprintln(a.log, removed)
	} else if verdict.RedTree != "" {
		fmt.Fprintln(a.log, text.Safe(redBaseAdvice(verdict)))
	}
}

func redBaseAdvice(v landing.Verdict) string {
	if v.Mended {
		return fmt.Sprintf("The commit of %s that this branch builds on fails without your change, and %[1]s has been fixed since. "+
			"Run `git merge %s`, then `%s gate`.", v.Branch, v.Commit, invoked.Name())
	}
	return fmt.Sprintf("The base %s is red without your change, and a person has been told. On it alone:\n%s\n"+
		"If your card is to fix that, go on. Otherwise leave it alone: commit what is left, run `%s card release --reason \"the base is red\"`, and stop. "+
		"That costs no attempt, and the card goes on once %[1]s is green.", v.Branch, v.Failure, invoked.Name())
}
