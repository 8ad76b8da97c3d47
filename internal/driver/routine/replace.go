package routine

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// replacement is new text for the bytes of a line from start to end.
type replacement struct {
	start, end uint
	text       string
}

func replace(line string, replacements []replacement) string {
	// A here-document's text is visited before the rest of its line.
	slices.SortFunc(replacements, func(a, b replacement) int { return int(b.start) - int(a.start) })
	for _, r := range replacements {
		line = line[:r.start] + r.text + line[r.end:]
	}
	return line
}

// SpellOut puts a variable's value in the place of each plain use of it. A client asks about any path that holds a
// variable, even one in a folder that it may use. A value that needs quotes is not spelled out.
func SpellOut(line, name, value string) string {
	if value == "" || !isPlain(value) || !strings.Contains(line, name) {
		return line
	}
	file, ok := parse(line)
	if !ok {
		return line
	}
	var uses []replacement
	for node := range syntax.Preorder(file) {
		if _, expands := node.(*syntax.ParamExp); !expands {
			continue
		}
		use := replacement{node.Pos().Offset(), node.End().Offset(), value}
		if source := line[use.start:min(use.end, uint(len(line)))]; source == "$"+name || source == "${"+name+"}" {
			uses = append(uses, use)
		}
	}
	return replace(line, uses)
}
