package inbox

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// The client tells a hook neither which call it asks about nor whether its answer counted, and a key pressed in the
// terminal a moment before shows nowhere yet. So only the transcript confirms an answer, and silence confirms nothing.

// verdict is what a transcript shows of an answer. These words are stored.
type verdict string

const (
	undecided  verdict = ""
	taken      verdict = "taken"
	overtaken  verdict = "overtaken"  // the terminal was first
	untraced   verdict = "untraced"   // it will never be known
	unrecorded verdict = "unrecorded" // there is no transcript, so the hook's having taken it must do
)

// judge says what became of an answer to the ask s. twins are the answers to the other asks that have exactly its input.
func judge(transcript driver.Transcript, s stored, answer handover, twins []handover) verdict {
	uses := usesOf(transcript, s, answer)
	switch {
	case len(uses) == 0 && hasMovedOn(transcript, answer.At):
		return untraced
	case isCredited(uses, s.Ask, answer, twins):
		return taken
	case len(uses) == 0, slices.ContainsFunc(uses, isUndecided):
		return undecided
	case slices.ContainsFunc(uses, func(use driver.Use) bool { return use.Ended.IsZero() && !use.Ran }):
		return undecided // a denial's reason comes with its result
	}
	return overtaken
}

// usesOf returns the call that an ask is about, or several that nothing tells apart. It goes by the whole input. Where the
// client has changed that, it goes by the subject or else by the tool, and returns none if the calls that fit differ.
func usesOf(transcript driver.Transcript, s stored, answer handover) []driver.Use {
	for _, fits := range []func(driver.Use) bool{
		func(use driver.Use) bool { return use.Identity == s.Identity },
		func(use driver.Use) bool { return use.Gist == s.Gist },
		func(use driver.Use) bool { return use.Tool == s.Tool },
	} {
		var found []driver.Use
		for _, use := range transcript.Uses {
			wasOpen := use.Began.After(answer.Launched) && !use.Began.After(answer.At) && (use.Ended.IsZero() || use.Ended.After(s.Since))
			if wasOpen && fits(use) {
				found = append(found, use)
			}
		}
		if slices.ContainsFunc(found, func(use driver.Use) bool { return use.Identity != found[0].Identity }) {
			return nil
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func isUndecided(use driver.Use) bool { return use.Decided.IsZero() }

// wasRefusedInTerminal reports whether a person refused the call there, whichever of these it is.
func wasRefusedInTerminal(uses []driver.Use) bool {
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(use driver.Use) bool { return use.Ran || !use.InTerminal })
}

func hasMovedOn(transcript driver.Transcript, since time.Time) bool {
	return slices.ContainsFunc(transcript.Turns, func(turn driver.Turn) bool {
		return (turn.Role == "assistant" || turn.Role == "tool") && turn.At.After(since)
	})
}

// isCredited reports whether one of the calls was decided by this answer. Each decision confirms one answer at most: the
// latest before it that it follows.
func isCredited(uses []driver.Use, ask Ask, answer handover, twins []handover) bool {
	uses = slices.SortedFunc(slices.Values(uses), func(a, b driver.Use) int { return a.Decided.Compare(b.Decided) })
	waiting := append([]handover{answer}, twins...)
	slices.SortStableFunc(waiting, func(a, b handover) int { return b.At.Compare(a.At) })
	for _, use := range uses {
		i := slices.IndexFunc(waiting, func(h handover) bool {
			return !use.Decided.Before(h.At.Truncate(time.Millisecond)) && follows(use, ask, h.Reply) // the client's times are that coarse
		})
		if i < 0 {
			continue
		}
		if waiting[i].ID == answer.ID {
			return true
		}
		waiting = slices.Delete(waiting, i, i+1)
	}
	return false
}

// follows reports whether a call went as the reply would have it.
func follows(use driver.Use, ask Ask, r Reply) bool {
	switch {
	case use.InTerminal:
		return false
	case r.Choice == Deny && use.Ran: // so it seems where the client marks no refusal; a tool's output could contain the reason
		return use.Result == r.reason()
	case r.Choice == Deny:
		return strings.Contains(use.Result, r.reason()[:min(len(r.reason()), 200)]) // a long result is cut
	case use.Answers != nil:
		return maps.Equal(use.Answers, r.byQuestion(ask))
	}
	return use.Ran
}
