package claude

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// Statusline is what the client gives its statusline command.
type Statusline struct {
	SessionID string `json:"session_id"`
	Model     struct {
		Name string `json:"display_name"`
	} `json:"model"`
	Workspace struct {
		Project string `json:"project_dir"`
	} `json:"workspace"`
	Cost struct {
		USD          float64 `json:"total_cost_usd"`
		Milliseconds float64 `json:"total_duration_ms"`
		Added        int     `json:"total_lines_added"`
		Removed      int     `json:"total_lines_removed"`
	} `json:"cost"`
	Context struct {
		Percent *float64 `json:"used_percentage"` // null before the first reply
	} `json:"context_window"`
	Limits struct {
		FiveHour RateLimit `json:"five_hour"`
		Weekly   RateLimit `json:"seven_day"`
	} `json:"rate_limits"`
}

// RateLimit is a subscription's usage limit. Only subscribers get one, and not with every call.
type RateLimit struct {
	Percent float64 `json:"used_percentage"`
	Resets  float64 `json:"resets_at"` // in seconds since 1970; 0 when absent
}

// ReadStatusline decodes a statusline command's standard input.
func ReadStatusline(r io.Reader) (s Statusline, err error) {
	if err := json.NewDecoder(r).Decode(&s); err != nil {
		return s, fmt.Errorf("the input is not the JSON that Claude Code gives a statusline: %w", err)
	}
	return s, nil
}

// Translate puts the report in slotkit's words.
func (s Statusline) Translate() driver.Usage {
	return driver.Usage{
		SessionID: s.SessionID,
		Project:   s.Workspace.Project,
		Model:     s.Model.Name,
		Cost:      s.Cost.USD,
		Duration:  time.Duration(s.Cost.Milliseconds) * time.Millisecond,
		Added:     s.Cost.Added,
		Removed:   s.Cost.Removed,
		Context:   s.Context.Percent,
		Short:     s.Limits.FiveHour.translate(),
		Long:      s.Limits.Weekly.translate(),
	}
}

func (l RateLimit) translate() driver.Limit {
	if l.Resets == 0 {
		return driver.Limit{}
	}
	return driver.Limit{Percent: l.Percent, Resets: time.Unix(int64(l.Resets), 0).UTC()}
}

// ownStatusline returns the statusline command that the client would run if slotkit set none, or "". A settings file
// that cannot be read is passed over, since the client itself complains of it.
func ownStatusline(project string) string {
	for _, path := range slices.Backward(ownSettingsFiles(project, project)) {
		var settings struct{ StatusLine struct{ Command string } }
		if readJSON(path, &settings) == nil && settings.StatusLine.Command != "" {
			return settings.StatusLine.Command
		}
	}
	return ""
}
