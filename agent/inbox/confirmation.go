package inbox

import (
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Confirmation is what is known of an answer that did not come too late.
type Confirmation struct {
	Ask   Ask
	Reply Reply // as it was sent
	// Doubt says why the answer is not known to have counted. It is empty once that is known.
	Doubt string
	// Pending is set while FollowUp may yet end the doubt.
	Pending bool
	// Unrecorded is set when the doubt is only that the session keeps no transcript.
	Unrecorded bool
	// Failure says what part of the answer could not be carried out, such as its text or its rule.
	Failure string

	overdue bool // the session should have shown the answer by now
}

// Words says what the answer does, on one line.
func (c Confirmation) Words() string {
	r := c.Reply
	did := r.Choice
	switch kind := c.Ask.Kind; {
	case kind == Plan && r.Choice == Allow:
		did = "plan approved"
	case kind == Plan && r.Text != "":
		did = "asked for changes"
	case kind == Plan:
		did = "plan rejected"
	case kind == Question && r.Choice == Deny:
		did = "declined"
	case kind == Parked && r.Text != "":
		did = "ready, with the note"
	case did == "":
		return r.String()
	}
	return Reply{Choice: did, Text: r.Text}.String()
}

// Warning words a Doubt or a Failure as a whole sentence, and is empty when there is neither.
func (c Confirmation) Warning() string {
	switch {
	case c.Doubt != "":
		doubt := fmt.Sprintf("Your answer to %s (%s) is not confirmed: %s.", c.Ask.Who(), c.Words(), c.Doubt)
		if c.Failure != "" {
			doubt += " Also, " + c.Failure + "."
		}
		return text.Line(doubt)
	case c.Failure != "":
		return text.Line(fmt.Sprintf("Answered %s (%s), but %s.", c.Ask.Who(), c.Words(), c.Failure))
	}
	return ""
}

// Err is the Warning as an error, unless it is only a doubt that was to be expected: of an allowed tool, which may leave no
// trace while it runs, or of a session with no transcript.
func (c Confirmation) Err() error {
	if !c.overdue && c.Failure == "" {
		return nil
	}
	return errors.New(strings.TrimSuffix(c.Warning(), ".") + c.whereToLook())
}

func (c Confirmation) whereToLook() string {
	if !c.Pending {
		return ""
	}
	return fmt.Sprintf("; `%s asks %s` says what became of it", invoked.Name(), c.Ask.ID)
}
