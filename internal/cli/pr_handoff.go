package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/news"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/pr"
)

func (a *app) prHandoff() *cobra.Command {
	var reply, replyFile string
	cmd := leased(&cobra.Command{
		Use:   "handoff",
		Short: "Leave the pull request to be landed",
		Long: "Leave the card's pull request to the slots, which land it in its turn. If it turns red, conflicts or gets remarks, the card\n" +
			"comes back with the reason. After remarks, this posts one reply with the new commits, and requests the review again.",
		Args: takes(0, 0),
	}, func(ctx context.Context, q *card.Queue, l card.Lease, own *work.Session) (err error) {
		d := pr.Delivery{Lease: l, Prover: work.Prover(q.Workspace, own, a.log)}
		if d.Reply, err = a.textOrFile("reply", reply, replyFile, pr.MaxReply); err != nil {
			return err
		}
		done, err := deliver(ctx, q, d, own)
		if err != nil {
			return err
		}
		a.printReply(done.Reply, d.Reply != "")
		fmt.Fprintf(a.out, "Handed off pull request #%d. %s\n", done.Claim.PR, afterHandOff(ctx, q, done.Claim, pr.Retargeted(ctx, q, done.Claim), own != nil))
		return nil
	})
	cmd.Flags().StringVar(&reply, "reply", "", "the answer to the reviewers, as Markdown `text`")
	cmd.Flags().StringVar(&replyFile, "reply-file", "", "read the answer from this `file`, or - for standard input")
	return cmd
}

// deliver is pr.Deliver, with what a session must record before and after. own is nil for a person.
func deliver(ctx context.Context, q *card.Queue, d pr.Delivery, own *work.Session) (pr.Delivered, error) {
	if own == nil {
		return pr.Deliver(ctx, q, d)
	}
	if err := own.RecordReviews(ctx, q); err != nil {
		return pr.Delivered{}, err
	}
	if err := own.RecordReadNews(ctx, q); err != nil {
		return pr.Delivered{}, err
	}
	done, err := pr.Deliver(ctx, q, d)
	if refusal, ok := errors.AsType[*news.Refusal](err); ok {
		own.ShowNews(refusal)
	}
	return done, own.HandedOff(err)
}

func (a *app) printReply(r *pr.Reply, wasGiven bool) {
	if r == nil {
		if wasGiven {
			fmt.Fprintln(a.log, "The reply was not posted, since no remark waits for one.")
		}
		return
	}
	said := "Replied to " + strings.Join(r.Reviewers, ", ") + "."
	if len(r.Awaited) > 0 {
		said += fmt.Sprintf(" Nothing was changed for %s, so the pull request waits for their go-ahead.", strings.Join(r.Awaited, ", "))
	}
	fmt.Fprintln(a.out, text.Line(said))
	for _, warning := range r.Warnings {
		fmt.Fprintln(a.log, warning)
	}
}

func afterHandOff(ctx context.Context, q *card.Queue, c card.Claim, retargeted string, inSession bool) string {
	var next []string
	if paused, _ := pause.Read(ctx, q.Shared); paused != nil { // landing reports an error
		next = append(next, fmt.Sprintf("Landing is %s, so it waits in line.", paused))
	}
	if retargeted != "" {
		next = append(next, "It waits for a person, who is told that "+retargeted+".")
	}
	if c.Ask != nil {
		next = append(next, fmt.Sprintf("It changes protected files, and lands once a person has allowed ask %s.", c.Ask.ID))
	}
	if inSession {
		next = append(next, "Say in one line what you delivered, and stop: that ends the session.")
	}
	return cmp.Or(strings.Join(next, " "), "A running slot lands it, or `"+invoked.Name()+" land` does now.")
}
