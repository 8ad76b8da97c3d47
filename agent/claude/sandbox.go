package claude

import (
	"context"

	"github.com/slotkit/slotkit/internal/driver"
)

// sandboxSettings is the sandbox's part of the settings.
type sandboxSettings struct{}

// confine adds what a session needs in order to work in the sandbox.
func (file *settingsFile) confine(driver.Launch) error { return nil }

// requireSandbox returns why the sandbox that agent.sandbox asks for cannot run here, or nil.
func requireSandbox(context.Context, driver.Setup) error { return nil }

// checkSandbox reports on the sandbox, where one is used.
func checkSandbox(context.Context, driver.Setup) []driver.Finding { return nil }
