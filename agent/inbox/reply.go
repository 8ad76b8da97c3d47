package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Reply is an answer to an ask. Text is never taken for a choice, whatever it says.
type Reply ledger.Reply

// String words the reply on one line.
func (r Reply) String() string { return oneLine(r.Words()) }

// Words is the whole reply as text.
func (r Reply) Words() string {
	if len(r.Answers) > 0 {
		return strings.Join(r.Answers, "; ")
	}
	if r.Choice != "" && r.Text != "" {
		return r.Choice + ": " + r.Text
	}
	return r.Choice + r.Text
}

func (r Reply) reason() string { return cmp.Or(r.Text, "The operator said no.") }

// remark is the text of an allowing reply, to follow the sentence that says what was allowed.
func (r Reply) remark() string {
	if r.Text == "" {
		return ""
	}
	return " The operator adds: " + r.Text
}

func (r Reply) byQuestion(ask Ask) map[string]string {
	answers := map[string]string{}
	for i, answer := range r.Answers {
		answers[ask.Questions[i].Text] = answer
	}
	return answers
}

// parseReply reads an answer as it is typed: a choice or its number, then any text; or text alone; or one word for
// each of several questions.
func parseReply(ask Ask, words []string) (Reply, error) {
	first, rest := strings.TrimSpace(words[0]), strings.Join(words[1:], " ")
	if ask.Kind == Question {
		return parseAnswers(ask, words)
	}
	// The words after a choice may be the rest of a sentence, as in "1 moment", unless they were given in quotes.
	isQuoted := len(words) == 2 && strings.Contains(rest, " ")
	if ask.Kind == Permission && strings.EqualFold(first, always) && (rest == "" || isQuoted) {
		return Reply{Choice: always, Text: rest}, nil
	}
	choice, err := pick(ask.Choices, first)
	if choice == "" && (rest == "" || first == Allow || first == Deny) {
		choice = synonym(ask.Choices, first)
	}
	switch {
	case choice == Allow && (len(words) > 2 || rest != "" && !isQuoted && !strings.EqualFold(first, Allow)),
		choice == "" && isQuoted && synonym(ask.Choices, first) == Allow:
		return Reply{}, exit.Usagef("it is not clear whether this allows: give allow or deny, and then the text in quotes")
	case choice != "":
		return Reply{Choice: choice, Text: rest}, nil
	case rest != "" || len(ask.Choices) == 0:
	case err != nil:
		return Reply{}, err
	case ask.Kind != Verify && len(first) > 3 && meant(ask, first) != "": // as text, "alow" would deny
		return Reply{}, exit.Usagef("%q is not a choice%s: give %s, or more than one word", first, meant(ask, first), Numbered(ask.Choices))
	case ask.Kind != Verify && strings.EqualFold(first, always):
		return Reply{}, exit.Usagef("only a permission can be allowed always: give %s", Numbered(ask.Choices))
	}
	return Reply{Text: strings.Join(words, " ")}, nil
}

func meant(ask Ask, word string) string {
	if ask.Kind == Permission {
		return text.DidYouMean(word, append([]string{always}, ask.Choices...))
	}
	return text.DidYouMean(word, ask.Choices)
}

func parseAnswers(ask Ask, words []string) (r Reply, err error) {
	if (words[0] == Deny || words[0] == Allow) && !slices.Contains(ask.Questions[0].Labels(), words[0]) {
		return Reply{Choice: words[0], Text: strings.Join(words[1:], " ")}, nil
	}
	if len(ask.Questions) == 1 {
		words = []string{strings.Join(words, " ")}
	}
	r.Answers = slices.Clone(words)
	for i, q := range ask.Questions[:min(len(words), len(ask.Questions))] {
		parts := []string{words[i]}
		if q.Several {
			parts = strings.Split(words[i], ",")
		}
		for j, part := range parts {
			if parts[j], err = pick(q.Labels(), strings.TrimSpace(part)); err != nil {
				return r, err
			}
		}
		if !slices.Contains(parts, "") {
			r.Answers[i] = strings.Join(parts, ", ")
		}
	}
	return r, nil
}

// pick returns the choice that a word names or numbers, or "". A choice that is itself a number goes by its name.
func pick(choices []string, word string) (string, error) {
	if slices.Contains(choices, word) {
		return word, nil
	}
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, word) }); i >= 0 {
		return choices[i], nil
	}
	n, err := strconv.Atoi(word)
	switch {
	case err == nil && n >= 1 && n <= len(choices):
		return choices[n-1], nil
	case len(word) == 1 && err == nil && !strings.ContainsAny(strings.Join(choices, ""), "0123456789"): // else it is an answer of its own, such as a port
		return "", exit.Usagef("there is no answer %d: give %s", n, Numbered(choices))
	}
	return "", nil
}

// synonym lets allow and deny, or yes and no, answer every ask that has such a side. A no that the ask has no side
// for stays a choice, to be refused: as text, it would put a parked card back.
func synonym(choices []string, word string) string {
	for _, same := range [][]string{{Allow, "yes", "y", "approve", ready, goOn}, {Deny, "no", "n"}} {
		if i := slices.IndexFunc(choices, func(c string) bool { return slices.Contains(same, c) }); i >= 0 && slices.Contains(same, strings.ToLower(word)) {
			return choices[i]
		}
	}
	if word == Allow || word == Deny || strings.EqualFold(word, "no") && len(choices) == 1 {
		return word
	}
	return ""
}

// Numbered words choices with the numbers that pick them.
func Numbered(choices []string) string {
	var parts []string
	for i, c := range choices {
		parts = append(parts, "["+strconv.Itoa(i+1)+"] "+text.Line(c))
	}
	return strings.Join(parts, "  ")
}

// check refuses a reply that does not fit the ask, and otherwise returns it in its one proper form.
func (r Reply) check(ask Ask) (_ Reply, err error) {
	switch ask.Kind {
	case Terminal:
		return r, fmt.Errorf("ask %s can only be dealt with in the terminal of slot %d", ask.ID, ask.Slot)
	case Landing:
		return r, fmt.Errorf("ask %s cannot be answered. Fix the problem that it reports; landing then retries by itself, or run `%s land`",
			ask.ID, invoked.Name())
	case Trouble:
		if len(ask.Choices) == 0 {
			return r, fmt.Errorf("ask %s cannot be answered. Fix the problem that it reports; it then goes by itself", ask.ID)
		}
	case Elsewhere:
		return r, fmt.Errorf("ask %s can only be answered on its own machine: run `%s asks` on %s", ask.ID, invoked.Name(), ask.Host)
	}
	r.Text = strings.TrimSpace(text.LF(r.Text))
	if len(r.Words()) > MaxText {
		return r, exit.Usagef("an answer may have at most %d KiB: put longer text in a file, and name that", MaxText>>10)
	}
	if ask.Denied || ask.Kind == Permission && r.Choice == always {
		return r.checkLasting(ask)
	}
	offered := slices.Contains(ask.Choices, r.Choice)
	if ask.Kind == Question && len(r.Answers) == 0 && (offered || r.Choice == "") {
		r = Reply{Answers: []string{r.Words()}}
	}
	switch {
	case r.Choice != "" && !offered && (ask.Kind != Question || r.Choice != Deny):
		wanted := cmp.Or(Numbered(ask.Choices), "an answer for each question")
		return r, exit.Usagef("%q does not answer ask %s: give %s, or your own words", r.Choice, ask.ID, wanted)
	case r.Choice != "" && len(r.Answers) > 0, r.Choice == "" && len(r.Answers) != len(ask.Questions):
		return r, exit.Usagef("ask %s has %s: give one answer for each, in quotes where it has spaces", ask.ID, text.Count(len(ask.Questions), "question"))
	case r.Words() == "" || slices.ContainsFunc(r.Answers, func(a string) bool { return strings.TrimSpace(a) == "" }):
		return r, exit.Usagef("the answer is empty: `%s asks %s` shows the choices", invoked.Name(), ask.ID)
	case ask.Kind != Permission && ask.Kind != Plan && ask.Kind != Split && ask.Kind != Protected && ask.Kind != Message:
	case r.Choice == "":
		r.Choice = Deny
	}
	return r, nil
}

// checkLasting checks a reply about the calls to come: always, or any reply to a permission that was denied.
func (r Reply) checkLasting(ask Ask) (Reply, error) {
	switch {
	case r.Choice == always && len(ask.Rules) == 0:
		return r, exit.Usagef("no rule is known that would allow ask %s always: give %s, or write one in agent.allow", ask.ID, Numbered(ask.Choices))
	case r.Choice == always, r.Choice == dismiss:
		return Reply{Choice: r.Choice, Text: r.Text}, nil
	case r.Choice == Deny:
		return Reply{Choice: dismiss, Text: r.Text}, nil
	}
	return r, exit.Describe(ErrGone, "too late for ask %s: it was denied, and its session has gone on; for next time, give %s", ask.ID, Numbered(ask.Choices))
}
