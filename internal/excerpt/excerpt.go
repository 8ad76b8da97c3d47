// Package excerpt picks the lines that say what failed from the output of a test runner or a compiler.
package excerpt

import (
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

const (
	// MaxBytes bounds an excerpt. Three of them fit in the reason that a claim keeps.
	MaxBytes = 5000

	maxLines     = 100
	maxFailures  = 12 // shown in detail; the others are only named
	closingLines = 15 // of unknown output after the runners', which may be what failed the step
	noteBytes    = 100
)

// Of returns the failures in a log as plain text, and says how much it left out. Of a log in which it recognises no
// failure it returns the last tailLines.
func Of(log string, tailLines int) string {
	s := scanLog(log, tailLines)
	if s.failureCount == 0 {
		return tail(s.lastLines(tailLines), s.lineCount)
	}
	closing := &passage{endMatters: true}
	for _, line := range s.unclaimedLines(closingLines) {
		closing.add(line)
	}
	body, shown := render(append(s.failures, &s.otherFailures, &s.summary, closing))
	if shown == s.lineCount {
		return body
	}
	note := fmt.Sprintf("%d of %d lines left out", s.lineCount-shown, s.lineCount)
	if more := s.failureCount - len(s.failures); more > 0 {
		note += ", with the details of " + text.Count(more, "more failure")
	}
	return body + "\n[" + note + "]"
}

// LastLine returns a log's last line as plain text.
func LastLine(log string) string {
	log = strings.TrimRight(log, whiteSpace)
	return printable(plain(log[strings.LastIndexByte(log, '\n')+1:]))
}

// tail returns as many of the last lines as fit.
func tail(lines []string, total int) string {
	first := len(lines)
	for room := MaxBytes - noteBytes; first > 0; first-- {
		lines[first-1] = printable(lines[first-1])
		room -= len(lines[first-1]) + 1
		if room < 0 {
			break
		}
	}
	lines = lines[first:]
	body := strings.Join(lines, "\n")
	if len(lines) == total {
		return body
	}
	return "[" + text.Count(total-len(lines), "earlier line") + " left out]\n" + body
}
