package workflow

import (
	"slices"
	"strconv"
	"strings"
)

// refusals lists the steps of a job that cannot run here. They are reported together, so that one edit can fix them
// all.
type refusals []refusal

// refusal is one cause and the steps that it affects. An error in the job's env or matrix can affect many steps.
type refusal struct {
	cause string
	steps []string // quoted
}

func (r *refusals) add(step string, cause error) {
	i := slices.IndexFunc(*r, func(known refusal) bool { return known.cause == cause.Error() })
	if i < 0 {
		i = len(*r)
		*r = append(*r, refusal{cause: cause.Error()})
	}
	(*r)[i].steps = append((*r)[i].steps, strconv.Quote(step))
}

func (r refusals) Error() string {
	var lines []string
	for _, one := range r {
		lines = append(lines, "step "+strings.Join(one.steps, ", ")+": "+one.cause)
	}
	return strings.Join(lines, "\n  ") + "\nTo leave a step out, add its name to gate.skip. A [[gate.step]] of that name then runs in its place."
}
