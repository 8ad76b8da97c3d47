// Package pullevent reads the pull request in the event of a GitHub, Gitea or Forgejo Actions job, and says whether it
// is exempt from having a release note.
package pullevent

import (
	"encoding/json"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
)

// maxEvent is above the 25 MB at which GitHub caps a payload.
const maxEvent = 25 << 20

// Pull is an event's pull request.
type Pull struct {
	Body       string
	User       User // its author
	Head, Base Branch
}

// User is an account. Gitea and Forgejo leave Type empty.
type User struct{ Login, Type string }

// Branch is one side of a pull request.
type Branch struct{ Ref, SHA string }

// Read returns the pull request in an event file.
func Read(path string) (Pull, error) {
	raw, err := text.ReadFile(path, maxEvent)
	if err != nil {
		return Pull{}, exit.Usagef("GITHUB_EVENT_PATH: %w; or give the body with --body-file", err)
	}
	var event struct {
		Pull *Pull `json:"pull_request"`
	}
	if err := json.Unmarshal([]byte(raw), &event); err != nil {
		return Pull{}, exit.Usagef("%s is not an Actions event (%w): give the body with --body-file", path, err)
	}
	if event.Pull == nil {
		return Pull{},
			exit.Usagef("this job's event has no pull request: give the step `if: github.event_name == 'pull_request'`, or give the body with --body-file")
	}
	return *event.Pull, nil
}
