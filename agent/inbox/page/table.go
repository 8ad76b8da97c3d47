package page

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Tables are implemented here, since goldmark's extensions compile their regexps at program start, which would slow
// down every hook.
var tableRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ :|-]*(-[ :]*\||\|[ :]*-)[ :|-]*$`) })

func isTable(lines []string) bool { return len(lines) >= 2 && tableRule().MatchString(lines[1]) }

// table makes a table of a paragraph's lines. Unlike GitHub's, it keeps a row's surplus cells.
func table(lines []string) node {
	t := node{Tag: "table"}
	for _, line := range slices.Concat(lines[:1], lines[2:]) {
		row := node{Tag: "tr"}
		for _, cell := range cellsOf(strings.TrimSpace(line)) {
			words := strings.ReplaceAll(strings.TrimSpace(cell), `\|`, "|")
			row.Children = append(row.Children, node{Tag: "td", Children: inline(words)})
		}
		t.Children = append(t.Children, row)
	}
	return t
}

// cellsOf cuts a row at each bar that stands alone: not escaped, not in a code span, and not half of a ||.
func cellsOf(row string) (cells []string) {
	masked := strings.NewReplacer(`\|`, "..", " || ", "....").Replace(maskCode(row))
	start := 0
	for at, char := range []byte(masked) {
		if char != '|' {
			continue
		}
		if at > 0 {
			cells = append(cells, row[start:at])
		}
		start = at + 1
	}
	if start < len(row) {
		cells = append(cells, row[start:])
	}
	return cells
}
