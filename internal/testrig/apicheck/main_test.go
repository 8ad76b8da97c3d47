package main

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyIncompatibleChangesFail(t *testing.T) {
	t.Parallel()
	const (
		goMod = "module example.test/m\n\ngo 1.26.0\n"
		card  = "package card\ntype Claim struct{ Owner string }\nfunc (Claim) Renew() {}\nfunc Take() Claim { return Claim{} }\n"
		pr    = "package pr\nimport \"example.test/m/card\"\nfunc Open(card.Claim) {}\n"
		alias = "package card\nimport \"example.test/m/internal/lease\"\ntype Claim = lease.Lease\nfunc Take() Claim { return Claim{} }\n"
	)
	box := testrig.New(t)
	old := box.At(box.Path("old"))
	old.Write("go.mod", goMod, "card/card.go", card, "pr/pr.go", pr,
		"hook/main.go", "package main\nfunc Run() {}\nfunc main() {}\n", "internal/git/git.go", "package git\nfunc Run() {}\n")
	moved := func(lease string) []string {
		return []string{"card/card.go", alias, "pr/pr.go", pr, "internal/lease/lease.go", "package lease\n" + lease}
	}
	for name, c := range map[string]struct {
		files []string
		want  string // in the error; "" for none
	}{
		"a name is added, a command and an internal package go": {[]string{"card/card.go", card + "func New() {}\n", "pr/pr.go", pr}, ""},

		"a name goes":                 {[]string{"card/card.go", card, "pr/pr.go", "package pr\n"}, "m/pr: Open: removed"},
		"a package goes":              {[]string{"card/card.go", card}, "m/pr: package removed"},
		"a package does not compile":  {[]string{"card/card.go", card, "pr/pr.go", pr + "var _ = missing\n"}, "undefined: missing"},
		"a type moves":                {moved("type Lease struct{ Owner string }\nfunc (Lease) Renew() {}\n"), ""},
		"a moved type loses a field":  {moved("type Lease struct{}\nfunc (Lease) Renew() {}\n"), "m/card: Claim.Owner: removed"},
		"a moved type loses a method": {moved("type Lease struct{ Owner string }\n"), "Renew: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := box.At(t.TempDir())
			changed.Write(append(c.files, "go.mod", goMod)...)
			count, err := check(old.Root, changed.Root)
			if c.want != "" {
				testrig.Contains(t, fmt.Sprint(err), c.want)
				return
			}
			testrig.Must(t, err)
			testrig.Equal(t, count, 2)
		})
	}
}

func TestNothingToCompareIsAnError(t *testing.T) {
	t.Parallel()
	empty := testrig.New(t).At(t.TempDir())
	empty.Write("go.mod", "module example.test/m\n\ngo 1.26.0\n")
	_, err := check(empty.Root, empty.Root)
	testrig.Contains(t, fmt.Sprint(err), "no package to compare")
}
