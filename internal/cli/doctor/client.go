package doctor

import (
	"context"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
)

// clients returns one group of checks for each agent, so that one that hangs takes none of another's time.
func (e exam) clients() (checks []func(context.Context)) {
	for _, d := range drivers.All() {
		checks = append(checks, func(ctx context.Context) { e.client(ctx, d) })
	}
	return checks
}

// client checks an agent that slotkit.toml names. One that is only installed can earn no more than a warning.
func (e exam) client(ctx context.Context, d driver.Driver) {
	setup := drivers.Setup(d, e.Workspace, "")
	named := isNamed(d.Profile().Kind, e.Config)
	if _, err := driver.Program(d, setup); err != nil && !named {
		return
	}
	for _, found := range d.Check(ctx, setup) {
		if found.Severity == driver.Fatal && !named {
			found.Severity = driver.Warning
			found.Detail += ", which matters only if you use " + d.Profile().Name + " here"
		}
		e.report(found)
	}
	if named {
		e.budget(d)
	}
}

func isNamed(kind string, cfg config.Config) bool {
	_, hasCommand := cfg.Agent.Commands[kind]
	return hasCommand || cfg.Agent.Kind == kind || cfg.Review.Agent == kind
}

// budget fails only where it would stop a slot that is started with no flag.
func (e exam) budget(d driver.Driver) {
	agent := d.Profile()
	switch err := drivers.CheckBudget(d, e.Config.Budget); {
	case err == nil:
	case e.Config.Agent.Kind == agent.Kind:
		e.fail("budget", err.Error(), "")
	default:
		e.warn("budget", agent.Name+" reports no dollars, so the budget does not count its reviews and tasks, and a slot of its own would refuse to start",
			"limit cards by budget.time as well")
	}
}
