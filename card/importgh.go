package card

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/issuetext"
	"github.com/slotkit/slotkit/internal/text"
)

// ghCommand prints what an import needs.
const ghCommand = "`gh issue list --limit 1000 --json number,title,body,labels,state,url`"

// What `gh issue list --json` prints shares number, title, body, state and labels with a Record. Its other keys are these.
var (
	ghKeysRead    = []string{"blockedBy", "blocking", "closed", "parent", "subIssues", "subIssuesSummary", "url"}
	ghKeysLeftOut = []string{"assignees", "author", "closedAt", "closedByPullRequestsReferences", "comments", "createdAt", "id", "isPinned",
		"issueType", "milestone", "projectCards", "projectItems", "reactionGroups", "stateReason", "updatedAt"}
)

// ghIssue is what gh says of an issue beyond a Record.
type ghIssue struct {
	URL       string
	Closed    bool
	Parent    ghLink
	BlockedBy ghLinks
	Blocking  ghLinks
	SubIssues ghLinks
	Summary   struct{ Total, Completed int } `json:"subIssuesSummary"`

	leftOut []string // the keys that had a value and are not imported
}

type ghLink struct {
	Number int
	State  string
	URL    string
}

type ghLinks []ghLink

// UnmarshalJSON reads gh's {"nodes": [...]}, or the array that --jq makes of it.
func (links *ghLinks) UnmarshalJSON(raw []byte) error {
	var connection struct{ Nodes []ghLink }
	err := json.Unmarshal(raw, &connection)
	if err != nil && json.Unmarshal(raw, &connection.Nodes) != nil {
		return errors.New(`blockedBy, blocking and subIssues hold gh's objects (did you mean "blocked_by"?)`)
	}
	*links = connection.Nodes
	return nil
}

// splitGH takes gh's keys out of a card's JSON, and turns its labels and state into a Record's. issue is nil when nothing
// in it is gh's.
func splitGH(raw []byte) (record []byte, issue *ghIssue, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(raw, &fields); err != nil {
		return nil, nil, err
	}
	issue = &ghIssue{}
	if err := json.Unmarshal(raw, issue); err != nil {
		return nil, nil, err
	}
	if fields["closed"] == nil && fields["state"] == nil {
		issue.Closed = !isEmptyJSON(fields["closedAt"])
	}
	count := len(fields)
	for _, key := range ghKeysLeftOut {
		if !isEmptyJSON(fields[key]) {
			issue.leftOut = append(issue.leftOut, key)
		}
		delete(fields, key)
	}
	for _, key := range ghKeysRead {
		delete(fields, key)
	}
	if state := string(fields["state"]); state == `"OPEN"` || state == `"CLOSED"` {
		issue.Closed = state == `"CLOSED"`
		delete(fields, "state")
	}
	isGH := len(fields) < count
	if names := labelNames(fields["labels"]); len(names) > 0 {
		isGH = true
		if fields["labels"], err = json.Marshal(names); err != nil {
			return nil, nil, err
		}
	}
	if !isGH {
		return raw, nil, nil
	}
	record, err = json.Marshal(fields)
	return record, issue, err
}

func isEmptyJSON(raw json.RawMessage) bool {
	return len(raw) == 0 || slices.Contains([]string{"null", "false", `""`, "[]", "{}"}, string(bytes.Join(bytes.Fields(raw), nil)))
}

// labelNames returns the names of labels that are objects, or nil for anything else.
func labelNames(raw json.RawMessage) (names []string) {
	var labels []struct{ Name string }
	if json.Unmarshal(raw, &labels) != nil {
		return nil
	}
	for _, label := range labels {
		if label.Name == "" {
			return nil
		}
		names = append(names, label.Name)
	}
	return names
}

// isFromGH reports whether gh printed the cards. With only number, title and body, its output differs from a file written
// by hand in being an array that has numbers, or that starts each card with its body, since gh sorts the keys.
func isFromGH(cards []incoming, isArray bool) bool {
	if slices.ContainsFunc(cards, func(in incoming) bool { return in.gh != nil }) {
		return true
	}
	return isArray && !slices.ContainsFunc(cards, func(in incoming) bool {
		hasOwnKey := in.State != "" || in.Priority != nil || in.BlockedBy != nil || len(in.Labels) > 0
		return hasOwnKey || in.Number == 0 && !in.startsWithBody
	})
}

// adoptGH turns what gh says into the cards' own terms, and puts the oldest first.
func adoptGH(cards []incoming) {
	for i := range cards {
		in := &cards[i]
		in.gh = cmp.Or(in.gh, &ghIssue{})
		if _, number := issuetext.Locate(in.gh.URL); in.Number == 0 {
			in.Number = number
		}
		if in.gh.Closed {
			in.State = cmp.Or(in.State, Done)
		}
	}
	slices.SortStableFunc(cards, func(a, b incoming) int { return a.Number - b.Number })
	byNumber := map[int]*incoming{}
	for i := range cards {
		byNumber[cards[i].Number] = &cards[i]
	}
	delete(byNumber, 0)
	openChildren := map[*incoming]int{}
	for i := range cards {
		in := &cards[i]
		if parent := in.find(in.gh.Parent, byNumber); parent != nil && in.Number != 0 && len(parent.gh.SubIssues) == 0 {
			parent.BlockedBy = append(parent.BlockedBy, in.Number)
			if in.State != Done {
				openChildren[parent]++
			}
		}
		for _, link := range in.gh.Blocking {
			if blocked := in.find(link, byNumber); blocked != nil && in.Number != 0 {
				blocked.BlockedBy = append(blocked.BlockedBy, in.Number)
			}
		}
	}
	for i := range cards {
		cards[i].adoptLinks(byNumber, openChildren[&cards[i]])
	}
}

// find returns the card of the file that a link of this one leads to, or nil.
func (in *incoming) find(link ghLink, byNumber map[int]*incoming) *incoming {
	home, _ := issuetext.Locate(in.gh.URL)
	if repository, _ := issuetext.Locate(link.URL); repository != "" && home != "" && repository != home {
		return nil
	}
	return byNumber[link.Number]
}

// adoptLinks makes blockers of an issue's dependencies and sub-issues. One that gh says is open and that the file lacks
// gets a line that names no card, which holds this one until a person has looked.
func (in *incoming) adoptLinks(byNumber map[int]*incoming, openChildren int) {
	var lacking []string
	for _, link := range slices.Concat(in.gh.BlockedBy, in.gh.SubIssues) {
		if in.find(link, byNumber) != nil {
			in.BlockedBy = append(in.BlockedBy, link.Number)
		} else if link.State != "CLOSED" {
			lacking = append(lacking, fmt.Sprintf("issue %d on GitHub", link.Number))
		}
	}
	if unnamed := in.gh.Summary.Total - in.gh.Summary.Completed - openChildren; unnamed > 0 && len(in.gh.SubIssues) == 0 {
		lacking = append(lacking, text.Count(unnamed, "open sub-issue")+" on GitHub")
	}
	if len(lacking) > 0 && in.State != Done {
		in.Body = strings.TrimSpace(in.Body + "\n\nBlocked by: " + strings.Join(lacking, ", "))
	}
}
