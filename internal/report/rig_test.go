package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/timesheet"
)

var (
	evening = time.Date(2026, 3, 2, 22, 0, 0, 0, time.UTC)
	here    = card.Owner{Clone: "here", Host: "desk", Slot: 1}
	there   = card.Owner{Clone: "there", Host: "attic", Slot: 1}
)

// minute is so many minutes into the period, which has 600.
func minute(n int) time.Time { return evening.Add(time.Duration(n) * time.Minute) }

func night(entries ...card.Entry) facts {
	return facts{since: evening, until: minute(600), me: card.Owner{Clone: here.Clone, Host: here.Host}, entries: entries}
}

// tenure is still open if ending is empty.
func tenure(by card.Owner, from, to int, ending card.Ending, cost float64) card.Tenure {
	t := card.Tenure{Started: minute(from), By: by.String(), Clone: by.Clone, Slot: by.Slot, Usage: card.Usage{Seconds: (to - from) * 60, Cost: cost}}
	if ending != "" {
		t.Ended = minute(to)
		t.Ending = ending
		t.Outcome = string(ending)
	}
	return t
}

func entry(number int, state card.State, history ...card.Tenure) card.Entry {
	e := card.Entry{Card: forge.Card{Number: number, Title: fmt.Sprint("Card ", number)}, State: state, Claim: card.Claim{Card: number, History: history}}
	for _, t := range history {
		e.Claim.Since = t.Ended
	}
	if state != card.Ready && state != card.Blocked && state != card.Draft {
		e.Claim.State = state
	}
	return e
}

func spent(slot int, activity timesheet.Activity, from, to int) journal.Event {
	return journal.Event{Kind: journal.Time, Slot: slot, Subject: string(activity), Since: minute(from), At: minute(to)}
}

// numbers gives the cards of a list, each with what it waits for.
func numbers(cards []Card) string {
	var words []string
	for _, c := range cards {
		words = append(words, strings.TrimSuffix(fmt.Sprint(c.Card, ":", c.For), ":"))
	}
	return strings.Join(words, " ")
}
