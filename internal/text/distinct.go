package text

import "strings"

// DistinctLines makes each string one line, and drops the empty ones and the repeats in any letter case.
func DistinctLines(lines []string) (kept []string) {
	seen := map[string]bool{}
	for _, line := range lines {
		line = Line(line)
		if key := strings.ToLower(line); line != "" && !seen[key] {
			seen[key] = true
			kept = append(kept, line)
		}
	}
	return kept
}
