package git

import (
	"errors"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// Brief words an error on one line, for a warning. Of what git printed it keeps the lines up to the first "fatal:", since
// those name the cause and the rest is advice.
func Brief(err error) string {
	words := err.Error()
	if failure, ok := errors.AsType[*Error](err); ok {
		words = strings.Replace(words, failure.Stderr, upToFatal(failure.Stderr), 1)
	}
	return text.Line(text.HideCredentials(words))
}

func upToFatal(stderr string) string {
	var kept strings.Builder
	for line := range strings.Lines(stderr) {
		kept.WriteString(line)
		if strings.HasPrefix(line, "fatal:") {
			break
		}
	}
	return strings.TrimSpace(kept.String())
}
