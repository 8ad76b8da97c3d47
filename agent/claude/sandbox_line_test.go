package claude

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/driver/routine"
	"github.com/slotkit/slotkit/internal/testrig"
)

func plainLine(line, cwd string) (string, bool) {
	return routine.Place{Dir: cwd}.Respell(line, plainArg)
}

func TestLinesOfSlotkitsCommandsAreRespelledForTheExclusions(t *testing.T) {
	for line, want := range map[string]string{
		"mage gate":                                      "mage gate",
		"mage gate 2>&1 | tail -30":                      "mage gate",
		"go tool mage card list | head -n 5 | tail":      "go tool mage card list",
		"cd /repo/ && mage gate && slotkit pr wait":      "mage gate && slotkit pr wait",
		"mage gate | tail\nmage pr || mage status":       "mage gate; mage pr || mage status",
		"mage card note 'Use `x`' # why":                 "mage card note 'slotkit-escaped:Use %60x%60'",
		"mage card add A --body-file - <<'E'\nB\nE":      "mage card add A --body 'slotkit-escaped:B%0A'",
		"mage card park --reason-file - <<'E'\nB\nE":     "mage card park --reason 'slotkit-escaped:B%0A'",
		"mage pr --note \"$(cat <<'E'\nIt's so.\nE\n)\"": `mage pr --note 'It'\''s so.'`,
	} {
		got, ok := plainLine(line, "/repo")
		if !ok || got != want {
			t.Errorf("%q became %q (%t), want %q", line, got, ok, want)
		}
	}
}

func TestALineThatDoesAnythingElseIsLeftAlone(t *testing.T) {
	for _, line := range []string{
		"", "ls | tail", "mage", "mage test | tail", "mage card edit 1 | tail", "./mage gate | tail", "mage gate '",
		"git commit && mage gate", "mage gate; ls", "ls | mage gate", "mage gate | grep FAIL", "mage gate | tail -3 notes", "mage gate | tail -f",
		"mage gate | tail > log", "mage gate > log", "mage gate 2>log", "mage gate &", "! mage gate", "(mage gate)", "A=1 mage gate",
		"cd /other && mage gate", "cd /repo || mage gate", "! cd /repo && mage gate",
		"mage card note $HOME", `mage card note "$(ls)"`, "mage card note \"`ls`\"", "mage card note *.go", "mage card note ~", "mage card note {a,b}",
		`mage card note $'a\n'`, "mage card note \"$(cat notes <<'E'\na\nE\n)\"", "mage card note \"$(cat <<E\n$HOME\nE\n)\"",
		"mage card split --file - <<'E'\na\nE", "mage pr check --body-file - <<'E'\na\nE", "mage pr --summary-file - < notes",
		"mage\rgate | tail", "mage card note 'a\x1bb'", "cd /repo/link/.. && mage gate", "mage gate | tail '-n 5'", "mage card note a^b",
	} {
		if got, ok := plainLine(line, "/repo"); ok {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestARespelledCommandGetsTheArgumentsThatBashWouldGiveIt(t *testing.T) {
	t.Setenv(envIgnoreFile, "set")
	argsOf := func(line string) []string {
		cmd := exec.Command("bash", "-c", `mage() { printf '%s\0' "$@"; }; `+line)
		cmd.Env = []string{"PATH=/usr/bin:/bin"}
		out, err := cmd.Output()
		testrig.Must(t, err)
		return strings.Split(string(out), "\x00")
	}
	for _, words := range []string{
		`'' "" a=b =c --flag="a b"`, `'it'\''s' a\ b \\ \$x`, "'`a` $(b) ${c} \\ 50% + é\n\n## d'", "\"\\`a\\` \\$b \\\" \\\\ \\n ! a\\\nb\"",
		"slotkit-escaped:%41", "\"<$(cat <<'E'\n`a` $b \\\\ \\$\n\nE\n)>\"", "\"$(cat <<E\nplain 'text'\nE\n)\"", "a\\\nb \\\n c",
	} {
		line := "mage card note " + words
		plain, ok := plainLine(line, "/repo")
		if !ok || strings.ContainsAny(plain, "`$\n") {
			t.Fatalf("%q became %q (%t)", line, plain, ok)
		}
		testrig.Equal(t, claudeCode{}.RestoreArgs(argsOf(plain)), argsOf(line))
	}
}
