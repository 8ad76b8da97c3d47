package config

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// location is a line that sets a key or opens a table. The decoder does not report where a value came from, so errors
// about values look up their line here.
type location struct {
	key    string // dotted
	line   int
	table  bool
	quoted bool // the value is a string
}

// locationsIn lists the locations before the first syntax error.
func locationsIn(source string) (places []location) {
	var parser unstable.Parser
	parser.Reset([]byte(source))
	var table []string
	line, counted := 1, 0
	for parser.NextExpression() {
		node := parser.Expression()
		var parts []string
		for key := node.Key(); key.Next(); {
			parts = append(parts, strings.ToLower(string(key.Node().Data)))
			offset := int(key.Node().Raw.Offset)
			line += strings.Count(source[counted:offset], "\n")
			counted = offset
		}
		if node.Kind == unstable.KeyValue {
			places = append(places, location{key: strings.Join(append(table, parts...), "."), line: line, quoted: node.Value().Kind == unstable.String})
		} else {
			table = parts
			places = append(places, location{key: strings.Join(table, "."), line: line, table: true})
		}
	}
	return places
}

// lineOf returns ":N" for the line that sets key, or else the table around it. In an array of tables, nth counts from 0.
func lineOf(source, key string, nth int) string {
	best := location{}
	for _, p := range locationsIn(source) {
		if strings.EqualFold(p.key, key) {
			nth--
			if nth < 0 {
				return fmt.Sprintf(":%d", p.line)
			}
		}
		if strings.HasPrefix(key+".", p.key+".") && len(p.key) > len(best.key) {
			best = p
		}
	}
	if best.line == 0 {
		return ""
	}
	return fmt.Sprintf(":%d", best.line)
}

// settingOn reads a line as key = value, even where the value is not valid TOML.
func settingOn(source string, line int) (key, value string) {
	table := ""
	for _, p := range locationsIn(source) {
		if p.table && p.line < line {
			table = p.key + "."
		}
	}
	key, value, _ = strings.Cut(textFrom(source, line, 1), "=")
	return table + strings.TrimSpace(key), strings.TrimSpace(value)
}

// textFrom returns the rest of a line. Lines and columns count from 1, and columns count bytes.
func textFrom(source string, line, column int) string {
	lines := strings.Split(source, "\n")
	text := lines[min(line, len(lines))-1]
	return text[min(column-1, len(text)):]
}
