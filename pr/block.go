package pr

import (
	"cmp"
	"context"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/pr/note"
)

// block is a part of a body that slotkit keeps true as commits are added. Comments mark its ends, and the rest of the
// body is left to its author.
type block string

const (
	rulesBlock  block = "rules"
	checksBlock block = "checks"

	markPrefix = "<!-- slotkit"
)

func (b block) start() string { return markPrefix + ":" + string(b) + " -->" }
func (b block) end() string   { return markPrefix + ":end -->" }

// wrap marks content as the block. Empty content gives no block.
func (b block) wrap(content string) string {
	if content == "" {
		return ""
	}
	return b.start() + "\n\n" + withoutMarks(content) + "\n\n" + b.end()
}

// replace returns the body with other content in the block, and whether the body has that block.
func (b block) replace(body, content string) (_ string, found bool) {
	before, rest, _ := strings.Cut(body, b.start())
	_, after, found := strings.Cut(rest, b.end())
	if !found {
		return body, false
	}
	return before + b.wrap(content) + after, true
}

// withoutMarks keeps a session's text from passing for a block.
func withoutMarks(s string) string { return strings.ReplaceAll(s, markPrefix, "<!--  slotkit") }

// withChecks puts the checks in a body. One that has no place for them gets them at an end, clear of its release note.
func withChecks(body, checks string) string {
	if replaced, found := checksBlock.replace(body, checks); found || checks == "" {
		return replaced
	}
	appended := strings.TrimRight(body, "\r\n") + "\n\n" + checksBlock.wrap(checks) + "\n"
	had, _ := note.Parse(body)
	if has, _ := note.Parse(appended); has == had {
		return appended
	}
	return checksBlock.wrap(checks) + "\n\n" + body
}

// updated returns a body with these rules and checks. If it has no place for rules, they follow the checks.
func updated(body, rules, checks string) string {
	body, found := rulesBlock.replace(body, cmp.Or(rules, "None."))
	if !found && rules != "" {
		checks = strings.TrimSpace(checks + "\n\n## Rules\n\n" + rules)
	}
	return withChecks(body, checks)
}

// bodyEditor is a forge on which a pull request's body can be replaced.
type bodyEditor interface {
	SetPullBody(ctx context.Context, number int, body string) error
}

// refresh brings the blocks in an open pull request's body up to date, and returns the body.
func (e *evidence) refresh(ctx context.Context, q *card.Queue, pull forge.Pull) (string, error) {
	body := updated(pull.Body, e.ruleTable(), e.checks(q))
	editor, ok := q.Forge.(bodyEditor)
	if !ok || body == pull.Body {
		return pull.Body, nil
	}
	return body, editor.SetPullBody(ctx, pull.Number, body)
}
