package card

import (
	"context"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/protect"
	"github.com/slotkit/slotkit/internal/text"
)

// A handed-off card that changes protected files is parked with an ask, so that no release of slotkit lands it. Once
// allowed, it is handed off again, with no session.

const (
	maxHunks = 128 << 10 // bytes of a diff that an ask shows
	maxNamed = 3         // files in its summary
)

// AwaitsLanding reports whether the card was handed off, even if it now waits for its protected changes to be allowed.
func (c Claim) AwaitsLanding() bool {
	return c.State == HandedOff || c.State == Parked && c.Ask.Is(aside.Protected)
}

// Allows reports whether a diff of protected files may land.
func (c Claim) Allows(protected change.Diff) bool {
	return len(protected) == 0 || c.Consent.ID == protected.ID()
}

// ProtectedChanges returns what merging head into base would do to protected files. A file that the card was ever asked
// about counts, so that clones whose configs differ agree.
func (q *Queue) ProtectedChanges(ctx context.Context, c Claim, base, head string) (change.Diff, error) {
	set, err := protect.At(ctx, q.Repo, base, q.Config)
	if err != nil {
		return nil, err
	}
	if c.Ask != nil {
		set = set.With(c.Ask.Hunks.Files...)
	}
	return set.With(c.Consent.Files...).Changes(ctx, q.Repo, base, head)
}

// unscheduler is a forge on which a pull request can be set to merge by itself.
type unscheduler interface {
	Unschedule(ctx context.Context, number int) error
}

// StopAutoMerge keeps the forge from merging a pull request by itself, whoever told it to.
func (q *Queue) StopAutoMerge(ctx context.Context, pull int) error {
	if f, ok := q.Forge.(unscheduler); ok && pull != 0 {
		return f.Unschedule(ctx, pull)
	}
	return nil
}

// guardPush stops auto-merge before a head with protected changes that nobody has allowed reaches an open pull request.
func (q *Queue) guardPush(ctx context.Context, c Claim, head string) error {
	if _, ok := q.Forge.(unscheduler); !ok || c.PR == 0 {
		return nil
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return err
	}
	protected, err := q.ProtectedChanges(ctx, c, base, head)
	if err != nil || c.Allows(protected) {
		return err
	}
	return q.StopAutoMerge(ctx, c.PR)
}

// holdIfProtected parks a card whose pushed commits have protected changes that nobody has allowed.
func (q *Queue) holdIfProtected(ctx context.Context, c *Claim) error {
	if c.Head == "" {
		return nil
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return err
	}
	protected, err := q.ProtectedChanges(ctx, *c, base, c.Head)
	if err != nil || c.Allows(protected) {
		return err
	}
	c.parkForConsent(consentAsk(*c, protected, base, c.Head))
	return q.StopAutoMerge(ctx, c.PR)
}

// AskConsent parks a card that awaits landing with an ask for its protected changes at head, unless it waits with that already.
func (q *Queue) AskConsent(ctx context.Context, seen Claim, protected change.Diff, base, head string) (Claim, error) {
	if seen.Ask != nil && seen.Ask.Hunks.ID == protected.ID() {
		return seen, nil
	}
	ask := consentAsk(seen, protected, base, head)
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.parkForConsent(ask) })
}

func consentAsk(c Claim, protected change.Diff, base, head string) aside.Ask {
	files := protected.Paths()
	summary := "Allow a change to protected files: " + strings.Join(files[:min(len(files), maxNamed)], ", ")
	if len(files) > maxNamed {
		summary += fmt.Sprintf(" and %d more", len(files)-maxNamed)
	}
	detail := fmt.Sprintf("Pull request #%d changes files that decide how cards are checked.\n", c.PR)
	shown, rest := protected.Fit(maxHunks)
	if len(rest) > 0 {
		detail += fmt.Sprintf("NOT SHOWN, being too large or no text (see `git diff %s...%s`): %s\n",
			git.Short(base), git.Short(head), text.Line(strings.Join(rest.Paths(), ", ")))
	}
	return aside.Ask{
		ID: aside.NewID(), Kind: aside.Protected, At: now(), Summary: text.Line(summary),
		Detail: detail + "\n" + strings.ToValidUTF8(shown.String(), "\uFFFD") + "\n", Format: "diff",
		Choices: []string{"allow", "deny"}, TextHint: "Send it back, with a reason",
		Hunks: aside.Hunks{ID: protected.ID(), Files: files},
	}
}

func (c *Claim) parkForConsent(ask aside.Ask) {
	c.park(ask.Reason(c.Card), ask.At)
	c.Ask = &ask
}

// consent lets the hunks that the card waits with land.
func (c *Claim) consent(a aside.Answer) {
	c.Consent = aside.Consent{Hunks: c.Ask.Hunks, By: a.By, At: a.At}
	c.closeAsk(a)
	c.enter(HandedOff, a.At)
	c.Reason = ""
	if tenure := c.openTenure(); tenure != nil {
		tenure.Ending = endHandedOff
		tenure.Outcome = outcomeHandedOff
	}
	c.record(journal.HandOff, consentText(c.Consent), a.At)
}

// withholdConsent sends the card back to a session, at no cost in attempts.
func (c *Claim) withholdConsent(a aside.Answer) {
	c.answer(a)
	c.Attempts = max(0, c.Attempts-1)
	c.Reason = "A person did not allow its change to protected files. Undo that change, unless the answer below says otherwise."
}

func consentText(consent aside.Consent) string {
	return "its change to protected files was allowed by " + consent.By
}
