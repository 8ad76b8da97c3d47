package guard_test

import (
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/internal/testrig"
)

// policy lays out slot 1 beside slot 2, with links from its worktree into the main checkout.
func policy(t testing.TB, slots string) guard.Policy {
	box := testrig.New(t)
	p := guard.Policy{Worktree: box.Path(slots, "1"), Main: box.Path("repo"), Slots: box.Path(slots), GitCommon: box.Path("repo", ".git"),
		Branch: "card/7-x", Base: "main", Remote: "origin", Namespace: "refs/slotkit", Copied: []string{".env", "config/*.key"},
		MayPush: func() error { return nil }}
	box.At(box.Dir).Write("repo/src/a.go", "", slots+"/2/a.go", "", slots+"/1/config/a.key", "", slots+"/1/.git", "gitdir: "+p.GitCommon+"/worktrees/1\n",
		slots+"/1/lib/.git", "gitdir: "+p.GitCommon+"/worktrees/1/modules/lib\n")
	testrig.Must(t, os.Symlink(p.Main+"/src", p.Worktree+"/link"))
	testrig.Must(t, os.Symlink(p.Main+"/new", p.Worktree+"/dangling"))
	testrig.Must(t, os.Symlink("loop", p.Worktree+"/loop"))
	return p
}

// cases reads testdata/commands.txt: each command, with a part of its refusal or "".
func cases(t testing.TB) (all [][2]string) {
	raw, err := os.ReadFile("testdata/commands.txt")
	testrig.Must(t, err)
	var want string
	for line := range strings.SplitSeq(string(raw), "\n") {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			want = strings.TrimPrefix(heading, "allowed")
		} else if line != "" && line[0] != '#' {
			all = append(all, [2]string{strings.ReplaceAll(line, "⏎", "\n"), want})
		}
	}
	return all
}

func verdict(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s\n got %v\nwant %q", what, err, want)
	}
}

func TestShell(t *testing.T) {
	for _, slots := range []string{"repo.slots", "repo/.slots"} {
		p := policy(t, slots)
		t.Setenv("HOME", p.Main+"/..")
		places := strings.NewReplacer("@MAIN", p.Main, "@OWN", p.Worktree, "@TMP", t.TempDir())
		for _, c := range cases(t) {
			command := places.Replace(c[0])
			verdict(t, command, p.Shell(command, p.Worktree), c[1])
		}
		verdict(t, "an earlier cd", p.Shell("touch x", p.Main), "main checkout")
	}
}

func TestWrite(t *testing.T) {
	for _, slots := range []string{"repo.slots", "repo/.slots"} {
		p := policy(t, slots)
		t.Setenv("HOME", p.Main+"/..")
		for path, want := range map[string]string{
			"new/file.go": "", p.Worktree + "/.gitignore": "", p.Main + "2/x": "", "~/.claude/plans/p.md": "", "loop/x": "",
			p.Main + "/src/a.go": "at " + p.Worktree + "/src/a.go", "~/repo/x": "main checkout",
			"link/a.go": "main checkout", "link/../x": "main checkout", "dangling": "main checkout",
			"../2/a.go": "other slots", "../10/a.go": "other slots", "missing/../../2/a.go": "other slots",
			p.GitCommon + "/slotkit/x": "slotkit's state", p.GitCommon + "/hooks/pre-commit": "git's own", ".git": "git's own", "": "names no file",
		} {
			verdict(t, path, p.Write(path, p.Worktree), want)
		}
	}
}

func TestOnlySlotkitsOwnDelegateTargetPasses(t *testing.T) {
	p := policy(t, "repo.slots")
	const refusal = "not slotkit's target"
	for target, want := range map[string]string{"Delegate": "", "SlotkitDelegate": refusal} {
		testrig.Must(t, os.WriteFile(p.Worktree+"/slotkit_magefile.go", []byte("package main\nfunc "+target+"() {}\n"), 0o600))
		for _, command := range []string{"mage delegate x", "go tool mage delegate --help"} {
			verdict(t, command, p.Shell(command, p.Worktree), want)
		}
		verdict(t, "the binary", p.Shell("slotkit delegate x; mage -h delegate", p.Worktree), "")
	}
}

func TestWhatIsTooLargeIsRefused(t *testing.T) {
	p := policy(t, "repo.slots")
	verdict(t, "long", p.Shell("echo "+strings.Repeat("x", guard.MaxCommand), ""), "over the limit")
	verdict(t, "a long here-document", p.Shell("cat > x <<'E'\n"+strings.Repeat("git push\n", 20000)+"E", ""), "")
	for _, command := range []string{
		strings.Repeat("while x; do ", 40) + "x" + strings.Repeat("; done", 40),
		strings.Repeat("eval ", 100) + "x",
		strings.Repeat("nice ", 40000) + "x",
		"echo " + strings.Repeat("$(x ", 2000) + strings.Repeat(")", 2000),
		strings.Repeat("if x; then cd a; else cd b; fi; ", 40),
	} {
		verdict(t, command[:20], p.Shell(command, ""), "too complex")
	}
}

func TestCommands(t *testing.T) {
	testrig.Equal(t, guard.Commands("export A=1\nB=2\nif CI=1 go test './...' >log; then echo \"$(git log -1)\" | tee x; fi # done"),
		[]string{"export A=1", "CI=1 go test './...'", `echo "$(git log -1)"`, "git log -1", "tee x"})
	testrig.Equal(t, guard.Commands("echo 'open"), nil)
}

// FuzzShell checks that nothing before a force-push makes the guard panic or overlook it.
func FuzzShell(f *testing.F) {
	p := policy(f, "repo.slots")
	for _, c := range cases(f) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, before string) {
		const push = "/usr/bin/git push -f"
		script := before + "\n\n" + push
		found := guard.Commands(script)
		if err := p.Shell(script, ""); err == nil && len(found) > 0 && found[len(found)-1] == push &&
			!strings.Contains(before, "(") && !strings.Contains(before, "function") {
			t.Fatalf("%q passed", script)
		}
	})
}
