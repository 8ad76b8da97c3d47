package card

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/state"
)

const claimVersion = 1

// decodeClaim reads a claim that may be in one of states. It keeps the JSON, so that unknown fields cost nothing
// until the claim is written. A claim that cannot be used has only its card and its error.
func decodeClaim(card int, where, stored string, states ...State) Claim {
	var c Claim
	damage := json.Unmarshal([]byte(stored), &c)
	err := state.CheckVersion(where, c.Version, claimVersion)
	switch {
	case err != nil:
	case damage != nil:
		err = fmt.Errorf("%s is %w: %w", where, state.ErrDamaged, damage)
	case !slices.Contains(states, c.State):
		err = fmt.Errorf("%s was %w (it has the state %q): upgrade slotkit", where, state.ErrNewer, firstLine(string(c.State)))
	}
	if errors.Is(err, state.ErrDamaged) {
		err = fmt.Errorf("%w; delete that ref (`git push origin :REF`, or `git update-ref -d REF` with no remote)", err)
	}
	if err != nil {
		return Claim{Card: card, err: err}
	}
	c.Card = card
	c.sources = []string{stored}
	return c
}

// encode returns the claim as JSON, with the fields that a newer slotkit stored and this one does not know.
func (c Claim) encode() ([]byte, error) {
	if !slices.ContainsFunc(c.sources, hasUnknownFields) {
		return json.Marshal(c)
	}
	fresh, err := objectOf(c)
	if err != nil {
		return nil, err
	}
	for _, source := range c.sources {
		var decoded Claim
		var stored object
		if err := errors.Join(json.Unmarshal([]byte(source), &decoded), decodeObject(source, &stored)); err != nil {
			return nil, err
		}
		known, err := objectOf(decoded)
		if err != nil {
			return nil, err
		}
		copyUnknown(stored, known, fresh)
	}
	return json.Marshal(fresh)
}

func hasUnknownFields(stored string) bool {
	decoder := json.NewDecoder(strings.NewReader(stored))
	decoder.DisallowUnknownFields()
	return decoder.Decode(new(Claim)) != nil
}

type object = map[string]any

func decodeObject(source string, into *object) error {
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber() // a float64 would round large integers
	return decoder.Decode(into)
}

func objectOf(c Claim) (o object, err error) {
	raw, err := json.Marshal(c)
	if err == nil {
		err = decodeObject(string(raw), &o)
	}
	return o, err
}

// copyUnknown copies to fresh what stored has and known lacks, at any depth. known is stored after a round trip
// through Claim.
func copyUnknown(stored, known, fresh object) {
	for key, value := range stored {
		for name := range known {
			if strings.EqualFold(name, key) { // as encoding/json matches them
				key = name
			}
		}
		_, isKnown := known[key]
		_, isSet := fresh[key]
		if !isKnown && !isSet {
			fresh[key] = value
			continue
		}
		switch value := value.(type) {
		case object:
			was, _ := known[key].(object)
			is, _ := fresh[key].(object)
			if !isSet { // left out because its known fields are all zero now
				is = object{}
			}
			if is != nil && sameRecord(was, is) {
				copyUnknown(value, was, is)
			}
			if len(is) > 0 {
				fresh[key] = is
			}
		case []any:
			was, _ := known[key].([]any)
			is, _ := fresh[key].([]any)
			copyUnknownInList(value, was, is)
		}
	}
}

// copyUnknownInList follows each record of a list to its new position.
func copyUnknownInList(stored, known, fresh []any) {
	for i := range min(len(stored), len(known)) {
		value, _ := stored[i].(object)
		was, _ := known[i].(object)
		for _, candidate := range fresh {
			if is, ok := candidate.(object); ok && sameRecord(was, is) {
				copyUnknown(value, was, is)
			}
		}
	}
}

// sameRecord reports whether b is a, perhaps edited, and not its replacement. A tenure is identified by its start, a
// note, an extension and an approval by their time, and an owner by its clone and slot.
func sameRecord(a, b object) bool {
	same := func(key string) bool { return reflect.DeepEqual(a[key], b[key]) }
	if _, isOwner := a["host"]; isOwner {
		return same("clone") && same("slot")
	}
	return same("started") && same("at")
}
