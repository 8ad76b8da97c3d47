//go:build bench

package bench

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// BenchmarkThroughMage compares a warm command through Mage with the least that it could cost: an empty target, and
// the binary.
func BenchmarkThroughMage(b *testing.B) {
	const targetMillis = 20
	for form, flag := range map[string]string{"archive": "--source=false", "source": "--source"} {
		b.Run(form, func(b *testing.B) {
			box := testrig.NewWithGo(b)
			mage := box.Path("bin", "mage")
			empty := box.Init("empty", "magefiles/empty.go", "//go:build mage\n\npackage main\n\nfunc Empty() {}\n")
			repo := box.Init("app")
			repo.Slotkit("init", flag)
			repo.Slotkit("card", "add", "Mend the roof")
			runs := []func(){
				func() { testrig.Contains(b, repo.OK(mage, "card", "list"), "Mend the roof") },
				func() { empty.OK(mage, "empty") },
				func() { testrig.Contains(b, repo.Slotkit("card", "list"), "Mend the roof") },
			}
			medians(2, runs...) // builds
			times := medians(101, runs...)
			extra := times[0] - times[1] - times[2]
			b.Logf("mage card list %.1f ms, an empty target %.1f ms, the binary %.1f ms: %.1f ms more", times[0], times[1], times[2], extra)
			if extra > targetMillis {
				b.Errorf("the target is at most %d ms more", targetMillis)
			}
		})
	}
}
