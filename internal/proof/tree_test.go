package proof

import (
	"os"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWhichFilesAreSeparable(t *testing.T) {
	for file, want := range map[string]bool{
		"cart_test.go":               true,
		"src/__tests__/cart.js":      true,
		"tests/cart.rs":              true,
		"crates/shop/tests/a/mod.rs": true,
		"tests/cart.zig":             true,
		"cart.go":                    false,
		"src/lib.rs":                 false,
		"src/tests.rs":               false,
		"src/tests/cart.rs":          false,
		"cart_test.zig":              false,
	} {
		if got := isSeparable(file, nil); got != want {
			t.Errorf("%s: got %t", file, got)
		}
	}
	testrig.Equal(t, isSeparable("checks/cart.go", []string{"checks"}), true)
	testrig.Equal(t, isSeparable("cart_test.go", []string{"checks"}), false)
	testrig.Equal(t, isSeparable("src/lib.rs", []string{"**/*.rs"}), false)
}

func TestTheTreeIsTheBasePlusOnlyTheTestFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, testStep, "tests/edited.sh", "old", "tests/moved.sh", "moved", "tests/cases", "a file", "gone.go", "code")
	p.Git("rm", "-q", "tests/old.sh", "tests/cases", "gone.go")
	p.Git("mv", "tests/moved.sh", "tests/renamed.sh")
	testrig.Must(t, os.Chmod(p.Root+"/tests/edited.sh", 0o755))
	p.change("tests/edited.sh", "new", "tests/cases/é b\t.txt", "case", "src/tests.rs", "inline", "new.go", "code")

	prepared, err := p.prover.prepare(t.Context(), p.request())
	testrig.Must(t, err)
	testrig.Equal(t, p.Git("diff", "--name-only", prepared.tree, "HEAD", "--no-renames"), "gone.go\nnew.go\nprice\nsrc/tests.rs")
}
