package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/workspace"
)

const aGate = "[[gate.step]]\nname = 'test'\nrun = 'cd . && f() { gone; }; f; gone || true; git status'\n"

// patient is a repository in which doctor finds nothing. Its client is a script; internal/e2e asks the real one.
type patient struct {
	*testrig.Repo
	origin *testrig.Repo
}

func newPatient(t *testing.T) patient {
	t.Parallel()
	repo := testrig.New(t).Init("repo", "slotkit.toml", aGate)
	p := patient{repo, repo.Publish()}
	p.program("mage", "echo Mage Build Tool v1.17.2")
	p.program("claude", `case $1 in --version) echo "2.2.0 (Claude Code)";; auth) echo '{"loggedIn": true}';; esac`)
	p.At(p.Path("home")).Write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, repo.Root))
	return p
}

// program puts a script in the place of a program on the PATH.
func (p patient) program(name, script string) {
	_ = os.Remove(p.Path("bin", name))
	// Written by another process, since a file that this one has open cannot be run by a parallel test's child.
	p.OK("sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0"`, p.Path("bin", name), script)
}

// complaints returns the findings that are not ok, one to a line.
func (p patient) complaints() string {
	p.T.Helper()
	result := p.Run("slotkit", "doctor", "--json")
	var findings []driver.Finding
	testrig.Must(p.T, json.Unmarshal([]byte(result.Stdout), &findings))
	var lines strings.Builder
	for _, f := range findings {
		if f.Severity != driver.OK {
			fmt.Fprintf(&lines, "%s %s: %s -> %s\n", f.Severity, f.Check, strings.ReplaceAll(f.Detail, "\n", " "), f.Fix)
		}
	}
	testrig.Equal(p.T, result.Code == 1, strings.Contains("\n"+lines.String(), "\nfail "))
	return lines.String()
}

func TestDoctorPassesASoundRepositoryAndLeavesNoRef(t *testing.T) {
	p := newPatient(t)
	before := p.origin.Git("for-each-ref")
	testrig.Contains(t, p.Slotkit("doctor"), "ok    claims       origin takes refs under refs/slotkit", "Slots can work here")
	testrig.Equal(t, p.complaints(), "")
	testrig.Contains(t, p.Slotkit("doctor", "--json"), `{"check":"claims","verdict":"ok","detail":"origin takes refs`)
	testrig.Lacks(t, p.Slotkit("doctor"), "Codex")
	testrig.Equal(t, p.origin.Git("for-each-ref"), before)
}

func TestDoctorNamesEachFaultAndItsFix(t *testing.T) {
	configure := func(p patient, settings string) { p.Commit("Configure", "slotkit.toml", settings); p.Git("push", "-q") }
	claim := func(p patient, owner func(*card.Queue) card.Owner) {
		p.Slotkit("card", "add", "Held")
		ws, err := workspace.Open(p.T.Context(), p.Root)
		testrig.Must(p.T, err)
		q, err := card.Open(p.T.Context(), ws)
		testrig.Must(p.T, err)
		_, err = q.Claim(p.T.Context(), 1, owner(q))
		testrig.Must(p.T, err)
	}
	for want, spoil := range map[string]func(patient){
		"fail git: 2.30.1 is too old|install git 2.38": func(p patient) {
			real, _ := os.Readlink(p.Path("bin", "git"))
			p.program("git", `case "$*" in *\ version|version) echo git version 2.30.1;; *) exec '`+real+`' "$@";; esac`)
		},
		"fail git: it does not know who you are|user.email": func(p patient) { p.At(p.Path("home")).Write(".gitconfig", "[user]\nuseConfigOnly = true\n") },
		"fail Claude Code: cannot start|agent.command":      func(p patient) { configure(p, "agent.command = ['./gone']\n"+aGate) },
		"fail Claude Code:|broken|install Claude Code":      func(p patient) { p.program("claude", "echo broken >&2; exit 1") },
		"warn Claude Code:|does not answer as Claude Code":  func(p patient) { p.program("claude", "echo 1.0") },
		"fail Claude Code: 2.1.9 is older|claude update": func(p patient) {
			p.program("claude", `case $1 in --version) echo "2.1.9 (Claude Code)";; auth) echo '{"loggedIn": true}';; esac`)
		},
		"fail trust:|run `claude` once":                   func(p patient) { p.At(p.Path("home")).Write(".claude.json", "{}") },
		"fail plugin: check agent.instructions":           func(p patient) { configure(p, "agent.instructions = 'gone.md'\n"+aGate) },
		"fail template: check pr.template":                func(p patient) { configure(p, "pr.template = 'gone.md'\n"+aGate) },
		`fail forge: cannot use the remote "gone"`:        func(p patient) { configure(p, "remote = 'gone'\n"+aGate) },
		"fail forge: no token|gh auth login":              func(p patient) { configure(p, githubdouble.New(p.origin).Config()+aGate) },
		"fail base: origin/main lacks .slotkit/|and push": func(p patient) { p.Commit("Adopt", ".slotkit/manifest.json", "{}") },
		"warn base: slotkit.toml here is not|commit":      func(p patient) { p.Write("slotkit.toml", aGate+"# edited\n") },
		"fail base: origin has no branch trunk|git push":  func(p patient) { configure(p, "base = 'trunk'\n"+aGate) },
		"fail claims: origin does not take|refs/heads/slotkit": func(p patient) {
			p.origin.Git("config", "receive.hideRefs", "refs/slotkit")
		},
		`fail gate: "test" runs gone|install it`: func(p patient) { configure(p, "gate.step = [{name = 'test', run = 'true && A=1 gone | cat'}]") },
		`warn gate: "worktree.setup" runs ./x`:   func(p patient) { configure(p, "worktree.setup = './x'\n"+aGate) },
		"warn gate: it has no steps|gate.step":   func(p patient) { configure(p, "") },
		"warn state:|session.json is damaged|slotkit slot 1": func(p patient) {
			p.Write(filepath.Join(".git", "slotkit", "slots", "1", "session.json"), "{")
		},
		"warn state: card #1 is held by slot 2|slotkit slot 2": func(p patient) { claim(p, func(q *card.Queue) card.Owner { return q.Slot(2) }) },
		"warn state: the claim of|has run out|card revoke 1": func(p patient) {
			configure(p, "cards.lease = '1ms'\n"+aGate)
			claim(p, func(*card.Queue) card.Owner { return card.Owner{Clone: "other", Host: "other", Slot: 1} })
		},
	} {
		t.Run(strings.Split(want, "|")[0], func(t *testing.T) {
			p := newPatient(t)
			spoil(p)
			got := p.complaints()
			testrig.Contains(t, got, strings.Split(want, "|")...)
			if strings.Count(got, "\n") != 1 {
				t.Errorf("want one finding, got:\n%s", got)
			}
		})
	}
}

func TestDoctorWantsGoAndMageOnlyOfThoseWhoTypeMage(t *testing.T) {
	golang := func(version, toolchain string) string {
		return fmt.Sprintf("case $1 in version) echo go version go%s linux/amd64;; env) echo %s;; *) exit 1;; esac", version, toolchain)
	}
	for name, c := range map[string]struct{ program, script, want string }{
		"a Go that cannot switch": {"go", golang("1.20.3", ""), "fail Go: 1.20.3 is too old to build slotkit -> install Go"},
		"a Go that may not":       {"go", golang("1.22.1", "local"), "GOTOOLCHAIN keeps it from switching -> install Go"},
		"a Go that may":           {"go", golang("1.21.0", "auto"), ""},
		"a recent Go":             {"go", golang("1.26.0", "local"), ""},
		"a broken Go":             {"go", "exit 1", "fail Go: `go version` failed"},
		"no Mage":                 {"mage", "exit 127", "fail Mage: it is not on PATH -> go install"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			p.program(c.program, c.script)
			testrig.Equal(t, p.complaints(), "")
			p.Repo = p.With(invoked.Env + "=" + invoked.Mage)
			got := p.complaints()
			testrig.Contains(t, got, c.want)
			testrig.Equal(t, got == "", c.want == "")
		})
	}
}

func TestDoctorSuggestsRulesThatCanBePasted(t *testing.T) {
	p := newPatient(t)
	configure := func(agent string) string {
		p.Commit("Configure", "Cargo.toml", "", "slotkit.toml", "[agent]\n"+agent+"\n"+aGate)
		p.Git("push", "-q")
		return p.complaints()
	}
	got := configure("")
	testrig.Contains(t, got, "warn allow: agent.allow is empty", `"Bash(cargo test *)"`)
	_, suggested, _ := strings.Cut(got, "slotkit.toml: ")
	testrig.Equal(t, configure(suggested), "")
	testrig.Lacks(t, configure("sandbox = true"), "agent.allow")
	testrig.Lacks(t, configure("permission_mode = 'bypassPermissions'"), "agent.allow")
}

func TestDoctorChecksTheTokenAndInitCreatesLabelsOnRequest(t *testing.T) {
	p := newPatient(t)
	hub := githubdouble.New(p.origin)
	p.Repo = p.With(hub.Env()...)
	p.Write("slotkit.toml", hub.Config()+aGate)
	p.Slotkit("init")
	p.Slotkit("init", "--labels", "--dry-run")
	p.Commit("Adopt")
	p.Git("push", "-q")
	testrig.Contains(t, p.complaints(), "warn labels: missing: ", "agent:ready", "priority:0", "slotkit init --labels")
	p.Slotkit("init", "--labels")
	testrig.Equal(t, p.complaints(), "")
	p.Repo = p.With("GH_ENTERPRISE_TOKEN=" + githubdouble.Token(forgetest.Outsider))
	testrig.Contains(t, p.complaints(), "fail forge: outsider cannot write")
}
