// Package note reads and writes the release note in a pull request's body.
package note

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// MaxBody is the limit on a body, in bytes. GitHub's limit of 65,536 characters fits in any script.
	MaxBody = 256 << 10
	// MaxNote is the limit on the text that FromFlag takes, in bytes.
	MaxNote = 16 << 10

	example = "Fixed a crash when the config file is empty."
)

// Note is what a pull request tells users.
type Note struct {
	None bool   `json:"none"` // the change is nothing that users see
	Text string `json:"note"`
}

var (
	errEmpty       = errors.New("the release note is empty")
	errPlaceholder = errors.New("the release note is still a placeholder")
)

// FromFlag reads the text that `--note` was given.
func FromFlag(given string) (Note, error) {
	given, err := text.Read(strings.NewReader(given), "the release note", MaxNote)
	if err != nil {
		return Note{}, err
	}
	n, err := classify(given)
	if err != nil {
		return n, fmt.Errorf("%w: say what changes for users, like --note %q, or give --note none", err, example)
	}
	return n, nil
}

// Markdown returns what goes under the Changelog heading. Parse reads it back unchanged, and it closes no card.
func (n Note) Markdown() string {
	if n.None {
		return "None"
	}
	sealed := markdown.Seal(n.Text)
	if back, err := Parse("## Changelog\n\n" + sealed); err == nil && back == n && len(hazards(sealed, markdown.Structure)) == 0 && !swallows(sealed) {
		return sealed
	}
	return markdown.Fenced("release-note", sealed)
}

const decoration = `[\s*_~>"'.!()` + "`" + `-]*`

var (
	// A reason may follow the plainest spellings, where it cannot be the rest of a sentence.
	none = sync.OnceValue(func() *regexp.Regexp {
		const plain = `none|n/a|n\.a\.?|not (?:applicable|needed|required)|` +
			`no (?:change ?log(?: entry)?|release[ -]notes?|(?:user[ -](?:facing|visible) )?changes?)(?: needed| required)?|none (?:needed|required)`
		const reason = `[*_]*(?: *\([^()\n]*\)| *[:;–—] .*|\. .*| +--? .*|, (?:just|only|internal|this|it)\b.*|, .* only)?`
		return regexp.MustCompile(`(?i)^` + decoration + `(?:(?:` + plain + `)` + reason +
			`|no|na|nil|nothing|skip|(?:no|skip)-changelog|release-note-none)` + decoration + `$`)
	})
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		const words = `(?:todo|tbd|fixme)(?: *[:–—] .*| +- .*)?|wip|xxx+|placeholder|<[^<>]*>|<!--.*-->|\[[^\[\]]*\]|\{\{.*\}\}`
		const prompts = `(?:your|(?:add|write|insert|enter|put) (?:your|a|the)) (?:release[ -]|change ?log )?(?:notes?|entry)(?: goes)? here|` +
			`describe (?:the|your) (?:user-facing )?changes?\b.*`
		const kinds = `(?:n/a[ *_]+or[ *_]+)?\(?(?:(?:added|changed|fixed|improved|removed) ?[/|]? ?)+\)? *(?:\.\.\.|…).*`
		return regexp.MustCompile(`(?i)^` + decoration + `(?:` + words + `|` + prompts + `|` + kinds + `)` + decoration + `$`)
	})
)

func classify(s string) (Note, error) {
	s = strings.TrimSpace(s)
	switch {
	case tellsNothing(s):
		return Note{}, errEmpty
	case none().MatchString(s):
		return Note{None: true}, nil
	case placeholder().MatchString(s):
		return Note{}, errPlaceholder
	}
	return Note{Text: s}, nil
}
