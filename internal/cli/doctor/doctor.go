// Package doctor checks everything that a slot needs, and says how to fix what is missing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/workspace"
)

// checkTimeout limits each group of checks, so that a hung server or program is reported too.
const checkTimeout = time.Minute

// exam is one run of the checks.
type exam struct {
	*workspace.Workspace
	report func(driver.Finding)
	errors map[string]bool // those reported, since one cause can stop several checks
}

// Run reports each finding as it is made. Its only change is one ref on the remote, which it then removes.
func Run(ctx context.Context, ws *workspace.Workspace, report func(driver.Finding)) error {
	ws.Repo.Unattended = true // as in a slot, where git cannot ask for a password
	e := exam{ws, report, map[string]bool{}}
	checks := slices.Concat([]func(context.Context){e.git, e.golang, e.mage}, e.clients(),
		[]func(context.Context){e.forge, e.remote, e.gate, e.allow, e.state, e.cards, e.troubles})
	for _, check := range checks {
		bounded, cancel := context.WithTimeout(ctx, checkTimeout)
		check(bounded)
		cancel()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (e exam) ok(check, format string, args ...any) {
	e.report(driver.Finding{Check: check, Severity: driver.OK, Detail: fmt.Sprintf(format, args...)})
}

func (e exam) warn(check, detail, fix string) {
	e.report(driver.Finding{Check: check, Severity: driver.Warning, Detail: detail, Fix: fix})
}

func (e exam) fail(check, detail, fix string) {
	e.report(driver.Finding{Check: check, Severity: driver.Fatal, Detail: detail, Fix: fix})
}

// failed reports err, if there is one.
func (e exam) failed(check string, err error) bool {
	if err != nil && !e.errors[err.Error()] {
		e.errors[err.Error()] = true
		e.fail(check, err.Error(), "")
	}
	return err != nil
}
