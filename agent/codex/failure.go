package codex

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// turnError is why a turn failed, as the transcript has it.
type turnError struct {
	Message string
	// Info is a word, or an object with one key that holds the HTTP status, if there was one.
	Info json.RawMessage `json:"codex_error_info"`
}

const (
	httpPrefix = "http_"
	noQuota    = "insufficient_quota"
	noStream   = "stream_disconnected"
)

func (e turnError) failure() driver.Failure {
	code := e.code()
	return driver.Failure{Cause: codex{}.CauseOf(code), Code: code, Message: e.Message}
}

func (e turnError) code() string {
	var word string
	_ = json.Unmarshal(e.Info, &word) // else it is an object
	switch {
	case word == "usage_limit_exceeded" && codeFromMessage(e.Message) == noQuota: // no wait ends that
		return noQuota
	case word == "other" && strings.HasPrefix(e.Message, "stream disconnected"):
		return noStream
	case word != "":
		return word
	}
	var kinds map[string]struct {
		Status *int `json:"http_status_code"`
	}
	_ = json.Unmarshal(e.Info, &kinds) // else it is unknown
	for kind, details := range kinds {
		if details.Status == nil {
			return kind
		}
		return httpPrefix + strconv.Itoa(*details.Status)
	}
	return "other"
}

// CauseOf leaves a bad request unrecognised. It is also what a model gives that the account may not use, and must then
// not cost every card its attempts.
func (codex) CauseOf(code string) driver.Cause {
	switch code {
	case "usage_limit_exceeded", "rate_limit_exceeded":
		return driver.RateLimited
	case "internal_server_error", "server_overloaded", "flex_unavailable", "policy_capacity_unavailable", "http_connection_failed",
		"response_stream_connection_failed", "response_stream_disconnected", "response_too_many_failed_attempts", noStream:
		return driver.Unavailable
	case "unauthorized", "model_not_found", "api_key_spend_limit_exceeded", "project_spend_limit_exceeded",
		"organization_spend_limit_exceeded", noQuota:
		return driver.AccountProblem
	case "context_window_exceeded", "session_budget_exceeded", "cyber_policy", "bio_policy", "misalignment_policy_violation", "too_many_denials":
		return driver.ConversationRefused
	}
	switch status, _ := strconv.Atoi(strings.TrimPrefix(code, httpPrefix)); { // 0 for a word
	case status == http.StatusTooManyRequests:
		return driver.RateLimited
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return driver.Unavailable
	case status >= http.StatusUnauthorized && status <= http.StatusNotFound:
		return driver.AccountProblem
	}
	return driver.Unrecognised
}

// LimitResets reads "try again at 9:41 AM" and "Try again at Jan 6th, 2027 11:41 PM". The client names the local time,
// and cuts off the seconds.
func (codex) LimitResets(message string, now time.Time) time.Time {
	found := regexp.MustCompile(`[Tt]ry again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	const layout = "Jan 2, 2006"
	day := found[1] + found[2]
	if day == "" {
		day = now.Format(layout)
	}
	at, err := time.ParseInLocation(layout+" 3:04 PM", day+" "+found[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}
