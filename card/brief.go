package card

import (
	"context"
	_ "embed"
	"strings"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

//go:embed brief.md.tmpl
var briefTemplate string

// Situation is what only the slot knows of a card.
type Situation struct {
	Headless bool
	Worktree []string // what was restored or set aside, in sentences
	Planning bool     // the session only drafts the plan
	Unasked  string   // what runs with no dialog, in a sentence
	// Approval is where an earlier approval stands, as `mage plan-check` would say, or "" when that is not known.
	Approval string
	Fresh    bool
	// SpecPath is where the spec belongs. Draft is the template for it, unless it is there already.
	SpecPath, Draft string
}

// NeedsPlan reports whether a card must have a spec and an approval.
func NeedsPlan(card forge.Card, plan config.Plan) bool {
	return (plan.Approval == "required" || plan.Approval == "agent") && !card.HasLabel(plan.ExemptLabel)
}

// Name is a card's title, fit for one line of a terminal or a prompt.
func Name(card forge.Card) string {
	return text.Line(visibleRunes(strings.Join(strings.Fields(card.Title), " ")))
}

// Brief is what a session is told of the card that it has just won.
func (q *Queue) Brief(ctx context.Context, e Entry, s Situation) (string, error) {
	base, err := q.Base(ctx)
	if err != nil {
		return "", err
	}
	comments, err := q.trustedComments(ctx, e.Number)
	if err != nil {
		return "", err
	}
	budget := ""
	if allowance := e.Claim.Allowance(q.Config.Budget); allowance.Estimate > 0 {
		budget = text.Span(allowance.Estimate - e.Claim.Spent().Time())
	}
	e.Title, e.Body = Name(e.Card), Visible(e.Body)
	page, err := template.New("brief").Funcs(sprig.HermeticTxtFuncMap()).Parse(briefTemplate)
	if err != nil {
		return "", err
	}
	var brief strings.Builder
	err = page.Execute(&brief, struct {
		Entry
		Situation
		Command   string
		Config    config.Config
		BaseRef   string
		NeedsPlan bool
		TimeLeft  string
		Comments  []forge.Comment
	}{e, s, invoked.Agent(), q.Config, strings.TrimPrefix(strings.TrimPrefix(q.Shared.Local("refs/heads/"+base), "refs/heads/"), "refs/remotes/"),
		NeedsPlan(e.Card, q.Config.Plan), budget, comments})
	return visibleRunes(brief.String()), err
}
