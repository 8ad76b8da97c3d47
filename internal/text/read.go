// Package text reads text that people wrote, and sanitises and formats it for display.
package text

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/slotkit/slotkit/internal/exit"
)

// Read returns r as UTF-8 with LF line ends, honouring a byte-order mark. It refuses more than limit bytes.
func Read(r io.Reader, name string, limit int) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	if len(raw) > limit {
		return "", exit.Usagef("%s is over the limit of %d KiB: shorten or split it", name, limit>>10)
	}
	s := LF(string(raw))
	if bad := strings.IndexFunc(strings.ReplaceAll(s, "\uFFFD", "???"), func(r rune) bool { return r == '\uFFFD' || r == 0 }); bad >= 0 {
		return "", exit.Usagef("%s:%d: this is not UTF-8 text: save the file as UTF-8", name, 1+strings.Count(s[:bad], "\n"))
	}
	return s, nil
}

// ReadFile reads a file as Read does.
func ReadFile(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Read(file, path, limit)
}

// LF turns CRLF and lone CR line ends into LF.
func LF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
