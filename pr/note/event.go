package note

import (
	"encoding/json"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
)

// maxEvent is above the 25 MB at which GitHub caps a payload.
const maxEvent = 25 << 20

// EventBody returns the pull request's body from the event file of a GitHub, Gitea or Forgejo Actions job.
func EventBody(path string) (string, error) {
	raw, err := text.ReadFile(path, maxEvent)
	if err != nil {
		return "", exit.Usagef("GITHUB_EVENT_PATH: %w; or give the body with --body-file", err)
	}
	var event struct {
		Pull *struct{ Body string } `json:"pull_request"`
	}
	if err := json.Unmarshal([]byte(raw), &event); err != nil {
		return "", exit.Usagef("%s is not an Actions event (%w): give the body with --body-file", path, err)
	}
	if event.Pull == nil {
		return "",
			exit.Usagef("this job's event has no pull request: give the step `if: github.event_name == 'pull_request'`, or give the body with --body-file")
	}
	return event.Pull.Body, nil
}
