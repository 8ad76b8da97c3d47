package drivers

import (
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
)

// Delegate is a driver whose agent takes tasks.
type Delegate interface {
	driver.Driver
	driver.Delegator
}

// ForTasks returns the driver to which sessions delegate.
func ForTasks() Delegate { return Of(config.Codex).(Delegate) }
