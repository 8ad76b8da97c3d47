// Package review holds what is remembered of a card's reviews, and the rules by which a verdict counts.
package review

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/text"
)

const (
	maxRounds = 50
	// Findings are kept for the latest few rounds, up to a size in columns.
	maxWithFindings = 5
	maxFindings     = 6000
)

// Verdict is how a round ended. These words are stored.
type Verdict string

// The verdicts. The last two count as failed rounds, but say nothing of the diff.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	NoVerdict Verdict = "none"
	Unread    Verdict = "unread" // a pass from a reviewer that did not read all of its handout
)

// VerdictOf returns Pass or Fail.
func VerdictOf(passed bool) Verdict {
	if passed {
		return Pass
	}
	return Fail
}

// Round is one review of one diff.
type Round struct {
	At       time.Time `json:"at"`
	Diff     string    `json:"diff"` // hashed
	Verdict  Verdict   `json:"verdict"`
	Findings string    `json:"findings,omitempty"`
	By       string    `json:"by,omitempty"` // the person who recorded it by hand
	// Agent names, as people know it, the agent that `mage pr review` ran.
	Agent string `json:"agent,omitempty"`
}

// DecidedError refuses to review a diff whose verdict no reviewer can change.
type DecidedError struct {
	Round  Round
	Advice string
}

func (e DecidedError) Error() string { return e.Advice }

// Rounds is a card's latest reviews, oldest first.
type Rounds []Round

// With returns the rounds with one more.
func (all Rounds) With(next Round) Rounds {
	next.Findings = text.Fit(next.Findings, maxFindings)
	all = append(slices.Clone(all[max(0, len(all)+1-maxRounds):]), next)
	for i := range len(all) - maxWithFindings {
		all[i].Findings = ""
	}
	return all
}

// Has reports whether this very round is recorded.
func (all Rounds) Has(round Round) bool {
	return slices.ContainsFunc(all, func(r Round) bool {
		return r.At.Equal(round.At) && r.Diff == round.Diff && r.Verdict == round.Verdict
	})
}

// On returns the round that decides a diff, or zero: a person's latest, else one that failed, else one that passed.
func (all Rounds) On(diff string) (decisive Round) {
	for _, r := range all {
		switch {
		case r.Diff != diff, r.Verdict != Pass && r.Verdict != Fail:
		case r.By != "", decisive.By == "" && decisive.Verdict != Fail:
			decisive = r
		}
	}
	return decisive
}

// Failed counts the rounds that did not pass.
func (all Rounds) Failed() (count int) {
	for _, r := range all {
		if r.Verdict != Pass {
			count++
		}
	}
	return count
}
