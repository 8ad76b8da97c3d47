package claude

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/git"
)

// checkWorktreeTrust is checkTrust for any layout. The client files a linked worktree's trust under the git folder, less
// a last ".git" element, which is the main checkout only in a plain clone. With --separate-git-dir it may file it
// under the worktree itself. Measured with 2.1.358.
func checkWorktreeTrust(ctx context.Context, checkout string) driver.Finding {
	repo, err := git.Open(ctx, checkout)
	if err != nil || repo.Common == filepath.Join(checkout, ".git") {
		return checkTrust(checkout)
	}
	if trusted, _ := Trusts(strings.TrimSuffix(repo.Common, "/.git")); trusted { // the findings below cover a file that cannot be read
		return driver.Pass("trust", "Claude Code trusts this repository's worktrees")
	}
	if repo.GitDir != repo.Common { // the checkout is itself a linked worktree, and so shares the slots' trust
		return driver.Fail("trust", "every session with a terminal would stop at the trust dialog",
			"run `claude` once in "+checkout+" and trust the folder; that covers the slots' worktrees")
	}
	return driver.Warn("trust", "the git folder is not in "+checkout+", so trusting that folder does not cover the slots' worktrees",
		"before you leave, start each slot, press Enter for a session, and trust its folder if Claude Code asks")
}
