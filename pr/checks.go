package pr

import (
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
)

// maxNamed is how many files a sentence in the body names.
const maxNamed = 20

// checks is the body's section on how the change was checked, or "" if it has nothing to say.
func (e *evidence) checks(q *card.Queue) string {
	var items []string
	add := func(topic, plain string) {
		if plain != "" {
			items = append(items, fmt.Sprintf("- **%s:** %s", topic, markdown.Defuse(markdown.Escape(plain))))
		}
	}
	add("Plan", e.describePlan(q.Config.Plan))
	if e.cited != nil {
		add("No testable rule", e.cited.Untestable)
	}
	if e.proof != nil {
		add("Proof", e.proof.String())
	}
	add("Review", e.describeReview())
	if len(e.protected) > 0 {
		add("Protected files", nameFiles(e.protected.Paths())+". This change lands only after a person has allowed it.")
	}
	section := strings.Join(items, "\n")
	if len(e.weakened) > 0 {
		section += "\n\n### Weakened tests\n\n" + e.weakened.Markdown()
	}
	if section == "" {
		return ""
	}
	return "## Checks\n\n" + strings.TrimSpace(section)
}

func (e *evidence) describePlan(cfg config.Plan) string {
	switch {
	case cfg.Approval == "off":
		return ""
	case !card.NeedsPlan(e.card, cfg):
		return "not needed, since the card has the label " + cfg.ExemptLabel + "."
	case e.claim.Approval != nil:
		return "approved by " + e.claim.Approval.Approver() + "."
	}
	return ""
}

func (e *evidence) describeReview() string {
	rounds := e.claim.Reviews()
	if len(rounds) == 0 {
		return ""
	}
	decisive := rounds.On(e.diff.ID())
	verdict := "none of this diff"
	switch {
	case decisive.Verdict == review.Fail:
		verdict = "FAIL"
	case decisive.By != "":
		verdict = "PASS, recorded by hand by " + decisive.By
	case decisive.Verdict == review.Pass:
		verdict = "PASS"
	}
	if decisive.Agent != "" {
		verdict += ", by " + decisive.Agent
	}
	sentence := fmt.Sprintf("%s. %s, of which %d failed.", verdict, text.Count(len(rounds), "round"), rounds.Failed())
	if _, unseen := e.diff.Fit(maxReviewed); len(unseen) > 0 && decisive.By == "" {
		sentence += " Left out of the reviewer's handout: " + nameFiles(unseen.Paths()) + "."
	}
	return sentence
}

func nameFiles(files []string) string {
	named := text.Line(strings.Join(files[:min(len(files), maxNamed)], ", "))
	if len(files) > maxNamed {
		named += fmt.Sprintf(" and %d more", len(files)-maxNamed)
	}
	return named
}

// ruleTable lists the spec's rules with their tests, and with what the proof showed of each. It is "" if there is no rule.
func (e *evidence) ruleTable() string {
	if e.cited == nil || len(e.cited.Rules) == 0 {
		return ""
	}
	rows := strings.Split(strings.TrimSpace(e.cited.Markdown()), "\n")
	if e.proof != nil {
		rows[0] += " Proof |"
		rows[1] += "---|"
		for i, rule := range e.cited.Rules {
			rows[i+2] += " " + markdown.Defuse(markdown.Escape(e.proof.Rule(rule.ID))) + " |"
		}
	}
	return strings.Join(rows, "\n")
}
