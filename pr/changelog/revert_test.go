package changelog_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/changelog"
)

// story is a project whose commits are made in its checkout, an hour apart.
type story struct {
	*project
	clock  time.Time
	opened int
	card   int          // of the next pull request; 0 is a new one
	byHand []forge.Pull // landed in ways that the local forge does not have
}

func newStory(t *testing.T) *story {
	s := &story{project: newProject(t), clock: time.Now().Add(-100 * time.Hour)}
	s.Git("checkout", "-q", "--detach")
	return s
}

// later runs git an hour on, and returns HEAD.
func (s *story) later(args ...string) string {
	s.clock = s.clock.Add(time.Hour)
	date := s.clock.Format(time.RFC3339)
	s.With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Git(args...)
	return s.Git("rev-parse", "HEAD")
}

func (s *story) write(file, content string) string {
	s.Write(file, content+"\n")
	s.Git("add", file)
	return s.later("commit", "-qm", "Write "+file)
}

func (s *story) revert(args ...string) string {
	return s.later(append([]string{"revert", "--no-edit"}, args...)...)
}

func (s *story) reword(message string) { s.later("commit", "-q", "--amend", "-m", message) }

func (s *story) push() { s.Git("push", "-q", "origin", "HEAD:main") }

// land merges the checkout's new commits as a pull request. The landed message does not repeat the body.
func (s *story) land(method, title, body string) forge.Pull {
	s.opened++
	if s.card == 0 {
		s.card = s.opened
	}
	branch := fmt.Sprintf("card/%d-try-%d", s.card, s.opened)
	s.card = 0
	head, onto := s.Git("rev-parse", "HEAD"), s.Git("rev-parse", "origin/main")
	s.Git("push", "-q", "origin", "HEAD:refs/heads/"+branch)
	pull, err := s.forge.OpenPull(s.T.Context(), forge.NewPull{Title: title, Body: body, Branch: branch, Base: "main"})
	testrig.Must(s.T, err)
	if method == "rebase" {
		pull.Head = head
		pull.MergeCommit = s.later("rebase", "-q", "--force-rebase", onto)
		s.push()
		s.byHand = append(s.byHand, pull)
		return pull
	}
	testrig.Must(s.T, s.forge.Merge(s.T.Context(), forge.Merge{Number: pull.Number, Head: head, Method: method, Onto: onto,
		Tree: s.Git("rev-parse", "HEAD^{tree}"), Subject: fmt.Sprintf("%s (#%d)", title, pull.Number)}))
	pull.MergeCommit = s.later("checkout", "-q", "--detach", "origin/main")
	return pull
}

// change lands a pull request of two commits.
func (s *story) change(method, name string) forge.Pull {
	s.write(name+"1", name+" one")
	s.write(name+"2", name+" two")
	return s.land(method, name, noted(name))
}

// undo lands the revert of a pull request in one commit, which only the body names as such.
func (s *story) undo(method string, pull forge.Pull, before, note string) forge.Pull {
	s.Git("read-tree", "-um", before)
	s.later("commit", "-qm", "Go back")
	body := fmt.Sprintf("Reverts #%d\n\nThis reverts commit %s.\n\n%s", pull.Number, pull.MergeCommit, note)
	return s.land(method, `Revert "`+pull.Title+`"`, body)
}

func noted(note string) string { return "## Changelog\n" + note }

type storyForge struct {
	onTheWeb
	byHand       []forge.Pull
	withoutHeads bool
}

func (f storyForge) Merged(ctx context.Context, q forge.MergedQuery) ([]forge.Pull, error) {
	pulls, err := f.onTheWeb.Merged(ctx, q)
	pulls = append(pulls, f.byHand...)
	slices.SortFunc(pulls, func(a, b forge.Pull) int { return a.Number - b.Number })
	if f.withoutHeads {
		for i := range pulls {
			pulls[i].Head = strings.Repeat("1", 40)
		}
	}
	return pulls, err
}

// summary returns the notes, and then each gap.
func (s *story) summary(until string, withoutHeads bool) string {
	release, err := changelog.Collect(s.T.Context(), s.ws, storyForge{onTheWeb{s.forge}, s.byHand, withoutHeads}, "", until)
	testrig.Must(s.T, err)
	var parts []string
	for _, entry := range release.Entries {
		parts = append(parts, entry.Text)
	}
	for _, gap := range release.LeftOut {
		parts = append(parts, fmt.Sprintf("#%d %s", gap.PR, gap.Reason))
	}
	return strings.Join(parts, "; ")
}

// expect checks the unreleased section, in a clone that has the merged branches and in one that does not.
func (s *story) expect(want string) {
	s.T.Helper()
	testrig.Equal(s.T, s.summary("", false), want)
	testrig.Equal(s.T, s.summary("", true), want)
}

func forEachMethod(t *testing.T, test func(s *story, method string)) {
	t.Parallel()
	for _, method := range []string{"squash", "merge", "rebase"} {
		t.Run(method, func(t *testing.T) { test(newStory(t), method) })
	}
}

func TestRevertsOfRevertsAlternate(t *testing.T) {
	forEachMethod(t, func(s *story, method string) {
		s.change(method, "Kept")
		without := s.Git("rev-parse", "HEAD")
		change := s.change(method, "Cache")
		revert := s.undo(method, change, without, "")
		s.expect("Kept; #2 reverted by #3")
		restore := s.undo(method, revert, change.MergeCommit, noted("Restored"))
		s.expect("Kept; Cache")
		s.undo(method, restore, without, noted("Undone"))
		s.expect("Kept; #2 reverted by #3")
		s.change(method, "Cache")
		s.expect("Kept; Cache; #2 reverted by #3")
	})
}

func TestARevertInALaterRelease(t *testing.T) {
	forEachMethod(t, func(s *story, method string) {
		change := s.change(method, "Cache")
		s.Git("tag", "v1")
		revert := s.undo(method, change, "main", noted("Undone"))
		s.expect("Undone")
		testrig.Equal(s.T, s.summary("v1", false), "Cache")
		s.undo(method, revert, "v1", noted("Restored"))
		s.expect("#2 reverted by #3")
	})
}

func TestAPushedRevertOfAnEarlierReleaseIsNamed(t *testing.T) {
	s := newStory(t)
	change := s.change("squash", "Cache")
	s.Git("tag", "v1")
	revert := s.revert(change.MergeCommit)
	s.push()
	testrig.Contains(t, s.summary("", false), "#0 commit "+revert[:7], "from before this release")
	s.revert(revert)
	s.push()
	s.expect("")
}

func TestARevertCommitWithinAPullRequest(t *testing.T) {
	forEachMethod(t, func(s *story, method string) {
		s.revert(s.change("squash", "Cache").MergeCommit)
		s.land(method, "Back out the cache", noted("Undone"))
		testrig.Equal(s.T, s.summary("", false), "#1 reverted by #2")

		s.revert(s.change("squash", "Index").MergeCommit)
		s.write("Index1", "a better one")
		s.land(method, `Revert "Index"`, "Reverts o/r#3\n"+noted("Better"))
		testrig.Equal(s.T, s.summary("", false), "Better; #1 reverted by #2; #3 reverted by #4")

		s.revert(s.revert(s.change("squash", "Kept").MergeCommit))
		s.write("other", "work")
		s.land(method, "Second thoughts", noted("Other"))
		testrig.Equal(s.T, s.summary("", false), "Better; Kept; Other; #1 reverted by #2; #3 reverted by #4")
	})
}

func TestOnlyAllCommitsRevertAPullRequest(t *testing.T) {
	t.Parallel()
	for method, last := range map[string]string{"merge": "^2", "rebase": ""} {
		t.Run(method, func(t *testing.T) {
			s := newStory(t)
			s.write("direct", "push")
			s.push()
			tip := s.change(method, "Cache").MergeCommit + last
			s.revert(tip)
			s.land(method, "Half", noted("Half"))
			s.expect("Cache; Half")
			s.revert("--reference", tip+"~")
			s.land(method, "Rest", noted("Rest"))
			s.expect("#1 reverted by #2, #3")
		})
	}
}

func TestRevertsPushedToTheBase(t *testing.T) {
	s := newStory(t)
	merge := s.change("merge", "Cache").MergeCommit
	revert := s.revert("-m", "1", merge)
	s.push()
	s.expect("#1 reverted by commit " + revert[:10])
	s.revert(revert)
	s.reword("revert " + revert + "\n\nrevert " + s.Git("log", "-1", "--format=%B", revert)) // as Gitea does
	s.push()
	s.expect("Cache")

	index := s.change("squash", "Index").MergeCommit
	s.Git("rm", "-q", "Cache1", "Cache2", "Index1", "Index2")
	both := s.later("commit", "-qm", fmt.Sprintf("Start over\n\nThis reverts commit %.8s.\nThis reverts commit %.8s.", merge, index))
	s.push()
	s.expect(fmt.Sprintf("#1 reverted by commit %.10[1]s; #2 reverted by commit %.10[1]s", both))
	s.Refused(0, "Left out #2, Index: reverted by commit", "changelog")
}

func TestRevertingTheBasesSideOfAMerge(t *testing.T) {
	s := newStory(t)
	s.change("squash", "Cache")
	s.Git("checkout", "-q", "--detach", "main")
	s.write("index", "index")
	head := s.Git("rev-parse", "HEAD")
	s.Git("checkout", "-q", "--detach", "origin/main")
	merge := s.later("merge", "-q", "--no-edit", head)
	s.byHand = append(s.byHand, forge.Pull{Number: 2, Body: noted("Index"), Head: head, MergeCommit: merge})
	revert := s.revert("-m", "2", merge)
	s.push()
	s.expect("Index; #1 reverted by commit " + revert[:10])
}

func TestOtherWorkInOneCommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ title, file, content, want string }{
		"a conflict":    {`Revert "Cache"`, "Cache1", "resolved", ""},
		"the same file": {"Replace the cache", "Cache1", "new", "Other; "},
		"another file":  {`Revert "Cache"`, "other", "new", "Other; "},
		"a binary file": {"Replace the cache", "image", "\x00new", "Other; "},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			s.write("image", "\x00old")
			s.push()
			s.Git("revert", "--no-commit", s.change("squash", "Cache").MergeCommit)
			s.write(c.file, c.content)
			s.land("squash", c.title, "Reverts #1\n"+noted("Other"))
			s.expect(c.want + "#1 reverted by #2")
		})
	}
}

func TestARevertOfTwoReleasesKeepsItsNote(t *testing.T) {
	s := newStory(t)
	s.write("list", "old")
	s.land("squash", "Old", noted("Old"))
	s.Git("tag", "v1")
	s.write("list", "new")
	s.land("squash", "New", noted("New"))
	s.write("list", "")
	s.land("squash", `Revert "Old and New"`, "Reverts #1 and #2\n"+noted("Undone"))
	s.expect("Undone; #2 reverted by #3")
}

func TestACardThatLandsAgainWithAFixAppearsOnce(t *testing.T) {
	s := newStory(t)
	revert := s.revert(s.change("squash", "Cache").MergeCommit)
	s.push()
	s.revert(revert)
	s.write("fix", "fix")
	s.card = 1
	s.land("merge", "Cache", noted("A safe cache"))
	s.expect("A safe cache; #1 reverted, and landed again by #2")
}

func TestAPullRequestRevertsNeitherItselfNorALaterOne(t *testing.T) {
	s := newStory(t)
	s.write("first", "first")
	s.land("squash", "First", "Reverts #1 and #2\n"+noted("First"))
	s.change("squash", "Second")
	s.expect("First; Second")
}

func TestCommitsThatCancelWithinAPullRequestNeedNoRevert(t *testing.T) {
	s := newStory(t)
	s.revert(s.write("mistake", "mistake"))
	work := s.write("cache", "cache")
	s.land("merge", "Cache", noted("Cache"))
	s.expect("Cache")
	revert := s.revert(work)
	s.push()
	s.expect("#1 reverted by commit " + revert[:10])
}

func TestRestoringOneOfAPullRequestsCommits(t *testing.T) {
	forEachMethod(t, func(s *story, method string) {
		revert := s.revert(s.change("squash", "Cache").MergeCommit)
		s.write("other", "work")
		s.land(method, "Mixed", "Reverts #1\n"+noted("Other"))
		s.revert(revert) // by the id that it had on its branch
		s.push()
		testrig.Equal(s.T, s.summary("", false), "Cache; Other")
	})
}

func TestABodyCoversWhatItsCommitsDoNotName(t *testing.T) {
	s := newStory(t)
	last := s.change("rebase", "Cache").MergeCommit
	s.Git("rm", "-q", "Cache1", "Cache2")
	revert := s.later("commit", "-qm", "Revert \"Cache\"\n\nThis reverts commit "+last+".")
	s.write("other", "work")
	s.land("merge", "Mixed", "Reverts #1\n"+noted("Other"))
	s.expect("Other; #1 reverted by #2")
	s.revert(revert)
	s.write("fix", "fix")
	s.land("merge", "Again", noted("Cache"))
	s.expect("Other; Cache; #1 reverted, and landed again by #3")
}

func TestAFastForwardedPullRequest(t *testing.T) {
	s := newStory(t)
	s.Git("tag", "v1")
	first, last := s.write("one", "one"), s.write("two", "two")
	s.byHand = append(s.byHand, forge.Pull{Number: 1, Body: noted("Cache"), Head: last, MergeCommit: last})
	s.revert(last)
	s.push()
	testrig.Equal(t, s.summary("", false), "Cache")
	s.revert(first)
	s.push()
	testrig.Contains(t, s.summary("", false), "#1 reverted by commit")
}

func TestARevertThatOnlyTheMergeCommitNames(t *testing.T) {
	s := newStory(t)
	change := s.change("squash", "Cache").MergeCommit
	s.Git("rm", "-q", "Cache1", "Cache2")
	head := s.later("commit", "-qm", "Go back")
	s.Git("checkout", "-q", "--detach", change)
	merge := s.later("merge", "-q", "--no-ff", "-m", "Go back\n\nThis reverts commit "+change+".", head)
	s.push()
	s.byHand = append(s.byHand, forge.Pull{Number: 2, Head: head, MergeCommit: merge})
	s.expect("#1 reverted by #2")
}
