package forge

import "time"

// Comment is a comment on a card, a pull request or a line of a diff.
type Comment struct {
	Author  string
	Body    string
	Path    string // of an inline comment
	Line    int
	Created time.Time
	Review  int64 // the one that it belongs to, for a comment in a Thread
}

// Thread is the comments on one place in a diff, oldest first. Those of a dismissed review are among them, and drafts are not.
type Thread struct {
	Resolved bool
	Comments []Comment
}

// Activity is the last change to a card or a pull request, such as a comment, a review, a label or a push.
type Activity struct {
	Number int
	At     time.Time
	Labels []string
}
