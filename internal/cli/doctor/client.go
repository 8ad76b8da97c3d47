package doctor

import (
	"context"

	"github.com/slotkit/slotkit/internal/drivers"
)

// client checks the agent that slots run.
func (e exam) client(ctx context.Context) {
	for _, found := range drivers.Default().Check(ctx, drivers.Setup(e.Workspace, "")) {
		e.report(Finding{Check: found.Check, Verdict: Verdict(found.Severity), Detail: found.Detail, Fix: found.Fix})
	}
}
