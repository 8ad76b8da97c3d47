package codex

import (
	"regexp"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
)

// maxFailure is the most that is shown of the client's message, which may quote a proxy's whole page.
const maxFailure = 400

// failureFromMessage sorts a failed turn of `exec --json`, which has only the message that people are shown.
func failureFromMessage(message string) driver.Failure {
	code := codeFromMessage(message)
	return driver.Failure{Cause: codex{}.CauseOf(code), Code: code, Message: text.Fit(text.Line(message), maxFailure)}
}

func codeFromMessage(message string) string {
	if status := regexp.MustCompile(`^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b`).FindStringSubmatch(message); status != nil {
		return httpPrefix + status[1]
	}
	phrases := []struct{ phrase, code string }{
		{"hit your usage limit", "usage_limit_exceeded"},
		{"rate limit exceeded", "rate_limit_exceeded"},
		{"Quota exceeded", noQuota},
		{"To use Codex with your ChatGPT plan", noQuota},
		{"out of credits", noQuota},
		{"hit your spend cap", noQuota},
		{"experiencing high demand", "internal_server_error"},
		{"model is at capacity", "server_overloaded"},
		{"stream disconnected", noStream},
		{"Connection failed", "http_connection_failed"},
		{"ran out of room in the model's context window", "context_window_exceeded"},
		{"Missing environment variable", "unauthorized"},
		{"sign in again", "unauthorized"},
	}
	for _, known := range phrases {
		if strings.Contains(message, known.phrase) {
			return known.code
		}
	}
	return "other"
}
