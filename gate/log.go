package gate

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/slotkit/slotkit/internal/excerpt"
)

const (
	// A log keeps the start and the end of a step's output, so that a runaway step cannot fill the disk.
	logStart = 32 << 20
	logEnd   = 1 << 20

	tailLines      = 30 // shown of output in which no failure is recognised
	lastLineWindow = 64 << 10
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

// lastLine returns the latest line of a running step.
func (l *stepLog) lastLine() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return excerpt.LastLine(string(l.recent[max(0, len(l.recent)-lastLineWindow):]))
}

// failures returns the lines of a closed log that say what failed.
func (l *stepLog) failures() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	output, err := os.ReadFile(l.file.Name())
	if err != nil || l.err != nil { // the disk is full, or the step has removed its log
		output = l.recent
	}
	return excerpt.Of(string(output), tailLines)
}
