package forge

import "time"

// Comment is a comment on a card, a pull request or a line of a diff.
type Comment struct {
	Author  string
	Body    string
	Path    string // of an inline comment
	Line    int
	Created time.Time
}
