package workflow

import (
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

type kind int

const (
	null kind = iota
	boolean
	number
	str
	list
	object
	later   // known only once earlier steps have run
	refused // known only in CI; text names it
)

// value is the result of an expression, or a parsed part of the file.
type value struct {
	kind   kind
	text   string
	number float64
	items  []value
	fields map[string]value
}

func textValue(s string) value { return value{kind: str, text: s} }

func boolValue(b bool) value {
	if b {
		return value{kind: boolean, text: "true", number: 1}
	}
	return value{kind: boolean, text: "false"}
}

// numberValue normalises the number as Actions does, where an unquoted 3.10 is 3.1.
func numberValue(n float64) value {
	return value{kind: number, text: strconv.FormatFloat(n, 'f', -1, 64), number: n}
}

func parseNumber(s string) (float64, bool) {
	if digits, isHex := strings.CutPrefix(s, "0x"); isHex {
		n, err := strconv.ParseUint(digits, 16, 64)
		return float64(n), err == nil
	}
	n, err := strconv.ParseFloat(s, 64)
	return n, err == nil && strings.Trim(s, "+-.0123456789eE") == ""
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (v *value) UnmarshalYAML(node *yaml.Node) error {
	n, isNumber := parseNumber(node.Value)
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.SequenceNode:
		v.kind = list
		return node.Decode(&v.items)
	case node.Kind == yaml.MappingNode:
		v.kind = object
		return node.Decode(&v.fields)
	case tag == "!!bool":
		*v = boolValue(strings.EqualFold(node.Value, "true"))
	case isNumber && (tag == "!!int" || tag == "!!float"):
		*v = numberValue(n)
	default:
		*v = textValue(node.Value)
	}
	return nil
}

// parseYAML decodes a document, or JSON, into out. Decoding into any first lets the library see the whole of it,
// and so refuse anchors that contain themselves or expand without bound.
func parseYAML(source string, out any) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return err
	}
	if err := document.Decode(new(any)); err != nil {
		return err
	}
	return document.Decode(out)
}

func (v value) known() bool { return v.kind < later }

func (v value) truthy() bool {
	switch v.kind {
	case null, boolean, number:
		return v.number != 0
	case str:
		return v.text != ""
	default:
		return true
	}
}

// lookUp finds a key without regard to case, as expressions do.
func lookUp[T any](m map[string]T, name string) (found T, ok bool) {
	if found, ok = m[name]; ok {
		return found, true
	}
	for key, v := range m {
		if strings.EqualFold(key, name) {
			return v, true
		}
	}
	return found, false
}

func (v value) at(key value) value {
	if i := int(key.number); v.kind == list && key.kind == number && i >= 0 && i < len(v.items) {
		return v.items[i]
	}
	field, _ := lookUp(v.fields, key.text)
	return field
}

func (v value) asNumber() float64 {
	if v.kind == str && strings.TrimSpace(v.text) != "" {
		if n, ok := parseNumber(strings.TrimSpace(v.text)); ok {
			return n
		}
	} else if v.kind <= str {
		return v.number
	}
	return math.NaN()
}

// compare applies a comparison: strings without regard to case, and anything else as numbers.
func compare(a value, operator string, b value) bool {
	x, y := a.asNumber(), b.asNumber()
	if a.kind == str && b.kind == str {
		x, y = float64(strings.Compare(strings.ToUpper(a.text), strings.ToUpper(b.text))), 0
	}
	switch operator {
	case "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	}
	return x >= y
}

// firstUnknown returns the value that prevents an operation from being evaluated. A refused value takes priority, so
// that it is reported before any step runs.
func firstUnknown(values ...value) (worst value, found bool) {
	for _, v := range values {
		if v.kind > worst.kind {
			worst = v
		}
	}
	return worst, !worst.known()
}

// matches reports whether v has all that part has: a matrix's exclude may name only some fields of an object.
func (v value) matches(part value) bool {
	for name, field := range part.fields {
		if !v.at(textValue(name)).matches(field) {
			return false
		}
	}
	for i, item := range part.items {
		if !v.at(numberValue(float64(i))).matches(item) {
			return false
		}
	}
	return v.text == part.text
}
