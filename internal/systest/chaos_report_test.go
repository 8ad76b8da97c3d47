package systest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/report"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// checkReports checks that each clone's report agrees with git, with `card list --all` and with the day's spending.
// A day's spending starts again at midnight, so that is left out for a run that crosses it.
func checkReports(clones []slottest.Project, origin *testrig.Repo, start string) {
	t := clones[0].T
	t.Helper()
	onBase := regexp.MustCompile(`(?m)^Closes #\d+$`).FindAllString(origin.Git("log", "--format=%B", start+"..main"), -1)
	slices.Sort(onBase)
	spent := 0.0
	for _, clone := range clones {
		today, err := spending.Today(clone.Slot(1).State)
		testrig.Must(t, err)
		spent += today
	}
	for _, clone := range clones {
		r := reportOf(clone.Repo)
		testrig.Equal(t, r.Warnings, nil)
		var landed []string
		for _, c := range r.Landed {
			landed = append(landed, fmt.Sprint("Closes #", c.Card))
		}
		slices.Sort(landed)
		testrig.Equal(t, landed, onBase)

		var records []card.Record
		testrig.Must(t, json.Unmarshal([]byte(clone.Slotkit("card", "list", "--all", "--json")), &records))
		listed := map[int]string{}
		total := 0.0
		for _, c := range records {
			listed[c.Number] = fmt.Sprintf("%s, %s%s, $%.2f", c.Title, c.State, c.Ending, c.Cost)
			total += c.Cost
		}
		reported := map[int]string{}
		for ending, cards := range map[string][]report.Card{"merged": r.Landed, "": slices.Concat(r.Failed, r.Waiting)} {
			for _, c := range cards {
				reported[c.Card] = fmt.Sprintf("%s, %s%s, $%.2f", c.Title, c.State, ending, c.Cost)
			}
		}
		testrig.Equal(t, reported, listed)
		testrig.Equal(t, r.Cost, total)
		if total < 0.25*float64(len(records)) {
			t.Errorf("%d cards of at least $0.25 cost $%.2f", len(records), total)
		}
		if isToday(origin, start) {
			testrig.Equal(t, spent, total)
		}
	}
}

func isToday(repo *testrig.Repo, commit string) bool {
	return repo.Git("log", "-1", "--format=%cd", "--date=short-local", commit) == time.Now().Format(time.DateOnly)
}
