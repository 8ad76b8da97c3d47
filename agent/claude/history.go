package claude

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/slotkit/slotkit/internal/driver"
)

// ReadHistory implements driver.HistoryReader.
func (claudeCode) ReadHistory(path string, visit func(driver.Turn)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	for err == nil {
		var line []byte
		line, err = lines.ReadBytes('\n')
		if m, ok := parseMessage(line); ok {
			for _, turn := range (Transcript{m}).Turns() {
				visit(turn)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
