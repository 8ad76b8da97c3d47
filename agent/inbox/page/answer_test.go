package page

import (
	"errors"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAClientThatFollowsNothingUpGetsAStringOrAnError(t *testing.T) {
	approval := inbox.Confirmation{Ask: inbox.Ask{Kind: inbox.Plan}, Reply: inbox.Reply{Choice: inbox.Allow}}
	sent := func() string {
		words, err := asSent(approval, nil)
		testrig.Must(t, err)
		return words
	}
	testrig.Equal(t, sent(), "allow")
	approval.Doubt = "there is no sign of it"
	testrig.Equal(t, sent(), "allow (not confirmed)")
	approval.Unrecorded = true
	testrig.Equal(t, sent(), "allow")
	approval.Failure = "your text was not sent"
	_, err := asSent(approval, nil)
	testrig.Equal(t, errors.Is(err, inbox.ErrGone), true)
}
