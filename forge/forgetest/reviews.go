package forgetest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

// reviewHost is what a conversation on a pull request asks of a hosted forge besides forge.Hosted.
type reviewHost interface {
	Threads(ctx context.Context, pull int) ([]forge.Thread, error)
	RequestReview(ctx context.Context, pull int, reviewer string) error
	Activity(ctx context.Context, since time.Time) ([]forge.Activity, error)
}

func (s *suite) reviewIsAConversation(h forge.Hosted) {
	host, ok := h.(reviewHost)
	if !ok {
		s.Skip("the forge has no Threads, RequestReview or Activity")
	}
	pull := s.Open(s, "card/1-first", "a")
	testrig.Must(s, host.RequestReview(s.Context(), pull.Number, Writer))
	testrig.Must(s, host.RequestReview(s.Context(), pull.Number, Writer))
	if err := host.RequestReview(s.Context(), pull.Number, "nobody"); err == nil {
		s.Fatal("a review was requested from an account that does not exist")
	}
	testrig.Equal(s, s.Status(s, pull).HasComments, false)
	s.isActivity(host, pull, func() { s.Site.Comment(Writer, pull.Number, "First this") })
	testrig.Equal(s, s.Status(s, pull).HasComments, true)
	testrig.Equal(s, len(s.Status(s, pull).Reviews), 0)

	s.isActivity(host, pull, func() {
		s.Site.Review(pull.Number, forge.Review{Author: Writer, Verdict: forge.Commented}, forge.Comment{Body: "Here", Path: "a", Line: 1})
	})
	s.isActivity(host, pull, func() {
		s.Site.Review(pull.Number, forge.Review{Author: Bot, Verdict: forge.Commented, Body: "Not yet"})
	})
	s.isActivity(host, pull, func() { s.Site.Review(pull.Number, forge.Review{Author: Writer, Verdict: forge.Approved}) })
	status := s.Status(s, pull)
	testrig.Equal(s, status.Reviews[1].Author+": "+status.Reviews[1].Body, Bot+": Not yet")
	if !status.Reviews[0].Submitted.Before(status.Reviews[1].Submitted) {
		s.Fatalf("the reviews lack their times: %v", status.Reviews)
	}
	threads, err := host.Threads(s.Context(), pull.Number)
	testrig.Must(s, err)
	testrig.Equal(s, len(threads), 1)
	want := forge.Comment{Author: Writer, Body: "Here", Path: "a", Line: 1, Review: status.Reviews[0].ID, Created: threads[0].Comments[0].Created}
	testrig.Equal(s, threads[0], forge.Thread{Comments: []forge.Comment{want}})
}

// isActivity checks that what a person does shows as a change of the pull request. Forges keep its time to the second.
func (s *suite) isActivity(host reviewHost, pull forge.Pull, act func()) {
	s.Helper()
	isListed := func(since time.Time) bool {
		changed, err := host.Activity(s.Context(), since)
		testrig.Must(s, err)
		return slices.ContainsFunc(changed, func(a forge.Activity) bool { return a.Number == pull.Number && !a.At.Before(since) })
	}
	var since time.Time
	testrig.Eventually(s, fmt.Sprintf("a second in which #%d does not change", pull.Number), func() bool {
		since = time.Now().Truncate(time.Second)
		return !isListed(since)
	})
	act()
	if !isListed(since) {
		s.Fatalf("#%d is not listed as changed", pull.Number)
	}
}
