package systest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const slotFolder = ".git/slotkit/slots/1/"

// withoutGo returns the project with a PATH that has the system's programs, except for Go and Mage.
func withoutGo(p slottest.Project) slottest.Project {
	testrig.Must(p.T, os.Remove(p.Path("bin", "go")))
	for _, pattern := range []string{"/usr/bin/*", "/bin/*"} {
		programs, err := filepath.Glob(pattern)
		testrig.Must(p.T, err)
		for _, program := range programs {
			if name := filepath.Base(program); name != "go" && name != "mage" {
				_ = os.Symlink(program, p.Path("bin", name)) // of two with one name, the first stays
			}
		}
	}
	return slottest.Project{Repo: p.With("PATH=" + p.Path("bin"))}
}

// toldToSession returns the skill and the brief of slot 1's latest session.
func toldToSession(p slottest.Project) (told string) {
	const skill = "plugin/skills/work-queue/"
	for _, file := range []string{skill + "SKILL.md", skill + "references/mend.md", skill + "references/plan.md", skill + "references/stuck.md", "handouts/brief.md"} {
		told += p.Read(slotFolder + file)
	}
	return told
}

func TestTheBinaryAloneAdoptsARepositoryAndLandsACard(t *testing.T) {
	p := withoutGo(project(t, `agent.command = ["claude"]`))
	// The stand-in plays the sessions, behind a script that answers doctor's questions.
	p.At(p.Path("bin")).Write("claude", fmt.Sprintf(`#!/bin/sh
case $1 in --version) echo "2.2.0 (Claude Code)";; auth) echo '{"loggedIn": true}';; plugin) ;; *) exec %s stand-in "$@";; esac
`, testrig.Binary(t)))
	p.OK("chmod", "+x", p.Path("bin", "claude"))
	p.At(p.Path("home")).Write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, p.Root))
	var printed strings.Builder
	run := func(args ...string) string {
		result := p.Run("slotkit", args...)
		if result.Code != 0 {
			t.Fatalf("slotkit %q gave %+v", args, result)
		}
		printed.WriteString(result.Stdout + result.Stderr)
		return result.Stdout + result.Stderr
	}
	run("init")
	p.Commit("Adopt slotkit")
	testrig.Contains(t, run("doctor"), "it is not on PATH; it is needed only to build", "`slotkit slot` starts one")
	testrig.Contains(t, run("status"), "`slotkit slot` starts one")
	run("gate", "--install-hook")
	run("card", "add", "Mend the roof")
	run("slot", "--drain")
	testrig.Equal(t, p.Card(1).State, "done")
	testrig.Contains(t, run("status"), "stopped: slot 1")
	testrig.Contains(t, run("report"), "Mend the roof")
	testrig.Contains(t, run("up"), "slotkit slot 1")

	testrig.Equal(t, regexp.MustCompile(`.*\bmage\b.*`).FindAllString(printed.String(), -1), nil)
	told := toldToSession(p)
	testrig.Contains(t, told, "Commit, then run `slotkit gate`", "&& slotkit pr wait &&", "the skill's `slotkit` commands")
	testrig.Equal(t, regexp.MustCompile(`(?i).*\bmage\b.*`).FindAllString(told, -1), nil)
}

func TestASessionRunsTheSlotsCopyAndNotTheOneOnPath(t *testing.T) {
	p := project(t, `agent.command = ["wrapper"]`)
	p.At(p.Path("bin")).Write("slotkit", "#!/bin/sh\necho another release\n",
		"wrapper", fmt.Sprintf("#!/bin/sh\nslotkit --version > %s\nexec %s stand-in \"$@\"\n", p.Path("version"), testrig.Binary(t)))
	p.OK("chmod", "+x", p.Path("bin", "slotkit"), p.Path("bin", "wrapper"))
	p.Add("Mend the roof")
	p.Drain()
	testrig.Equal(t, p.Read("../version"), p.Slotkit("--version")+"\n")
}

// The session types `mage`, which it always has. What it leaves for the person names the person's own command.
func TestASlotOfGoToolMageNamesACommandForEachReader(t *testing.T) {
	p := project(t, `plan.approval = "required"`, `agent.patience = "100ms"`)
	p.Add("Mend the roof")
	slottest.Project{Repo: p.With(invoked.Env + "=" + invoked.GoToolMage)}.Drain()
	told := toldToSession(p)
	testrig.Contains(t, told, "Commit, then run `mage gate`", "If Mage cannot start", "the skill's `mage` commands")
	testrig.Lacks(t, told, invoked.GoToolMage)
	testrig.Contains(t, p.Slotkit("card", "show", "1", "--json"), "run `go tool mage plan approve 1`")
}
