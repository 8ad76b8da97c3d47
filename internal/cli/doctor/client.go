package doctor

import (
	"context"

	"github.com/slotkit/slotkit/internal/drivers"
)

// client checks the agent that slots run.
func (e exam) client(ctx context.Context) {
	for _, found := range drivers.Default().Check(ctx, drivers.Setup(drivers.Default(), e.Workspace, "")) {
		e.report(found)
	}
}
