package card

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/issuetext"
	"github.com/slotkit/slotkit/internal/text"
)

func bodyOf(card forge.Card) issuetext.Body {
	return issuetext.Body{Text: card.Body, URL: card.URL, Number: card.Number}
}

// awaited returns the cards that must be done before this one: its blockers and the issues in its task list.
func awaited(card forge.Card) []int {
	waits := bodyOf(card).Read()
	return distinct(card.Links, waits.Blockers, waits.Tasks)
}

// distinct returns the numbers of all the lists, sorted and each once.
func distinct(lists ...[]int) []int {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// unreadReason says that a line looks like a blocker and names no card. Sessions see the reason, so it quotes the line
// only if the card's text is known to be trusted, and only what a reader of the whole card sees of it.
func unreadReason(card forge.Card, line issuetext.Line, mayQuote bool) string {
	const maxQuote = 100
	which := fmt.Sprintf("line %d", line.Number)
	if mayQuote {
		quote := text.Line(Visible(line.Text))
		if quote != "" && strings.Contains(text.Line(Visible(card.Body)), quote) {
			which = `"` + text.Fit(quote, maxQuote) + `"`
		}
	}
	return fmt.Sprintf("cannot tell which card %s waits for: write each as #N, or remove the line, with `%s card edit %d --body-file FILE`",
		which, invoked.Name(), card.Number)
}
