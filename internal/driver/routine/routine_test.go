package routine_test

import (
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/driver/routine"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyLinesThatCanDoNothingElseAreAllowed(t *testing.T) {
	place := routine.Place{Dir: t.TempDir(), Writable: t.TempDir()}
	testrig.Must(t, os.Symlink(place.Dir, place.Writable+"/link"))
	folders := strings.NewReplacer("@DIR", place.Dir, "@OWN", place.Writable)
	for want, lines := range map[bool][]string{
		true: {
			"mage card add \"A title\" --body \"Part of #3.\n\n## Scope\n- \\`Comma\\` costs \\$5\"",
			"cd @DIR && go tool mage gate 2>&1 | tail -n 30; slotkit pr --note='a `b` $c' >/dev/null || echo no",
			"mage card add T --body-file - <<'EOT'\n# $(uname) `uname`\nEOT",
			"mkdir -p @OWN/a && cat > @OWN/a/b.md <<\"EOT\"\n{\"a\"}\nEOT\nmage pr --summary-file - < @OWN/a/b.md",
			"echo a >> @OWN/a", "sed -i 's/a b/c/g' @OWN/a; mv @OWN/a @OWN/b; rm -rf @OWN/b",
			"slotkit", "slotkit --help", "slotkit help card close", "slotkit card close 3 -h | head -5", "mage -l", "go tool mage -h deploy",
		},
		false: {
			"", "mage", "mage deploy", "mage card", "mage card close 3", "mage gateway", "./mage gate", "mage -d .. gate", "mage -l deploy",
			"mage up --help", "slotkit land", "slotkit deploy --help", "slotkit card close 3 --reason --help", "slotkit tell2 -- -h",
			"mage gate; uname", "uname | mage gate", "mage gate &", "(mage gate)", "A=1 mage gate", "cd / && mage gate", "mage gate 'open",
			"mage pr --note \"`uname`\"", "mage pr --note \"$(uname)\"", "mage pr --note $HOME", "mage pr --note $'a'", "mage pr *", "mage pr ~",
			"mage pr {a,b}", "mage pr =ls", "mage pr <(uname)", "mage pr \\\r\nuname", "mage pr <<EOT\n$(uname)\nEOT", "mage pr <<< a",
			"mage pr --note \"$(cat <<'E'\na\nE\n)\"", "mage pr <<EOT\na\nEOT", `mage pr a\ b`, `touch "@OWN/\$a"`, "cd @DIR/a/.. && mage gate",
			"mage gate > log", "mage gate >& log", "mage gate &> log", "mage gate {PATH}>/dev/null", "mage pr < /etc/passwd",
			"mage gate; cat /etc/passwd", "mage gate; tail -n 1 /etc/passwd", "mage gate; head /etc/passwd", "mage gate | tail -f",
			"rm -rf @OWN", "rm @OWN/../a", "rm @OWN-2/a", "touch @OWN/link/a", "touch @OWN/.bashrc", "cp /etc/passwd @OWN/a", "cp -s @OWN/a @OWN/b",
			"sed -i '1e uname' @OWN/a", "sed -i s/a/b/e @OWN/a", "sed -i 's/a/b/w c' @OWN/a", "sed -i s/a/b/ a",
		},
	} {
		for _, line := range lines {
			if place.Allows(folders.Replace(line)) != want {
				t.Errorf("%q: want %v", line, want)
			}
		}
	}
	testrig.Equal(t, routine.Place{Dir: "/"}.Allows("touch /a"), false)
	testrig.Equal(t, routine.Place{Dir: place.Dir, Writable: place.Dir}.Allows("cp a --target-directory=b"), false)
}

func TestALineIsBareOnlyWhereARuleIsEnough(t *testing.T) {
	for line, want := range map[string]bool{
		"mage gate 2>&1 | tail -5 && mage pr": true,
		`mage pr --note "# A"`:                false,
		"mage gate > log":                     false,
		"slotkit card --help":                 false,
	} {
		testrig.Equal(t, routine.IsBare(line), want)
	}
}

func TestAVariableIsSpelledOutOnlyWhereItWouldExpand(t *testing.T) {
	for line, want := range map[string]string{
		`cp $TMP/a "${TMP}/b"`:                `cp /t/a "/t/b"`,
		`echo '$TMP' \$TMP $TMPDIR ${TMP:-x}`: `echo '$TMP' \$TMP $TMPDIR ${TMP:-x}`,
		"cat <<A >$TMP/é\n$TMP\nA":            "cat <<A >/t/é\n/t\nA",
		"cat <<'A'\n$TMP\nA":                  "cat <<'A'\n$TMP\nA",
		"echo $TMP 'open":                     "echo $TMP 'open",
	} {
		testrig.Equal(t, routine.SpellOut(line, "TMP", "/t"), want)
	}
	testrig.Equal(t, routine.SpellOut("ls $TMP", "TMP", "/my files"), "ls $TMP")
	testrig.Equal(t, routine.SpellOut("ls $TMP/", "TMP", ""), "ls $TMP/")
}

func TestHelpNeverRunsATargetOfTheRepositorys(t *testing.T) {
	for line, want := range map[string]string{
		"mage up --help | head; go tool mage help card": "slotkit up --help | head; slotkit help card",
		"mage deploy --help; mage up; mage gate --help": "mage deploy --help; mage up; mage gate --help",
		"echo mage up --help; A=1":                      "echo mage up --help; A=1",
	} {
		testrig.Equal(t, routine.DirectHelp(line), want)
	}
}
