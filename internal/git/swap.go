package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/logging"
)

// ErrNotAtomic is a remote on which a claim and its branch cannot move together, so that a slot which has lost a card
// could overwrite the next holder's work. Even one ref is pushed atomically, so that no card is claimed there at all.
var ErrNotAtomic = errors.New("does not support atomic pushes, which keep a card's claim and its branch in step")

// FixNotAtomic is what a person can do about ErrNotAtomic.
const FixNotAtomic = "Run `git config receive.advertiseAtomic true` in the server's repository, or name another `remote` in slotkit.toml; " +
	`with remote = "" cards land in this clone, and you push the base`

// Swap makes all the updates or none, and only if every ref still has its Old value. Otherwise it returns ErrStale, and
// reads then see the winner's values.
//
// Git reports success for a push of the value that a ref already has, so two writers must never push the same commit.
func (s *Shared) Swap(ctx context.Context, updates ...Update) error {
	var writeErr error
	for try := range maxTries {
		Backoff(ctx, try)
		writeErr = s.write(ctx, updates)
		if writeErr == nil {
			return nil
		}
		if strings.Contains(writeErr.Error(), "does not support --atomic push") {
			return fmt.Errorf("%s %w. %s", s.Remote, ErrNotAtomic, FixNotAtomic)
		}
		if IsLoginRefused(writeErr) {
			return s.explainLogin("push", writeErr)
		}
		// Git's error does not distinguish a lost race from a rejection or a lost reply, so read the refs to find out.
		if done, err := s.checkWrite(ctx, updates); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s was not updated: %w", updates[0].Ref, writeErr)
}

func (s *Shared) write(ctx context.Context, updates []Update) error {
	if s.Remote == "" {
		return s.writeOwn(ctx, updates)
	}
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	args := pushCommand("--atomic", "--no-verify")
	specs := []string{s.Remote}
	var mirrored []Update
	for _, u := range updates {
		args = append(args, "--force-with-lease="+u.Ref+":"+u.Old)
		specs = append(specs, u.New+":"+u.Ref)
		if local := s.Local(u.Ref); strings.HasPrefix(local, mirror) {
			mirrored = append(mirrored, Update{local, u.Old, u.New})
		}
	}
	if _, err := s.Repo.Run(ctx, append(args, specs...)...); err != nil {
		return err
	}
	if s.locked(ctx, func() error { return s.Repo.UpdateRefs(ctx, mirrored...) }) != nil {
		// The push has succeeded either way. A stale mirror only costs the next writer a retry.
		logging.Dropped(s.fetch(ctx, nil), "update the mirror after a push")
	}
	return nil
}

// pushCommand starts a push that sends only the refs that it names, whatever the person's settings say.
func pushCommand(flags ...string) []string {
	return append([]string{"push", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"}, flags...)
}

// checkWrite reads the refs after a write that reported failure. It returns false and no error if no ref moved.
func (s *Shared) checkWrite(ctx context.Context, updates []Update) (done bool, err error) {
	if s.Remote != "" {
		var branches []string
		for _, u := range updates {
			if branch, ok := strings.CutPrefix(u.Ref, "refs/heads/"+CardBranches); ok && branch != "" {
				branches = append(branches, CardBranches+"*")
			} else if branch, ok := strings.CutPrefix(u.Ref, "refs/heads/"); ok {
				branches = append(branches, branch)
			}
		}
		if err := s.fetch(ctx, branches); err != nil {
			return false, err
		}
	}
	done, moved := true, false
	for _, u := range updates {
		now, err := s.Repo.Resolve(ctx, s.Local(u.Ref))
		if err != nil {
			return false, err
		}
		arrived, err := s.Repo.Contains(ctx, now, u.New)
		if err != nil {
			return false, err
		}
		done = done && arrived && (now != u.Old || u.Old == u.New)
		moved = moved || now != u.Old
	}
	if !done && moved {
		return false, ErrStale
	}
	return done, nil
}

// Deletions returns an update for each ref that matches, which deletes it unless it has moved by then.
func (r *Repo) Deletions(ctx context.Context, patterns ...string) (updates []Update, err error) {
	listing, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, patterns...)...)
	for line := range strings.Lines(listing) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		updates = append(updates, Update{Ref: ref, Old: commit})
	}
	return updates, err
}

// UpdateRefs makes all the updates to the repository's own refs, or none.
func (r *Repo) UpdateRefs(ctx context.Context, updates ...Update) error {
	var script strings.Builder
	for _, u := range updates {
		switch {
		case u.Old == "" && u.New == "":
			fmt.Fprintf(&script, "verify %s\n", u.Ref)
		case u.Old == "":
			fmt.Fprintf(&script, "create %s %s\n", u.Ref, u.New)
		case u.New == "":
			fmt.Fprintf(&script, "delete %s %s\n", u.Ref, u.Old)
		default:
			fmt.Fprintf(&script, "update %s %s %s\n", u.Ref, u.New, u.Old)
		}
	}
	// Without "start" and "commit", git would apply a partial script if this process were killed.
	_, err := r.Internal().Feed(ctx, "start\n"+script.String()+"commit\n", "update-ref", "--stdin")
	return err
}

// Retry repeats a read-modify-Swap while it fails with ErrStale. Each such failure means that another writer made
// progress.
func Retry(ctx context.Context, attempt func() error) (err error) {
	for try := range 200 {
		Backoff(ctx, try)
		if err = attempt(); !errors.Is(err, ErrStale) {
			break
		}
	}
	return err
}
