package card

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
)

// displayMarker starts the one comment that slotkit keeps on an issue.
const displayMarker = "<!-- slotkit:state -->"

func stateLabel(s State) string { return "agent:" + string(s) }

func stateLabels() []string {
	return []string{stateLabel(Working), stateLabel(HandedOff), stateLabel(Parked)}
}

// Labels lists the labels that slotkit reads or writes on a hosted forge.
func (q *Queue) Labels() []string {
	labels := append(stateLabels(), q.Config.Cards.ReadyLabel, q.Config.Plan.ExemptLabel)
	for p := range lowestPriority + 1 {
		labels = append(labels, priorityPrefix+strconv.Itoa(p))
	}
	return labels
}

// commenter is a forge on which people read a card's state from its issue.
type commenter interface {
	PutComment(ctx context.Context, number int, marker, body string) error
}

// display shows a claim on its issue, by a label and one comment. Nothing reads them back, so a failure costs
// nothing, and the next change of state corrects them.
func (q *Queue) display(ctx context.Context, c Claim) {
	site, ok := q.Forge.(commenter)
	if !ok {
		return
	}
	var labels forge.Edit
	for _, label := range stateLabels() {
		if label == stateLabel(c.State) {
			labels.AddLabels = []string{label}
		} else {
			labels.RemoveLabels = append(labels.RemoveLabels, label)
		}
	}
	logging.Dropped(q.Forge.EditCard(ctx, c.Card, labels), "label a card with its state", "card", c.Card)
	err := site.PutComment(ctx, c.Card, displayMarker, displayMarker+"\n"+describe(c))
	logging.Dropped(err, "comment on a card with its state", "card", c.Card)
}

func describe(c Claim) string {
	reason := ""
	if c.Reason != "" {
		reason = "\n\n`" + strings.ReplaceAll(firstLine(c.Reason), "`", "'") + "`"
	}
	switch c.State {
	case Working:
		return fmt.Sprintf("**Working**: %s, attempt %d, on `%s`.", c.Owner, c.Attempts, c.Branch)
	case HandedOff:
		return fmt.Sprintf("**Handed off**: #%d is waiting to land.", c.PR)
	case Parked:
		if c.isSplit() {
			return fmt.Sprintf("**Split** into %s. It closes when they have landed.", forge.Numbers(c.Children, ", "))
		}
		if c.Ask != nil {
			return fmt.Sprintf("**Waiting for an answer**: `mage asks %s` shows the ask.%s", c.Ask.ID, reason)
		}
		return fmt.Sprintf("**Parked**: this card needs a person. `mage card ready %d` puts it back in the queue.%s", c.Card, reason)
	case Done:
		return "**Done.**"
	}
	return "**Back in the queue.**" + reason
}
