package gate

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/text"
)

const (
	// A log keeps the start and the end of a step's output, so that a runaway step cannot fill the disk.
	logStart = 32 << 20
	logEnd   = 1 << 20

	tailLines   = 30
	tailColumns = 400
	tailWindow  = 64 << 10
)

// stepLog is a step's output.
type stepLog struct {
	mu      sync.Mutex
	file    *os.File
	written int
	recent  []byte // at least the last logEnd bytes
	err     error
}

// Write never fails, since the step would then block on its pipe. close reports the error.
func (l *stepLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if room := logStart - l.written; room > 0 && l.err == nil {
		_, l.err = l.file.Write(p[:min(len(p), room)])
	}
	l.written += len(p)
	l.recent = append(l.recent, p...)
	if len(l.recent) > 2*logEnd {
		l.recent = append(l.recent[:0], l.recent[len(l.recent)-logEnd:]...)
	}
	return len(p), nil
}

func (l *stepLog) close() error {
	if over := l.written - logStart; over > 0 && l.err == nil {
		if over > logEnd {
			_, _ = fmt.Fprintf(l.file, "\n[slotkit left out %d bytes here]\n", over-logEnd)
		}
		_, l.err = l.file.Write(l.recent[len(l.recent)-min(over, logEnd):])
	}
	return errors.Join(l.err, l.file.Close())
}

// escapes matches the sequences that colour text, move the cursor or set a title.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|\(B)`)
})

// tail returns the last n lines as plain text.
func (l *stepLog) tail(n int) string {
	l.mu.Lock()
	recent := string(l.recent[max(0, len(l.recent)-tailWindow):])
	l.mu.Unlock()
	lines := strings.Split(strings.TrimRight(recent, "\r\n\t "), "\n")
	lines = lines[max(0, len(lines)-n):]
	for i, line := range lines {
		// A progress bar redraws its line after a carriage return.
		line = strings.TrimRight(escapes().ReplaceAllString(line, ""), "\r")
		lines[i] = text.Fit(text.Safe(line[strings.LastIndexByte(line, '\r')+1:]), tailColumns)
	}
	return strings.Join(lines, "\n")
}
