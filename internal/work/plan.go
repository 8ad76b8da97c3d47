package work

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// RecordPlan writes to the claim that a person approved a text in this session. The approval covers that text alone,
// whatever the worktree holds by now.
func (s *Session) RecordPlan(ctx context.Context, q *card.Queue) error {
	if s.Plan == "" || !s.Holds() {
		return nil
	}
	approved, err := s.ParseSpec(s.Plan)
	if err != nil {
		return fmt.Errorf("the approved plan is no spec, and does not count: %w", err)
	}
	if err := plan.Approve(ctx, q, approved, "a person, through "+q.Slot(s.Slot.N).String(), s.Proof().Check); err != nil {
		return err
	}
	_, err = s.Apply(lifecycle.PlanRecorded{})
	return err
}

// ParseSpec reads a plan as the card's spec, under the path that the spec has or would have.
func (s *Session) ParseSpec(shown string) (spec.Spec, error) {
	path, _, err := spec.Draft(s.Worktree, forge.Card{Number: s.Card, Title: s.Title})
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return spec.Spec{}, err
	}
	content, err := text.Read(strings.NewReader(planning.SpecIn(shown)), path, spec.MaxSize)
	if err != nil {
		return spec.Spec{}, err
	}
	return spec.Parse(path, content, s.Card)
}

// WriteSpec puts a spec in the worktree.
func (s *Session) WriteSpec(content spec.Spec) error {
	root, err := os.OpenRoot(s.Worktree)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(spec.Dir, 0o777); err != nil {
		return err
	}
	return root.WriteFile(content.Path, []byte(strings.TrimRight(content.Text, "\n")+"\n"), 0o666)
}

// CommitSpec puts the card's spec on its branch, where a session on any machine finds it, and commits nothing else.
func (s *Session) CommitSpec(ctx context.Context) error {
	repo := &git.Repo{Root: s.Worktree}
	found, err := spec.Find(ctx, repo, "", s.Card)
	if err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "add", "--", found.Path); err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "diff", "--cached", "--quiet", "--", found.Path); !git.ExitedWith(err, 1) {
		return err
	}
	signing, err := repo.Signing(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(signing, repo.Internal()).CommitFile(ctx, fmt.Sprintf("Plan card %d", s.Card), found.Path)
}

// PlanChecker returns the checker of a session's plan. Its cost is the card's.
func (s *Session) PlanChecker(q *card.Queue) planning.Checker {
	return planning.Checker{Queue: q, Consult: consultant(q, drivers.Of(s.Agent), s), Through: q.Slot(s.Slot.N).String(), May: s.Proof().Check}
}

// PlanChecker returns the checker of a plan that is submitted outside a session.
func PlanChecker(q *card.Queue) planning.Checker {
	consult := consultant(q, drivers.Of(q.Config.Agent.Kind), nil)
	return planning.Checker{Queue: q, Consult: consult, Through: q.Me.String(), May: func(card.Claim) error { return nil }}
}

func consultant(q *card.Queue, d driver.Driver, own *Session) func(context.Context, string) (string, error) {
	return func(ctx context.Context, prompt string) (string, error) {
		agent, ok := d.(driver.Consultant)
		if !ok {
			return "", fmt.Errorf("%s cannot be consulted", d.Profile().Name)
		}
		opinion, err := agent.Consult(ctx, drivers.Setup(d, q.Workspace, ""), q.Repo.Root, prompt)
		own.BookOpinion("plan check", opinion)
		return opinion.Text, err
	}
}

// BookOpinion puts what a consulted agent has used on the slot's meter. A nil session, which is a person's, books nothing.
func (s *Session) BookOpinion(purpose string, opinion driver.Opinion) {
	if s == nil || opinion.Cost == 0 && opinion.Tokens == 0 {
		return
	}
	key := purpose + " " + rand.Text()
	err := s.Slot.Meter().Update(func(m *session.Meter) error {
		if opinion.Cost > 0 {
			m.Costs = spending.Book(m.Costs, key, s.Launch, opinion.Cost)
		}
		if opinion.Tokens > 0 {
			tokens := map[string]int64{key: opinion.Tokens}
			maps.Copy(tokens, m.Tokens)
			m.Tokens = tokens
		}
		return nil
	})
	logging.Dropped(err, "book what a consulted agent has used", "slot", s.Slot.N, "cost", opinion.Cost, "tokens", opinion.Tokens)
}
