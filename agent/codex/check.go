package codex

import (
	"context"

	"github.com/slotkit/slotkit/internal/driver"
)

func (c codex) Check(ctx context.Context, s driver.Setup) []driver.Finding {
	if err := c.Preflight(ctx, s); err != nil {
		return []driver.Finding{{Check: name, Severity: driver.Fatal, Detail: err.Error()}}
	}
	return []driver.Finding{{Check: name, Severity: driver.OK, Detail: "it can run a slot"}}
}
