package systest

import (
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// layoutGate passes only on the whole tree, and on a secret that can be read.
const layoutGate = `gate.step = [{name = "check", run = "test -f far/away.txt && grep -q plain secret"}]`

func TestACardLandsInEachLayoutAndAFreshClonePassesTheGate(t *testing.T) {
	for name, layout := range map[string]struct {
		make     string // run in the sandbox, which has repo and its origin repo.git
		checkout string
		base     string // what is cloned afterwards, if not repo.git
		card     string // one more thing that the card's session does
		unlock   string // run in the fresh clone
		after    string // must pass in the sandbox
	}{
		"a bare repository with worktrees": {checkout: "p/main",
			make: "git clone -q --bare repo.git p/.bare; cd p; echo 'gitdir: ./.bare' >.git; git worktree add -q main main; git worktree add -q -b side side"},
		"a worktree inside a bare repository, off its default branch": {checkout: "b.git/work", after: "test -d b.git.slots/1",
			make: "git clone -q --bare repo.git b.git; git -C b.git worktree add -q -b work work"},
		"a git folder elsewhere, with no remote": {checkout: "work", base: "work", after: "test -f work/card.txt",
			make: "git clone -q --separate-git-dir store repo.git work; git -C work remote remove origin"},
		"a submodule": {checkout: "outer/sub", after: `test -z "$(git -C outer status --porcelain)"`,
			make: `git init -q outer; cd outer; git -c protocol.file.allow=always submodule -q add "$PWD/../repo.git" sub; git commit -qm sub`},
		"a shallow clone of another branch": {checkout: "work", after: "test -f work/.git/shallow",
			make: `git -C repo push -q origin main:side; git clone -q --depth=1 --branch=side "file://$PWD/repo.git" work`},
		"a partial and sparse clone": {checkout: "work", after: "test ! -e work/far",
			make: `git -C repo.git config uploadpack.allowFilter true; git clone -q --filter=tree:0 --sparse "file://$PWD/repo.git" work`},
		"a remote given by a relative path": {checkout: "repo", card: "git fetch -q origin && touch ../../fetched", after: "test -f fetched",
			make: "git -C repo remote set-url origin ../repo.git"},
		"git-crypt": {checkout: "repo", card: "echo more >>secret", unlock: "git-crypt unlock ../key; grep -q more secret",
			after: "! git -C repo.git show main:secret | grep -q plain",
			make: "cd repo; git-crypt init; git-crypt export-key ../key; echo 'secret filter=git-crypt diff=git-crypt' >.gitattributes; " +
				"echo again >>secret; git add -A; git commit -qm Encrypt; git push -q"},
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t, layoutGate)
			p.Commit("Add files", "far/away.txt", "far\n", "secret", "plain\n")
			p.Publish()
			box := p.At(p.Dir)
			box.OK("sh", "-ec", layout.make)
			p.Repo = p.At(p.Path(layout.checkout))
			script := []string{"run echo landed >card.txt"}
			if layout.card != "" {
				script = append(script, "run "+layout.card)
			}
			p.Add("Mend the roof", script...)

			log := p.Drain()
			if card := p.Card(1); card.State != "done" || card.Attempts != 1 {
				t.Fatalf("the card is %s after %d attempts:\n%s", card.State, card.Attempts, log)
			}
			box.OK("sh", "-ec", layout.after)
			base := "repo.git"
			if layout.base != "" {
				base = layout.base
			}
			testrig.Equal(t, p.CheckFreshClone(p.Path(base), layout.unlock).Read("card.txt"), "landed\n")
		})
	}
}

func TestACardThatAKilledSlotHeldLandsAfterTheFolderMoves(t *testing.T) {
	for name, move := range map[string]string{
		"without its slots": "mkdir new; mv repo new/name",
		"with its slots":    "mkdir new; mv repo new/name; mv repo.slots new/name.slots",
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			origin := p.Publish()
			slot := hanging(p)
			slot.Signal(syscall.SIGKILL)
			slot.Wait()
			p.At(p.Dir).OK("sh", "-ec", move)
			p.Repo = p.At(p.Path("new", "name"))

			p.Drain()
			testrig.Equal(t, p.Card(1).State, "done")
			fresh := p.CheckFreshClone(origin.Root)
			testrig.Equal(t, fresh.Read("committed.txt")+fresh.Read("loose.txt"), "one\ntwo\n")
		})
	}
}

func TestACopyOfACloneLeavesTheOriginalsCardAlone(t *testing.T) {
	p := project(t)
	p.Publish()
	slot := hanging(p)
	slot.Signal(syscall.SIGKILL)
	slot.Wait()
	p.At(p.Dir).OK("cp", "-a", "repo", "copy")
	duplicate := slottest.Project{Repo: p.At(p.Path("copy"))}
	duplicate.Add("Paint the door", "run echo red >door.txt")

	testrig.Lacks(t, duplicate.OK("slotkit", "slot", "1", "--once")+duplicate.Card(2).Text, "Resuming")
	testrig.Equal(t, duplicate.Card(1).State, "working")
	testrig.Equal(t, p.Worktree(1).Read("loose.txt"), "two\n")
	p.Drain()
	testrig.Equal(t, []string{p.Card(1).State, p.Card(2).State}, []string{"done", "done"})
}

func TestSessionAndLandingTestTheirOwnCodeInAnActivatedVirtualenv(t *testing.T) {
	p := project(t, "cards.max_attempts = 1", `gate.step = [{name = "check", run = "python3 -B -c 'import app, lib; assert app.V == lib.V'"}]`)
	p.Commit("Add code", "src/app.py", "V = 1\n", "libs/lib.py", "V = 1\n")
	origin := p.Publish()
	p.OK("python3", "-m", "venv", "--without-pip", p.Path("venv"))
	site := p.OK(p.Path("venv", "bin", "python3"), "-c", "import site; print(site.getsitepackages()[0])")
	p.At(strings.TrimSpace(site)).Write("__editable__.app.pth", p.Root+"/src\n")
	p.Repo = p.With("PATH="+p.Path("venv", "bin")+":"+p.Path("bin")+":"+p.SystemPath(), "PYTHONPATH="+p.Root+"/libs")
	p.Add("Break it", "run echo V = 3 >src/app.py")
	p.Add("Change both", "run echo V = 2 >src/app.py; echo V = 2 >libs/lib.py", "run python3 -B -c 'import app, lib; print(app.V, lib.V)' >seen.txt")

	p.Drain()
	testrig.Equal(t, []string{p.Card(1).State, p.Card(2).State}, []string{"parked", "done"})
	testrig.Equal(t, origin.Git("show", "main:seen.txt"), "2 2")
}

func TestAPassInASparseCheckoutDoesNotAnswerForLanding(t *testing.T) {
	p := project(t, `gate.step = [{name = "check", run = "! grep -rqs BROKEN far"}]`)
	p.Commit("Add a file", "far/away.txt", "far\n")
	origin := p.Publish()
	before := origin.Git("rev-parse", "main")
	p.Add("By hand")
	p.Git("switch", "-qc", p.Slotkit("card", "claim", "1"))
	p.Commit("Break it", "far/away.txt", "BROKEN\n")
	p.Git("sparse-checkout", "set", "near")
	testrig.Contains(t, p.Slotkit("gate", "--json"), `"absent_files":1`)
	p.Slotkit("pr", "--note", "none")
	p.Slotkit("pr", "handoff")

	p.Run("slotkit", "land")
	testrig.Contains(t, p.Card(1).Text, "The gate fails on its merge")
	testrig.Equal(t, origin.Git("rev-parse", "main"), before)
}
