package doctor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/invoked"
)

const (
	minGit         = "2.38" // for merge-tree --write-tree
	minGo          = "1.26"
	minSwitchingGo = "1.21" // the first that can switch to a later toolchain
)

// versionIn returns the first version number in a program's output.
func versionIn(output string) string {
	return regexp.MustCompile(`\d+\.\d+(\.\d+)?`).FindString(output)
}

func older(version, than string) bool { return semver.Compare("v"+version, "v"+than) < 0 }

func outputOf(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (e exam) git(ctx context.Context) {
	out, err := e.Repo.Run(ctx, "version")
	if e.failed("git", err) {
		return
	}
	_, identityErr := e.Repo.Run(ctx, "var", "GIT_COMMITTER_IDENT")
	switch version := versionIn(out); {
	case older(version, minGit):
		e.fail("git", version+" is too old to merge without a worktree", "install git "+minGit+" or later")
	case identityErr != nil:
		e.fail("git", "it does not know who you are, so no session can commit", "git config --global user.name NAME && git config --global user.email ADDRESS")
	default:
		e.ok("git", "%s", version)
	}
	e.layout(ctx)
}

// lacks reports a tool that the launcher needs, and that the binary does not.
func (e exam) lacks(tool, detail, fix, use string) {
	if invoked.Operator() == invoked.Binary {
		e.ok(tool, "%s; it is needed only to %s", detail, use)
		return
	}
	e.fail(tool, detail, fix)
}

func (e exam) golang(ctx context.Context) {
	const (
		fix = "install Go " + minGo + " or later from https://go.dev/dl"
		use = "build slotkit from the repository's copy, as the Mage targets do"
		// The launcher builds outside the repository, so the repository's go.mod must not choose the toolchain.
		outside = "/"
	)
	out, err := outputOf(ctx, outside, "go", "version")
	switch version := versionIn(out); {
	case errors.Is(err, exec.ErrNotFound):
		e.lacks("Go", "it is not on PATH", fix, use)
	case err != nil:
		e.lacks("Go", "`go version` failed: "+err.Error(), fix, use)
	case !older(version, minGo):
		e.ok("Go", "%s", version)
	case older(version, minSwitchingGo):
		e.lacks("Go", version+" is too old to build slotkit", fix, use)
	case !switchesToolchain(ctx, outside):
		e.lacks("Go", version+" is too old to build slotkit, and GOTOOLCHAIN keeps it from switching", fix+", or set GOTOOLCHAIN=auto", use)
	default:
		e.ok("Go", "%s, which switches to %s to build slotkit", version, minGo)
	}
}

// switchesToolchain reports whether Go may run a later toolchain that a go.mod asks for.
func switchesToolchain(ctx context.Context, dir string) bool {
	setting, _ := outputOf(ctx, dir, "go", "env", "GOTOOLCHAIN") // a failure leaves it empty, which allows no switch
	return strings.HasSuffix(setting, "auto") || strings.HasSuffix(setting, "path")
}

func (e exam) mage(ctx context.Context) {
	for _, command := range [][]string{{invoked.Mage}, strings.Fields(invoked.GoToolMage)} {
		if out, err := outputOf(ctx, e.Main, append(command, "-version")...); err == nil {
			headline, _, _ := strings.Cut(out, "\n")
			e.ok("Mage", "%s", strings.TrimSpace(versionIn(headline)+" as `"+strings.Join(command, " ")+"`"))
			return
		}
	}
	e.lacks("Mage", "it is not on PATH", adopt.InstallMage+", and put $(go env GOPATH)/bin on PATH", "run the commands as Mage targets")
}
