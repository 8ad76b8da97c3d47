package cli

import (
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/text"
)

func (a *app) listRules(q *card.Queue, asJSON bool) error {
	rules, err := operator.Rules(q.State)
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(append([]operator.Rule{}, rules...))
	case len(rules) == 0:
		fmt.Fprintf(a.log, "This clone has no rules of its own: `%s answer ID always` keeps one.\n", invoked.Name())
	}
	for i, rule := range rules {
		fmt.Fprintf(a.out, "%d  %s  %s\n", i+1, stamp(rule.Since), text.Line(rule.Rule))
	}
	return nil
}

func (a *app) removeRule(q *card.Queue, name string) error {
	if err := caller.Identify(q.State).MaySteer(); err != nil {
		return err
	}
	removed, err := operator.RemoveRule(q.State, name)
	if err == nil {
		fmt.Fprintf(a.out, "Removed %s. A session that is running keeps it until it ends.\n", text.Line(removed))
	}
	return err
}
