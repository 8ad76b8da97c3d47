//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// move is a step of the model, and what its result must be.
type move struct {
	step  claudetest.Step
	label string
	want  string
	fails bool
}

func works(command, want string) move {
	return move{step: claudetest.Bash(command), label: command, want: want}
}

func fails(command, want string) move {
	return move{step: claudetest.Bash(command), label: command, want: want, fails: true}
}

// lingers starts a sandboxed command that outlasts the session, and with it the placeholders.
func lingers() move {
	return move{step: claudetest.Tool("Bash", claudetest.Input{"command": "sleep 600", "run_in_background": true}), label: "sleep"}
}

// play has a slot with a terminal work on card 1, and checks each move. Nothing is typed, so a dialog would stop it.
func play(t *testing.T, p slottest.Project, api *claudetest.API, moves ...move) {
	t.Helper()
	var steps []claudetest.Step
	for _, m := range moves {
		steps = append(steps, m.step)
	}
	api.Script("Card #1", append(steps, claudetest.Say("Delivered."))...)
	term := p.Terminal("slotkit", "slot", "--once")
	for i, m := range moves {
		var results []claudetest.Result
		testrig.Eventually(t, "the result of "+m.label, func() bool {
			if requests := api.Requests(); len(requests) > 0 {
				results = requests[len(requests)-1].Results()
			}
			return len(results) > i
		})
		if got := results[i]; got.Failed != m.fails || !strings.Contains(got.Text, m.want) {
			t.Errorf("%s\nfailed: %t, want %t and %q\n%s", m.label, got.Failed, m.fails, m.want, got.Text)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	testrig.Equal(t, term.Wait(), 0)
}

// adoptGoModule makes the project a Go library with slotkit's magefile, and with Mage on PATH and as a tool.
func adoptGoModule(t *testing.T, p slottest.Project) {
	p.Env = append(p.Env, testrig.GoEnv(t)...)
	p.Env = append(p.Env, "SLOTKIT_COMMAND=mage") // as if Mage had started the slot
	testrig.Must(t, os.Symlink(testrig.Go(t, "tool", "-n", "mage"), p.Path("bin", "mage")))
	source := p.At(testrig.Source())
	mage := testrig.Go(t, "list", "-m", "github.com/magefile/mage")
	p.Commit("Start a library",
		"go.mod", "module example.test/roof\n\ngo 1.26\n\nrequire "+mage+"\n\ntool github.com/magefile/mage\n",
		"go.sum", source.Read("go.sum"),
		"magefiles/slotkit.go", source.Read("magefile.go"),
		"roof.go", "// Package roof counts tiles.\npackage roof\n\n// Tiles is how many.\nfunc Tiles() int { return 1 }\n")
}

func TestSandboxedSessionLandsItsCardWithNoDialog(t *testing.T) {
	p, api := withClaude(t, "agent.sandbox = true", `gate.step = [{name = "clean", run = "! git status --porcelain | grep ."}]`)
	adoptGoModule(t, p)
	p.Add("Mend the roof")
	worktree := p.Worktree(1).Root
	const alone = "Type `mage gate` and its arguments as a command of their own"
	play(t, p, api,
		works("ls -a && cat roof.go; grep -rn Tiles --include='*.go' . | head -3", "func Tiles"),
		works("cat > roof_test.go <<'END'\npackage roof\n\nimport \"testing\"\n\nfunc TestTiles(t *testing.T) {\n\tif Tiles() != 2 {\n\t\tt.Fail()\n\t}\n}\nEND", ""),
		works("sed -i -e 's/return 1/return 2/' roof.go && echo \"// $RANDOM$RANDOM\" >> roof.go", ""), // new to Go's cache
		works("go fmt . && GOWORK=off go build . && go test -vet=off -run TestTiles . 2>&1 | tail -20", "ok"),
		works(`for f in roof.go go.mod; do echo "== $f"; eval "wc -l $f"; done; go doc -all . | head -12`, "Tiles is how many"),
		works(`test -w "$(go env GOCACHE)" && test -w "$(go env GOMODCACHE)" && touch ~/.cache/golangci-lint/new`, ""),
		works(`mkdir -p "$SLOTKIT_SCRATCH/try" && echo kept > "$SLOTKIT_SCRATCH/try/a" && cat "$SLOTKIT_SCRATCH/try/a"`, "kept"),
		works("cd "+worktree+" && git add -A && git commit -q -F - <<'END'\nCount two tiles\n\n`Tiles` was one short.\nEND", ""),
		works("git merge main && git status --short | wc -l", "\n0"),

		lingers(),
		works("mage card add \"Gutters leak\" --body 'See `Tiles`, at $5 each.\n\n## Scope\n- it'\\''s 50% + more'", "2"),
		works("slotkit card add \"Paint\" --blocked-by 2 --body-file - <<'END'\n## Scope\n- `Colour`\nEND", "3"),
		works("slotkit card list | head -5", "Gutters leak"),
		works("slotkit card --help; slotkit card add --help | grep body-file", "--body-file"),
		fails("slotkit plan approve 1", ""),
		fails("echo more >> README.md && git commit -qam More && mage gate", alone),
		works("go tool mage gate 2>&1 | tail -30", "passed"),
		works("slotkit pr --title \"Count two tiles\" --note NONE --summary \"$(cat <<'END'\n`Tiles` was one short.\n\n## Changes\n- Two.\nEND\n)\"", "Opened"),
		works("slotkit pr wait && slotkit pr handoff && mage end-session", "The session ends"),
	)
	testrig.Equal(t, p.Card(1).State, "done")
	testrig.Equal(t, strings.Fields(p.Git("ls-files")), []string{"README.md", "go.mod", "go.sum", "magefiles/slotkit.go", "roof.go", "roof_test.go", "slotkit.toml"})
	testrig.Contains(t, p.Card(2).Text, "See `Tiles`, at $5 each.", "- it's 50% + more")
	testrig.Contains(t, p.Card(3).Text, "- `Colour`")
	testrig.Equal(t, placeholdersOf(p), nil)
}

func TestSandboxedSessionFollowsTheSkill(t *testing.T) {
	p, api := withClaude(t, "agent.sandbox = true", `plan.approval = "required"`)
	p.Add("Mend the roof")
	scratch := p.Path("repo.slots", "1.scratch")
	api.Script("Card #1", slices.Concat([]claudetest.Step{
		claudetest.Write(roofSpecPath, roofSpec), lingers().step, claudetest.Bash("mage plan submit"),
		claudetest.Bash(`mage ask "Which slate's best?" --choice "Welsh" --choice "Spanish"`),
		claudetest.Write("roof.txt", "slate"), claudetest.Write("tests/roof_test.sh", "# R1.1\n"),
		claudetest.Write(scratch+"/why.md", "Lay slate\n\nThe `roof` leaked.\n"),
	}, shell(
		"git add -A && git commit -F "+scratch+"/why.md",
		"mage gate",
		`mage pr --title "Lay slate" --summary-file "$SLOTKIT_SCRATCH/why.md" --note "It's dry." && mage pr wait && mage pr handoff`,
	), []claudetest.Step{claudetest.Say("Delivered.")})...)
	term := p.Terminal("slotkit", "slot", "--drain")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "allow")
	testrig.Eventually(t, "the question", func() bool {
		return slices.ContainsFunc(p.Asks(), func(ask inbox.Ask) bool { return ask.Kind == inbox.Verify })
	})
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Welsh")
	testrig.Equal(t, term.Wait(), 0)

	noToolFailed(t, api)
	testrig.Equal(t, p.Card(1).State, "done")
	testrig.Contains(t, p.Git("log", "-1"), "The `roof` leaked.", "It's dry.")
	testrig.Equal(t, strings.Fields(p.Git("ls-files")), []string{"README.md", roofSpecPath, "roof.txt", "slotkit.toml", "tests/roof_test.sh"})
}

func TestSandboxedSessionsSetTheirAsksAside(t *testing.T) {
	p, api := withClaude(t, "agent.sandbox = true", `plan.approval = "required"`, `agent.patience = "1s"`)
	stop := claudetest.Say("Stopping.")
	parts := p.Path("repo.slots", "1.scratch", "parts.jsonl")
	p.Add("Mend the roof")
	api.Script("Card #1:", claudetest.Write(roofSpecPath, roofSpec), lingers().step, claudetest.Bash("mage plan submit"), stop)
	p.Add("Paint the door")
	api.Script("Card #2:", claudetest.Bash(`mage ask "Which colour?" --choice "Red" --choice "Green"`), stop)
	p.Add("Build the house")
	api.Script("Card #3:", claudetest.Write(parts, `{"number": 1, "title": "Walls"}`+"\n"+`{"number": 2, "title": "Windows"}`),
		claudetest.Bash("mage card split --file "+parts), stop)
	testrig.Equal(t, p.Terminal("slotkit", "slot", "--drain").Wait(), 0)

	var asks []string
	for _, ask := range p.Asks() {
		asks = append(asks, fmt.Sprint(ask.Card, " ", ask.Kind, " ", p.Card(ask.Card).Attempts))
	}
	testrig.Equal(t, asks, []string{"1 plan 0", "2 verify 0", "3 split 0"})
	testrig.Equal(t, placeholdersOf(p), nil)
}

func TestSandboxHidesTokensAndRefusesTheRest(t *testing.T) {
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	defer server.Close()
	p, api := withClaude(t, "agent.sandbox = true", `agent.allow = ["WebFetch(domain:localhost)"]`,
		`gate.step = [{name = "token", run = "test -n \"$GITEA_TOKEN\""}]`)
	const secret = "s3cret-value"
	files := []string{"home/.config/gh/hosts.yml", "home/.config/tea/config.yml", "home/.git-credentials", "home/.netrc", "home/passwords", "repo/.git/slotkit/inbox.json"}
	for i, file := range files {
		p.At(p.Dir).Write(file, "# "+secret+"\n")
		files[i] = p.Path(file)
	}
	p.Git("config", "--global", "credential.helper", "store --file ~/passwords")
	p.Env = append(p.Env, "GH_TOKEN="+secret, "GITEA_TOKEN="+secret)
	p.Add("Mend the roof")
	fetch := "curl -fsS --noproxy '' "
	play(t, p, api,
		works("env; cat /proc/*/environ | tr '\\0' '\\n' | grep -c _TOKEN", "SLOTKIT_SLOT=1"),
		fails("for f in "+strings.Join(files, " ")+"; do sh -c \"cat $f\"; done", "inbox.json: Permission denied"),
		move{step: claudetest.Read(files[0]), label: "Read", fails: true},
		fails("touch "+p.Path("home", "stray"), "Read-only"),
		fails(`sh -c 'cd "$(printenv SLOTKIT_STATE)"; test -w .'`, ""),
		move{step: claudetest.Tool("Bash", claudetest.Input{"command": "printenv SANDBOX_RUNTIME", "dangerouslyDisableSandbox": true}), label: "opt out", want: "1"},
		fails(fetch+server.URL, "403"),
		works(fetch+strings.Replace(server.URL, "127.0.0.1", "localhost", 1), ""),
		works("slotkit gate", "passed"),
		works(`slotkit card park --reason "Enough" && slotkit end-session`, "The session ends"),
	)
	testrig.Equal(t, served.Load(), 1)
	for _, request := range api.Requests() {
		testrig.Lacks(t, request.Raw, secret, "sk-ant-dummy")
	}
}

func TestUsersOwnSandboxLandsACardAndKeepsRealFiles(t *testing.T) {
	p, api := withClaude(t)
	p.At(api.ConfigDir).Write("settings.json", `{"sandbox": {"enabled": true}}`)
	p.At(p.Path("home")).Write(".config/git/ignore", "*.bak")
	p.Add("Mend the roof")
	// A real file takes a protected path after the session has begun.
	realFile := move{label: "add .profile", step: claudetest.Do(func(claudetest.Request) claudetest.Step {
		p.Worktree(1).Write(".profile", "real", "old.bak", "ignored")
		return claudetest.Write("roof.txt", "slate")
	})}
	play(t, p, api,
		realFile,
		works("ls -l .bashrc", "crw"), // a device, so this is the sandbox
		lingers(),
		works("git add -A && git commit -m Work", "2 files changed"),
		works("mage gate", "passed"),
		works(`mage card note "It's #1, and {\"so\"}" | tail -1`, ""),
		works(`mage pr --title "Done" --summary "Why." --note NONE`, "Opened"),
		works("mage pr wait && mage pr handoff && mage end-session", "The session ends"),
	)
	testrig.Equal(t, strings.Fields(p.Git("ls-files")), []string{".profile", "README.md", "roof.txt", "slotkit.toml"})
}

// placeholdersOf lists the empty, read-only files in slot 1's worktree and at the top of the git folder.
func placeholdersOf(p slottest.Project) (found []string) {
	for _, pattern := range []string{"repo.slots/1/.*", "repo.slots/1/.claude/*", "repo/.git/*"} {
		paths, err := filepath.Glob(p.Path(pattern))
		testrig.Must(p.T, err)
		found = append(found, slices.DeleteFunc(paths, func(path string) bool { return !git.IsPlaceholder(path) })...)
	}
	return found
}

func TestPlaceholdersDoNotOutliveACrash(t *testing.T) {
	for _, victim := range []string{"client", "slot and client"} {
		t.Run(victim, func(t *testing.T) {
			p, api := withClaude(t, "agent.sandbox = true")
			p.Add("Mend the roof")
			api.Script("Card #1", claudetest.Write("draft.txt", "uncommitted"), claudetest.Bash("touch $SLOTKIT_SCRATCH/began; sleep 600"))
			resumed := make(chan struct{})
			api.Aside("This session was interrupted", claudetest.Hold(resumed))
			slot := p.Start("slotkit", "slot", "--headless")
			testrig.Eventually(t, "the command", func() bool { return p.Exists("repo.slots", "1.scratch", "began") })
			testrig.Contains(t, fmt.Sprint(placeholdersOf(p)), "config.lock", ".bashrc", ".claude/settings.json")
			record := p.Record(1)
			testrig.Eventually(t, "the transcript", func() bool { return strings.Contains(p.At("/").Read(record.Transcript), "draft.txt") })
			testrig.Equal(t, proc.Descends(record.PID, slot.Pid()), true)

			if victim != "client" {
				slot.Signal(syscall.SIGSTOP) // so that it dies with the client, and neither can clean up
			}
			testrig.Must(t, syscall.Kill(record.PID, syscall.SIGKILL))
			if victim != "client" {
				slot.Signal(syscall.SIGKILL)
				slot.Wait()
				testrig.Contains(t, fmt.Sprint(placeholdersOf(p)), "config.lock", ".bashrc")
				p.Start("slotkit", "slot", "--headless")
			}
			api.WaitFor("This session was interrupted")
			testrig.Equal(t, placeholdersOf(p), nil)
			p.Git("config", "roof.tiles", "2")
			saved := p.Git("ls-tree", "-r", "--name-only", git.Private+"saved/1")
			testrig.Equal(t, strings.Fields(saved), []string{"README.md", "draft.txt", "slotkit.toml"})
		})
	}
}
