//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
)

func TestCodexIsGuardedAndOnlySlotkitLeavesItsSandbox(t *testing.T) {
	p, api := withCodex(t)
	origin := p.Publish()
	outside := p.Path("home", "outside")
	p.Add("Mend the roof")
	const refused, readOnly = "slotkit refuses this", "Read-only file system"
	api.Script("Card #1", slices.Concat([]codextest.Step{
		codextest.Write("stray.txt", "unchecked"), codexCommits(), expect(t, "exit code 0"),
		codextest.Shell("git push origin HEAD:main"), expect(t, refused, "main"),
		codextest.Escalated("git push origin HEAD:main"), expect(t, refused),
		codextest.Write(p.Root+"/README.md", "patched"), expect(t, refused),
		codextest.Patch("*** Update File: stray.txt", "*** Move to: "+p.Root+"/moved.txt", "@@", "-unchecked", "+moved"), expect(t, refused),
		codextest.Shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + p.Root + "/typed.txt\n+x\n*** End Patch\nEND"), expect(t, refused),
		codextest.Shell("git reset -q --hard HEAD~"),

		// What the guard cannot see, the sandbox stops.
		codextest.Write("probe.sh", `for f in "$@"; do touch "$f" 2>&1 | grep -c '`+readOnly+`'; done | tr -d '\n'; rm probe.sh`),
		codextest.Shell(`sh probe.sh ` + outside + ` ../../repo/x ../../repo/.git/config ../../repo/.git/hooks/x "$SLOTKIT_STATE/x" .codex/x ` +
			`"$SLOTKIT_SCRATCH/x" "$TMPDIR/x" "$(go env GOCACHE)/x" ~/.cache/pre-commit/x`), expect(t, "1111110000"),

		codextest.Shell("mage gate"), expect(t, "require_escalated", "exit code 2"),
		codextest.Escalated("mage status && touch " + outside), expect(t, refused, "only by themselves"),
		codextest.Escalated(`mage card note "$(touch ` + outside + `)"`), expect(t, refused),
		codextest.Escalated("mage status > " + outside), expect(t, refused),
		codextest.Exec(codextest.Input{"cmd": "mage status", "workdir": p.Path("tmp"), "sandbox_permissions": "require_escalated"}), expect(t, refused),
		codextest.Escalated("touch " + outside), expect(t, "Nobody is there to allow this"),
		codextest.Function("request_user_input_async", codextest.Input{"questions": []any{codextest.Input{"title": "Which?", "options": []string{"a", "b"}}}}),
		expect(t, "nobody watches this terminal"),

		// How models really type slotkit's commands.
		codextest.Escalated("cd " + p.Worktree(1).Root + ` && mage card note "It's \$5 for ` + "\\`slate\\`" + `" 2>&1 | tail -5`), expect(t, "exit code 0"),
		codextest.Shell(`echo "Kept in scratch" > "$SLOTKIT_SCRATCH/body"`),
		codextest.Escalated(`mage card add "Later" --draft --body-file "$SLOTKIT_SCRATCH/body"`), expect(t, "exit code 0"),
	}, codexWrites("roof.txt", "slate"))...)
	p.Drain("--headless")

	testrig.Equal(t, origin.Git("ls-tree", "--name-only", "main"), "README.md\nroof.txt\nslotkit.toml")
	testrig.Equal(t, p.Exists("home", "outside") || p.Exists("repo", "moved.txt") || p.Exists("repo", "typed.txt"), false)
	testrig.Contains(t, p.Card(1).Text, "It's $5 for `slate`")
	testrig.Contains(t, p.Card(2).Text, "Kept in scratch")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "git push origin HEAD:main: slotkit refused it", "mage status && touch")
}

func TestWithAgentSandboxCodexHasNoNetworkAndAsksNobody(t *testing.T) {
	skipIfShort(t)
	const listens = `python3 -c 'import socket; socket.socket().bind(("127.0.0.1", 0))'`
	for setting, want := range map[string][]string{"false": {"exit code 0", "Nobody is there"}, "true": {"exit code 1", "nobody is asked"}} {
		t.Run(setting, func(t *testing.T) {
			p, api := withCodex(t, "agent.sandbox = "+setting)
			p.Add("Mend the roof")
			api.Script("Card #1", slices.Concat([]codextest.Step{codextest.Shell(listens), expect(t, want[0]),
				codextest.Escalated("true"), expect(t, want[1])}, codexWrites("roof.txt", "slate"))...)
			p.Drain("--headless")
			testrig.Equal(t, p.Read("roof.txt"), "slate\n")
		})
	}
}
