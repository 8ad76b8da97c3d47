package proof

import (
	"slices"

	"github.com/slotkit/slotkit/gate"
)

// trial is a request with all that its proof depends on.
type trial struct {
	Request
	changes []change
	rules   []rule

	// These are set only if needsProof.
	gate           gate.Definition // the base's, so that a card cannot narrow it
	hasPooledSteps bool
	baseTree       string
	tree           string // the base plus the changes
}

func newTrial(request Request, changes []change) trial {
	t := trial{Request: request, changes: changes}
	if request.Citations != nil {
		for _, cited := range request.Citations.Rules {
			t.rules = append(t.rules, newRule(cited, request.Tests))
		}
	}
	return t
}

// needsProof reports whether any test has to fail.
func (t trial) needsProof() bool {
	if t.Citations == nil {
		return len(t.writtenFiles()) > 0
	}
	return slices.ContainsFunc(t.rules, func(r rule) bool { return r.exemption == "" })
}

// outcomeWithoutRun returns notRun if only a run can tell.
func (t trial) outcomeWithoutRun() outcome {
	switch {
	case !t.needsProof():
		return notNeeded
	case len(t.gate.Commands()) == 0:
		return noSteps
	case len(t.changes) == 0:
		return unchanged
	}
	return notRun
}

// writtenFiles returns the test files that the card adds or modifies.
func (t trial) writtenFiles() (files []string) {
	for _, c := range t.changes {
		if !c.isDeletion() {
			files = append(files, c.file)
		}
	}
	return files
}

// key identifies the finding. A finding names rules, so it depends on which tests cite them. It does not depend on their
// wording, or on the card's other files.
func (t trial) key() string {
	cited := map[string][]test{}
	for _, r := range t.rules {
		if len(r.tests) > 0 {
			cited[r.id] = r.tests
		}
	}
	return digest(t.controlKey(), t.tree, cited)
}

// controlKey identifies the run on the plain base. The tree covers what a definition's JSON leaves out of a workflow.
func (t trial) controlKey() string { return digest(t.baseTree, t.gate) }

func withoutPooledSteps(definition gate.Definition) (_ gate.Definition, hadAny bool) {
	definition.Steps = slices.Clone(definition.Steps)
	for i, step := range definition.Steps {
		if step.Pool != "" && step.NotRun == "" {
			definition.Steps[i].NotRun = "it is pooled"
			hadAny = true
		}
	}
	return definition, hadAny
}
