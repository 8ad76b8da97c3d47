package card

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
)

const (
	// ownMarker starts every comment of slotkit's.
	ownMarker = "<!-- slotkit:"
	// displayMarker starts the one that shows a card's state.
	displayMarker = ownMarker + "state -->"
)

// IsOwnComment reports whether slotkit wrote a comment. Its author does not tell, since people run slots as themselves.
func IsOwnComment(comment forge.Comment) bool { return strings.HasPrefix(comment.Body, ownMarker) }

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
// nothing, and the next change of state corrects them. A parked card also loses the ready label, so that a person can
// put it back.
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
	if c.losesLabel() {
		labels.RemoveLabels = append(labels.RemoveLabels, q.Config.Cards.ReadyLabel)
	}
	err := q.Forge.EditCard(ctx, c.Card, labels)
	if err == nil && c.losesLabel() {
		err = q.labelTakenOff(ctx, c)
	}
	logging.Dropped(err, "label a card with its state", "card", c.Card)
	err = site.PutComment(ctx, c.Card, displayMarker, displayMarker+"\n"+describe(c))
	logging.Dropped(err, "comment on a card with its state", "card", c.Card)
}

func quoteReason(reason string) string {
	if reason == "" {
		return ""
	}
	return "\n\n`" + strings.ReplaceAll(firstLine(reason), "`", "'") + "`"
}

func describe(c Claim) string {
	reason := quoteReason(c.Reason)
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
			return fmt.Sprintf("**Waiting for an answer**: `%s asks %s` shows the ask.%s", invoked.Operator(), c.Ask.ID, reason)
		}
		return fmt.Sprintf("**Parked**: this card needs a person. The ready label, or `%s card ready %d`, puts it back in the queue.%s",
			invoked.Operator(), c.Card, reason)
	case Done:
		return "**Done.**"
	}
	return "**Back in the queue.**" + reason
}
