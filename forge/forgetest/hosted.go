package forgetest

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

func (s *suite) peopleAndComments(h forge.Hosted) {
	self, err := h.Self(s.Context())
	testrig.Must(s, err)
	testrig.Equal(s, self, forge.Account{Login: Bot, CanWrite: true})
	if h.Requests() == 0 {
		s.Fatal("no request was counted")
	}
	for login, want := range map[string]bool{Bot: true, Writer: true, Outsider: false} {
		got, err := h.CanWrite(s.Context(), login)
		testrig.Must(s, err)
		testrig.Equal(s, fmt.Sprint(login, got), fmt.Sprint(login, want))
	}
	n := s.Site.AddCard(Outsider, "From outside")
	testrig.Equal(s, s.card(n).Author, Outsider)
	testrig.Equal(s, s.listed(forge.Query{}, n)[0].Author, Outsider)

	const marker = "<!-- state -->"
	s.Site.Comment(Outsider, n, marker+" forged")
	want := []string{Outsider + ": " + marker + " forged"}
	for i := range s.Page {
		s.Site.Comment(Writer, n, fmt.Sprint(i))
		want = append(want, fmt.Sprint(Writer, ": ", i))
	}
	for _, put := range [][2]string{{marker, " working"}, {"<!-- note -->", " kept"}, {marker, " done"}, {marker, " done"}} {
		testrig.Must(s, h.PutComment(s.Context(), n, put[0], put[0]+put[1]))
	}
	comments, err := h.Comments(s.Context(), n)
	testrig.Must(s, err)
	var got []string
	for _, c := range comments {
		got = append(got, c.Author+": "+c.Body)
	}
	testrig.Equal(s, got, append(want, Bot+": "+marker+" done", Bot+": <!-- note --> kept"))
	_, err = h.Comments(s.Context(), 99)
	s.notFound(err)
}

func (s *suite) labelsAreCreatedOnce(h forge.Hosted) {
	want := make([]string, s.Page+1)
	for i := range want {
		want[i] = fmt.Sprintf("label:%03d", i)
	}
	testrig.Must(s, h.CreateLabels(s.Context(), want))
	testrig.Must(s, h.CreateLabels(s.Context(), []string{"LABEL:000", want[s.Page], "last", "last"}))
	got, err := h.Labels(s.Context())
	testrig.Must(s, err)
	slices.Sort(got)
	testrig.Equal(s, got, append(want, "last"))

	deleter, canDelete := h.(interface {
		DeleteLabels(ctx context.Context, names []string) error
	})
	if canDelete {
		testrig.Must(s, deleter.DeleteLabels(s.Context(), []string{"LAST", "missing", want[s.Page]}))
		got, err = h.Labels(s.Context())
		testrig.Must(s, err)
		slices.Sort(got)
		testrig.Equal(s, got, want[:s.Page])
	}
}

func (s *suite) checks(p forge.Pull) map[string]forge.CheckState {
	s.Helper()
	states := map[string]forge.CheckState{}
	for _, check := range s.Status(s, p).Checks {
		if states[check.Name] != "" {
			s.Fatalf("the check %s is listed twice", check.Name)
		}
		states[check.Name] = check.State
	}
	return states
}

func (s *suite) checksBelongToTheHead(h forge.Hosted) {
	pull := s.Open(s, "card/1-first", "a")
	red := forge.Check{Name: "oldest", State: forge.CheckFailed, Summary: "2 tests failed", URL: "https://ci.example.test/1"}
	s.Site.PostCheck(pull.Head, red)
	got := s.Status(s, pull).Checks
	testrig.Equal(s, len(got), 1)
	_, err := h.CheckLog(s.Context(), got[0])
	testrig.Must(s, err)
	red.ID = got[0].ID
	testrig.Equal(s, got[0], red)

	want := map[string]forge.CheckState{red.Name: red.State}
	post := func(name string, state forge.CheckState) {
		s.Site.PostCheck(pull.Head, forge.Check{Name: name, State: state})
		want[name] = state
	}
	post("rerun", forge.CheckFailed)
	post("rerun", forge.CheckPassed)
	for i := range s.Page {
		post(fmt.Sprint("job ", i), forge.CheckPassed)
	}
	post("slow", forge.CheckPending)
	testrig.Equal(s, s.checks(pull), want)
	ofCommit, err := batches(s, h).CommitChecks(s.Context(), pull.Head)
	testrig.Must(s, err)
	testrig.Equal(s, ofCommit, s.Status(s, pull).Checks)

	pull.Head = s.Push(pull.Branch, "b")
	testrig.Equal(s, len(s.checks(pull)), 0)
}

func (s *suite) protectionIsRespected(h forge.Hosted) {
	s.Site.Protect([]string{"ci"}, 1)
	pull := s.Open(s, "card/1-first", "a")
	m := s.Request(pull, "squash")
	testrig.Equal(s, s.checks(pull), map[string]forge.CheckState{"ci": forge.CheckPending})
	s.Site.PostCheck(pull.Head, forge.Check{Name: "ci", State: forge.CheckPassed})
	testrig.Equal(s, s.checks(pull), map[string]forge.CheckState{"ci": forge.CheckPassed})

	s.Site.PostCheck(pull.Head, forge.Check{Name: "optional", State: forge.CheckPassed})
	for _, check := range s.Status(s, pull).Checks {
		testrig.Equal(s, check.Required, check.Name == "ci")
	}

	inline := forge.Comment{Author: Writer, Body: "Here", Path: "a", Line: 1}
	reviews := []forge.Review{
		{Author: Outsider, Verdict: forge.Approved, Body: "Ship it"},
		{Author: Writer, Verdict: forge.Commented, Body: "One remark"},
		{Author: Writer, Verdict: forge.ChangesRequested, Body: "Not yet"},
	}
	s.Site.Review(pull.Number, reviews[0])
	Refused(s, s.Merge(s, m), true)
	s.Site.Review(pull.Number, reviews[1], inline)
	s.Site.Review(pull.Number, reviews[2])
	status := s.Status(s, pull)
	testrig.Equal(s, status.AwaitsReview, true)
	testrig.Equal(s, len(status.Reviews), len(reviews))
	for i := range reviews {
		reviews[i].ID = status.Reviews[i].ID
		reviews[i].Submitted = status.Reviews[i].Submitted
	}
	testrig.Equal(s, status.Reviews, reviews)
	comments, err := h.ReviewComments(s.Context(), pull.Number, reviews[1].ID)
	testrig.Must(s, err)
	testrig.Equal(s, len(comments), 1)
	inline.Created = comments[0].Created
	testrig.Equal(s, comments[0], inline)

	s.Site.Review(pull.Number, forge.Review{Author: Writer, Verdict: forge.Approved})
	testrig.Equal(s, s.Status(s, pull).AwaitsReview, false)
	s.Site.PostCheck(pull.Head, forge.Check{Name: "ci", State: forge.CheckPending})
	Refused(s, h.Merge(s.Context(), m), false)
	testrig.Equal(s, s.Base(), m.Onto)
	s.Site.PostCheck(pull.Head, forge.Check{Name: "ci", State: forge.CheckPassed})
	testrig.Must(s, s.Merge(s, m))
}

func (s *suite) onlyTheNamedBaseIsMergedInto(h forge.Hosted) {
	pull := s.Open(s, "card/1-first", "a")
	m := s.Request(pull, "squash")
	m.Base = "release"
	testrig.Contains(s, Refused(s, h.Merge(s.Context(), m), true), "targets main, not release")
	testrig.Equal(s, s.Base(), m.Onto)
	m.Base = "main"
	testrig.Must(s, s.Merge(s, m))
}

func (s *suite) closedPullIsLeft(h forge.Hosted) {
	pull := s.Open(s, "card/1-first", "a")
	s.Site.ClosePull(pull.Number)
	testrig.Equal(s, s.Status(s, pull).State, forge.PullClosed)
	Refused(s, h.Merge(s.Context(), s.Request(pull, "squash")), true)
	_, err := h.FindPull(s.Context(), pull.Branch)
	s.notFound(err)
	merged, err := h.Merged(s.Context(), forge.MergedQuery{Base: "main"})
	testrig.Must(s, err)
	testrig.Equal(s, len(merged), 0)

	next := s.Open(s, pull.Branch, "b")
	found, err := h.FindPull(s.Context(), pull.Branch)
	testrig.Must(s, err)
	if next.Number == pull.Number || found.Number != next.Number {
		s.Fatalf("after #%d was closed, #%d was opened and #%d found", pull.Number, next.Number, found.Number)
	}
}

// batcher is what the merge queue asks of a hosted forge besides forge.Hosted.
type batcher interface {
	CommitChecks(ctx context.Context, commit string) ([]forge.Check, error)
	ClosePull(ctx context.Context, number int) error
}

// batches skips the rest of a test for a forge that has no part in batches.
func batches(s *suite, h forge.Hosted) batcher {
	b, ok := h.(batcher)
	if !ok {
		s.Skip("the forge has no CommitChecks or no ClosePull")
	}
	return b
}

func (s *suite) pullIsClosed(h forge.Hosted) {
	pull := s.Open(s, "card/1-first", "a")
	for range 2 {
		testrig.Must(s, batches(s, h).ClosePull(s.Context(), pull.Number))
	}
	got := s.Status(s, pull)
	testrig.Equal(s, []string{string(got.State), got.Title}, []string{string(forge.PullClosed), pull.Title})
}
