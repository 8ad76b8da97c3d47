package gate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestPlaceholderIsNoChangeAndInNoReceipt(t *testing.T) {
	r := project(t, step("check", "true"), "old.txt", "old")
	testrig.Must(t, os.WriteFile(filepath.Join(r.Root, ".bashrc"), nil, 0o444))
	remove(r, "old.txt") // a deletion takes the snapshot's slower way
	expect(r, "passed")
	r.Git("commit", "-am", "Remove a file")
	testrig.Equal(t, hasReceipt(r), true)

	r.Write(".profile", "")
	repo, err := git.Open(t.Context(), r.Root)
	testrig.Must(t, err)
	changes, err := repo.Changes(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, changes, []string{".profile"})
}
