package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// maxListedRules is the room for the repository's rules in a brief, in columns.
const maxListedRules = 700

// situation is what the brief says of the session itself. It holds what the model would otherwise spend turns to find out.
func (h *Hook) situation(ctx context.Context, q *card.Queue, e card.Entry, notes []string) card.Situation {
	kept, _ := operator.Rules(h.Slot.State) // the launch has reported the error
	agent := q.Config.Agent
	agent.Allow = slices.Concat(agent.Allow, operator.Texts(kept))
	s := card.Situation{Headless: h.Headless, Planning: h.Planning, Worktree: notes, Unasked: unasked(h.Driver.Profile(), agent, work.Scratch(h.Worktree))}
	if h.Recalled {
		s.Worktree = append(s.Worktree, fmt.Sprintf("The card was set aside, and is yours again. Go on from where you stopped, by this brief and not the earlier one. "+
			"Your worktree is `%s`, whatever it was before, and the scratch folder was emptied.", h.Worktree))
	}
	if card.NeedsPlan(e.Card, q.Config.Plan) && e.Claim.PR == 0 {
		logging.Dropped(h.describePlan(ctx, q, e, &s), "describe the plan in the brief", "slot", h.Slot.N, "card", h.Card) // the commands report it
	}
	return s
}

func (h *Hook) describePlan(ctx context.Context, q *card.Queue, e card.Entry, s *card.Situation) error {
	if e.Claim.Approval != nil {
		found, err := spec.Find(ctx, q.Repo, "", e.Number)
		if err != nil {
			return err
		}
		freshness, err := plan.Check(ctx, q, e.Claim, found)
		if err == nil {
			s.Approval = freshness.String()
			s.Fresh = freshness.Fresh
		}
		return err
	}
	blank, err := q.Quote(ctx, e)
	if err != nil {
		return err
	}
	blank.Body = "" // the brief has it
	path, draft, err := spec.Draft(q.Repo.Root, blank)
	s.SpecPath = path
	if err == nil {
		s.Draft = markdown.Fenced("markdown", strings.TrimSpace(draft))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// unasked says in a line what runs with no dialog.
func unasked(profile driver.Profile, agent config.Agent, scratch string) string {
	where := fmt.Sprintf("Temporary files go in the scratch folder, `%s`.", scratch)
	switch {
	case profile.Unasked != "":
		return profile.Unasked + " " + where
	case agent.Sandbox:
		return "Runs unasked: every shell command, in a sandbox that can write only here and in the scratch folder, and reach only allowed hosts. " +
			"If the card needs more, park it and name the host or path. " + where
	case agent.PermissionMode == "bypassPermissions":
		return "Runs unasked: all that slotkit does not refuse. " + where
	}
	allowed := "read-only commands, everyday git, the skill's `" + invoked.Name() + "` commands and any `--help`, the gate's own commands and its logs"
	if agent.PermissionMode != "manual" && agent.PermissionMode != "plan" {
		allowed = "the Edit and Write tools in this worktree and the scratch folder, " + allowed
	}
	if len(agent.Allow) > 0 {
		allowed += ", and " + text.Fit(text.Line(strings.Join(agent.Allow, ", ")), maxListedRules)
	}
	return fmt.Sprintf("Runs unasked: %s. Anything else, shell loops and redirections too, may wait for a person or be denied. %s", allowed, where)
}
