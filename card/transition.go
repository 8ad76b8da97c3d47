package card

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/spec"
)

// The transitions of a claim. None reads a clock or does I/O. Each notes its events on the claim, and the store
// appends them to the journal once the write has succeeded.

const (
	maxReason  = 16 << 10
	maxAnswers = 5
	// maxConflicts is how often a card may come back for a conflict, which costs it no attempt, before it is parked.
	maxConflicts = 6
	maxBackoff   = 30 * time.Minute
	// reservation is how long a revoked card is kept for the slot that it was sent to.
	reservation = 30 * time.Minute
)

// Backoff is the wait after a number of failures in a row.
func Backoff(rules config.Cards, failures int) time.Duration {
	return min(rules.Backoff.Duration<<min(max(failures, 1)-1, 12), max(maxBackoff, rules.Backoff.Duration))
}

// begin starts a tenure. An expired one ends first, as a failed attempt; if that was the last, the card is parked.
func (c *Claim) begin(who Owner, lease, branch string, rules config.Cards, at time.Time) {
	if c.State == Parked { // its ready label was put back
		c.makeReady(who, at)
	}
	if c.State == Working {
		c.fail(endExpired, c.expiryReason(), rules, at)
		if c.State == Parked {
			return
		}
	}
	c.nameLastTenure()
	c.enter(Working, at)
	c.Owner = who
	c.Lease = lease
	c.Attempts++
	c.NotBefore = time.Time{}
	c.For = Owner{}
	c.Review.Failures = 0
	c.StartedOn = ""
	if who.Slot != 0 {
		c.Expires = at.Add(rules.Lease.Duration)
	}
	if c.Branch == "" {
		c.Branch = branch
	}
	tenure := Tenure{Started: at, By: who.String(), Lease: lease, Clone: who.Clone, Slot: who.Slot, Attempt: c.Attempts, PR: c.PR}
	c.History = trimHistory(append(c.History, tenure))
	c.events = append(c.events, tenure.claimEvent())
}

func (c Claim) expiryReason() string { return fmt.Sprintf("the lease of %s ran out", c.Owner) }

// renew books the holder's usage and extends a slot's lease.
func (c *Claim) renew(l Lease, rules config.Cards, at time.Time) {
	c.book(l)
	if !c.Expires.IsZero() {
		c.Expires = at.Add(rules.Lease.Duration)
	}
}

// retry ends an attempt and starts the next one, in the same tenure.
func (c *Claim) retry(attempt int, reason string, at time.Time) {
	note := Note{at, retryAuthor, fmt.Sprintf("Attempt %d ended: %s", attempt, firstLine(reason))}
	c.Attempts = attempt + 1
	c.note(note)
	c.record(journal.Retry, retryText(note), at)
}

// approve replaces the approval of the card's plan, which also answers a plan that waits.
func (c *Claim) approve(approval spec.Approval, at time.Time) {
	if c.Ask.Is(aside.Plan) {
		c.answer(aside.Answer{At: at, By: approval.By, Text: "The plan is approved."})
	}
	c.Referral.Approved = c.Referral.Text != ""
	approval.At = at // the same as its event's, by which Log matches the two
	c.Approval = &approval
	c.StartedOn = ""
	c.record(journal.Plan, approvalText(approval), at)
}

// refer leaves the card's plan to a person.
func (c *Claim) refer(referral review.Referral) {
	c.Referral = referral
	c.record(journal.Plan, referralText(referral), referral.At)
}

// recordRound records a review, once however often it is written.
func (c *Claim) recordRound(round review.Round) {
	if c.Rounds.Has(round) {
		return
	}
	c.Rounds = c.Reviews().With(round)
	c.Review.Diff = round.Diff
	c.Review.Passed = c.Rounds.On(round.Diff).Verdict == review.Pass
	if round.By != "" {
		c.record(journal.Verdict, roundText(round), round.At)
	} else if round.Verdict != review.Pass {
		c.Review.Failures++
	}
}

// seeReviews records that a session is given these requests for changes.
func (c *Claim) seeReviews(reviews []int64) {
	if len(reviews) > 0 {
		c.SeenReviews = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.SeenReviews, reviews))))
		c.SeenAt = c.Head
	}
}

// openPull records the card's pull request.
func (c *Claim) openPull(number int, at time.Time) {
	c.PR = number
	if tenure := c.openTenure(); tenure != nil {
		tenure.PR = number
	}
	c.record(journal.Pull, fmt.Sprintf("opened pull request #%d", number), at)
}

// handOff leaves the pull request, at head, to the lander.
func (c *Claim) handOff(head string, at time.Time) {
	c.end(HandedOff, endHandedOff, outcomeHandedOff, at)
	c.Delivered = head
	c.Reruns = nil
	c.Reason = ""
	c.Returned = false
}

// release ends a tenure at no cost in attempts. how is endReleased or endRevoked.
func (c *Claim) release(how Ending, why string, at time.Time) {
	if c.State == Working {
		c.Attempts = max(0, c.Attempts-1)
	}
	c.end(free, how, why, at)
}

// releaseUnfinished keeps why the card came back before, which the next session may still have to fix.
func (c *Claim) releaseUnfinished(why string, at time.Time) {
	c.release(endReleased, why, at)
	switch {
	case c.Reason == "":
		c.Reason = why
	case !strings.Contains(c.Reason, why):
		c.Reason = text.Fit(why+"\n\nBefore that: "+c.Reason, maxReason)
	}
}

// releaseOnRedBase ends a tenure that the base's failure at tree has cut short.
func (c *Claim) releaseOnRedBase(why, tree string, at time.Time) {
	reason := "The base was red, which cost the card no attempt. Before you go on, merge the base, unless you were told above to rebase.\n\nThe last session ended with: " + why
	if c.Returned && c.Reason != "" {
		reason += "\n\nBefore that: " + c.Reason
	}
	c.release(endReleased, "the base was red", at)
	c.Reason = text.Fit(reason, maxReason)
	c.RedBase = tree
}

// revoke takes the card from its holder or out of landing. Unless keepFor is zero, the card is reserved for it.
func (c *Claim) revoke(by, keepFor Owner, at time.Time) {
	c.release(endRevoked, string(endRevoked), at)
	c.events[len(c.events)-1].Text += ": taken by " + by.String()
	c.note(Note{at, by.String(), "Took the card from " + c.Owner.String() + "."})
	c.Lease = ""
	if keepFor != (Owner{}) {
		c.For = keepFor
		c.NotBefore = at.Add(reservation)
	}
}

// fail ends an attempt that counts: the card backs off, or is parked after its last attempt. how is endFailed,
// endExpired or endReturned.
func (c *Claim) fail(how Ending, reason string, rules config.Cards, at time.Time) {
	// The reason for a return from landing still applies when the attempt to fix it fails.
	if c.Returned && c.State == Working && c.Reason != "" {
		reason += "\n\nBefore that: " + c.Reason
	}
	if c.Attempts >= rules.MaxAttempts {
		c.park(gaveUp+text.Count(c.Attempts, "attempt")+": "+reason, at)
		return
	}
	c.end(free, how, reason, at)
	c.Reason = text.Fit(reason, maxReason)
	c.NotBefore = at.Add(Backoff(rules, c.Attempts))
}

// returnFromLanding puts a handed-off card ahead of new ones, with no backoff. reviews are those that reason quotes.
func (c *Claim) returnFromLanding(reason string, reviews []int64, rules config.Cards, at time.Time) {
	c.fail(endReturned, reason, rules, at)
	c.Returned = true
	c.NotBefore = at
	c.seeReviews(reviews)
}

// returnAtNoCost is returnFromLanding at no cost in attempts. Unless lastWords is empty, it parks the card with them instead.
func (c *Claim) returnAtNoCost(how Ending, reason, lastWords string, at time.Time) {
	c.Attempts = max(0, c.Attempts-1)
	c.Returned = true
	if lastWords != "" {
		c.park(lastWords+": "+reason, at)
		return
	}
	c.end(free, how, reason, at)
	c.Reason = text.Fit(reason, maxReason)
	c.NotBefore = at
}

func (c *Claim) returnForConflict(reason string, at time.Time) {
	c.Conflicts = append(c.Conflicts, at)
	lastWords := ""
	if len(c.Conflicts) > maxConflicts {
		lastWords = gaveUp + text.Count(len(c.Conflicts), "conflict") + " at landing"
	}
	c.returnAtNoCost(endConflict, reason, lastWords, at)
}

// park sets the card aside for a person.
func (c *Claim) park(reason string, at time.Time) {
	c.end(Parked, endParked, outcomeParked+reason, at)
	c.Reason = text.Fit(reason, maxReason)
	c.Children = nil
}

// parkToAsk sets the card aside until an ask is answered, at no cost in attempts.
func (c *Claim) parkToAsk(ask aside.Ask, at time.Time) {
	if c.State == Working {
		c.Attempts = max(0, c.Attempts-1)
	}
	ask.Earlier = c.Reason
	ask.WasParked = c.State == Parked
	if c.Ask != nil {
		ask.Earlier = c.Ask.Earlier
		ask.WasParked = c.Ask.WasParked
	}
	c.park(ask.Reason(c.Card), at)
	c.Ask = &ask
}

// answer closes the card's ask, and puts the card ahead of new ones with the attempts and budgets that it had.
func (c *Claim) answer(a aside.Answer) {
	earlier := c.Ask.Earlier
	if c.Ask.WasParked { // perhaps after its last attempt
		c.refresh()
	}
	c.closeAsk(a)
	c.State = free
	c.Unlabelled = false
	c.Reason = earlier
	c.Returned = true
	c.NotBefore = time.Time{}
	c.record(journal.Ready, "made ready by the answer of "+a.By, a.At)
}

// refuse closes the ask of a card that was parked before it, and leaves the card so.
func (c *Claim) refuse(a aside.Answer) {
	c.Reason = c.Ask.Earlier
	c.closeAsk(a)
}

func (c *Claim) closeAsk(a aside.Answer) {
	a.Ask = c.Ask.ID
	a.Asked = c.Ask.Words()
	c.addAnswer(a)
	// An older slotkit gives its session only the notes.
	c.note(Note{a.At, a.By, text.Fit(fmt.Sprintf("Answered %q: %s", c.Ask.Summary, a.Text), maxNoteSize)})
	c.Ask = nil
}

func (c *Claim) addAnswer(a aside.Answer) {
	c.Answers = append(c.Answers[max(0, len(c.Answers)+1-maxAnswers):], a)
}

// splitInto closes the card's ask, and has the card wait for its children. It stays parked, so that no slot of any
// release takes it.
func (c *Claim) splitInto(children []int, by Owner, at time.Time) {
	c.closeAsk(aside.Answer{At: at, By: by.String(), Text: "Split into " + forge.Numbers(children, ", ") + "."})
	c.Children = children
	c.Reason = fmt.Sprintf("split into %s; it closes when they have landed", forge.Numbers(children, ", "))
}

// dropPull parks a card whose pull request was closed without a merge.
func (c *Claim) dropPull(reason string, at time.Time) {
	c.park(reason, at)
	c.PR = 0
	c.Lease = ""
}

// makeReady frees a parked or free card, with fresh attempts and budgets.
func (c *Claim) makeReady(by Owner, at time.Time) {
	c.State = free
	c.Ask = nil
	c.Children = nil
	c.Unlabelled = false
	c.refresh()
	c.record(journal.Ready, fmt.Sprintf("made ready by %s, with fresh attempts and budgets", by), at)
}

// refresh gives the card all its attempts and budgets.
func (c *Claim) refresh() {
	c.Attempts = 0
	c.Conflicts = nil
	c.Feedback.Rounds = 0
	c.RedBase = ""
	c.NotBefore = time.Time{}
	c.For = Owner{}
	if spent := c.Spent(); spent != (Usage{}) {
		c.Extensions = nil
		c.Forgiven = c.Forgiven.plus(spent)
	}
	for i := range c.History {
		c.History[i].Forgiven = true
	}
}

// finish makes the claim ready for the archive. how is endMerged or endClosed.
func (c *Claim) finish(how Ending, at time.Time) {
	if c.AwaitsLanding() {
		c.Reason = "" // of an ask that ends here
	}
	c.end(Done, how, string(how), at)
	c.merged = how == endMerged
}

// holdLanding takes or renews the landing lease.
func (c *Claim) holdLanding(who Owner, term time.Duration, at time.Time) error {
	if err := c.checkLandingFree(who, at); err != nil {
		return err
	}
	c.State = Working
	c.Owner = who
	c.Expires = at.Add(term)
	return nil
}

// dropLanding frees the landing lease if it is who's, or has run out.
func (c *Claim) dropLanding(who Owner, at time.Time) {
	if c.checkLandingFree(who, at) == nil {
		c.State = free
		c.Owner = Owner{}
		c.Expires = time.Time{}
	}
}

// end moves the claim to another state, and writes the outcome on the open tenure, if there is one.
func (c *Claim) end(to State, how Ending, outcome string, at time.Time) {
	tenure := c.openTenure()
	if tenure == nil {
		tenure = &Tenure{} // the event then belongs to no tenure
	}
	tenure.Ended = at
	tenure.Ending = how
	tenure.Outcome = firstLine(outcome)
	tenure.PR = c.PR
	if how == endHandedOff {
		tenure.HandedOff = at
	}
	c.events = append(c.events, tenure.endEvent(outcome))
	c.Feedback.Open = nil // what was not answered is given again
	c.Given = nil
	c.enter(to, at)
}

func (c *Claim) enter(to State, at time.Time) {
	c.State = to
	c.Since = at
	c.Expires = time.Time{}
	c.Waiting = false
	c.Ask = nil
	c.Scheduled = false
	c.Unlabelled = false
}
