package pr

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

// Reverting is what Revert has set going.
type Reverting struct {
	// By is the claim of the card that carries the revert. It is zero if the base lacks the change already.
	By card.Claim
	// Obstacle is why a session must make the revert, or "".
	Obstacle string
	// Undone is the pull request that is reverted, unless an earlier run had done all.
	Undone   forge.Pull
	Warnings []string
}

// reverter is one run of Revert.
type reverter struct {
	q       *card.Queue
	checker landing.Checker
	reason  string
	undone  card.Reverted
	pull    forge.Pull // that is undone
	base    string
	landing.Undoing
}

// Revert undoes a landed card through the usual landing, and reopens it as a draft. Run again, it finishes what was cut short.
func Revert(ctx context.Context, checker landing.Checker, number int, reason string) (done Reverting, err error) {
	q := checker.Queue
	r := reverter{q: q, checker: checker, reason: reason}
	if err := q.Shared.Sync(ctx); err != nil {
		return done, err
	}
	earlier, isUnderWay, err := q.RevertOf(ctx, number)
	if err != nil {
		return done, err
	}
	if isUnderWay && !r.isUnfinished(earlier) {
		return Reverting{By: earlier}, q.ReopenReverted(ctx, number, earlier.Card, reason)
	}
	if err := r.undo(ctx, number); err != nil {
		return done, err
	}
	isGone, err := r.isUndone(ctx)
	if err == nil && !isGone {
		done, err = r.deliver(ctx, earlier)
	}
	if err != nil {
		return done, err
	}
	done.Undone = r.pull
	return done, q.ReopenReverted(ctx, number, done.By.Card, reason)
}

// isUnfinished reports whether an earlier run in this clone was cut short before the hand-off.
func (r *reverter) isUnfinished(c card.Claim) bool {
	_, err := r.q.Own(c)
	return err == nil && len(c.History) == 1
}

func (r *reverter) undo(ctx context.Context, number int) error {
	pull, claim, err := r.q.LandedPull(ctx, number)
	if err != nil {
		return err
	}
	if r.base, err = r.q.FetchBase(ctx); err != nil { // after the pull request was read, so that it has the merge
		return err
	}
	if inBase, err := r.q.Repo.Contains(ctx, r.base, pull.MergeCommit); err != nil {
		return err
	} else if !inBase || pull.MergeCommit == "" {
		return fmt.Errorf("the base does not have the merge of pull request #%d, as after a force-push or in a shallow clone: "+
			"run `git fetch --unshallow`, or file a card that undoes the change", pull.Number)
	}
	r.pull = pull
	r.undone = card.Reverted{Card: number, PR: pull.Number, Commit: pull.MergeCommit}
	r.Undoing, err = landing.Undo(ctx, r.q, pull, claim, r.base)
	return err
}

// isUndone reports whether the base lacks the change already. Once its lines have changed again, only the history tells.
func (r *reverter) isUndone(ctx context.Context) (bool, error) {
	if r.Tree != "" {
		baseTree, err := r.q.Repo.Resolve(ctx, r.base+"^{tree}")
		return r.Tree == baseTree, err
	}
	reverts := 0
	for commit := r.undone.Commit; ; reverts++ { // a revert may have been reverted
		next, err := r.q.Repo.Run(ctx, "rev-list", "--max-count=1", "--grep=^"+revertsCommit+commit, commit+".."+r.base, "--")
		if err != nil || next == "" {
			return reverts%2 == 1, err
		}
		commit = next
	}
}

// deliver hands the revert off, or leaves it to a session. earlier is the claim that an earlier run has left, or zero.
func (r *reverter) deliver(ctx context.Context, earlier card.Claim) (done Reverting, err error) {
	head, obstacle, err := r.commit(ctx, earlier.Head)
	if err != nil {
		return done, err
	}
	done = Reverting{By: earlier}
	done.Obstacle, _, _ = strings.Cut(obstacle, "\n")
	if earlier.Card == 0 {
		if done.By, err = r.q.AddRevert(ctx, r.title(), r.cardBody(obstacle), r.undone, obstacle == ""); err != nil || obstacle != "" {
			return done, err
		}
	} else if _, _, err := r.q.MakeReady(ctx, earlier.Card); err != nil { // it may lack its label
		return done, err
	}
	lease := card.Lease{Card: done.By.Card, Token: done.By.Lease}
	if obstacle != "" {
		done.By, err = r.q.Fail(ctx, lease, obstacle)
		return done, err
	}
	pull, err := r.draft(done.By)
	if err == nil {
		pull, err = publish(ctx, r.q, lease, head, pull)
	}
	if err == nil {
		done.Warnings = requestReviews(ctx, r.q, pull.Number, r.q.Config.PR.Reviewers)
		done.By, err = r.q.HandOff(ctx, lease, head)
	}
	if err != nil {
		err = fmt.Errorf("%w. You hold card #%d, the revert: `%s card revert %d` goes on with it", err, lease.Card, invoked.Name(), r.undone.Card)
	}
	return done, err
}

// commit makes the revert and runs the gate on it, unless one was pushed. If there is an obstacle, there is no head.
func (r *reverter) commit(ctx context.Context, pushed string) (head, obstacle string, err error) {
	if pushed != "" {
		return pushed, "", nil
	}
	if r.Tree == "" {
		return "", standing.DescribeConflict(r.pull.Base, r.Conflicts), nil
	}
	message := strings.Join([]string{r.title(), revertLines(r.undone), markdown.Defuse(r.reasonLine())}, "\n\n")
	signing, err := r.q.Repo.Signing(ctx)
	if err != nil {
		return "", "", err
	}
	if head, err = cmp.Or(signing, r.q.Repo).Commit(ctx, r.Tree, strings.TrimSpace(message), r.base); err != nil {
		return "", "", err
	}
	failure, err := r.checker.CheckOnBase(ctx, r.base, head, fmt.Sprint("the revert of #", r.undone.Card))
	if failure != "" {
		return "", "The gate fails on the plain revert.\n\n" + markdown.Fenced("", text.HideCredentials(failure)), nil
	}
	return head, "", err
}

// title takes the pull request's title, which is trusted where the card's may not be.
func (r *reverter) title() string {
	return fmt.Sprintf(`Revert "%s"`, text.Fit(markdown.Defuse(text.Line(r.pull.Title)), maxTitle/2))
}

// reasonLine keeps any part of the reason from starting a line, where it could read as one of revertLines.
func (r *reverter) reasonLine() string {
	if r.reason == "" {
		return ""
	}
	return "The reason: " + text.Line(r.reason)
}

// revertLines tell people, and `mage changelog`, what a pull request undoes.
func revertLines(undone card.Reverted) string {
	return fmt.Sprintf("Reverts #%d\n\n%s%s.", undone.PR, revertsCommit, undone.Commit)
}

// revertsCommit is how git words a revert.
const revertsCommit = "This reverts commit "

var revertLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^` + revertsCommit + `([0-9a-f]{40,64})\b`) })

// revertedByHand returns a paragraph for each commit of base that a commit of head reverts. A squash would lose git's own.
func revertedByHand(ctx context.Context, repo *git.Repo, base, head string) (paragraphs string, err error) {
	messages, err := repo.Run(ctx, "log", "--no-show-signature", "--format=%B", base+".."+head, "--")
	if err != nil {
		return "", err
	}
	for _, match := range revertLine().FindAllStringSubmatch(messages, maxNamed) {
		inBase, err := repo.Contains(ctx, base, match[1])
		if err != nil {
			return "", err
		}
		if !inBase { // it may take back another revert on the branch
			return "", nil
		}
		paragraphs += match[0] + ".\n\n"
	}
	return paragraphs, nil
}

// cardBody keeps the reason in a code block, where no part of it reads as a blocker.
func (r *reverter) cardBody(obstacle string) string {
	body := fmt.Sprintf("Undo the change of card #%d, which is `git diff %s %s`, and keep all that has landed since.",
		r.undone.Card, git.Short(r.Before), git.Short(r.undone.Commit))
	if r.reason != "" {
		body += " The reason:\n\n" + markdown.Fenced("text", r.reason)
	}
	return strings.TrimSpace(body + "\n\n" + obstacle)
}

func (r *reverter) draft(c card.Claim) (p forge.Pull, err error) {
	said := "NONE"
	if undone, err := note.Parse(r.pull.Body); err == nil && !undone.None {
		said = "Reverted: " + markdown.Escape(text.Fit(markdown.Defuse(text.Line(r.pull.Title)), maxTitle))
	}
	given, err := note.FromFlag(said)
	if err != nil {
		return p, err
	}
	p = forge.Pull{Title: r.title(), Branch: c.Branch, Base: r.pull.Base, Labels: areaLabels(r.pull.Labels)}
	p.Body, err = render(r.q, fields{
		Card:      c.Card,
		Title:     markdown.Escape(p.Title),
		Branch:    p.Branch,
		Summary:   summaryOf(c, "", markdown.Escape(r.reasonLine())),
		Gate:      "It passed in a clean checkout.",
		Changelog: strings.TrimSpace(given.Markdown()),
	}, given)
	return p, err
}
