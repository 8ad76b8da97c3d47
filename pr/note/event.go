package note

import "github.com/slotkit/slotkit/internal/pullevent"

// EventBody returns the pull request's body from the event file of a GitHub, Gitea or Forgejo Actions job.
func EventBody(path string) (string, error) {
	pull, err := pullevent.Read(path)
	return pull.Body, err
}
