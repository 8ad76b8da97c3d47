// Package joblog turns the log of an Actions job into what its steps printed.
package joblog

import (
	"strings"
	"time"
)

// Window is how much of a log's end is read. A failure can lie far from the end.
const Window = 32 << 20

// Output drops a log's time stamps, and the clean-up steps that follow its last error.
func Output(log string) string {
	if last := strings.LastIndex(log, "##[error]"); last >= 0 {
		line, _, _ := strings.Cut(log[last:], "\n")
		log = log[:last+len(line)]
	}
	var out strings.Builder
	out.Grow(len(log))
	for line := range strings.Lines(log) {
		// A log that was uploaded in parts has a byte-order mark at the start of each.
		out.WriteString(withoutStamp(strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF")))
		out.WriteByte('\n')
	}
	return strings.ToValidUTF8(strings.TrimRight(out.String(), "\n"), "")
}

func withoutStamp(line string) string {
	stamp, rest, _ := strings.Cut(line, " ")
	if len(stamp) < len("2006-01-02T15:04:05Z") {
		return line
	}
	if _, err := time.Parse(time.RFC3339, stamp); err != nil {
		return line
	}
	return rest
}
