package forgetest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

func (f Fixture) hasOrigin() bool { return f.Repo.Git("remote") != "" }

// Base returns the commit of main in the forge's repository.
func (f Fixture) Base() string {
	if !f.hasOrigin() {
		return f.Repo.Git("rev-parse", "refs/heads/main")
	}
	f.Repo.Git("fetch", "-q", "origin")
	return f.Repo.Git("rev-parse", "refs/remotes/origin/main")
}

// Push commits a file to a branch, which starts at main if it is new, and returns the commit.
func (f Fixture) Push(branch, file string) string {
	if f.Repo.Run("git", "switch", "-q", branch).Code != 0 {
		f.Repo.Git("switch", "-q", "-c", branch, f.Base())
	}
	commit := f.Repo.Commit("Add "+file, file, file+"\n")
	f.Repo.Git("switch", "-q", "main")
	if f.hasOrigin() {
		f.Repo.Git("push", "-q", "origin", branch)
	}
	return commit
}

// Open pushes a file to a new branch and opens a pull request for it.
func (f Fixture) Open(t testing.TB, branch, file string) forge.Pull {
	t.Helper()
	head := f.Push(branch, file)
	pull, err := f.Forge.OpenPull(t.Context(), forge.NewPull{Title: "Add " + file, Body: "About " + file, Branch: branch, Base: "main"})
	testrig.Must(t, err)
	testrig.Equal(t, pull.Head, head)
	return pull
}

// Request returns the request to merge a pull request's Head into main as it is now.
func (f Fixture) Request(p forge.Pull, method string) forge.Merge {
	onto := f.Base()
	return forge.Merge{Number: p.Number, Head: p.Head, Method: method, Onto: onto, Tree: f.Repo.Git("merge-tree", "--write-tree", onto, p.Head)}
}

// Merge repeats m for as long as the forge says that trying again can help, and returns its last answer.
func (f Fixture) Merge(t testing.TB, m forge.Merge) (err error) {
	t.Helper()
	testrig.Eventually(t, "a final answer to the merge", func() bool {
		err = f.Forge.Merge(t.Context(), m)
		refusal, ok := errors.AsType[*forge.Refusal](err)
		return !ok || refusal.NeedsPerson
	})
	return err
}

// Status reads a pull request once the forge has noticed that its head is p.Head.
func (f Fixture) Status(t testing.TB, p forge.Pull) (status forge.Status) {
	t.Helper()
	testrig.Eventually(t, "the pull request's head", func() bool {
		var err error
		status, err = f.Forge.Status(t.Context(), p.Number)
		testrig.Must(t, err)
		return status.Head == p.Head
	})
	return status
}

func (s *suite) pullIsOpenedOnce() {
	const branch = "card/1-first"
	card := s.add(forge.NewCard{Title: "First"})
	_, err := s.Forge.FindPull(s.Context(), branch)
	s.notFound(err)
	_, err = s.Forge.Status(s.Context(), 99)
	s.notFound(err)

	head := s.Push(branch, "a")
	asked := forge.NewPull{Title: awkwardText, Body: awkwardText + "\n\n## Changelog\nNONE", Labels: []string{"area:a", "area:b"}, Branch: branch, Base: "main"}
	opened, err := s.Forge.OpenPull(s.Context(), asked)
	testrig.Must(s, err)
	again, err := s.Forge.OpenPull(s.Context(), forge.NewPull{Title: "Other", Body: "Other", Labels: []string{"other"}, Branch: branch, Base: "main"})
	testrig.Must(s, err)
	found, err := s.Forge.FindPull(s.Context(), branch)
	testrig.Must(s, err)
	status := s.Status(s, opened)
	for _, pull := range []forge.Pull{opened, again, found, status.Pull} {
		slices.Sort(pull.Labels)
		testrig.Equal(s, pull, forge.Pull{Number: opened.Number, Title: asked.Title, Body: asked.Body, Labels: asked.Labels,
			Branch: branch, Base: "main", Head: head, State: forge.PullOpen, URL: opened.URL})
	}
	if len(status.Checks)+len(status.Reviews) > 0 || status.AwaitsReview || status.Scheduled {
		s.Fatalf("a new pull request has the status %+v", status)
	}
	_, err = s.Forge.FindPull(s.Context(), "card/1")
	s.notFound(err)

	if second := s.Open(s, "card/2-second", "b"); second.Number == opened.Number {
		s.Fatal("two branches share a pull request")
	} else {
		_, err = s.Forge.Card(s.Context(), second.Number)
		s.notFound(err)
		s.notFound(s.Forge.EditCard(s.Context(), second.Number, forge.Edit{Closed: new(true)}))
	}
	s.listed(forge.Query{Closed: true}, card)
}

// bodySetter is a forge that can replace a pull request's body.
type bodySetter interface {
	SetPullBody(ctx context.Context, number int, body string) error
}

type titleSetter interface {
	SetPullTitle(ctx context.Context, number int, title string) error
}

func (s *suite) pullBodyIsReplaced() {
	setter, ok := s.Forge.(bodySetter)
	if !ok {
		s.Skip("this forge cannot replace a pull request's body")
	}
	const branch = "card/1-first"
	s.Push(branch, "a")
	pull, err := s.Forge.OpenPull(s.Context(), forge.NewPull{Title: "First", Body: "Old", Labels: []string{"area:a"}, Branch: branch, Base: "main"})
	testrig.Must(s, err)
	for _, body := range []string{awkwardText, awkwardText, "", "New\n\n## Changelog\nNONE"} {
		testrig.Must(s, setter.SetPullBody(s.Context(), pull.Number, body))
		pull.Body = body
		testrig.Equal(s, s.Status(s, pull).Pull, pull)
	}
	if err := setter.SetPullBody(s.Context(), pull.Number, strings.Repeat("é", s.Forge.Info().MaxBody+1)); err == nil {
		s.Fatal("a body over the limit was accepted")
	}
	if titler, ok := s.Forge.(titleSetter); ok {
		pull.Title = "Renamed"
		testrig.Must(s, titler.SetPullTitle(s.Context(), pull.Number, pull.Title))
	}
	testrig.Equal(s, s.Status(s, pull).Pull, pull)

	// The local forge numbers cards by themselves, so only the second has a number that no pull request has.
	s.add(forge.NewCard{Title: "First"})
	card := s.add(forge.NewCard{Title: "Second"})
	s.notFound(setter.SetPullBody(s.Context(), card, "Not a pull request"))
	s.notFound(setter.SetPullBody(s.Context(), 99, "None"))
}

func (s *suite) onlyTheHeadIsMerged() {
	pull := s.Open(s, "card/1-first", "a")
	stale := s.Request(pull, "squash")
	pull.Head = s.Push(pull.Branch, "b")
	Refused(s, s.Forge.Merge(s.Context(), stale), false)
	testrig.Equal(s, s.Status(s, pull).State, forge.PullOpen)
	Refused(s, s.Forge.Merge(s.Context(), stale), false)
	testrig.Equal(s, s.Base(), stale.Onto)

	m := s.Request(pull, "squash")
	m.Subject = "Mend the roof (#1)"
	m.Body = "With slate.\n\nReviewed-by: Test <test@example.test>"
	testrig.Must(s, s.Merge(s, m))
	merged := s.Base()
	testrig.Contains(s, s.Repo.Git("log", "-1", "--format=%B", merged), m.Subject+"\n\n"+m.Body)
	testrig.Equal(s, s.Repo.Git("log", "-1", "--format=%T %P", merged), m.Tree+" "+m.Onto)
	status := s.Status(s, pull)
	if status.State != forge.PullMerged || status.MergeCommit != merged || status.MergedAt.IsZero() {
		s.Fatalf("after the merge to %s the status is %+v", merged, status)
	}
	testrig.Must(s, s.Forge.Merge(s.Context(), m))
	testrig.Equal(s, s.Base(), merged)
	_, err := s.Forge.FindPull(s.Context(), pull.Branch)
	s.notFound(err)

	if next := s.Open(s, pull.Branch, "c"); next.Number == pull.Number {
		s.Fatal("a merged pull request was opened again")
	}
	testrig.Equal(s, s.Status(s, pull).State, forge.PullMerged)
	m.Number = 99
	s.notFound(s.Forge.Merge(s.Context(), m))
}

func (s *suite) mergedAreListed() {
	first, second := s.Open(s, "card/1-first", "a"), s.Open(s, "card/2-second", "b")
	s.Open(s, "card/3-stays-open", "c")
	testrig.Must(s, s.Merge(s, s.Request(second, "squash")))
	secondAt := s.Status(s, second).MergedAt
	// Hosted forges keep whole seconds.
	testrig.Eventually(s, "the next second", func() bool { return s.Site == nil || time.Since(secondAt) > time.Second })
	m := s.Request(first, "merge")
	testrig.Must(s, s.Merge(s, m))
	testrig.Equal(s, strings.Fields(s.Repo.Git("log", "-1", "--format=%T %P", s.Base())), []string{m.Tree, m.Onto, m.Head})
	if s.hasOrigin() {
		s.Repo.Git("push", "-q", "origin", ":"+first.Branch)
	}

	for _, since := range []time.Time{{}, secondAt} {
		merged, err := s.Forge.Merged(s.Context(), forge.MergedQuery{Base: "main", Since: since})
		testrig.Must(s, err)
		var got [][]string
		for _, p := range merged {
			got = append(got, []string{p.Branch, p.Body, p.Head, p.MergeCommit, string(p.State)})
		}
		testrig.Equal(s, got, [][]string{{second.Branch, "About b", second.Head, m.Onto, "merged"}, {first.Branch, "About a", first.Head, s.Base(), "merged"}})
	}
	elsewhere, err := s.Forge.Merged(s.Context(), forge.MergedQuery{Base: "release"})
	testrig.Must(s, err)
	testrig.Equal(s, len(elsewhere), 0)
}
