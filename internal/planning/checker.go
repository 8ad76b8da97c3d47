package planning

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/protect"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

//go:embed checker.md.tmpl
var checkerPrompt string

const (
	checkTimeout = 10 * time.Minute
	// maxBaseChanges is the largest diff of the base, in bytes, over which an agent renews an approval.
	maxBaseChanges = 128 << 10
)

// Checker has an agent approve plans, where plan.approval or plan.stale says so.
type Checker struct {
	Queue *card.Queue
	// Consult puts a prompt to a fresh agent that can only read, and returns its last message.
	Consult func(ctx context.Context, prompt string) (string, error)
	Through string                 // who has it checked
	Timeout time.Duration          // for the agent; by default checkTimeout
	May     func(card.Claim) error // says why the claim may not be written
}

// Decision is what came of a check.
type Decision struct {
	Approved bool
	Referral string // why a person is asked, where an agent could have approved
}

func refer(format string, args ...any) (Decision, error) {
	return Decision{Referral: fmt.Sprintf(format, args...)}, nil
}

// sourceFor returns who may approve a spec that lacks a fresh approval.
func sourceFor(cfg config.Plan, earlier *spec.Approval, s spec.Spec) spec.Source {
	switch {
	case cfg.Stale == "agent" && earlier != nil && earlier.Source != spec.FromAgent && earlier.Covers(s):
		return spec.FromRenewal
	case cfg.Approval == "agent":
		return spec.FromAgent
	}
	return spec.FromPerson
}

// Check records an agent's approval of a spec that lacks a fresh one, or else leaves it to a person.
func (c Checker) Check(ctx context.Context, s spec.Spec) (Decision, error) {
	q := c.Queue
	if q.Config.Plan.Approval != "agent" && q.Config.Plan.Stale != "agent" {
		return Decision{}, nil
	}
	base, err := q.FetchBase(ctx)
	if err != nil {
		return Decision{}, err
	}
	e, err := q.Get(ctx, s.Card)
	if err != nil {
		return Decision{}, err
	}
	source := sourceFor(q.Config.Plan, e.Claim.Approval, s)
	switch {
	case e.Claim.Objection.Text != "": // or the session could ask until an agent agreed
		return Decision{Referral: describe(e.Claim.Objection, s)}, nil
	case source == spec.FromPerson:
		return Decision{}, nil
	}
	protected, err := protect.At(ctx, q.Repo, base, q.Config)
	if err != nil {
		return Decision{}, err
	}
	if paths := protected.Among(s.Paths); len(paths) > 0 {
		return refer("Only a person approves this plan, since its Paths are protected: %s", text.Line(strings.Join(paths, ", ")))
	}
	reply, err := c.ask(ctx, e, s, base, source)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return Decision{}, ctx.Err()
	case err != nil:
		return refer("No agent could check this plan: %v", err)
	}
	return c.record(ctx, e.Claim, s, base, source, reply)
}

func (c Checker) ask(ctx context.Context, e card.Entry, s spec.Spec, base string, source spec.Source) (reply string, err error) {
	facts := struct{ Request, Spec, SpecChanges, BaseChanges string }{Spec: s.Text}
	if facts.Request, err = c.Queue.Request(ctx, e); err != nil {
		return "", err
	}
	if e.Claim.Approval != nil {
		facts.SpecChanges = Changes(*e.Claim.Approval, s)
	}
	if source == spec.FromRenewal {
		if facts.BaseChanges, err = c.baseChanges(ctx, e.Claim, s, base); err != nil {
			return "", err
		}
	}
	var prompt strings.Builder
	page := template.Must(template.New("checker").Funcs(template.FuncMap{"fenced": markdown.Fenced}).Parse(checkerPrompt))
	if err := page.Execute(&prompt, facts); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, checkTimeout))
	defer cancel()
	return c.Consult(ctx, prompt.String())
}

// baseChanges returns all that has made an approval stale.
func (c Checker) baseChanges(ctx context.Context, claim card.Claim, s spec.Spec, base string) (string, error) {
	freshness, err := plan.Check(ctx, c.Queue, claim, s)
	if err != nil {
		return "", err
	}
	diff, err := change.Exact(ctx, c.Queue.Repo, claim.Approval.Base, base, freshness.Files)
	if err != nil || len(diff) == 0 {
		return "", errors.New("what changed on the base is not known, since the commit on which it was approved is gone")
	}
	if _, rest := diff.Fit(maxBaseChanges); len(rest) > 0 {
		return "", fmt.Errorf("what changed on the base is over %d KiB, or no text", maxBaseChanges>>10)
	}
	return diff.String(), nil
}

// record writes the agent's verdict to the claim. An approval is on the base that the agent was told of.
func (c Checker) record(ctx context.Context, claim card.Claim, s spec.Spec, base string, source spec.Source, reply string) (Decision, error) {
	q := c.Queue
	switch review.VerdictIn(reply) {
	case review.NoVerdict:
		return refer("The agent that checked this plan gave no verdict.")
	case review.Fail:
		objection := review.Objection{Spec: Digest(s.Text), Text: strings.TrimSpace(reply)}
		return Decision{Referral: describe(objection, s)}, q.RecordObjection(ctx, s.Card, objection, c.May)
	}
	by := "an agent, through " + c.Through
	if source == spec.FromRenewal {
		by = claim.Approval.By
	}
	approval, err := spec.Approve(ctx, q.Repo, s, base, by)
	if err != nil {
		return Decision{}, err
	}
	approval.Source = source
	err = q.RecordApproval(ctx, s.Card, approval, c.May)
	return Decision{Approved: err == nil}, err
}

func describe(objection review.Objection, s spec.Spec) string {
	if objection.Spec == Digest(s.Text) {
		return "The agent that checked this plan objects:\n\n" + objection.Text
	}
	return "An agent objected to an earlier text of this plan:\n\n" + objection.Text
}
