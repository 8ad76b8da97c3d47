package card

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/issuetext"
	"github.com/slotkit/slotkit/internal/text"
)

// incoming is one card of a file.
type incoming struct {
	Record
	card forge.NewCard
	at   string // file:line

	gh             *ghIssue // nil unless gh printed it
	startsWithBody bool
	named          []int // the blockers under the key blocked_by, or nil without that key. BlockedBy also gets the body's.
	waits          issuetext.Waits
}

// body returns the card's text as it reads where the file comes from.
func (in incoming) body() issuetext.Body {
	body := issuetext.Body{Text: in.card.Body, Number: in.Number}
	if in.gh != nil {
		body.URL = in.gh.URL
	}
	return body
}

func (in incoming) awaited() []int { return distinct(in.BlockedBy, in.waits.Tasks) }

// mentioned returns the numbers that change when the cards are renumbered.
func (in incoming) mentioned() []int { return distinct(in.BlockedBy, in.waits.Tasks, in.waits.Settled) }

func isJSONArray(source string) bool { return strings.HasPrefix(strings.TrimSpace(source), "[") }

// decodeCards reads JSON objects that follow one another, as export writes them, or an array of them, as list and gh do.
func decodeCards(name, source string) (cards []incoming, err error) {
	decoder := json.NewDecoder(strings.NewReader(source))
	line, counted := 1, 0
	place := func() string {
		next := len(source) - len(strings.TrimLeft(source[decoder.InputOffset():], ", \t\n"))
		line, counted = line+strings.Count(source[counted:next], "\n"), next
		return fmt.Sprintf("%s:%d", name, line)
	}
	malformed := func(at, problem string) error {
		return exit.Usagef("%s: %s: write one card to a line, like {\"title\": \"Add login\", \"priority\": 1}; `%s card export` shows the keys",
			at, problem, invoked.Name())
	}
	array := isJSONArray(source)
	if array {
		_, _ = decoder.Token()
	} else if strings.Contains(source, "\tOPEN\t") || strings.Contains(source, "\tCLOSED\t") { // JSON escapes a tab within a string
		return nil, exit.Usagef("%s: this is gh's table, not JSON: use %s", name, ghCommand)
	}
	for decoder.More() {
		in := incoming{at: place()}
		if err := in.decode(decoder); err != nil {
			return nil, malformed(in.at, jsonProblem(err))
		}
		cards = append(cards, in)
	}
	switch rest := strings.TrimSpace(source[decoder.InputOffset():]); {
	case array && rest == "":
		return nil, malformed(place(), "the array is never closed")
	case array && rest != "]", !array && rest != "":
		return nil, malformed(place(), "there is text after the last card")
	}
	return cards, nil
}

func (in *incoming) decode(from *json.Decoder) error {
	var raw json.RawMessage
	if err := from.Decode(&raw); err != nil {
		return err
	}
	in.startsWithBody = bytes.HasPrefix(bytes.TrimLeft(raw, "{ \t\r\n"), []byte(`"body"`))
	err := decodeRecord(raw, &in.Record)
	if err == nil && in.State != "OPEN" && in.State != "CLOSED" || raw[0] != '{' {
		return err
	}
	raw, in.gh, err = splitGH(raw)
	if err != nil {
		return err
	}
	in.Record = Record{}
	return decodeRecord(raw, &in.Record)
}

func decodeRecord(raw []byte, record *Record) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	return decoder.Decode(record)
}

func jsonProblem(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the card is cut short"
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{reflect.Int: "a whole number", reflect.String: "a string", reflect.Slice: "an array", reflect.Struct: "an object",
			reflect.Bool: "true or false"}
		return fmt.Sprintf("%s has a JSON %s where %s belongs", cmp.Or(wrong.Field, "the file"), wrong.Value, want[wrong.Type.Kind()])
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		var known []string
		for field := range reflect.TypeFor[Record]().Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			known = append(known, name)
		}
		return "unknown key " + key + text.DidYouMean(strings.Trim(key, `"`), known)
	}
	return err.Error()
}

func (q *Queue) parseImport(name, source string) ([]incoming, error) {
	cards, err := decodeCards(name, source)
	if err != nil {
		return nil, err
	}
	if isFromGH(cards, isJSONArray(source)) {
		adoptGH(cards)
	}
	return q.checkCards(cards)
}

// checkCards refuses wrong values, and works out each card's labels and what it waits for.
func (q *Queue) checkCards(cards []incoming) (_ []incoming, err error) {
	usedAt := map[int]string{}
	for i := range cards {
		in := &cards[i]
		switch {
		case !slices.Contains([]State{"", Draft, Ready, Blocked, Working, HandedOff, Parked, Done}, in.State):
			return nil, exit.Usagef("%s: unknown state %q: use draft, ready, parked or done", in.at, in.State)
		case in.gh != nil && in.Title == "":
			return nil, exit.Usagef("%s: the issue has no title: add title to --json, as in %s", in.at, ghCommand)
		case in.Number < 0 || in.Number > 1e9:
			return nil, exit.Usagef("%s: %d is not a card's number: correct it or leave it out", in.at, in.Number)
		case in.Number != 0 && usedAt[in.Number] != "":
			return nil, exit.Usagef("%s: number %d is used at %s already: change one of them", in.at, in.Number, usedAt[in.Number])
		}
		usedAt[in.Number] = in.at
		draft := in.State == Draft || in.State == Done && !(forge.Card{Labels: in.Labels}).HasLabel(q.Config.Cards.ReadyLabel)
		if in.card, err = q.prepare(forge.NewCard{Title: in.Title, Body: in.Body, Labels: in.Labels}, in.Priority, draft); err != nil {
			return nil, fmt.Errorf("%s: %w", in.at, err)
		}
		in.named = in.BlockedBy
		in.waits = in.body().Read()
		in.BlockedBy = distinct(in.named, in.waits.Blockers)
	}
	return cards, nil
}
