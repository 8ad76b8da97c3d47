package runner

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxCombinations is GitHub's limit on the jobs of a matrix.
const maxCombinations = 256

var (
	expression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\{(.*?)\}\}`) })
	// ofTheJob matches the contexts that mean something else, or nothing, in another workflow.
	ofTheJob = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w.'-])(?:matrix|inputs|needs|strategy|env)[.\[]`)
	})
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:matrix|inputs)(?:\.[\w-]+)+$`) })
	literal   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^'[^']*'$`) })
	fromJSON  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^fromJSON\((.*)\)$`) })
)

// combinations returns enough of a matrix's combinations for each of its values to occur, and at least one.
func combinations(matrix any) []map[string]any {
	axes, _ := matrix.(map[string]any)
	first := map[string]any{}
	for key, axis := range axes {
		if values, _ := axis.([]any); len(values) > 0 && key != "include" && key != "exclude" {
			first[key] = values[0]
		}
	}
	var changes []any
	for _, key := range slices.Sorted(maps.Keys(first)) {
		for _, value := range axes[key].([]any) {
			changes = append(changes, map[string]any{key: value})
		}
	}
	included, _ := axes["include"].([]any)
	changes = append(changes, included...)
	if len(changes) == 0 {
		return []map[string]any{first}
	}
	var all []map[string]any
	for _, change := range changes[:min(len(changes), maxCombinations)] {
		combination := maps.Clone(first)
		values, _ := change.(map[string]any)
		maps.Copy(combination, values)
		all = append(all, combination)
	}
	return all
}

// lookup follows keys through nested maps, and returns nil where one is missing.
func lookup(value any, keys ...string) any {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// contexts holds the matrix and the inputs of one job.
type contexts map[string]any

// resolve fills the job's own values into a label, a list of labels or a group. An expression that reads only what all
// workflows share, such as vars, stays as it is.
func (c contexts) resolve(value any) (resolved any, ok bool) {
	switch value := value.(type) {
	case nil:
		return nil, false
	case []any:
		var labels []any
		for _, item := range value {
			label, ok := c.resolve(item)
			if !ok {
				return nil, false
			}
			labels = append(labels, label)
		}
		return labels, len(labels) > 0
	case map[string]any:
		fields := map[string]any{}
		for key, field := range value {
			if fields[key], ok = c.resolve(field); !ok {
				return nil, false
			}
		}
		return fields, len(fields) > 0
	}
	return c.interpolate(strings.Join(strings.Fields(fmt.Sprint(value)), " "))
}

func (c contexts) interpolate(label string) (resolved any, ok bool) {
	if !strings.Contains(label, "${{") || !ofTheJob().MatchString(label) {
		return label, label != ""
	}
	if expression().FindString(label) == label { // its value may be a list or a group
		return contexts{}.resolve(c.evaluate(label[3 : len(label)-2]))
	}
	ok = true
	label = expression().ReplaceAllStringFunc(label, func(part string) string {
		if !ofTheJob().MatchString(part) {
			return part
		}
		value := c.evaluate(part[3 : len(part)-2])
		ok = ok && value != nil
		return fmt.Sprint(value)
	})
	return label, ok && !ofTheJob().MatchString(label)
}

// evaluate knows references, strings, || and fromJSON, and returns nil for anything else.
func (c contexts) evaluate(source string) (value any) {
	source = strings.TrimSpace(source)
	if call := fromJSON().FindStringSubmatch(source); call != nil {
		encoded, _ := c.evaluate(call[1]).(string)
		_ = json.Unmarshal([]byte(encoded), &value) // it stays nil
		return value
	}
	for alternative := range strings.SplitSeq(source, "||") {
		switch alternative = strings.TrimSpace(alternative); {
		case literal().MatchString(alternative):
			return strings.Trim(alternative, "'")
		case !reference().MatchString(alternative):
			return nil
		}
		if value := lookup(map[string]any(c), strings.Split(alternative, ".")...); value != nil && value != "" {
			return value
		}
	}
	return nil
}
