package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// maxAnswer is in bytes.
const maxAnswer = 64 << 10

// Schema is the JSON Schema of a structured verdict. A strict API wants every key required, and no other allowed.
const Schema = `{
  "type": "object",
  "additionalProperties": false,
  "required": ["findings", "verdict"],
  "properties": {
    "findings": {
      "type": "array",
      "items": {
        "type": "object",
        "additionalProperties": false,
        "required": ["file", "line", "problem", "fix"],
        "properties": {
          "file": {"type": "string", "description": "From the worktree's root. Empty where it is about no file."},
          "line": {"type": "integer", "description": "0 where it is about no line."},
          "problem": {"type": "string"},
          "fix": {"type": "string"}
        }
      }
    },
    "verdict": {"type": "string", "enum": ["pass", "fail"]}
  }
}`

// ReadAnswer validates a reviewer's answer, which its client may not have held to Schema, and returns its findings as
// text. An answer with any fault is NoVerdict, and the findings then name the fault.
func ReadAnswer(answer string) (verdict Verdict, findings string) {
	verdict, findings, err := parseAnswer(answer)
	if err != nil {
		return NoVerdict, strings.TrimSpace(Unusable(err) + "\n" + findings)
	}
	return verdict, findings
}

// Unusable is the findings of a round whose answer has a fault.
func Unusable(fault error) string { return "The answer is unusable: " + text.Line(fault.Error()) + "." }

func parseAnswer(answer string) (verdict Verdict, findings string, err error) {
	if len(answer) > maxAnswer {
		return "", "", fmt.Errorf("it is longer than %d KiB", maxAnswer>>10)
	}
	if !json.Valid([]byte(answer)) {
		return "", text.Fit(text.Line(answer), 500), errors.New("it is not JSON")
	}
	var listed []json.RawMessage
	if err := decodeObject([]byte(answer), map[string]any{"verdict": &verdict, "findings": &listed}); err != nil {
		return "", "", err
	}
	lines := make([]string, len(listed))
	for i, raw := range listed {
		finding, err := parseFinding(raw)
		if err != nil {
			return "", "", fmt.Errorf("finding %d: %w", i+1, err)
		}
		lines[i] = fmt.Sprintf("%d. %s", i+1, finding)
	}
	switch {
	case verdict != Pass && verdict != Fail:
		err = fmt.Errorf("its verdict %q is neither pass nor fail", text.Fit(string(verdict), 40))
	case verdict == Fail && len(lines) == 0:
		err = errors.New("it fails the change with no finding")
	case verdict == Pass && len(lines) > 0:
		err = errors.New("it passes the change, and yet has findings")
	}
	return verdict, strings.Join(lines, "\n"), err
}

func parseFinding(raw []byte) (string, error) {
	var file, problem, fix string
	var line uint
	if err := decodeObject(raw, map[string]any{"file": &file, "line": &line, "problem": &problem, "fix": &fix}); err != nil {
		return "", err
	}
	finding := text.Line(problem)
	if finding == "" {
		return "", errors.New("it names no problem")
	}
	switch file = text.Line(file); {
	case file != "" && line > 0:
		finding = fmt.Sprintf("%s:%d: %s", file, line, finding)
	case file != "":
		finding = file + ": " + finding
	}
	if fix = text.Line(fix); fix != "" {
		finding += "\n   Fix: " + fix
	}
	return finding, nil
}

// decodeObject wants each field exactly once, and nothing else. json.Unmarshal would let the later of two verdicts win,
// take a key in any case, and pass over a null.
func decodeObject(valid []byte, fields map[string]any) error {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return errors.New("it is no JSON object")
	}
	var seen []string
	for decoder.More() {
		token, _ := decoder.Token() // in valid JSON, a key and its value follow
		key, _ := token.(string)
		var value json.RawMessage
		_ = decoder.Decode(&value)
		switch field, known := fields[key]; {
		case !known:
			return fmt.Errorf("it has the unknown key %q", text.Fit(key, 40))
		case slices.Contains(seen, key):
			return fmt.Errorf("it has %q twice", key)
		case string(value) == "null", json.Unmarshal(value, field) != nil:
			return fmt.Errorf("its %q has the wrong type", key)
		}
		seen = append(seen, key)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(seen, key) {
			return fmt.Errorf("it lacks %q", key)
		}
	}
	return nil
}
