package review

import "strings"

// VerdictIn reads a checking agent's last message. Only its last line counts, since a finding may quote the other verdict.
func VerdictIn(message string) Verdict {
	message = strings.TrimSpace(message)
	lastLine := message[strings.LastIndex(message, "\n")+1:]
	words := strings.FieldsFunc(lastLine, func(r rune) bool { return strings.ContainsRune(" \t*_`#.:", r) })
	switch strings.ToUpper(strings.Join(words, " ")) {
	case "VERDICT PASS":
		return Pass
	case "VERDICT FAIL":
		return Fail
	}
	return NoVerdict
}

// Judge is VerdictIn for a reviewer, whose pass counts only if it has read all of its handout.
func Judge(message string, read Coverage) Verdict {
	verdict := VerdictIn(message)
	if verdict == Pass && !read.IsWhole() {
		return Unread
	}
	return verdict
}
