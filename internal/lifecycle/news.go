package lifecycle

import (
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/news"
)

// The events of what people write on a card while a session has it.

// CardChanged is news that the slot has found. The model gets it with its mail.
type CardChanged struct {
	Lease string
	news.Bulletin
}

func (e CardChanged) apply(t *transition) {
	if t.Holds() && e.Lease == t.Lease {
		t.News = append(slices.Clone(t.News), e.Bulletin)
	}
}

// NewsShown is news in a command's output. It has all that was still to be told.
type NewsShown struct{ news.Bulletin }

func (e NewsShown) apply(t *transition) {
	t.News = append(slices.Clone(t.News[:t.NewsTold]), e.Bulletin)
	t.markNewsTold()
	t.NewsRead = t.NewsTold
}

// ToolsDone is the end of all the calls of one message of the main agent, whose results it now reads.
type ToolsDone struct{}

func (ToolsDone) apply(t *transition) { t.NewsRead = t.NewsTold }

func (t *transition) markNewsTold() {
	t.NewsTold = len(t.News)
	t.journal(journal.Session, "the session was told what has changed on its card")
}

func (t *transition) hasUntoldNews() bool { return t.Holds() && t.NewsTold < len(t.News) }

// takeMail empties the mail, and adds the news that have not been told.
func (t *transition) takeMail() []string {
	mail := t.Mail
	t.Mail = nil
	if !t.hasUntoldNews() {
		return mail
	}
	for _, bulletin := range t.News[t.NewsTold:] {
		mail = append(mail, fmt.Sprintf("slotkit: card #%d has changed since your brief. What follows counts over it. "+
			"Bring the work, and any spec, in line before you deliver. %s\n\n%s", t.Card, news.RewriteAdvice(), bulletin.Text))
	}
	t.markNewsTold()
	return mail
}
