package inbox

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/text"
)

// The asks for what is wrong with the base. They are troubles that every clone lists, under the same ids.

const (
	recheck = "recheck"
	restore = "restore"
)

func ofBase(health basehealth.Record) (asks []Ask) {
	if health.Red != nil {
		asks = append(asks, ofRedBase(*health.Red))
	}
	if health.Dropped != nil {
		asks = append(asks, ofDropped(*health.Dropped))
	}
	if health.Busy != nil {
		asks = append(asks, ofBusyBase(*health.Busy))
	}
	return asks
}

func baseAsk(about string, since time.Time, summary, detail string, choices ...string) Ask {
	return Ask{ID: idOf(Trouble, about, since), Kind: Trouble, Since: since, Summary: oneLine(summary),
		Detail: text.Safe(summary + "\n\n" + detail), Format: Plain, Choices: choices}
}

func ofRedBase(red basehealth.Red) Ask {
	summary := fmt.Sprintf("The base %s is red at %s: push a fix", red.Branch, git.Short(red.Commit))
	if !red.NeedsPush {
		summary += ", or file one with priority 0"
	}
	detail := fmt.Sprintf("No other card starts or loses an attempt, and all go on by themselves once it is green. "+
		"If the cause lay outside the repository and is gone, answer %s, and a running slot or `%s land` checks it again. It was checked from %s.\n\n%s",
		recheck, invoked.Name(), red.Host, red.Failure)
	return baseAsk("red base", red.Since, summary, detail, recheck)
}

func ofBusyBase(busy basehealth.Busy) Ask {
	summary := fmt.Sprintf("The base %s moves faster than cards can be checked on it: hold your pushes for the time of one check", busy.Branch)
	detail := fmt.Sprintf("A push has made %s in a row void. Landing keeps trying, and this goes when a card lands. "+
		"For good, land those changes as cards too, or give the gate's slow steps their `paths`.", text.Count(busy.Lost, "check"))
	return baseAsk("busy base", busy.Since, summary, detail)
}

func ofDropped(dropped basehealth.Dropped) Ask {
	summary := fmt.Sprintf("A force-push took %s off %s:", text.Count(len(dropped.Cards), "landed card"), dropped.Branch)
	detail := fmt.Sprintf("%s puts each back in the queue, with its own change on its branch, or in its brief if that no longer applies. %s leaves them closed.\n", restore, dismiss)
	for _, lost := range dropped.Cards {
		summary += fmt.Sprint(" #", lost.Card)
		detail += fmt.Sprintf("\n#%d: pull request #%d, commit %s", lost.Card, lost.PR, lost.Commit)
		if lost.Host != "" {
			detail += ", kept in the clone on " + lost.Host
		} else {
			detail += ", which the clone that noticed lacks: answer in the one that landed it"
		}
	}
	return baseAsk("dropped cards", dropped.Since, summary, detail, restore, dismiss)
}

// ListOfBase lists the asks about the base, as last fetched.
func ListOfBase(ctx context.Context, q *card.Queue) ([]Ask, error) {
	health, err := basehealth.Read(ctx, q.Shared)
	return complete(ofBase(health), address(q.State, q.Config)), err
}

func answerBase(ctx context.Context, claims *card.Queue, ask Ask, r Reply) error {
	health, err := basehealth.Read(ctx, claims.Shared)
	switch {
	case err != nil:
		return err
	case r.Choice == "" || r.Text != "":
		return exit.Usagef("ask %s takes no text: give %s", ask.ID, Numbered(ask.Choices))
	case r.Choice == recheck:
		_, err := claims.UpdateBaseHealth(ctx, "Check the base again", func(h *basehealth.Record) { h.RecheckAt(time.Now().UTC()) })
		return err
	case health.Dropped == nil || ofDropped(*health.Dropped).ID != ask.ID:
		return tooLate(ask.ID, "the base has changed")
	case r.Choice == dismiss:
		return landing.Dismiss(ctx, claims, *health.Dropped)
	}
	q, err := card.Open(ctx, claims.Workspace)
	if err != nil {
		return err
	}
	return landing.Restore(ctx, q, *health.Dropped)
}
